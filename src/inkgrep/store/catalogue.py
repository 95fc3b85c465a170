"""The index's folder, and transactions on its SQLite catalogue."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from threading import RLock, local
from typing import Any, Literal, TypeAlias

import numpy as np

from inkgrep.errors import StoreError
from inkgrep.model import Model
from inkgrep.numeric.arrays import Integers
from inkgrep.sources.fingerprints import Fingerprint
from inkgrep.sources.locations import Locator
from inkgrep.store.collections import Collection, select_collections
from inkgrep.store.schema import FORMAT, create_tables, format_of, migrate

CATALOGUE, LOCK = "catalogue.sqlite", "writer.lock"
# RETURNING, and upserts with no conflict target.
OLDEST_SQLITE = (3, 35)
# Seconds to wait for another process's commit, which takes milliseconds.
TIMEOUT = 30

Database: TypeAlias = sqlite3.Connection
Change: TypeAlias = Literal["page_changes", "note_changes"]


class _ThreadState(local):
    kept: Database | None = None
    """The connection of `Catalogue.kept_open`."""


class Catalogue:
    """It holds no file open between calls, so that an index can be moved or deleted while a program has it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.segments = self.folder / "segments"
        self._file = self.folder / CATALOGUE
        self._copy: tuple[Fingerprint, Database] | None = None
        self._copy_lock = RLock()
        self._thread = _ThreadState()

    def create(self) -> None:
        """Make the index if it is not there. The caller holds the writer's lock."""
        with self._connection() as database:
            database.execute("BEGIN IMMEDIATE")
            if not (format := format_of(database, self.folder)):
                create_tables(database)
            elif format < FORMAT:
                migrate(database, self.folder)
            database.execute("COMMIT")
        self.segments.mkdir(exist_ok=True)

    def format(self) -> int:
        """As it is on disk, or 0 if there is no index."""
        if not self._file.is_file():
            return 0
        with self._connection() as database:
            return format_of(database, self.folder)

    def exists(self) -> bool:
        return self.format() > 0

    def lock(self) -> AbstractContextManager[object]:
        """Take the writer's lock, or raise `TimeoutError` at once."""
        from filelock import FileLock  # Searches never lock, and need not wait for it to load.

        return FileLock(self.folder / LOCK).acquire(blocking=False)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Meanwhile this thread's transactions share one connection, since each new one must parse the schema."""
        if self._thread.kept or not self._file.is_file():
            yield
            return
        with closing(self._connect()) as self._thread.kept:
            try:
                yield
            finally:
                self._thread.kept = None

    @contextmanager
    def transaction(self, write: bool = False, counts_as: Change | None = None) -> Iterator[Database]:
        """All that is done inside sees one state of the catalogue, and takes effect whole or not at all.

        If it changes anything, the counter `counts_as` goes up, which tells other processes that their caches are old.
        """
        absent = StoreError(f"there is no index at {self.folder}: make one with `inkgrep index FOLDER`")
        if not self._file.is_file():
            raise absent
        # A catalogue of an earlier format is migrated, and then tried again. If that fails, a copy is read.
        for is_first_try in (True, False):
            with self._connection() as database:
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                if not (format := format_of(database, self.folder)):
                    raise absent
                if format == FORMAT:
                    changes_before = database.total_changes
                    yield database
                    if counts_as and database.total_changes != changes_before:
                        database.execute("UPDATE settings SET value = value + 1 WHERE name = ?", (counts_as,))
                    database.execute("COMMIT")
                    return
            if is_first_try and (write or not self._copy):
                with suppress(OSError, StoreError), self.lock():
                    self.create()
        if write:
            raise StoreError(f"{self.folder} is read-only, or an older inkgrep is writing to it")
        with self._copy_lock:
            yield self._migrated_copy()

    def _migrated_copy(self) -> Database:
        """An old catalogue that cannot be written to is migrated in memory."""
        fingerprint = Fingerprint.of(self._file)
        if self._copy is None or self._copy[0] != fingerprint:
            copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            with self._connection() as database:
                database.backup(copy)
                if format_of(copy, self.folder) < FORMAT:
                    migrate(copy, self.folder)
            self._copy = fingerprint, copy
        return self._copy[1]

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self.transaction() as database:
            return database.execute(statement, values).fetchall()

    def integers(self, columns: str, tables: str, *values: object) -> list[Integers]:
        """Whole columns of integers. SQLite joins them as text, which for many rows is far quicker than tuples."""
        joined = ", ".join(f"group_concat({column})" for column in columns.split(", "))
        (row,) = self.rows(f"SELECT {joined} FROM {tables}", *values)
        return [np.fromstring(column or "", np.int64, sep=",") for column in row]

    @contextmanager
    def _connection(self) -> Iterator[Database]:
        """What is left uncommitted is rolled back. A transaction within another gets a connection of its own."""
        kept = self._thread.kept
        with self._as_store_errors():
            if kept and not kept.in_transaction:
                try:
                    yield kept
                finally:
                    kept.rollback()
            else:
                with closing(self._connect()) as database:
                    yield database

    def _connect(self) -> Database:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StoreError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and inkgrep needs 3.35 or later:"
                " install inkgrep with a newer Python, such as one from python.org or uv"
            )
        with self._as_store_errors():
            # By its path: SQLite refuses the file: URI of a network share.
            return sqlite3.connect(self._file, timeout=TIMEOUT, isolation_level=None)

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self._file}: {error}") from error

    def setting(self, name: str) -> str | None:
        return next((value for (value,) in self.rows("SELECT value FROM settings WHERE name = ?", name)), None)

    def model(self, name: str) -> Model:
        return Model(self.folder / "models" / name)

    def collections(self) -> list[Collection]:
        with self.transaction() as database:
            return select_collections(database, self.locator())

    def locator(self) -> Locator:
        return Locator(self.folder)
