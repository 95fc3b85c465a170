import cv2
import numpy as np
import pytest
from lxml import etree
from PIL import Image

import inkgrep
from inkgrep.lines.assignment import assign_ink
from inkgrep.lines.layouts import Marked
from inkgrep.lines.line import MARGIN, Line
from inkgrep.scans.truth import read_truth
from tests.samples import DIARY, LETTER, assert_on, picture, true_boxes


def assert_same_lines(found, scan, leave_out=0):
    """In the same order, and each outline holds its line's ink and hardly any other."""
    ink = np.asarray(picture(scan).convert("L")) < 140
    truth = read_truth(scan.with_suffix(".xml"), ink.shape[::-1])[: -leave_out or None]
    assert len(found) == len(truth)
    for line, true in zip(found, truth, strict=True):
        ours, theirs = (
            ink & (cv2.fillPoly(np.zeros(ink.shape), [np.int32(each.outline)], 1) > 0) for each in (line, true)
        )
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.95
        assert abs(line.baseline[:, 1].mean() - true.baseline[:, 1].mean()) < 12


def test_a_letter_s_lines_in_reading_order():
    assert_same_lines(inkgrep.find_lines(LETTER).lines, LETTER)


def test_a_double_page_is_read_column_by_column_and_its_marginal_note_is_not_main_text():
    page = inkgrep.find_lines(DIARY, main_text=True)
    assert_same_lines(page.lines, DIARY, leave_out=1)
    assert len(page.regions) == 2
    assert len(inkgrep.find_lines(DIARY).lines) == len(page.lines) + 1


@pytest.mark.parametrize("angle", [90, 180, 270, 35])
def test_a_note_at_any_angle_on_an_upright_page_is_searchable(angle, tmp_path, index_of):
    page = Image.new("RGB", (2300, 1300), (238, 228, 205))
    page.paste(picture())
    page.paste(
        picture(DIARY)
        .crop((170, 170, 820, 260))
        .rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=(238, 228, 205)),
        (1500, 300),
    )
    page.save(tmp_path / "a.jpg")
    assert index_of(tmp_path / "a.jpg").search("morning", min_score=0.5)[0].box[0] > 1400


def test_a_curved_line_is_searchable(tmp_path, index_of):
    grey = np.asarray(picture().convert("L"))
    y, x = np.mgrid[: len(grey), : grey.shape[1]].astype(np.float32)
    Image.fromarray(cv2.remap(grey, x, y + 45 * np.sin(x / 190), cv2.INTER_LINEAR, borderValue=230)).save(
        tmp_path / "a.png"
    )
    assert index_of(tmp_path / "a.png").search('"given orders that nobody shall leave the ship"', min_score=0.5)


def test_a_stroke_that_touches_two_lines_is_split_and_a_dot_goes_to_the_nearer():
    ink = np.zeros((100, 200), bool)
    ink[28:33, 20:180] = ink[68:73, 20:180] = ink[30:70, 100:103] = ink[56:59, 50:53] = True
    lines = [Line(np.float32([[20, y], [180, y]]), 12) for y in (30, 70)]
    owners = assign_ink(ink, lines, 12)
    assert (owners[45, 101], owners[55, 101], owners[57, 51]) == (1, 2, 2)


def test_strip_coordinates_map_to_the_page():
    down_the_page = Line(np.float32([[50, 100], [50, 300]]), 10)
    assert down_the_page.length == 20 + 2 * MARGIN
    assert np.allclose(down_the_page.to_page(MARGIN + 5, 2), (30, 150))


@pytest.mark.parametrize("folder", ["", "page", "alto"])
@pytest.mark.parametrize("spoil", ["nothing", "crossed outlines", "no outlines", "no baselines"])
def test_marked_lines_are_used(folder, spoil, tmp_path, index_of):
    picture().save(tmp_path / "a.jpg")
    tree = etree.parse(LETTER.with_suffix(".xml"))
    for number, line in enumerate(list(tree.iter("{*}TextLine"))):
        outline = line.find("{*}Coords")
        if number > 5:
            line.getparent().remove(line)
        elif spoil == "crossed outlines":
            points = outline.get("points").split()
            outline.set("points", " ".join(points[k] for k in (0, 2, 1, 3)))
        elif spoil != "nothing":
            line.remove(outline if spoil == "no outlines" else line.find("{*}Baseline"))
    (tmp_path / folder).mkdir(exist_ok=True)
    tree.write(tmp_path / folder / "a.xml")
    index = index_of(tmp_path / "a.jpg", layout=Marked())
    assert_on(index.search("harbour", min_score=0.5), true_boxes("harbour")[:1])


def test_changed_markup_is_read_again_and_a_plain_run_keeps_it(scans, own_index, threads):
    assert own_index.add(scans, layout=Marked(), workers=threads).pages == 3
    assert own_index.add(scans, workers=threads).pages == 0
    (scans / "letter.xml").write_bytes((scans / "letter.xml").read_bytes() + b"\n")
    assert own_index.add(scans, layout=Marked(), workers=threads).pages == 1
