import hashlib
import json

import pytest

from inkgrep.errors import InkgrepError
from inkgrep.system.saving import LEDGER, OwnFiles, write_safely


def write(path, content, source="a.jpg", mark=None):
    OwnFiles().write(path, content, "a list", source, mark)


def test_only_an_untouched_file_from_the_same_source_is_replaced(tmp_path):
    write(path := tmp_path / "a.csv", b"mark 1")
    write(path, b"mark 2")
    with pytest.raises(InkgrepError, match="is not a list"):
        write(path, b"mark 3", source="b.jpg")
    assert path.read_bytes() == b"mark 2"
    path.write_bytes(b"mark 2, and a reader's remarks")
    with pytest.raises(InkgrepError, match="has been changed"):
        write(path, b"mark 3", mark="mark")
    assert path.read_bytes().endswith(b"remarks")


def test_a_file_that_no_ledger_names_needs_the_mark(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"mark 1")
    for mark in (None, "other"):
        with pytest.raises(InkgrepError, match="is not a list"):
            write(path, b"mark 2", mark=mark)
    write(path, b"mark 2", mark="mark")
    assert path.read_bytes() == b"mark 2"


def test_a_ledger_may_name_files_in_subfolders_and_have_a_torn_line(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.xml").write_bytes(b"export")
    record = json.dumps(["sub/a.xml", "0" * 16, hashlib.sha256(b"export").hexdigest()])
    (tmp_path / LEDGER).write_text(f"\n{record}\n{record[:20]}")
    assert OwnFiles().is_untouched(tmp_path / "sub/a.xml")
    assert not OwnFiles().is_untouched(tmp_path / "sub/b.xml")


def test_overlapping_writes_of_one_file_do_not_mix(tmp_path):
    with write_safely(path := tmp_path / "a") as outer:
        outer.write(b"the later one")
        with write_safely(path) as inner:
            inner.write(b"other")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"the later one"]
