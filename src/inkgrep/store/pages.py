"""The catalogue's pages. A page keeps its id and its key while its file is moved, renamed or saved again."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import Fingerprint, IndexedFile
from inkgrep.sources.locations import Locator, is_remote
from inkgrep.sources.names import as_text, counting_order
from inkgrep.store.catalogue import Catalogue, Database
from inkgrep.store.collections import SHOWN_NAME
from inkgrep.store.schema import KEY_DIGITS, random_key


class Version(NamedTuple):
    """The pixels of a page, which change whenever its file does. Boxes and readings belong to a version."""

    hash: str
    number: int

    def __str__(self) -> str:
        return f"{self.hash[:KEY_DIGITS]}-{self.number}"


@dataclass(frozen=True)
class PageRecord:
    id: int
    key: str
    file: IndexedFile
    """Of a detached page, the file that it was last in."""
    number: int
    """Within the file, from 1."""
    is_attached: bool
    reading: int | None
    """The id of its reading by the index's model."""
    shown: str | None = None
    """Its `name`, if it is attached."""

    @property
    def name(self) -> str:
        """Its scan as readers see it, such as "letters/1850/3.jpg": the collection's name, then the path within that.

        A detached page has only its file's name.
        """
        return self.shown or as_text(self.path.name)

    @property
    def path(self) -> Source:
        return self.file.path

    @property
    def version(self) -> Version:
        return Version(self.file.hash, self.number)


class _Row(NamedTuple):
    """What `_SELECT` gives. A detached page has None in the columns of its document."""

    id: int
    key: str
    location: bytes
    hash: str
    number: int
    document: int | None
    reading: int | None
    shown: str | None
    size: int | None
    modified: int
    changed: int | None
    details: str | None
    source: bytes | None
    position: int | None


_SELECT = f"""
SELECT pages.id, key, pages.location, pages.hash, pages.number, document, readings.id,
    {SHOWN_NAME}, size, modified, changed, details, source, position
FROM pages LEFT JOIN documents ON documents.id = document
LEFT JOIN readings ON (readings.hash, readings.number) = (pages.hash, pages.number) AND segment NOT NULL
    AND model = (SELECT value FROM settings WHERE name = 'model')
"""
PAGELESS = """
SELECT id FROM readings WHERE NOT EXISTS
    (SELECT * FROM pages WHERE (hash, number) = (readings.hash, readings.number) AND document NOT NULL)
"""
"""The readings that belong to no page. There are none unless the setting `has_garbage` says so."""


def select_pages(database: Database, locator: Locator, condition: str = "1", *values: object) -> list[PageRecord]:
    """The pages that meet `condition`, in natural order (2 before 10) or that of their manifest or METS file."""
    rows = map(_Row._make, database.execute(f"{_SELECT} WHERE {condition}", values))
    return [_record(locator, row) for row in sorted(rows, key=_order)]


def _order(row: _Row) -> tuple[object, ...]:
    """Manifests from the web come last, by the folders in which they are shown."""
    origin = row.source or row.location
    is_from_web = is_remote(origin)
    group = (row.shown or "").rpartition("/")[0] if is_from_web else os.fsdecode(origin)
    return is_from_web, counting_order(group), origin, row.position or 0, row.location, row.number


def _record(locator: Locator, row: _Row) -> PageRecord:
    path = locator.source(row.location, row.details) if row.location else Path()
    fingerprint = None if row.size is None else Fingerprint(row.size, row.modified, row.changed)
    file, is_attached = IndexedFile(path, row.hash, fingerprint), row.document is not None
    return PageRecord(row.id, row.key, file, row.number, is_attached, row.reading if is_attached else None, row.shown)


def _pages(catalogue: Catalogue, condition: str, *values: object) -> list[PageRecord]:
    with catalogue.transaction() as database:
        return select_pages(database, catalogue.locator(), condition, *values)


def all_pages(catalogue: Catalogue) -> list[PageRecord]:
    return _pages(catalogue, "1")


def detached_pages(catalogue: Catalogue) -> list[PageRecord]:
    return _pages(catalogue, "document IS NULL")


def noted_pages(catalogue: Catalogue) -> list[PageRecord]:
    return _pages(catalogue, "pages.id IN (SELECT page FROM notes)")


def has_page(catalogue: Catalogue, page: PageRecord) -> bool:
    return bool(catalogue.rows("SELECT * FROM pages WHERE (id, key) = (?, ?)", page.id, page.key))


def pages_at(catalogue: Catalogue, location: bytes) -> list[PageRecord]:
    return _pages(catalogue, "document = (SELECT id FROM documents WHERE location = ?)", location)


def missing_numbers(catalogue: Catalogue, location: bytes) -> list[int]:
    """The numbers of the pages of a document that have been read, but are no pages of the catalogue yet."""
    rows = catalogue.rows(
        "SELECT DISTINCT number FROM documents JOIN readings USING (hash) WHERE location = ? AND segment NOT NULL"
        " AND NOT EXISTS (SELECT * FROM pages WHERE (document, number) = (documents.id, readings.number))",
        location,
    )
    return sorted(number for (number,) in rows)


class Link(NamedTuple):
    """Says which page a version in a document is."""

    location: bytes
    version: Version
    page: int | None
    """None for a page that the index has not seen."""


def link_pages(catalogue: Catalogue, links: Sequence[Link]) -> None:
    """Attach each page to its document and version, making it first if it is new."""
    if not links:
        return
    with catalogue.transaction(write=True, counts_as="page_changes") as database:
        for location, version, page in links:
            page = page or add_page(database, str(version), location, version)
            database.execute(
                "UPDATE pages SET document = (SELECT id FROM documents WHERE location = ?1),"
                " location = ?1, hash = ?2, number = ?3 WHERE id = ?4",
                (location, *version, page),
            )


def add_page(database: Database, key: str, location: bytes, version: Version) -> int:
    """A detached page, with `key` unless that is taken. Returns its id."""
    if database.execute("SELECT * FROM pages WHERE key = ?", (key,)).fetchone():
        key = random_key(version.number)
    insert = "INSERT INTO pages (key, location, hash, number) VALUES (?, ?, ?, ?) RETURNING id"
    return int(database.execute(insert, (key, location, *version)).fetchall()[0][0])
