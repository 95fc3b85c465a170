"""Scans as they really are: each must give the words of the clean page, in the right place."""

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageOps
from PIL.TiffImagePlugin import AppendingTiffWriter

from inkgrep.errors import ScanError
from inkgrep.scans.pages import open_scan, read_picture
from tests.samples import DIARY, REGISTER, assert_on, picture, true_boxes

PAGE, BOXES = picture(), true_boxes("harbour")
GREY = np.asarray(PAGE.convert("L"))


def inked(colour):
    return ImageOps.colorize(ImageOps.autocontrast(PAGE.convert("L"), 1), colour, (240, 232, 214))


def cluttered():
    page = PAGE.copy()
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, page.width, page.height), outline="black", width=50)
    page.paste(picture(DIARY).crop((190, 0, 270, 900)), (1300, 200))
    for k, colour in enumerate(("red", "green", "blue", "yellow", "white", "black")):
        pen.rectangle((100 + 70 * k, 1170, 160 + 70 * k, 1240), colour)
    return page


def transparent():
    page = Image.new("RGBA", PAGE.size)
    page.putalpha(ImageOps.invert(ImageOps.autocontrast(PAGE.convert("L"), (1, 30))))
    return page


LOOKS = {
    "a.png": lambda: PAGE.convert("L"),
    "a.WEBP": lambda: PAGE,
    "a.jp2": lambda: PAGE.convert("L"),
    "cmyk.jpg": lambda: PAGE.convert("CMYK"),
    "palette.png": lambda: PAGE.quantize(16),
    "bitonal.tif": lambda: Image.fromarray(GREY > 150),
    "16 bits.tif": lambda: Image.fromarray(GREY.astype(np.uint16) * 257),
    "12 of 16 bits.png": lambda: Image.fromarray(GREY.astype(np.uint16) * 16),
    "big-endian.tif": lambda: Image.frombytes(
        "I;16B", PAGE.size, (GREY.astype(np.uint16) * 257).astype(">u2").tobytes()
    ),
    "float.tif": lambda: Image.fromarray(GREY / np.float32(255)),
    "lab.tif": lambda: Image.merge("LAB", [PAGE.convert("L"), *[Image.new("L", PAGE.size, 128)] * 2]),
    "transparent.png": transparent,
    "negative.jpg": lambda: ImageOps.invert(PAGE),
    "faded red.jpg": lambda: inked((228, 168, 158)),
    "faded blue.jpg": lambda: inked((165, 185, 222)),
    "border, chart and facing page é.jpg": cluttered,
}


@pytest.mark.parametrize("name", LOOKS)
def test_formats_modes_and_inks(name, tmp_path, index_of):
    LOOKS[name]().save(tmp_path / name)
    assert_on(index_of(tmp_path / name).search("harbour", min_score=0.5), BOXES)


@pytest.mark.parametrize("zoom", [0.4, 2, 4])
def test_any_resolution_whatever_the_tag_says(zoom, tmp_path, index_of):
    PAGE.resize([int(side * zoom) for side in PAGE.size], Image.Resampling.LANCZOS).save(tmp_path / "a.jpg", dpi=(1, 1))
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), (np.array(BOXES) * zoom).tolist())


def test_small_writing_on_a_large_sheet(tmp_path, index_of):
    sheet = Image.new("RGB", (6000, 5000), (238, 228, 205))
    sheet.paste(PAGE.reduce(2), (3000, 2000))
    sheet.save(tmp_path / "a.jpg")
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), np.array(BOXES) / 2 + (3000, 2000, 0, 0))


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png"])
def test_boxes_follow_the_exif_rotation(suffix, tmp_path, index_of):
    exif = Image.Exif()
    exif[274] = 6
    PAGE.rotate(90, expand=True).save(tmp_path / f"a.{suffix}", exif=exif)
    hits = index_of(tmp_path / f"a.{suffix}").search("harbour", min_score=0.5)
    assert_on(hits, BOXES)
    assert hits[0].page_size == PAGE.size


@pytest.mark.parametrize("angle", [90, 180, 270, 7, -30])
def test_turned_pages_keep_their_own_coordinates(angle, tmp_path, index_of):
    def turned(box):
        mask = Image.new("1", PAGE.size)
        mask.paste(1, (*box[:2], box[0] + box[2], box[1] + box[3]))
        left, top, right, bottom = mask.rotate(angle, expand=True).getbbox()
        return left, top, right - left, bottom - top

    PAGE.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(tmp_path / "a.jpg")
    index = index_of(tmp_path / "a.jpg")
    hits = index.search("harbour", min_score=0.5)
    assert_on(hits, list(map(turned, BOXES)))
    assert hits[0].crop().width > hits[0].crop().height
    assert index.search('"fair wind"', min_score=0.5)[0].continued


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_many_pages_in_one_file(name, tmp_path, index_of):
    blank = Image.new("RGB", (300, 300), "white")
    picture(REGISTER).save(tmp_path / name, save_all=True, append_images=[blank] * 8 + [PAGE])
    index = index_of(tmp_path / name)
    assert_on(hits := index.search("harbour", min_score=0.5), BOXES)
    assert {hit.page_number for hit in hits} == {10}
    assert len(index.info().blank) == 8


