"""Pages that are hard to look at. Each must give the clean page's words."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from inkgrep.lines.blobs import blob_lines
from inkgrep.lines.maps import Maps
from inkgrep.lines.neighbours import pairs_within
from inkgrep.lines.pyramid import Pyramid
from inkgrep.model import Model
from inkgrep.recognition.recogniser import recogniser_of
from tests.samples import DIARY, LETTER, REGISTER, assert_on, picture, true_boxes

PAGE, OTHER = picture().convert("L"), picture(REGISTER).convert("L")
WORDS = ("harbour", "newspapers", "orders", "sister", "hamburg")


def beside(left, right):
    both = Image.new("L", (left.width + right.width, max(left.height, right.height)), int(np.median(left)))
    both.paste(left)
    both.paste(right, (left.width, 0))
    return both


def tinted(shares):
    return Image.fromarray((np.asarray(PAGE) * shares).astype(np.uint8))


def squared(step, grey, angle=0):
    grid = Image.new("L", (2000, 2000), 255)
    for k in range(0, 2000, step):
        ImageDraw.Draw(grid).line([(k, 0), (k, 2000)], grey, 2)
        ImageDraw.Draw(grid).line([(0, k), (2000, k)], grey, 2)
    grid = grid.rotate(angle, Image.Resampling.BICUBIC).crop((200, 200, 200 + PAGE.width, 200 + PAGE.height))
    return tinted(np.asarray(grid) / 255)


def shadowed():
    rows, columns = np.indices(PAGE.size[::-1])
    return tinted(0.25 + 0.75 * np.clip((columns - rows / 2 - 250) / 15, 0, 1))


LOOKS = {
    "squared": lambda: squared(24, 90),
    "squared and skewed": lambda: squared(30, 110, 4.5),
    "in a hard shadow": shadowed,
    "a negative beside a positive": lambda: beside(ImageOps.invert(PAGE), OTHER),
    "a positive beside a negative": lambda: beside(PAGE, ImageOps.invert(OTHER.resize((2600, 1800)))),
}


@pytest.mark.parametrize("look", LOOKS)
def test_the_words_are_found_in_their_places(look, tmp_path, index_of):
    LOOKS[look]().save(tmp_path / "a.jpg", quality=90)
    index = index_of(tmp_path / "a.jpg")
    for word in WORDS:
        hits = [hit for hit in index.search(word, min_score=0.5) if hit.box[0] < PAGE.width]
        assert_on(hits, true_boxes(word), 0.4)


@pytest.mark.parametrize(("zoom", "other_zoom", "copies"), [(0.35, 2, 2), (2.5, 0.35, 6)], ids=["small", "large"])
def test_a_hand_beside_one_of_a_very_different_size(zoom, other_zoom, copies, tmp_path, index_of):
    page, other = ImageOps.scale(PAGE, zoom), ImageOps.scale(picture(DIARY).convert("L"), other_zoom)
    beside(page, Image.fromarray(np.tile(other, (copies, copies)))).save(tmp_path / "a.jpg", quality=90)
    index = index_of(tmp_path / "a.jpg")
    for word in WORDS:
        hits = [hit for hit in index.search(word, min_score=0.5) if hit.box[0] < page.width]
        assert_on(hits, np.array(true_boxes(word)) * zoom, 0.4)


@pytest.mark.parametrize("scan", [LETTER, REGISTER, DIARY])
def test_a_clean_page_is_left_as_it_is(scan):
    grey = np.asarray(ImageOps.expand(picture(scan).convert("L"), 150, 10))
    assert Pyramid.of_scan(grey).page is grey


def lines_of(page):
    return recogniser_of(Model()).detector.find(Pyramid.of_scan(np.asarray(page)))


@pytest.mark.parametrize("turns", [0, 1])
def test_no_line_crosses_a_narrow_gutter(turns):
    """Both pages are cut so that their lines run right up to the fold."""
    left, right = PAGE.crop((0, 330, 900, 1000)), PAGE.crop((250, 330, 1400, 1000))
    spread = np.asarray(beside(beside(left, Image.new("L", (45, 670), int(np.median(left)))), right))
    spread = spread * (1 - 0.45 * np.exp(-abs(np.arange(spread.shape[1]) - 922) / 60))
    across = [line.centre[:, turns] for line in lines_of(np.rot90(spread, -turns).astype(np.uint8, order="C"))]
    assert len(across) >= 14
    assert not [x for x in across if x.min() < 850 and x.max() > 1000]


@pytest.mark.parametrize(("breaks", "count"), [([100] * 8, 16), ([60, 100, 140, 80, 120, 50, 110, 150], 8)])
def test_breaks_in_the_bands_are_bridged_unless_they_line_up_as_columns(breaks, count):
    band = np.full((100, 200), -5, np.float32)
    for row, x in enumerate(breaks, 1):
        band[10 * row : 10 * row + 3, 10:x] = band[10 * row : 10 * row + 3, x + 4 : 190] = 5
    level = np.stack([np.ones_like(band), np.zeros_like(band)])
    assert len(blob_lines(Maps(band, np.zeros_like(band), level, 1))) == count


def test_writing_that_runs_across_a_shaded_fold_stays_whole():
    folded = tinted(1 - 0.4 * np.exp(-abs(np.arange(PAGE.width) - 700) / 60))
    assert len(lines_of(folded)) == len(lines_of(PAGE))


def test_specks_give_no_lines_and_take_little_memory():
    specks = np.where(np.random.default_rng(0).random((1800, 1200)) < 0.05, 0, 255).astype(np.uint8)
    tracemalloc.start()
    try:
        assert lines_of(specks) == []
        assert tracemalloc.get_traced_memory()[1] < 50 * specks.size
    finally:
        tracemalloc.stop()


def test_the_sweep_finds_the_same_pairs_as_comparing_all():
    rng = np.random.default_rng(0)
    centres, radii, points = rng.random((300, 2)), rng.random(300) / 5, rng.random((200, 2))
    expected = np.argwhere(np.linalg.norm(centres[:, None] - points, axis=2) <= radii[:, None])
    assert sorted(np.column_stack(pairs_within(centres, radii, points)).tolist()) == expected.tolist()
