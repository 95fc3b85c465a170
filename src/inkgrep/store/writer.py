"""The one writer of an index. Each of its steps is a transaction, so a crash loses only unfinished work."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from inkgrep.errors import StoreError
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.sources.roots import Root
from inkgrep.store.catalogue import CATALOGUE, LOCK, Catalogue, Database
from inkgrep.store.collections import drop_empty_collections, take_freed_names
from inkgrep.store.documents import Document
from inkgrep.store.merging import next_merge
from inkgrep.store.pages import PAGELESS, Version
from inkgrep.store.segments import Segment, SegmentInfo

_DETACH = "UPDATE pages SET document = NULL WHERE document = (SELECT id FROM documents WHERE {})"
_NOTE_GARBAGE = "UPDATE settings SET value = 1 WHERE name = 'has_garbage'"


@dataclass(frozen=True)
class Reading:
    version: Version
    count: int
    """The number of pages in its file."""
    layout: str
    """The fingerprint of the layout that gave its lines."""
    arrays: PageArrays


@contextmanager
def writing(catalogue: Catalogue, create: bool = False) -> Iterator["Writer"]:
    """Become the index's only writer. A folder that is not an index is left untouched."""
    folder = catalogue.folder
    if not create:
        catalogue.setting("model")  # It raises if there is no index.
    elif not catalogue.exists():
        ours = (LOCK, CATALOGUE, f"{CATALOGUE}-journal")
        if folder.is_file() or (folder.exists() and any(p.name not in ours for p in folder.iterdir())):
            raise StoreError(f"{folder} holds other things than an index: give --index a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = catalogue.lock()
    except TimeoutError:
        raise StoreError(f"another inkgrep is writing to {folder}: wait for it to finish") from None
    with lock:
        catalogue.create()
        with catalogue.kept_open():
            writer = Writer(catalogue)
            writer.delete_dead_segments()
            yield writer
            writer.merge()


class Writer:
    """The changes that need the lock which `writing` holds."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    @contextmanager
    def _changing_pages(self) -> Iterator[Database]:
        with self.catalogue.transaction(write=True, counts_as="page_changes") as database:
            yield database
            database.execute(_NOTE_GARBAGE)

    def commit(self, model: str, documents: Sequence[Document], readings: Sequence[Reading]) -> None:
        """Record documents, and store readings in place of any earlier ones by the same model."""
        if documents:
            with self._changing_pages() as database:
                for document in documents:
                    _record(database, document)
        if readings:
            with self.catalogue.transaction(write=True) as database:
                ids = np.array([_add_reading(database, model, reading) for reading in readings], np.int64)
                segment = Segment(ids, PageArrays.join([reading.arrays for reading in readings]))
                _add_segment(database, model, segment, segment.write(self.catalogue.segments))
                database.execute(_NOTE_GARBAGE)

    def remove(self, documents: Iterable[Document]) -> None:
        """Remove documents and detach their pages. Those with notes are kept, in case the files come back."""
        if locations := [(document.location,) for document in documents]:
            with self._changing_pages() as database:
                database.executemany(_DETACH.format("location = ?"), locations)
                database.executemany("DELETE FROM documents WHERE location = ?", locations)

    def settle_collections(self, added: dict[int, Root]) -> None:
        """Drop the empty collections. The ones just `added` may then take their names."""
        with self.catalogue.transaction(write=True, counts_as="page_changes") as database:
            drop_empty_collections(database, self.catalogue.locator())
            take_freed_names(database, added)

    def collect_garbage(self) -> None:
        """Delete what no document and no note needs."""
        if self.catalogue.setting("has_garbage") == "0":
            return
        with self.catalogue.transaction(write=True) as database:
            database.execute("DELETE FROM pages WHERE document IS NULL AND id NOT IN (SELECT page FROM notes)")
            database.execute("DELETE FROM landmarks WHERE (hash, number) NOT IN (SELECT hash, number FROM notes)")
            for table in ("readings", "contents"):
                database.execute(
                    f"DELETE FROM {table} WHERE NOT EXISTS (SELECT * FROM documents WHERE hash = {table}.hash)"
                )
            database.execute(f"UPDATE settings SET value = EXISTS ({PAGELESS}) WHERE name = 'has_garbage'")

    def drop_segments(self, names: Sequence[str]) -> None:
        """Give up damaged segments. Their pages stay, and count as unread."""
        with self.catalogue.transaction(write=True) as database:
            database.executemany("UPDATE readings SET segment = NULL WHERE segment = ?", [(name,) for name in names])

    def merge(self) -> None:
        """Merge small segments, and give back the space of dead readings."""
        while merge := next_merge(self.catalogue):
            segment = merge.segment(self.catalogue)
            info = segment.write(self.catalogue.segments)
            with self.catalogue.transaction(write=True) as database:
                _add_segment(database, merge.model, segment, info)
        self.delete_dead_segments()

    def delete_dead_segments(self) -> None:
        """Delete the segments with no live reading, and the files of any that were written but never committed."""
        with self.catalogue.transaction(write=True) as database:
            database.execute("DELETE FROM segments WHERE NOT live")
            needed = {name for (name,) in database.execute("SELECT name FROM segments")}
        for path in self.catalogue.segments.glob("[0-9a-f]" * 32 + ".*"):
            if path.name not in needed:
                with suppress(PermissionError):  # Windows keeps a file that a searcher has mapped. Next time.
                    path.unlink()


def _record(database: Database, document: Document) -> None:
    error = document.error and document.error.encode(errors="backslashreplace").decode()
    database.execute(
        "INSERT INTO documents (location, error, collection, name, source, position, details)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
        " ON CONFLICT DO UPDATE SET error = ?2, collection = ?3, name = ?4, source = ?5, position = ?6, details = ?7",
        (document.location, error, *(document.place or (None,) * 2), *(document.listed or (None,) * 3)),
    )
    # Without a hash the file could not even be opened: a drive may be unplugged. What it held stays.
    if document.hash is not None:
        database.execute(_DETACH.format("location = ? AND hash != ?"), (document.location, document.hash))
        database.execute(
            "UPDATE documents SET hash = ?, size = ?, modified = ?, changed = ? WHERE location = ?",
            (document.hash, *(document.fingerprint or (None,) * 3), document.location),
        )


def _add_reading(database: Database, model: str, reading: Reading) -> int:
    database.execute("REPLACE INTO contents VALUES (?, ?)", (reading.version.hash, reading.count))
    rows = database.execute(
        "INSERT INTO readings (hash, number, model, layout) VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET layout = ?4 RETURNING id",
        (*reading.version, model, reading.layout),
    )
    return int(rows.fetchall()[0][0])


def _add_segment(database: Database, model: str, segment: Segment, info: SegmentInfo) -> None:
    values = (model, len(segment.readings), *info, segment.inverted_index is not None)
    database.execute("INSERT INTO segments VALUES (?3, ?1, ?2, ?2, ?4, ?5, ?6, ?7)", values)
    placed = [(info.name, id) for id in segment.readings.tolist()]
    database.executemany("UPDATE readings SET segment = ? WHERE id = ?", placed)