@pytest.mark.parametrize("dpi", [8, 72, 900])
def test_a_pdf_takes_its_resolution_from_its_images(dpi, tmp_path):
    PAGE.save(tmp_path / "a.pdf", resolution=dpi)
    assert np.allclose(read_picture(tmp_path / "a.pdf").size, PAGE.size, atol=1)


def test_a_pdf_s_rotation_is_applied(tmp_path, index_of):
    PAGE.rotate(90, expand=True).save(tmp_path / "a.pdf")
    with pikepdf.open(tmp_path / "a.pdf") as pdf:
        pdf.pages[0].Rotate = 90
        pdf.save(tmp_path / "b.pdf")
    assert_on(index_of(tmp_path / "b.pdf").search("harbour", min_score=0.5), BOXES)


def test_an_encrypted_pdf_is_named_as_such(tmp_path):
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.save(tmp_path / "a.pdf", encryption=pikepdf.Encryption(user="secret", owner="secret"))
    with pytest.raises(ScanError, match="encrypted"):
        read_picture(tmp_path / "a.pdf")


def test_a_page_over_the_limit_is_refused_from_its_header(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "a.jpg")
    data = (tmp_path / "a.jpg").read_bytes()
    at = data.index(b"\xff\xc0") + 5
    (tmp_path / "a.jpg").write_bytes(data[:at] + b"\xf0\x00" * 2 + data[at + 4 :])
    with pytest.raises(ScanError, match="over the limit"), open_scan(tmp_path / "a.jpg") as scan:
        scan.grey(1)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (2000, 3000)])
@pytest.mark.parametrize("grey", [0, 225])
def test_blank_pages_give_no_hits_and_no_error(size, grey, tmp_path, index_of):
    noise = np.random.default_rng(0).normal(grey, 3, size[::-1]).clip(0, 255).astype(np.uint8)
    Image.fromarray(noise).save(tmp_path / "a.jpg")
    index = index_of(tmp_path / "a.jpg")
    assert not index.search("*e*")
    assert len(index.info().blank) == 1


def test_a_scroll_longer_than_opencv_can_sample(tmp_path, index_of):
    scroll = Image.new("L", (33_500, 700), 228)
    scroll.paste(PAGE.convert("L").reduce(2), (32_700, 0))
    scroll.save(tmp_path / "a.png")
    assert_on(index_of(tmp_path / "a.png").search("harbour", min_score=0.5), np.array(BOXES) / 2 + (32_700, 0, 0, 0))


def test_a_tiff_s_reduced_copies_are_no_pages(tmp_path):
    with AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, is_reduced in ((picture(), 0), (PAGE.reduce(8), 1), (picture(DIARY), 0)):
            image.save(file, "TIFF", tiffinfo={254: is_reduced})
            file.newFrame()
    assert read_picture(tmp_path / "a.tif", 2).size == picture(DIARY).size


@pytest.mark.parametrize(
    ("name", "size", "options", "halvings"),
    [
        ("a.jpg", (1301, 1203), {}, 1),
        ("a.jpg", (2601, 2403), {"progressive": True}, 2),
        (
            "a.jpg",
            (1301, 1203),
            {"exif": b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"},
            1,
        ),
        ("a.jp2", (2600, 2404), {}, 2),
        ("a.jp2", (2601, 2401), {}, 1),
        ("a.jp2", (1301, 1203), {"num_resolutions": 1}, 0),
        ("a.tif", (1301, 1203), {}, 0),
    ],
)
def test_a_draft_is_the_page_halved(tmp_path, monkeypatch, name, size, options, halvings):
    monkeypatch.setattr("inkgrep.scans.pages.DRAFT_PIXELS", 300_000)
    picture().convert("L").resize(size).save(tmp_path / name, **options)
    with open_scan(tmp_path / name) as scan:
        draft = scan.draft(1)
    whole = read_picture(tmp_path / name, mode="L")
    assert (draft.size, draft.halvings) == (whole.size, halvings)
    assert abs(draft.grey.astype(int) - np.asarray(whole.reduce(2**halvings))).mean() < 5  # Half a pixel of shift.


@pytest.mark.parametrize("is_negative", [False, True])
def test_writing_too_small_for_the_draft_is_read_from_the_whole_page(tmp_path, monkeypatch, index_of, is_negative):
    monkeypatch.setattr("inkgrep.scans.pages.DRAFT_PIXELS", 20_000)
    picture().point(lambda grey: 255 - grey if is_negative else grey).save(tmp_path / "a.jpg")
    assert_on(index_of(tmp_path / "a.jpg").search("harbour", min_score=0.5), true_boxes("harbour"))
