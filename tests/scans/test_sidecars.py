import os
import shutil
import sys

import pytest

import inkgrep
from inkgrep.errors import ScanError
from inkgrep.lines.layouts import Marked
from inkgrep.scans.transcribed import find_transcribed
from tests.samples import LETTER, picture


def found(*paths):
    problems = []
    return [
        (each.scan.name, each.number, each.truth.name) for each in find_transcribed(paths, problems.append)
    ], problems


def test_endings_may_be_in_any_case(tmp_path):
    for name in ("a.png", "b.PNG"):
        picture().reduce(8).save(tmp_path / name)
    (tmp_path / "a.gt.TXT").write_text("a line")
    shutil.copy(LETTER.with_suffix(".xml"), tmp_path / "b.Xml")
    assert found(tmp_path) == ([("a.png", 1, "a.gt.TXT"), ("b.PNG", 1, "b.Xml")], [])
    (line,) = find_transcribed([tmp_path / "a.gt.TXT"], pytest.fail)
    assert line.is_line and line.read(pytest.fail)[1][0].text == "a line"


def test_a_book_s_first_page_needs_no_file(tmp_path):
    page = picture().reduce(8)
    page.save(book := tmp_path / "book.tif", save_all=True, append_images=[page] * 3)
    fingerprints = [Marked().fingerprint(book)]
    (tmp_path / "page").mkdir()
    shutil.copy(LETTER.with_suffix(".xml"), third := tmp_path / "page/book-p0003.xml")
    fingerprints.append(Marked().fingerprint(book))
    assert found(tmp_path) == ([("book.tif", 3, "book-p0003.xml")], [])
    second = third.rename(tmp_path / "book-p0002.xml")
    fingerprints.append(Marked().fingerprint(book))
    second.write_bytes(second.read_bytes() + b"\n")
    fingerprints.append(Marked().fingerprint(book))
    assert len(set(fingerprints)) == 4 and fingerprints[0] == "learned"


@pytest.mark.parametrize("format", ["page", "alto"])
def test_an_export_is_ground_truth_only_once_it_is_corrected(format, index, tmp_path):
    index.export(tmp_path / "out", format)
    (tmp_path / "scans/alto").mkdir(parents=True)
    shutil.copy(LETTER, scans := tmp_path / "scans")
    export = scans / "letter.xml"
    export.write_bytes((tmp_path / "out/letter.xml").read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(ScanError, match="own export"):
        inkgrep.evaluate(scans)
    assert not found(export)[0]
    shutil.copy(LETTER.with_suffix(".xml"), true := scans / "alto/letter.xml")
    assert [each.truth for each in find_transcribed([scans], pytest.fail)] == [true]
    true.unlink()
    export.write_bytes(export.read_bytes().replace(b"harbour", b"harbor"))
    assert found(scans) == ([("letter.jpg", 1, "letter.xml")], [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode in names")
def test_names_that_are_not_utf_8(tmp_path, run):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    good, bad = (folder / os.fsdecode(name) for name in (b"\xe9t\xe9.pdf", b"cass\xe9.jpg"))
    picture().save(good, title="letter")
    bad.write_bytes(b"no picture")
    lines = run("lines", folder, "--out", folder)
    assert lines.returncode == 1 and "cass" in lines.stderr and "Wrote 2 files" in lines.stderr
    shutil.copy(LETTER.with_suffix(".xml"), good.with_suffix(".xml"))
    evaluation = run("evaluate", folder, "--format", "json")
    assert evaluation.returncode == 0 and "cass" in evaluation.stderr and '"pages": 1' in evaluation.stdout
