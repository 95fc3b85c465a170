"""Equal files share one reading, so each test reads a single small page."""

import shutil
from threading import Event

import pytest
from PIL import Image

import inkgrep
from tests.store.test_migration import RELEASED


@pytest.fixture
def make(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (60, 40), 255).save(tmp_path / name)
        return [tmp_path / name for name in names]

    return make


def names(index):
    return [page.record.name for page in index.pages()]


def shown(index):
    return [(each.name, each.kind, each.pages) for each in index.collections()]


def test_a_folder_is_a_collection_and_its_subfolders_and_files_are_none(tmp_path, make, index_of):
    make("letters/1850/2.png", "letters/1850/10.png", "letters/a.png")
    index_of(tmp_path / "letters")
    index = index_of(tmp_path / "letters/1850", *make("letters/b.png"))
    assert shown(index) == [("letters", "folder", 4)]
    assert names(index) == ["letters/1850/2.png", "letters/1850/10.png", "letters/a.png", "letters/b.png"]


def test_no_later_collection_changes_a_name(tmp_path, make, index_of):
    make("lyon/scans/1.png", "lyon/2.png", "paris/Scans/1.png")
    for folder in ("lyon/scans", "paris/Scans", "lyon"):
        index = index_of(tmp_path / folder)
    assert names(index) == ["lyon/2.png", "scans/1.png", "Scans (paris)/1.png"]


def test_files_given_singly_share_a_collection_whose_rescan_finds_no_others(tmp_path, make, index_of):
    first, second, third, _ = make("box/a/1.png", "box/b/1.png", "box/c/1.png", "box/private.png")
    index_of(first, second)
    index = index_of(third)
    third.unlink()
    index_of(*index.collections())
    assert shown(index) == [("box", "files", 3)]
    assert shown(index_of(tmp_path / "box")) == [("box", "folder", 3)]
    assert names(index) == ["box/a/1.png", "box/b/1.png", "box/private.png"]


def test_a_moved_folder_keeps_its_name_and_its_pages(tmp_path, make, index_of):
    make("old/scans/1.png", "old/scans/2.png")
    keys = [page.key for page in index_of(tmp_path / "old/scans").pages()]
    (tmp_path / "old").rename(tmp_path / "new")
    index = index_of(tmp_path / "new/scans")
    assert [(each.name, each.source) for each in index.collections()] == [("scans", tmp_path / "new/scans")]
    assert [page.key for page in index.pages()] == keys


@pytest.mark.parametrize("by_path", [False, True])
def test_a_collection_whose_folder_is_gone_can_be_removed(tmp_path, make, index_of, by_path):
    make("a/1.png", "b/1.png")
    index = index_of(tmp_path / "a", tmp_path / "b")
    shutil.rmtree(tmp_path / "a")
    gone = index.collections()[0]
    assert index.remove(gone.source if by_path else gone) == [tmp_path / "a/1.png"]
    assert shown(index) == [("b", "folder", 1)]


def test_an_index_of_format_1_gets_its_folder_as_a_collection(tmp_path):
    index = inkgrep.Index(shutil.copytree(RELEASED / "0.2.0", tmp_path / "old") / "index")
    assert shown(index) == [("scans", "folder", 4)]
    assert "scans/book.tif" in names(index)


def test_a_stopped_run_keeps_what_it_read_and_the_next_goes_on(tmp_path, threads):
    for shade in range(12):
        Image.new("L", (60, 40), 255 - shade).save(tmp_path / f"{shade}.png")
    index, stop = inkgrep.Index(tmp_path / "index.inkgrep"), Event()
    first = index.add(tmp_path, workers=threads, stop=stop, on_progress=lambda now: now.pages and stop.set())
    assert first.stopped and 0 < first.pages == len(index.pages()) < 12
    assert not index.add(tmp_path / "11.png", workers=threads).stopped
    assert index.info().interrupted == [tmp_path.name]
    second = index.add(tmp_path, workers=threads)
    assert (second.stopped, second.pages) == (False, 11 - first.pages)
    assert index.collections()[0].is_complete
    revision = index.revision
    assert index.add(tmp_path, workers=threads).unchanged == 12 and index.revision == revision
