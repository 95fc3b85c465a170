import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import inkgrep
from inkgrep.scans.pages import open_scan, read_picture
from inkgrep.scans.previews import QUALITY, Preview
from tests.samples import picture

PAGE = ImageOps.colorize(picture().convert("L").crop((100, 250, 701, 503)), "maroon", "wheat")
TURNED = Image.Exif()
TURNED[274] = 6


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {}),
        ("turned.jpg", "RGB", {"exif": TURNED}),
        ("rgb.jpg", "RGB", {"keep_rgb": True}),
        ("cmyk.jpg", "CMYK", {}),
        ("grey.jpg", "L", {"exif": TURNED}),
        ("a.png", "P", {}),
        ("turned.webp", "RGB", {"exif": TURNED}),
        ("a.pdf", "RGB", {}),
        ("bitonal.pdf", "1", {}),
    ],
)
@pytest.mark.parametrize("letter_width", [10, 45])
def test_the_decoding_for_reading_also_gives_the_preview(name, mode, options, letter_width, tmp_path):
    page = PAGE if letter_width == 10 else PAGE.resize((1001, 603), box=(0, 0, 250, 150))
    page.convert(mode, dither=Image.Dither.NONE, palette=Image.Palette.ADAPTIVE).save(
        path := tmp_path / name, **options
    )
    with open_scan(path) as scan:
        (alone, _), (draft, colours) = scan.draft(1), scan.draft(1, 10**6)
    assert np.array_equal(alone.grey, draft.grey)
    assert (colours is None) == (name == "rgb.jpg")
    preview = Preview.of(str(path), 1, draft.size, letter_width)
    preview.prepare(colours, lambda *how: read_picture(path, 1, *how))
    true = read_picture(path).reduce(2**preview.halvings)
    assert np.abs(np.asarray(preview.region((0, 0, *true.size)).convert(true.mode), int) - true).mean() < 6


def test_a_preview_is_as_small_as_its_writing_allows():
    assert [Preview.of("", 1, (2000, 3000), width).halvings for width in (0, 19, 20, 45)] == [0, 0, 1, 2]
    assert Preview.of("", 1, (20_000, 20_000), 10).size == (2500, 2500)
    assert Preview.of("", 1, (100, 100_000), 10).size == (50, 50_000), "a JPEG can be no longer than 65,500 pixels"


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_any_bands_decode_as_in_the_whole_jpeg(mode):
    PAGE.convert(mode).save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    (preview := Preview.of(mode, 1, PAGE.size, 10)).store(PAGE.convert(mode))
    whole = Image.open(file).convert("L")

    @given(st.integers(0, PAGE.height - 1), st.integers(1, PAGE.height))
    def check(top, height):
        bounds = 7, top, 500, min(top + height, PAGE.height)
        # Colour is interpolated between bands, so it differs a little in a piece's first and last row.
        difference = np.asarray(preview.region(bounds).convert("L"), int) - whole.crop(bounds)
        assert np.abs(difference).max() <= (0 if mode == "L" else 3)

    check()


def test_indexing_makes_previews_and_removal_discards_them(tmp_path, monkeypatch):
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path / "cache"))
    PAGE.save(path := tmp_path / "a.png")
    (index := inkgrep.Index(tmp_path / "a.inkgrep")).add(path, workers=inkgrep.Workers(1))
    preview = index.page(path).scan.preview
    assert preview.region((0, 0, 9, 9))
    index.remove(path)
    assert preview.region((0, 0, 9, 9)) is None
