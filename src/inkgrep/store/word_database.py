"""The file of a collection's word counts. It is derived from the readings, so it may be deleted or be read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import RLock

from inkgrep.store.catalogue import TIMEOUT, Database

FILE = "words-1.sqlite"
"""A change to the tables, or to what the counts mean, gets a new number."""
UNIT = 100
"""Counts are stored in hundredths, so that adding and subtracting pages is exact."""

_SCHEMA = (
    # The contents of the index, as a hash, if all their pages are counted.
    "CREATE TABLE IF NOT EXISTS state (contents TEXT)",
    # What each reading has added to `words`, so that it can be taken off again.
    "CREATE TABLE IF NOT EXISTS counted (reading INTEGER PRIMARY KEY, entries INTEGER, words BLOB)",
    "CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, form TEXT, language TEXT, best INTEGER, count INTEGER,"
    " pages INTEGER, capitalised INTEGER, determined INTEGER) WITHOUT ROWID",
    # Most words occur once. Leaving them out keeps this small, and quick to update.
    f"CREATE INDEX IF NOT EXISTS recurring ON words (count) WHERE count > {UNIT}",
)


class WordDatabase:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._copy: Database | None = None
        self._lock = RLock()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Database]:
        """Where the file cannot be written to, it is on a copy in memory."""
        with self._lock, ExitStack() as stack:
            if self._copy is None:
                try:
                    database = _begin(stack.enter_context(closing(_connect(self.path))), write)
                except sqlite3.DatabaseError as error:
                    stack.close()
                    self._copy = _copy_of(self.path, is_damaged=not isinstance(error, sqlite3.OperationalError))
            if self._copy is not None:
                database = _begin(self._copy, write)
            with database:
                yield database


def _connect(path: Path | str) -> Database:
    return sqlite3.connect(path, timeout=TIMEOUT, isolation_level=None, check_same_thread=False)


def _begin(database: Database, write: bool) -> Database:
    if write or not database.execute("PRAGMA user_version").fetchone()[0]:
        database.execute("BEGIN IMMEDIATE")
        database.execute("PRAGMA user_version = 1")
        for statement in _SCHEMA:
            database.execute(statement)
    return database


def _copy_of(path: Path, is_damaged: bool) -> Database:
    """A damaged file is deleted, to be made again."""
    copy = _connect(":memory:")
    with suppress(OSError, sqlite3.DatabaseError):
        if is_damaged:
            path.unlink()
        elif path.exists():
            with closing(_connect(path)) as database:
                database.backup(copy)
    return copy
