"""An index at one moment: its shard, readers' verdicts on that, and the way from readings to pages."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from inkgrep.errors import StoreError
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.sources.access import Source, as_source
from inkgrep.sources.locations import remote_locations
from inkgrep.store.annotations import Annotations
from inkgrep.store.catalogue import Catalogue, Database
from inkgrep.store.columns import Columns
from inkgrep.store.documents import failed_documents, incomplete_documents
from inkgrep.store.notes import select_notes
from inkgrep.store.pages import PAGELESS, PageRecord, Version, select_pages
from inkgrep.store.segments import Segment, SegmentInfo
from inkgrep.store.shard import Shard
from inkgrep.store.texts import Texts
from inkgrep.store.vocabulary import Vocabulary

# The ids of the pages that have the readings ?1, given that the pages ?2 have private copies.
_PAGES_OF_READINGS = """
SELECT pages.id FROM readings JOIN pages USING (hash, number)
WHERE readings.id IN (SELECT value FROM json_each(?1)) AND document NOT NULL
    AND pages.id NOT IN (SELECT value FROM json_each(?2))
UNION ALL SELECT -value FROM json_each(?1) WHERE value < 0
"""


class StaleSnapshotError(StoreError):
    """The index has changed so much that a snapshot can no longer name its pages."""

    def __init__(self) -> None:
        super().__init__("the index has changed meanwhile: try again")


@dataclass(frozen=True, eq=False)
class Scope:
    """The pages that pass a filter."""

    pages: Integers
    readings: Integers

    @classmethod
    def of(cls, pages: Sequence[PageRecord]) -> "Scope":
        return cls(*np.array([(page.id, page.reading or 0) for page in pages], np.int64).reshape(-1, 2).T)


@dataclass(frozen=True, eq=False)
class Snapshot:
    catalogue: Catalogue
    shard: Shard
    annotations: Annotations
    texts: Texts
    vocabulary: Vocabulary
    columns: Callable[[], Columns]
    """For filters. They are made on first use."""
    contents: object
    """Equal for snapshots of one index that hold the same pages, readings and model."""
    notes: object
    """Equal for those that hold the same notes."""
    _segments: dict[str, Segment]
    _private: frozenset[int]
    """The pages that have verdicts and an equal page. The shard holds a copy of each one's reading, under -id."""

    @classmethod
    def take(cls, catalogue: Catalogue, last: "Snapshot | None" = None) -> "Snapshot":
        """What has been committed by now. Whatever has not changed since `last` is reused."""
        # No writer can commit during this transaction, so no listed segment or model can be deleted under it.
        with catalogue.transaction() as database:
            settings = dict(database.execute("SELECT * FROM settings"))
            if not (name := settings.get("model")):
                raise StoreError(f"{catalogue.folder} is still empty: add scans with `inkgrep index FOLDER`")
            listing = "SELECT live, name, bytes, checksum, modified FROM segments WHERE model = ? AND live"
            listed = database.execute(listing, (name,)).fetchall()
            files = database.execute("SELECT * FROM model_files WHERE model = ?", (name,)).fetchall()
            contents, notes = (files, listed, settings["page_changes"]), settings["note_changes"]
            if last and (last.contents, last.notes) == (contents, notes):
                return last
            segments, live = _open_segments(catalogue, database, listed, last._segments if last else {})
            model = catalogue.model(name)
            shard = Shard(model, Alphabet.of(model), list(segments.values()), live)
            if settings["has_garbage"] != "0":
                shard = shard.only(np.array(database.execute(PAGELESS).fetchall()), invert=True)
            is_same = last is not None and last.contents == contents
            vocabulary = last.vocabulary if last and is_same else Vocabulary(catalogue.folder, shard, contents)
            verdicts = select_notes(database, catalogue.locator(), "kind != 'saved'")
            verdicts = [note for note in verdicts if not note.is_detached and note.page.reading]
            shard, private = _with_private_copies(database, shard, {note.page for note in verdicts})
        verdicts = [replace(note, page=_in_shard(note.page, private)) for note in verdicts]
        texts = last.texts if last and is_same and last._private == private else Texts(shard, vocabulary.own_words)
        annotations = Annotations(texts, verdicts, last.annotations if last and is_same else None, contents)
        columns = last.columns if last and is_same else cache(partial(Columns.of, catalogue, name, contents))
        return cls(catalogue, texts.shard, annotations, texts, vocabulary, columns, contents, notes, segments, private)

    @property
    def model_name(self) -> str:
        return self.shard.model.path.name

    def scope(self, passing: Flags) -> Scope:
        """Of the pages of `columns`."""
        pages, readings = self.columns().pages[passing], self.columns().readings[passing]
        return Scope(pages, np.where(np.isin(pages, list(self._private)), -pages, readings))

    def shard_of(self, scope: Scope | None) -> Shard:
        return self.shard if scope is None else self.shard.only(scope.readings)

    def pages(self, scope: Scope | None = None) -> list[PageRecord]:
        """All that have a reading here, in natural order."""
        if scope is None:
            return self._select("1")
        return self._select("pages.id IN (SELECT value FROM json_each(?))", json.dumps(scope.pages.tolist()))

    def pages_of(self, readings: Integers, scope: Scope | None = None) -> list[PageRecord]:
        """The pages that have some readings of the shard."""
        pages = self._select(f"pages.id IN ({_PAGES_OF_READINGS})", *self._listing(readings))
        if len({page.reading for page in pages}) < len(np.unique(readings)):
            raise StaleSnapshotError
        return pages if scope is None else list(compress(pages, np.isin([page.id for page in pages], scope.pages)))

    def count_pages(self, readings: Integers, scope: Scope | None = None) -> int:
        if scope is not None:
            return int(np.isin(scope.readings, readings).sum())
        return int(self.catalogue.rows(f"SELECT count(*) FROM ({_PAGES_OF_READINGS})", *self._listing(readings))[0][0])

    def _listing(self, readings: Integers) -> tuple[str, str]:
        return json.dumps(np.unique(readings).tolist()), json.dumps(list(self._private))

    @cached_property
    def unread_files(self) -> int:
        """Those that could not be read, or not whole, or not yet."""
        return len({*failed_documents(self.catalogue), *incomplete_documents(self.catalogue, self.model_name)})

    def incomplete_collections(self) -> list[str]:
        """The names of those that are being read, or whose reading was cut short."""
        return [name for (name,) in self.catalogue.rows("SELECT name FROM collections WHERE NOT is_complete")]

    def page_named(self, name: str | os.PathLike[str], number: int) -> PageRecord | None:
        """By its key, or by its scan and its number in that."""
        return self.page_by_key(str(name)) or self.page_by_path(as_source(name), number)

    def page_by_key(self, key: str) -> PageRecord | None:
        return next(iter(self.pages_by_key([key])), None)

    def pages_by_key(self, keys: Iterable[str]) -> list[PageRecord]:
        return self._select("key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))

    def page_by_path(self, path: Source, number: int) -> PageRecord | None:
        """Or else by a canvas's id, which need not be a web address."""
        at = "document IN (SELECT id FROM documents WHERE location BETWEEN ? AND ?) AND pages.number = ?"
        location = self.catalogue.locator().location(path)
        pages = self._select(at, location, location, number) or self._select(at, *remote_locations(str(path)), number)
        return next(iter(pages), None)

    def pages_by_version(self, version: Version) -> list[PageRecord]:
        return self._select("(pages.hash, pages.number) = (?, ?)", *version)

    def _select(self, condition: str, *values: object) -> list[PageRecord]:
        with self.catalogue.transaction() as database:
            (model,) = database.execute("SELECT value FROM settings WHERE name = 'model'").fetchone()
            if model != self.model_name:
                raise StaleSnapshotError
            pages = select_pages(database, self.catalogue.locator(), condition, *values)
        pages = [_in_shard(page, self._private) for page in pages if page.reading]
        is_live = self.shard.holds(np.array([page.reading for page in pages], np.int64))
        return [page for page, is_here in zip(pages, is_live.tolist(), strict=True) if is_here]


def _open_segments(
    catalogue: Catalogue, database: Database, listed: Sequence[Any], opened: dict[str, Segment]
) -> tuple[dict[str, Segment], list[Flags]]:
    """By name; and for each, which of its readings the catalogue still places there."""
    segments, live = {}, []
    for count, name, *rest in listed:
        segment = segments[name] = opened.get(name) or Segment.open(catalogue.segments, SegmentInfo(name, *rest))
        live.append(np.ones(count, bool))
        if count < len(segment.readings):
            ids = database.execute("SELECT id FROM readings WHERE segment = ?", (name,)).fetchall()
            live[-1] = np.isin(segment.readings, ids)
    return segments, live


def _with_private_copies(
    database: Database, shard: Shard, judged: Iterable[PageRecord]
) -> tuple[Shard, frozenset[int]]:
    """Equal files share a reading, but a verdict on one must not show on the others."""
    equal = "SELECT id FROM pages WHERE (hash, number) = (?, ?) AND document NOT NULL"
    sharers = {page: {id for (id,) in database.execute(equal, page.version)} for page in judged}
    slots = {page: slot for page, ids in sharers.items() if len(ids) > 1 and (slot := shard.find(page.reading))}
    if not (private := frozenset(page.id for page in slots)):
        return shard, private
    copies = Segment(np.array([-page.id for page in slots]), PageArrays.join([shard.page(s) for s in slots.values()]))
    shard = shard.only(np.array([page.reading for page in slots if sharers[page] <= private]), invert=True)
    return replace(shard, segments=[*shard.segments, copies], live=[*shard.live, np.ones(len(slots), bool)]), private


def _in_shard(page: PageRecord, private: frozenset[int]) -> PageRecord:
    return replace(page, reading=-page.id) if page.id in private else page
