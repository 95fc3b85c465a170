import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.lines.layouts import Marked
from inkgrep.scans.pages import read_picture
from inkgrep.sources import zips
from inkgrep.sources.access import read_source
from inkgrep.sources.listing import list_sources

PAGES = [Image.linear_gradient("L").resize((90, 60)), Image.radial_gradient("L").resize((60, 90))]


def saved(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def pack(path, members, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("in_memory", [True, False])
@pytest.mark.parametrize(("name", "format"), [("a.tif", "TIFF"), ("a.pdf", "PDF"), ("a.jp2", "JPEG2000")])
def test_a_member_gives_the_pixels_of_the_file(tmp_path, monkeypatch, name, format, in_memory):
    monkeypatch.setattr(zips, "LARGEST_IN_MEMORY", 10**6 * in_memory)
    is_book = format != "JPEG2000"
    (tmp_path / name).write_bytes(content := saved(PAGES[0], format, save_all=is_book, append_images=PAGES[1:]))
    member = pack(tmp_path / "a.ZIP", {f"sub\\{name}": content}) / "sub" / name
    plain, packed = (read_picture(path, 1 + is_book, halvings=1) for path in (tmp_path / name, member))
    assert np.array_equal(plain, packed)


def test_members_are_listed_inside_folders_and_stay_below_their_archive(tmp_path):
    names = ["10.png", "2.png", "../up.png", "/root.png", "__MACOSX/._2.png", "in.zip", "a.docx", "2.xml", "Zoë.png"]
    archive = pack(tmp_path / "box/a.zip", dict.fromkeys(names, b"a"))
    (tmp_path / "box/cut.zip").write_bytes(archive.read_bytes()[:200])
    contents = list_sources([tmp_path / "box"])
    assert contents.documents == [archive / name for name in ("2.png", "10.png", "__/up.png", "root.png", "Zoë.png")]
    assert contents.passed_over == {".docx": 1}
    assert {path.name: cause[:16] for path, cause in contents.unreadable.items()} == {
        "in.zip": "it is a ZIP in a",
        "cut.zip": "it is no ZIP fil",
    }


def test_a_name_in_unmarked_utf_8_is_read_as_that(tmp_path):
    archive = pack(tmp_path / "a.zip", {"Zoxx.png": b"a"})
    archive.write_bytes(archive.read_bytes().replace(b"Zoxx", "Zoë".encode()))
    assert read_source(archive / "Zoë.png") == b"a"


@pytest.mark.parametrize(
    ("method", "old", "new", "message"),
    [
        (zipfile.ZIP_DEFLATED, b"", b"", "over the limit"),
        (zipfile.ZIP_BZIP2, b"", b"", "rare method"),
        (zipfile.ZIP_STORED, b"xx", b"xy", "damaged"),
        (zipfile.ZIP_STORED, b"\x14\0\0\0\0\0", b"\x14\0\x01\0\0\0", "encrypted"),
    ],
)
def test_a_member_that_cannot_be_read_names_the_cause(tmp_path, monkeypatch, method, old, new, message):
    monkeypatch.setattr(zips, "LARGEST_IN_MEMORY", 1000)
    archive = pack(tmp_path / "a.zip", {"a.png": b"x" * 10**5}, method)
    archive.write_bytes(archive.read_bytes().replace(old, new))
    with pytest.raises(ScanError, match=message):
        read_picture(archive / "a.png")


def test_members_that_share_their_bytes_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.png", bytes(10**4))
        archive.filelist *= 3
    assert "ZIP bomb" in list_sources([tmp_path / "a.zip"]).unreadable[tmp_path / "a.zip"]


def test_changed_missing_and_moved_members_are_told_apart(tmp_path, index_of):
    archive = pack(tmp_path / "a.zip", {"1.png": saved(PAGES[0]), "2.png": saved(PAGES[1]), "3.png": saved(PAGES[1])})
    index = index_of(archive)
    first = index.page(archive / "1.png")
    assert (first.record.name, index.collections()[0].kind) == ("a.zip/1.png", "zip")
    pack(archive, {"1.png": saved(PAGES[0]), "2.png": saved(PAGES[0])})
    assert (index.info().changed, index.info().missing) == ([archive / "2.png"], [archive / "3.png"])
    index.remove(archive / "3.png", archive / "2.png")
    index_of(moved := archive.rename(tmp_path / "b.zip"))
    assert index.page(first.key).path == moved / "1.png"
    assert len(index.remove(moved)) == 2 and not index.collections()


def test_a_sidecar_inside_the_archive_gives_lines_and_text(tmp_path, strip, index_of):
    line = '<TextLine><Coords points="100,20 900,20 900,90 100,90"/><TextEquiv><Unicode>Zebedee</Unicode></TextEquiv>'
    xml = f"<PcGts><Page>{line}</TextLine></Page></PcGts>"
    archive = pack(tmp_path / "a.zip", {"a.png": saved(strip), "page/a.xml": xml})
    (hit,) = index_of(archive, layout=Marked(with_text=True)).search("Zebedee")
    assert (hit.page, hit.crop().size) == (archive / "a.png", hit.box[2:])
