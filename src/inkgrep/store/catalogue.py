"""The index's folder, and the SQLite catalogue of its files, pages and segments."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inkgrep.errors import StoreError
from inkgrep.model import Model
from inkgrep.sources.names import counting_order

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"inkg")
CATALOGUE, LOCK = "catalogue.sqlite", "writer.lock"
KEY_DIGITS = 16
# Seconds to wait for another process's commit, which takes milliseconds.
TIMEOUT = 30


@dataclass(frozen=True)
class Page:
    """A page of an indexed file."""

    path: Path
    number: int
    """From 1."""
    hash: str
    """Of the file's content. With the number, it is the page's identity."""
    id: int
    """Of its present reading."""

    @property
    def key(self) -> str:
        """A short name for the page's identity. It lasts, wherever the file goes and whatever reads it."""
        return f"{self.hash[:KEY_DIGITS]}-{self.number}"


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.segments = self.folder / "segments"

    def create(self) -> None:
        """Make the index if it is not there. The caller holds the writer's lock."""
        with self._connection("rwc") as database:
            if not self._version(database):
                schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
                marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                database.executescript(f"BEGIN; {schema} {marks} COMMIT;")
        self.segments.mkdir(exist_ok=True)

    def exists(self) -> bool:
        if not (self.folder / CATALOGUE).is_file():
            return False
        with self._connection("rw") as database:
            return self._version(database) > 0

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All that is done inside sees one state of the catalogue, and takes effect whole or not at all."""
        absent = StoreError(f"there is no index at {self.folder}: make one with `inkgrep index FOLDER`")
        if not (self.folder / CATALOGUE).is_file():
            raise absent
        with self._connection("rw") as database:
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if not self._version(database):
                raise absent
            yield database
            database.execute("COMMIT")

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self.transaction() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{(self.folder / CATALOGUE).as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, TIMEOUT, isolation_level=None, uri=True)) as database:
                yield database
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.folder / CATALOGUE}: {error}") from error

    def _version(self, database: sqlite3.Connection) -> int:
        """The catalogue's format, or 0 while it is still empty."""
        owner, version, changes = database.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version"
        ).fetchone()
        if changes and owner != APPLICATION_ID:
            raise StoreError(f"{self.folder} is not an inkgrep index")
        if version > FORMAT:
            raise StoreError(f"{self.folder} has format {version}, from a later inkgrep: upgrade to open it")
        return int(version)

    def setting(self, name: str) -> str | None:
        return next((value for (value,) in self.rows("SELECT value FROM settings WHERE name = ?", name)), None)

    def model(self, name: str) -> Model:
        return Model(self.folder / "models" / name)

    def stored_path(self, path: Path) -> bytes:
        """Relative to the index where it can be, so that the two can move together."""
        real = path.parent.resolve() / path.name
        with suppress(ValueError):  # On another Windows drive.
            real = Path(os.path.relpath(real, self.folder))
        return os.fsencode(real.as_posix())

    def real_path(self, stored: bytes) -> Path:
        return Path(os.path.normpath(self.folder / os.fsdecode(stored)))

    def files_below(self, paths: Iterable[Path]) -> list[bytes]:
        """The stored paths of the indexed files that are, or lie below, `paths`. Each must name some."""
        files = {stored: self.real_path(stored) for (stored,) in self.rows("SELECT path FROM files")}
        found = []
        for path in paths:
            # A link is indexed under its own name if it leads to a file, and its target's if to a folder.
            names = (self.real_path(self.stored_path(path)), path.resolve() if path.is_dir() else path)
            below = [stored for stored, real in files.items() if any(map(real.is_relative_to, names))]
            if not below:
                raise StoreError(f"{path} is not in the index")
            found += below
        return list(dict.fromkeys(found))

    def page(self, key: str) -> Page | None:
        """The page of a `Page.key`."""
        if not (parts := re.fullmatch(rf"([0-9a-f]{{{KEY_DIGITS}}})-([0-9]{{1,9}})", key)):
            return None
        return next(iter(self.pages("hash BETWEEN ?1 AND ?1 || 'g' AND number = ?2", parts[1], int(parts[2]))), None)

    def pages(self, condition: str = "1", *values: object) -> list[Page]:
        """The current model's pages that meet an SQL condition. Equal files each have theirs.

        They are sorted as people count: 2 before 10.
        """
        rows = self.rows(
            "SELECT path, number, hash, id FROM pages JOIN files USING (hash)"
            f" WHERE model = (SELECT value FROM settings WHERE name = 'model') AND {condition}",
            *values,
        )
        rows.sort(key=lambda row: (counting_order(os.fsdecode(row[0])), row[1]))
        return [Page(self.real_path(path), *rest) for path, *rest in rows]
