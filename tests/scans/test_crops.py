import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.scans import decoded
from inkgrep.scans.crops import HIGHLIGHTER, ScanPage
from inkgrep.scans.previews import CACHE, discard_previews
from inkgrep.sources.fingerprints import IndexedFile, content_hash

SIZE, WORD = (1301, 703), (1000, 240, 100, 60)


def ramps():
    """Red grows to the right and green downwards, so that a pixel's colour tells where it came from."""
    red, green = np.meshgrid(np.linspace(0, 255, SIZE[0]), np.linspace(0, 255, SIZE[1]))
    return Image.fromarray(np.dstack([red, green, red * 0 + 128]).round().astype(np.uint8))


def page_of(picture, path, letter_width=25):
    picture.save(path)
    return ScanPage(IndexedFile(path, content_hash(path)), 1, picture.size, letter_width)


def difference(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).mean()


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """How often each decoding of a scan halved it. The caches start empty."""
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path / "cache"))
    decoded._cache.clear()
    read, halvings = decoded._read, []
    monkeypatch.setattr(decoded, "_read", lambda key: (halvings.append(key.halvings), read(key))[1])
    return halvings


@pytest.fixture
def page(tmp_path, reads):
    return page_of(ramps(), tmp_path / "a.bmp")


def test_any_region_of_a_preview_shows_the_right_place(page, reads):
    whole = ramps()
    page.preview.store(whole)

    @given(st.integers(0, SIZE[0] - 40), st.integers(0, SIZE[1] - 40), st.integers(40, 1400), st.integers(40, 800))
    def check(x, y, width, height):
        box = x, y, min(width, SIZE[0] - x), min(height, SIZE[1] - y)
        true = whole.resize((30, 20), box=(x, y, x + box[2], y + box[3]))
        assert difference(page.region(box, (30, 20), quick=True), true) < 1.5

    check()
    assert reads == []


def test_a_quick_crop_leaves_a_preview_for_other_processes(page, reads):
    first = page.cut([WORD], [], 0, quick=True)
    decoded._cache.clear()
    assert first.size == (50, 30)
    assert difference(page.cut([WORD], [], 0, quick=True), first) < 1.5
    page.region((0, 0, *SIZE), (130, 70))
    assert reads == [1]


def test_full_detail_and_tiny_writing_come_from_the_scan(page, reads):
    page.preview.store(Image.new("RGB", SIZE))
    true = ramps().crop((1000, 240, 1100, 300))
    assert difference(page.cut([WORD], [], 0), true) == difference(page.region(WORD, (100, 60)), true) == 0
    assert difference(page.cut([(1000, 240, 100, 30)], [], 0, quick=True), true.crop((0, 0, 100, 30))) == 0
    assert reads == [0]


def test_a_thumbnail_keeps_no_whole_page(page, reads):
    assert page.region((0, 0, *SIZE), (80, 43)).size == (80, 43)
    assert reads == [4]


@pytest.mark.parametrize("quick", [False, True])
def test_parts_are_marked_turned_and_stacked(quick, tmp_path, reads):
    page = page_of(Image.new("L", SIZE, 255), tmp_path / "white.bmp")
    crop = page.cut([(100, 100, 60, 200), (300, 100, 40, 120)], [(100, 100, 60, 40), (300, 180, 40, 40)], 1, quick)
    crop = crop.resize((10, 5), Image.Resampling.NEAREST)
    marked = np.argwhere((np.asarray(crop) == HIGHLIGHTER).all(axis=2)).tolist()
    assert marked == [[y, x] for y in range(5) for x in ((0, 1) if y < 3 else (4, 5))]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:300], lambda data: bytes(len(data)), lambda data: data[::-1]]
)
def test_a_damaged_preview_is_made_again(damage, page, reads):
    page.preview.store(ramps())
    (file,) = CACHE.folder.iterdir()
    file.write_bytes(damage(whole := file.read_bytes()))
    assert difference(page.region(WORD, (100, 60), quick=True), page.cut([WORD], [], 0)) < 1.5
    assert file.read_bytes() == whole


def test_a_preview_never_stands_in_for_a_changed_or_missing_scan(page):
    page.preview.store(ramps())
    Image.new("RGB", SIZE).save(page.file.path)
    os.utime(page.file.path, (1e9, 1e9))
    with pytest.raises(ScanError, match="has changed"):
        page.cut([WORD], [], 0, quick=True)
    page.file.path.unlink()
    with pytest.raises(ScanError, match="missing"):
        page.region(WORD, (10, 6), quick=True)


def test_crops_need_no_cache(page, tmp_path, monkeypatch):
    monkeypatch.setenv("INKGREP_PREVIEWS_MB", "0")
    assert page.cut([WORD], [], 0, quick=True).size == (50, 30)
    assert not CACHE.folder.exists()
    monkeypatch.delenv("INKGREP_PREVIEWS_MB")
    (tmp_path / "cache").write_text("a file in the folder's place")
    decoded._cache.clear()
    assert page.cut([WORD], [], 0, quick=True).size == (50, 30)


def test_only_the_named_files_lose_their_previews(page, tmp_path):
    other = page_of(Image.new("L", SIZE), tmp_path / "b.bmp")
    for each in (page, other):
        each.preview.store(each.picture())
    discard_previews([page.file.hash])
    assert [each.preview.region((0, 0, 9, 9)) is None for each in (page, other)] == [True, False]
