import subprocess
import sys
from pathlib import Path

from PIL import Image

from inkgrep.sources.access import as_source
from inkgrep.sources.folders import IMAGE_FORMATS, SUFFIXES, find_scans
from inkgrep.system.saving import OwnFiles


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def found(folder, *paths):
    return [scan.relative_to(folder).as_posix() for scan in find_scans(paths or [folder]).scans]


def test_scans_are_found_once_and_sorted_as_people_count(tmp_path):
    make(tmp_path, "10.JPG", "2.tif", "b/1.pdf", "Thumbs.db", "._2.jpg", "notes.txt", ".cache/3.jpg")
    assert found(tmp_path, tmp_path, tmp_path / "2.tif", tmp_path / "b/../b") == ["2.tif", "10.JPG", "b/1.pdf"]


def test_a_file_keeps_the_name_with_the_fewest_links(tmp_path, link):
    make(tmp_path, "scans/z.jpg", "elsewhere/far.jpg")
    make(tmp_path / "scans", "m/1.jpg")
    scans = tmp_path / "scans"
    for name, target in {"a.jpg": "z.jpg", "a": "m", "m/loop": ".", "y": "../elsewhere", "x": "../elsewhere"}.items():
        link(scans / name, scans / target)
    assert found(scans) == ["m/1.jpg", "x/far.jpg", "z.jpg"]
    for paths in ([scans / "a.jpg", scans / "z.jpg"], [scans / "z.jpg", scans / "a.jpg"]):
        assert found(scans, *paths) == ["z.jpg"]
    assert found(scans, scans / "a.jpg") == ["a.jpg"]


def test_other_files_are_counted_but_not_a_scan_s_sidecars(tmp_path):
    make(tmp_path, "1.jpg", "1.xml", "1.gt.TXT", "b.pdf", "page/b-p0002.xml", "Thumbs.db", "i.inkgrep/catalogue.sqlite")
    make(tmp_path, "1.CR2", "a.docx", "b.DOCX", "README", "mets.xml")
    assert find_scans([tmp_path]).passed_over == {".docx": 2, ".cr2": 1, "": 1, ".xml": 1}


def test_an_untouched_export_is_no_scan_unless_it_is_named(tmp_path):
    make(tmp_path, "1.jpg")
    for name in ("1.pdf", "1.lines.jpg", "hits.html"):
        OwnFiles().write(tmp_path / name, b"export", "an export", "1.jpg")
    (tmp_path / "1.lines.jpg").write_bytes(b"a scan that took its name")
    listing = find_scans([tmp_path])
    assert found(tmp_path) == ["1.jpg", "1.lines.jpg"]
    assert listing.exports == [tmp_path / "1.pdf"] and not listing.passed_over
    assert found(tmp_path, tmp_path / "1.pdf") == ["1.pdf"]


def test_every_picture_format_of_pillow_s_is_looked_for():
    not_scans = {
        "BLP",
        "BUFR",
        "CUR",
        "EPS",
        "FLI",
        "FTEX",
        "GBR",
        "GRIB",
        "HDF5",
        "ICNS",
        "ICO",
        "IM",
        "IPTC",
        "MPEG",
        "WMF",
    }
    known = {suffix: name for suffix, name in Image.registered_extensions().items() if name in Image.OPEN}
    assert {known[suffix] for suffix in known.keys() - SUFFIXES} <= not_scans
    assert IMAGE_FORMATS.keys() <= Image.OPEN.keys()


def test_a_name_may_start_with_a_tilde():
    assert (as_source("~$notes.docx"), as_source("~/a.jpg")) == (Path("~$notes.docx"), Path.home() / "a.jpg")


def test_listing_a_folder_imports_no_http_client(tmp_path):
    code = (
        "import pathlib, sys; from inkgrep.sources import downloads, listing;"
        "listing.list_sources([pathlib.Path()]); print(*{'urllib3', 'ssl', 'numpy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == []
