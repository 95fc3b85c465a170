from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_tables import PageTables
from inkgrep.recognition.tokens import page_tokens
from inkgrep.recognition.transcript import Transcript
from tests.samples import DIARY, LETTER, REGISTER, picture, true_boxes

LAST = ("Smith", "carpenter", "London", "1872")


def holds(outer, inner, slack=3):
    return all(outer[k] - slack <= inner[k] <= outer[k] + outer[k + 2] - inner[k + 2] + slack for k in (0, 1))


def test_a_page_has_its_rows_and_its_text_follows_them(index):
    page = index.page(REGISTER)
    assert len(page.rows) == 9 and page.text.splitlines() == [row.text for row in page.rows]
    assert page.rows[-1].text == "\t".join(LAST)
    for cell in page.rows[-1].cells:
        ((line, word),) = cell.words
        assert page.lines[line].words[word].text == cell.text and holds(page.rows[-1].box, cell.box)


@pytest.mark.parametrize("scan", [LETTER, DIARY])
def test_prose_has_no_rows_and_its_text_is_its_lines(scan, index):
    page = index.page(scan)
    assert page.rows == [] and page.text.splitlines() == [line.text for line in page.lines]


def test_a_hit_has_its_whole_row_or_else_its_line(index):
    hit, in_prose = index.search("carpenter")[0], index.search("orders")[0]
    assert (hit.cells, hit.column, hit.as_record()["row"]) == (LAST, 1, "\t".join(LAST))
    assert hit.row_parts() == ("Smith | ", "carpenter", " | London | 1872")
    assert holds(*hit.row_boxes, *true_boxes("1872", REGISTER)) and hit.crop(context=True).width == hit.row_boxes[0][2]
    assert (in_prose.row, in_prose.cells, in_prose.row_boxes) == (in_prose.context, (), ())


def test_a_correction_shows_in_the_row(own_index):
    own_index.notes.correct(own_index.search("carpenter")[0], "ship's joiner")
    assert own_index.search("london")[0].cells == ("Smith", "ship's joiner", "London", "1872")


def test_the_crop_of_a_skewed_row_on_a_sideways_page_is_level(index_of, tmp_path):
    turned = picture(REGISTER).rotate(94, Image.Resampling.BICUBIC, expand=True, fillcolor=(238, 228, 205))
    turned.save(scan := tmp_path / "turned.jpg")
    index = index_of(scan)
    (hit,) = index.search("dupont NEAR 1852")
    assert hit.cells == ("Dupont", "sailor", "Marseille", "1852") and index.page(scan).turns == hit.turns == 3
    ink = np.array(hit.crop(context=True).convert("L")) < 110
    first, last = (np.nonzero(part)[0].mean() for part in (ink[:, :150], ink[:, -100:]))
    assert len(ink) < 110 and abs(first - last) < 12


def test_tokens_lie_where_their_lines_put_them(index):
    page, alphabet = index.page(LETTER).arrays, index.snapshot().shard.alphabet
    tokens, _ = page_tokens(page, alphabet)
    words = [w for k in range(len(page.lines)) for w, _ in Transcript(page, k, alphabet).tokens(page.size(0))]
    middles = [(word.box[0] + word.box[2] / 2) / np.median(page.lines["size"]) for word in words]
    assert (tokens["left"] + tokens["right"]) / 2 == pytest.approx(middles, abs=1)


def test_columns_count_from_the_right_in_a_script_that_runs_leftwards(index):
    page, symbols = index.page(REGISTER).arrays, index.snapshot().shard.alphabet.symbols
    curves = np.split(page.points * [-1, 1], page.first_points[1:-1])
    mirrored = replace(page, points=np.vstack([curve[::-1] for curve in curves]))
    expected = PageTables.of(page, Alphabet(symbols)).spans
    assert PageTables.of(mirrored, Alphabet(symbols, right_to_left=True)).spans.tolist() == expected.tolist()
