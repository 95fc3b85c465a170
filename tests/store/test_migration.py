"""The indexes in released/ were stored by those releases. Only their networks are left out, for their size."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import inkgrep
from inkgrep.errors import StoreError
from inkgrep.store import schema
from tests.samples import DIARY, picture

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copytree(RELEASED / "0.2.0", tmp_path / "old"))


def assert_answers_as_it_did(index, folder):
    for query, hits in json.loads((folder / "hits.json").read_text("utf-8")).items():
        found = index.search(query)
        assert [[hit.page.name, hit.page_number, round(hit.score, 4)] for hit in found] == [
            [*h[:2], h[4]] for h in hits
        ]
        assert [hit.page_key for hit in found[:2]] == [hit[2] for hit in hits[:2]]
    assert [note.kind for note in index.notes] == ["saved", "rejected", "confirmed", "corrected"]
    assert [(note.remark, hit.text, round(hit.score, 4)) for note, hit in index.notes.saved()] == [
        ("für Zoë", "carrier", 0.9759)
    ]
    assert [(note.text, note.remark) for note in index.notes.detached()] == [("Gothenburg", "removed")]


def test_an_index_of_0_2_migrates_with_every_note_and_without_its_scans(old):
    shutil.rmtree(old / "scans")
    index = inkgrep.Index(old / "index")
    assert_answers_as_it_did(index, old)
    assert (index.info().format, index.info().pages, len(index.info().skipped)) == (2, 4, 1)
    damage = index.check()
    assert not damage.segments and not damage.incomplete


def test_a_migrated_index_takes_the_new_model_and_its_detached_note_returns(old, threads):
    index = inkgrep.Index(old / "index")
    summary = index.add(old / "scans", old / "gone.jpg", model=inkgrep.Model(), workers=threads)
    assert (summary.pages, index.info().model, index.notes.detached()) == (4, inkgrep.Model().name, [])
    assert [hit.text.rstrip(",") for _, hit in index.notes.saved()] == ["carrier", "Gothenburg"]
    assert index.search("meadow")[0].score == 1
    assert not index.check()


def test_a_migrated_note_follows_a_scan_that_was_edited_before(old, threads):
    picture(DIARY).crop((50, 60, 1700, 400)).save(old / "scans/book.tif")
    index = inkgrep.Index(old / "index")
    index.add(old / "scans", model=inkgrep.Model(), workers=threads)
    assert [hit.text for _, hit in index.notes.saved()] == ["carrier"]


def test_an_index_of_0_1_opens_whole_and_can_take_the_new_model(tmp_path, threads):
    index = inkgrep.Index(shutil.copytree(RELEASED / "0.1.0", tmp_path / "old") / "index")
    assert not index.check().segments
    (hit,) = index.search("harbour")
    assert (hit.box, hit.text, round(hit.score, 4)) == ((502, 84, 170, 47), "harbour", 0.9832)
    assert index.search(hit)[0].text == "harbour"
    index.add(hit.page, model=inkgrep.Model(), workers=threads)
    assert index.info().model == inkgrep.Model().name
    assert [(note.remark, saved.text) for note, saved in index.notes.saved()] == [("kept", "harbour")]


@pytest.mark.parametrize("obstacle", ["read-only", "an old writer", "a failure halfway"])
def test_an_old_index_that_cannot_be_migrated_is_unchanged_and_can_be_searched(obstacle, old, monkeypatch):
    index, file, connect = inkgrep.Index(old / "index"), old / "index/catalogue.sqlite", sqlite3.connect
    before, hashes = file.read_bytes(), schema._format_1_hashes

    def read_only(path, **options):  # Permissions do not bind root.
        return connect(f"{file.as_uri()}?mode=ro", uri=True, **options) if path == file else connect(path, **options)

    def failing(model):
        if file.with_name("catalogue.sqlite-journal").exists():
            raise sqlite3.OperationalError("database or disk is full")
        return hashes(model)

    if obstacle == "read-only":
        monkeypatch.setattr(sqlite3, "connect", read_only)
    elif obstacle == "a failure halfway":
        monkeypatch.setattr(schema, "_format_1_hashes", failing)
    with index.catalogue.lock() if obstacle == "an old writer" else monkeypatch.context():
        assert_answers_as_it_did(index, old)
        with pytest.raises(StoreError, match="read-only"):
            index.notes.undo(1)
    assert file.read_bytes() == before
