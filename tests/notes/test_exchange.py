import json

import pytest

import inkgrep
from inkgrep.errors import InkgrepError
from inkgrep.store.notes import LONGEST_REMARK
from tests.notes.test_lasting import assert_on_their_words, noted  # noqa: F401
from tests.samples import DIARY, picture

# ruff: noqa: F811


@pytest.fixture
def file(noted, tmp_path):
    assert noted.notes.export(tmp_path / "notes.jsonl") == 2
    return tmp_path / "notes.jsonl"


def test_a_backup_is_restored_whole_and_only_once(noted, file, scans, tmp_path, index_of, run):
    assert str(tmp_path) not in file.read_text("utf-8")
    index = index_of(scans)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    for message in ("Added 2 notes", "Added 0 notes, updated 0, and had 2"):
        assert message in run("notes", "import", file, "--index", index.catalogue.folder).stderr
    assert_on_their_words(index, "letter.jpg")
    assert index.notes.saved()[0][1].score == noted.notes.saved()[0][1].score


def test_a_colleague_may_have_another_scan_of_the_page(file, tmp_path, index_of):
    picture().resize((1050, 975)).save(tmp_path / "Letter.png")
    index = index_of(tmp_path / "Letter.png")
    assert index.notes.merge(file).detached == 0
    assert_on_their_words(index, "Letter.png")


def test_notes_wait_for_a_scan_that_is_not_indexed_yet(file, scans, index_of, threads):
    index = index_of(DIARY)
    assert index.notes.merge(file).detached == 2
    index.add(scans / "letter.jpg", workers=threads)
    assert_on_their_words(index, "letter.jpg")


def test_no_edit_of_a_remark_is_lost(noted, file, scans, tmp_path, index_of):
    def edit(index, remark):
        index.notes.edit(index.notes.saved()[0][0].id, remark)

    def merged():
        colleague.notes.export(tmp_path / "theirs.jsonl")
        noted.notes.merge(tmp_path / "theirs.jsonl")
        noted.notes.merge(file)
        return [note.remark for note, _ in noted.notes.saved()]

    (colleague := index_of(scans)).notes.merge(file)
    edit(colleague, "theirs")
    assert merged() == ["theirs"]
    edit(colleague, "theirs again")
    edit(noted, "ours")
    assert merged() == merged() == ["ours\ntheirs again"]
    # Together these would make a remark that no export of this index could bring back.
    edit(colleague, "a" * LONGEST_REMARK)
    with pytest.raises(InkgrepError, match="edited on both sides"):
        merged()


def test_a_bad_line_is_named_and_nothing_is_imported(file, scans, index_of):
    index, lines = index_of(scans / "letter.jpg"), file.read_text("utf-8").splitlines()
    for field, value in (("boxes", [[1, 1, 0, 5]]), ("score", float("nan")), ("kind", "x"), ("context", "\ud83d")):
        file.write_text("\n".join([*lines[:2], json.dumps(json.loads(lines[2]) | {field: value})]), "utf-8")
        with pytest.raises(InkgrepError, match=f"line 3: {field}"):
            index.notes.merge(file)
    assert not list(index.notes)


def test_an_export_replaces_only_its_own_earlier_one(noted, file, scans):
    noted.notes.export(file)
    with pytest.raises(inkgrep.InkgrepError, match="there already"):
        noted.notes.export(scans / "letter.jpg")
