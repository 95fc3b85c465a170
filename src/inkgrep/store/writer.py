"""The one writer of an index. Each of its steps is a transaction, so a crash loses only unfinished work."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from inkgrep.errors import StoreError
from inkgrep.model import LEARNING_FILES, RUNNING_FILES, SHIPPED, Model
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.catalogue import CATALOGUE, LOCK, Catalogue
from inkgrep.store.merging import next_merge
from inkgrep.store.segments import Segment, SegmentInfo
from inkgrep.system.saving import write_safely


@dataclass(frozen=True)
class FileRecord:
    path: Path
    hash: str | None
    size: int | None = None
    modified: int | None = None
    """Nanoseconds. While it and the size stay the same, the content is not hashed again."""
    error: str | None = None


@dataclass(frozen=True)
class PageRecord:
    hash: str
    number: int
    count: int
    """Of all the pages in its file."""
    layout: str
    arrays: PageArrays


@contextmanager
def writing(catalogue: Catalogue, create: bool = False) -> Iterator["Writer"]:
    """Become the index's only writer. A folder that is not an index is left untouched."""
    folder = catalogue.folder
    if not create:
        catalogue.setting("model")
    elif not catalogue.exists():
        ours = (LOCK, CATALOGUE, f"{CATALOGUE}-journal")
        if folder.is_file() or (folder.exists() and any(p.name not in ours for p in folder.iterdir())):
            raise StoreError(f"{folder} holds other things than an index: give --index a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise StoreError(f"another inkgrep is writing to {folder}: wait for it to finish") from None
    with lock:
        catalogue.create()
        writer = Writer(catalogue)
        writer.sweep()
        yield writer
        writer.tidy()


class Writer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def keep_model(self, model: Model) -> Model:
        """The index's own copy of `model`. The first becomes the current one."""
        copy = self.catalogue.model(model.name)
        # The shipped weights can always be had again, to adapt. A user's own may not.
        learnt = [name for name in LEARNING_FILES if model.path != SHIPPED and model.has(name)]
        for name in (*RUNNING_FILES, *learnt):
            if not copy.has(name) or copy.read(name) != model.read(name):
                copy.path.mkdir(parents=True, exist_ok=True)
                with write_safely(copy.path / name) as file:
                    file.write(model.read(name))
        with self.catalogue.transaction(write=True) as database:
            database.execute("INSERT OR IGNORE INTO settings VALUES ('model', ?)", (model.name,))
        return copy

    def commit(self, model: str, files: Sequence[FileRecord], pages: Sequence[PageRecord]) -> None:
        """Record files, and store pages in place of any earlier readings by the same model."""
        with self.catalogue.transaction(write=True) as database:
            replaced = [old for file in files for old in self._record(database, file)]
            ids = []
            for page in pages:
                key = (page.hash, page.number, model)
                database.execute("INSERT OR REPLACE INTO documents VALUES (?, ?)", (page.hash, page.count))
                database.execute("DELETE FROM pages WHERE (hash, number, model) = (?, ?, ?)", key)
                insert = "INSERT INTO pages (hash, number, model, layout) VALUES (?, ?, ?, ?)"
                ids.append(database.execute(insert, (*key, page.layout)).lastrowid)
            if pages:
                segment = Segment(np.array(ids, np.int64), PageArrays.join([page.arrays for page in pages]))
                self._enter(database, model, segment, segment.write(self.catalogue.segments))
            self._drop_unheld(database, replaced)

    def _record(self, database: sqlite3.Connection, file: FileRecord) -> list[str]:
        """Returns the hash that the path had before, if it had one."""
        path = self.catalogue.stored_path(file.path)
        if file.hash is None:
            # The file could not even be opened: a drive may be unplugged. What it held stays.
            upsert = "INSERT INTO files (path, error) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET error = ?2"
            database.execute(upsert, (path, file.error))
            return []
        before = database.execute("SELECT hash FROM files WHERE path = ?", (path,)).fetchall()
        for (other,) in database.execute("SELECT path FROM files WHERE hash = ?", (file.hash,)).fetchall():
            if not self.catalogue.real_path(other).exists():  # The file has moved from there.
                database.execute("DELETE FROM files WHERE path = ?", (other,))
        values = (path, file.hash, file.size, file.modified, file.error)
        database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", values)
        return [old for (old,) in before]

    def forget(self, paths: Iterable[bytes]) -> None:
        """Take files out of the index. What readers noted on them stays, should they come back."""
        with self.catalogue.transaction(write=True) as database:
            delete = "DELETE FROM files WHERE path = ? RETURNING hash"
            self._drop_unheld(database, [old for path in paths for (old,) in database.execute(delete, (path,))])

    @staticmethod
    def _drop_unheld(database: sqlite3.Connection, hashes: Iterable[str]) -> None:
        for table in ("pages", "documents"):
            delete = f"DELETE FROM {table} WHERE hash = ?1 AND NOT EXISTS (SELECT * FROM files WHERE hash = ?1)"
            database.executemany(delete, [(old,) for old in hashes])

    def switch_model(self, name: str, undoably: bool = False) -> None:
        """Search with the model `name` from now on. Others go with their readings, but `undoably` not the last."""
        previous = self.catalogue.setting("model") if undoably else None
        with self.catalogue.transaction(write=True) as database:
            database.execute("REPLACE INTO settings VALUES ('model', ?), ('previous', ?)", (name, previous or ""))
            database.execute("DELETE FROM pages WHERE model NOT IN (?, ?)", (name, previous or name))
        for folder in self.catalogue.model(name).path.parent.iterdir():
            if folder.name not in (name, previous):
                shutil.rmtree(folder, ignore_errors=True)

    def drop_segments(self, names: Sequence[str]) -> None:
        """Their pages count as unread again."""
        with self.catalogue.transaction(write=True) as database:
            database.executemany("DELETE FROM pages WHERE segment = ?", [(name,) for name in names])

    @staticmethod
    def _enter(database: sqlite3.Connection, model: str, segment: Segment, info: SegmentInfo) -> None:
        values = (model, len(segment.readings), *info, segment.inverted_index is not None)
        database.execute("INSERT INTO segments VALUES (?3, ?1, ?2, ?2, ?4, ?5, ?6, ?7)", values)
        database.executemany(
            "UPDATE pages SET segment = ? WHERE id = ?", [(info.name, i) for i in segment.readings.tolist()]
        )

    def tidy(self) -> None:
        """Merge small segments, and give back the space of dead pages."""
        while merge := next_merge(self.catalogue):
            segment = merge.segment(self.catalogue)
            info = segment.write(self.catalogue.segments)
            with self.catalogue.transaction(write=True) as database:
                self._enter(database, merge.model, segment, info)
                database.executemany("DELETE FROM segments WHERE name = ?", [(old.name,) for old in merge.infos])
        self.sweep()

    def sweep(self) -> None:
        """Delete the segment files that the catalogue does not need."""
        with self.catalogue.transaction(write=True) as database:
            database.execute("DELETE FROM segments WHERE NOT live")
            needed = {name for (name,) in database.execute("SELECT name FROM segments")}
        for path in self.catalogue.segments.glob("[0-9a-f]" * 32 + ".*"):
            if path.name not in needed:
                with suppress(PermissionError):  # Windows keeps a file that a searcher has mapped. Next time.
                    path.unlink()
