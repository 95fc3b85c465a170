"""The catalogue's documents: the files that were offered to an index, and how far each has been read."""

import functools
import json
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import Fingerprint, IndexedFile
from inkgrep.sources.locations import Locator
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.collections import SHOWN_NAME, Place

# Documents come folder by folder, so a few suffice.
CACHED_FOLDERS = 64


class Listed(NamedTuple):
    """What a manifest or a METS file says of a document."""

    source: bytes
    """That file's location."""
    position: int
    details: str | None
    """For a page on a server, its `Remote.json`."""


@dataclass(frozen=True)
class Document:
    location: bytes
    path: Source
    hash: str | None
    """None if the file has never opened."""
    fingerprint: Fingerprint | None = None
    error: str | None = None
    """Why it could not be read, in whole or in part."""
    pages: int = field(default=0, compare=False)
    """How many the catalogue has of it."""
    place: Place | None = None
    name: str = field(default="", compare=False)
    """As readers see it. Only a document that was taken from the catalogue has one."""
    listed: Listed | None = None

    @property
    def file(self) -> IndexedFile:
        return IndexedFile(self.path, self.hash or "", self.fingerprint)


@dataclass(frozen=True)
class PagesRead:
    """How far some content has been read, whichever documents have it."""

    count: int
    """Its number of pages. 0 if it has never opened."""
    layouts: dict[int, str]
    """For each page that one model has read, the fingerprint of the layout that gave its lines."""


_PAGES = "(SELECT count(*) FROM pages WHERE document = documents.id)"
_READ = "SELECT * FROM readings WHERE (hash, number, model) = (pages.hash, pages.number, ?1) AND segment NOT NULL"


def _select(catalogue: Catalogue, condition: str, *values: object) -> list[Document]:
    locator = catalogue.locator()
    columns = (
        f"hash, size, modified, changed, error, {_PAGES}, collection, name, {SHOWN_NAME}, source, position, details"
    )
    rows = catalogue.rows(f"SELECT location, {columns} FROM documents WHERE {condition} ORDER BY location", *values)
    return [
        Document(
            location=location,
            path=locator.source(location, details),
            hash=digest,
            fingerprint=None if size is None else Fingerprint(size, *times),
            error=error,
            pages=pages,
            place=collection and Place(collection, name),
            name=shown or "",
            listed=source and Listed(source, position, details),
        )
        for location, digest, size, *times, error, pages, collection, name, shown, source, position, details in rows
    ]


def holders(locator: Locator, location: bytes, *lists: bytes | None) -> list[Source]:
    """All by which a user can name a document, outermost first: folders, the `lists` that it is in, and itself.

    Those are the locations of its IIIF collection, its manifest or its METS file.
    """
    files = [locator.source(each) for each in (*lists, location) if each]
    folders = (folder for file in files if isinstance(file, Path) for folder in _from_root(file.parent))
    return list(dict.fromkeys([*folders, *files]))


@functools.lru_cache(CACHED_FOLDERS)
def _from_root(folder: Path) -> tuple[Path, ...]:
    return (*reversed(folder.parents), folder)


def all_documents(catalogue: Catalogue) -> list[Document]:
    return _select(catalogue, "1")


def document_at(catalogue: Catalogue, location: bytes) -> Document | None:
    return next(iter(_select(catalogue, "location = ?", location)), None)


def documents_with(catalogue: Catalogue, digest: str) -> list[Document]:
    return _select(catalogue, "hash = ?", digest)


def documents_of(catalogue: Catalogue, collection: str) -> list[Document]:
    return _select(catalogue, "collection = (SELECT id FROM collections WHERE name = ?)", collection)


def remote_documents(catalogue: Catalogue, sources: Collection[bytes]) -> list[Document]:
    """The pages on servers that some manifests or METS files have listed."""
    listed = json.dumps([source.hex().upper() for source in sources])
    return _select(catalogue, "details NOT NULL AND hex(source) IN (SELECT value FROM json_each(?))", listed)


def failed_documents(catalogue: Catalogue) -> list[Document]:
    return _select(catalogue, "error NOT NULL")


def documents_in(catalogue: Catalogue, segment: str) -> list[Document]:
    """The documents of which a segment holds pages."""
    return _select(catalogue, "hash IN (SELECT hash FROM readings WHERE segment = ?)", segment)


def incomplete_documents(catalogue: Catalogue, model: str) -> list[Document]:
    """The documents with pages that `model` has yet to read. A page that no model could read does not count."""
    unread = f"EXISTS (SELECT * FROM pages WHERE document = documents.id AND NOT EXISTS ({_READ}))"
    expected = "(SELECT pages FROM contents WHERE hash = documents.hash)"
    return _select(catalogue, f"{unread} OR error IS NULL AND {_PAGES} IS NOT {expected}", model)


def pages_read(catalogue: Catalogue, digest: str, model: str) -> PagesRead:
    rows = catalogue.rows(
        "SELECT pages, number, layout FROM contents LEFT JOIN readings"
        " ON readings.hash = ?1 AND model = ?2 AND segment NOT NULL WHERE contents.hash = ?1",
        digest,
        model,
    )
    return PagesRead(rows[0][0] if rows else 0, {number: layout for _, number, layout in rows if number})


def last_layout(catalogue: Catalogue, digest: str, earlier: str | None) -> str | None:
    """The fingerprint of the layout by which any model last read some content, or else its `earlier` content."""
    select = "SELECT layout FROM readings WHERE hash IN (?1, ?2) ORDER BY hash = ?1 DESC, id DESC LIMIT 1"
    rows = catalogue.rows(select, digest, earlier)
    return rows[0][0] if rows else None


def page_counts(catalogue: Catalogue) -> dict[str, int]:
    """The number of pages of each content, by its hash."""
    return dict(catalogue.rows("SELECT hash, pages FROM contents"))
