import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import inkgrep
from inkgrep.errors import StoreError
from inkgrep.store.writer import writing
from tests.samples import picture


def segments(index):
    return list(index.catalogue.segments.iterdir())


def unopened_copy(index):
    """Windows lets nobody damage a segment that a search has mapped."""
    return inkgrep.Index(shutil.copytree(index.catalogue.folder, index.catalogue.folder.with_name("copy.inkgrep")))


def test_a_folder_that_is_not_an_index_is_left_alone(scans):
    before = sorted(scans.iterdir())
    for action in (inkgrep.Index(scans).add, inkgrep.Index(scans).remove):
        with pytest.raises(StoreError):
            action(scans)
    assert sorted(scans.iterdir()) == before


def test_searching_makes_no_index(tmp_path):
    with pytest.raises(StoreError, match="no index"):
        inkgrep.Index(tmp_path / "typo").search("a")
    assert not (tmp_path / "typo").exists()


def test_a_later_format_is_refused(own_index):
    with closing(sqlite3.connect(own_index.catalogue.folder / "catalogue.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="later inkgrep"):
        own_index.search("a")


def test_a_second_writer_is_told_and_a_searcher_is_not_held_up(own_index, scans, run):
    with writing(own_index.catalogue):
        second = run("index", scans, "--index", own_index.catalogue.folder)
        assert (second.returncode, "another inkgrep is writing" in second.stderr) == (2, True)
        assert own_index.search("harbour")


def test_an_index_moves_with_its_scans(own_index, tmp_path):
    (tmp_path / "new").mkdir()
    for name in ("scans", "own.inkgrep"):
        shutil.copytree(tmp_path / name, tmp_path / "new" / name, copy_function=shutil.copy)
        shutil.rmtree(tmp_path / name)
    hit = inkgrep.Index(tmp_path / "new/own.inkgrep").search("orchard")[0]
    assert hit.page == tmp_path / "new/scans/diary.jpg"
    assert hit.crop().size == hit.box[2:]


def test_space_comes_back(own_index, scans):
    before = sum(path.stat().st_size for path in segments(own_index))
    assert own_index.remove(scans / "letter.jpg") == [scans / "letter.jpg"]
    assert sum(path.stat().st_size for path in segments(own_index)) < 0.7 * before
    assert {hit.page.name for hit in own_index.search("harbour")} == {"diary.jpg"}
    own_index.remove(scans)
    assert segments(own_index) == []


def test_many_small_runs_leave_few_segments(own_index, tmp_path, threads):
    for number in range(14):
        picture().crop((80, 270, 760 + number, 350)).save(tmp_path / f"{number}.png")
        own_index.add(tmp_path / f"{number}.png", workers=threads)
    assert len(segments(own_index)) < 8
    assert len(own_index.search("harbour", min_score=0.6)) == 3 + 14


@pytest.mark.parametrize("harm", ["overwritten", "truncated", "deleted", "rotted"])
def test_damage_is_named_and_repaired(harm, own_index):
    before, index = list(own_index.search("harbour")), unopened_copy(own_index)
    (path,) = segments(index)
    data, status = path.read_bytes(), path.stat()
    path.unlink()
    if harm != "deleted":
        path.write_bytes(data[:5000] + bytes(100) + data[5100 : None if harm != "truncated" else 0])
    if harm == "rotted":
        os.utime(path, (status.st_atime, status.st_mtime))
    else:
        with pytest.raises(StoreError, match=path.name):
            index.search("harbour")
    assert list(index.check(repair=True).segments) == [path]
    assert list(index.search("harbour")) == before
    assert not index.check()


def test_a_failed_repair_is_not_called_sound(own_index, scans, tmp_path, run):
    def check(*options):
        return run("check", *options, "--index", own_index.catalogue.folder)

    own_index.notes.save(own_index.search("orchard")[0])
    own_index = unopened_copy(own_index)
    segments(own_index)[0].write_bytes(b"")
    (scans / "diary.jpg").rename(tmp_path / "away.jpg")
    assert check("--repair").returncode == 1
    assert (check().returncode, own_index.check().incomplete) == (1, [scans / "diary.jpg"])
    assert own_index.search("orchard").coverage.unread_files == 1
    (tmp_path / "away.jpg").rename(scans / "diary.jpg")
    assert check("--repair").returncode == 0
    assert [hit.text for _, hit in own_index.notes.saved()] == ["orchard"]


def test_a_killed_repair_is_not_called_sound(own_index):
    with writing(own_index.catalogue) as writer:
        writer.drop_segments([path.name for path in segments(own_index)])
    assert len(own_index.check().incomplete) == 3
    assert not own_index.check(repair=True).remaining
    assert own_index.info().pages == 3


@pytest.mark.parametrize("name", ["model.json", "encoder.onnx"])
def test_a_damaged_model_is_named_and_repaired(name, own_index):
    path = own_index.snapshot().shard.model.path / name
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    assert own_index.check().model_files == [path]
    assert not own_index.check(repair=True).remaining


@pytest.mark.parametrize("name", ["a #1 ?b=%20", "é"])
def test_the_catalogue_is_opened_by_its_path(name, tmp_path, monkeypatch):
    """SQLite refuses the URI of a network share."""
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **options: opened.append(path) or connect(path, **options))
    (index := inkgrep.Index(tmp_path / name.replace("?", "" if os.name == "nt" else "?"))).add()
    assert set(opened) == {index.catalogue.folder / file for file in ("catalogue.sqlite", "words-1.sqlite")}


def test_an_old_sqlite_is_named(own_index, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35"):
        own_index.search("harbour")


def test_a_kept_connection_rolls_back_and_counts_only_its_own_transaction(own_index):
    catalogue = own_index.catalogue
    with catalogue.kept_open():
        with pytest.raises(KeyError), catalogue.transaction(write=True) as database:
            database.execute("DELETE FROM pages")
            assert catalogue.rows("SELECT * FROM pages")  # A transaction within another sees only what is committed.
            raise KeyError
        before = catalogue.setting("page_changes")
        with catalogue.transaction(write=True, counts_as="page_changes") as again:
            assert again is database and again.execute("SELECT * FROM pages").fetchall()
        assert catalogue.setting("page_changes") == before
