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
    before, (path,) = list(own_index.search("harbour")), segments(own_index)
    data, status = path.read_bytes(), path.stat()
    path.unlink()
    if harm != "deleted":
        path.write_bytes(data[:5000] + bytes(100) + data[5100 : None if harm != "truncated" else 0])
    index = inkgrep.Index(own_index.catalogue.folder)
    if harm == "rotted":
        os.utime(path, (status.st_atime, status.st_mtime))
    else:
        with pytest.raises(StoreError, match=path.name):
            index.search("harbour")
    assert list(index.check(repair=True).segments) == [path]
    assert list(index.search("harbour")) == before
    assert not index.check().segments
