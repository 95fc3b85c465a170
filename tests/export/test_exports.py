import os
import shutil
from pathlib import Path

import pypdfium2
import pytest
from lxml import etree

from inkgrep.export.folder import distinct_names
from inkgrep.export.runs import export_lines, export_readings
from inkgrep.lines.layouts import Marked
from inkgrep.scans.truth import read_truth
from tests.samples import DIARY, LETTER, overlap, picture, true_boxes

# The schemas belong to their boards and are not in this repository.
SCHEMAS = Path(os.environ.get("INKGREP_SCHEMAS", Path(__file__).parents[2] / "../shared/data/formats/schemas"))


@pytest.mark.parametrize(("format", "schema"), [("page", "page2019.xsd"), ("alto", "alto-4-4.xsd")])
def test_xml_holds_lines_and_words_and_is_valid(format, schema, own_index, scans, tmp_path, threads):
    picture().crop((0, 0, 60, 60)).save(scans / ("blank &'.png" if os.name == "nt" else "blank <&\x01>.png"))
    own_index.add(scans, workers=threads)
    own_index.notes.correct(own_index.search("orders")[0], '<b>&"')
    written = own_index.export(tmp_path / "read", format).written
    written += export_lines([LETTER], tmp_path / "lines", format).written
    lines = read_truth(tmp_path / "read/letter.xml", picture().size)
    assert lines[0].text == "Hamburg, the 14th of March 1846"
    assert lines[4].text.startswith('given <b>&" that')
    written = [path for path in written if path.suffix == ".xml"]
    assert len(written) == 5
    if not SCHEMAS.is_dir():
        pytest.skip("the content is right, but validating it needs the schemas: set INKGREP_SCHEMAS")
    for path in written:
        etree.XMLSchema(file=SCHEMAS / schema).assertValid(etree.parse(path))


def test_exported_lines_can_be_indexed_again(tmp_path, index_of):
    picture().save(tmp_path / "book.tif", save_all=True, append_images=[picture(DIARY)])
    written = export_lines([tmp_path / "book.tif"], tmp_path, "alto", main_text=True, draw=True).written
    assert sorted(path.name for path in written) == [
        f"book-p000{n}.{end}" for n in (1, 2) for end in ("lines.jpg", "page.jpg", "xml")
    ]
    index = index_of(tmp_path / "book.tif", layout=Marked())
    assert index.search("orchard") and not index.search("blacksmith")


def test_the_pdf_s_text_lies_on_its_ink_and_cannot_be_seen(own_index, tmp_path):
    own_index.notes.correct(own_index.search("sister")[0], "αδελφή")
    own_index.export(tmp_path / "out", "pdf")
    page = pypdfium2.PdfDocument(tmp_path / "out/letter.pdf")[0]
    text, scale = page.get_textpage(), picture().width / page.get_width()
    assert "café near the harbour" in text.get_text_range()
    assert "αδελφή" in text.get_text_range()
    text.count_rects(*text.search("newspapers").get_next())
    left, bottom, right, top = (scale * side for side in text.get_rect(0))
    assert overlap((left, picture().height - top, right - left, top - bottom), true_boxes("newspapers")[0]) > 0.5
    assert (
        abs(page.render(scale).to_numpy()[:1300, :1400, 1].mean() - sum(picture().getchannel("G").tobytes()) / 1820000)
        < 1
    )


def test_nothing_of_the_user_s_is_overwritten(own_index, scans):
    truth = (scans / "letter.xml").read_bytes()
    (scans / "diary.xml").unlink()
    for _ in range(2):
        exported = own_index.export(scans, "page")
        assert exported.written == [scans / "diary.xml"]
    assert (scans / "letter.xml").read_bytes() == truth
    assert "there already" in exported.skipped[scans / "letter.jpg"]
    (scans / "diary.xml").write_text("corrected by its owner")
    assert not own_index.export(scans, "page").written


def test_a_namesake_from_another_run_is_not_overwritten(tmp_path):
    shutil.copy(DIARY, tmp_path / "letter.jpg")
    assert export_lines([LETTER], tmp_path / "out").written
    assert export_lines([tmp_path / "letter.jpg"], tmp_path / "out").skipped


def test_namesakes_get_names_of_their_own():
    names = distinct_names([Path(name) for name in ("/s/a/1.jpg", "/s/b/1.jpg", "/s/b/1.TIF", "/s/b/2.jpg")])
    assert [name.with_suffix(".xml").as_posix() for name in names.values()] == [
        "a/1.xml",
        "b/1.jpg.xml",
        "b/1.TIF.xml",
        "2.xml",
    ]


def test_hits_show_as_pictures_in_jupyter(index):
    hits = index.search("harbour")
    assert hits[0]._repr_png_().startswith(b"\x89PNG")
    assert hits._repr_html_().count("data:image/jpeg") == len(hits)


def test_text_goes_row_by_row_in_a_table(index, tmp_path):
    (file,) = index.export(tmp_path, "text", within="register*").written
    assert file.read_text("utf-8").endswith("\nSmith\tcarpenter\tLondon\t1872\n")


def test_an_export_that_is_to_be_sent_has_copies_of_its_images(index, tmp_path):
    export_readings(index.snapshot(), [index.page(LETTER).record], tmp_path, "page", None, copy_images=True)
    assert etree.parse(tmp_path / "letter.xml").find("{*}Page").get("imageFilename") == "letter.page.jpg"
    assert (tmp_path / "letter.page.jpg").read_bytes() == LETTER.read_bytes()
