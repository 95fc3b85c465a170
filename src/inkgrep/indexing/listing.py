"""Recording what a listing says of its documents: their collections, their places there, and their catalogue data."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inkgrep.indexing.removal import discard_pictures
from inkgrep.indexing.summary import Summary
from inkgrep.sources.access import Source
from inkgrep.sources.contents import Contents
from inkgrep.sources.remote import Remote
from inkgrep.store.collections import Place, Places, set_complete
from inkgrep.store.documents import Document, Listed, remote_documents
from inkgrep.store.metadata import describe
from inkgrep.store.writer import Writer


class Listing:
    """The documents that one run is offered, and what their sources say of them."""

    def __init__(self, writer: Writer, contents: Contents) -> None:
        self.scans = contents.documents
        self._writer, self._catalogue, self._contents = writer, writer.catalogue, contents
        self._locator = writer.catalogue.locator()
        self._fields = {self._locator.location(each): entry.fields for each, entry in contents.entries.items()}
        self._places: dict[Source, Place] = {}

    @contextmanager
    def recording(self, summary: Summary) -> Iterator[None]:
        """The scans are read inside this block. Their collections count as incomplete until it has run to its end."""
        contents = self._contents
        summary.skipped |= contents.unreadable
        summary.passed_over, summary.exports = contents.passed_over, contents.exports
        summary.unfetched = contents.unfetched
        with self._catalogue.transaction(write=True, counts_as="page_changes") as database:
            places = Places(database, self._locator)
            places.add_folders(contents.roots)
            self._places = places.of(contents.documents, contents.names)
            collections = places.begin(self._places)
        summary.withdrawn = self._withdraw()
        try:
            yield
            with self._catalogue.transaction(write=True, counts_as="page_changes") as database:
                set_complete(database, collections, not summary.stopped)
        finally:
            self.describe(self._fields)
            self._writer.settle_collections(places.added)

    def _withdraw(self) -> list[Source]:
        """Remove the pages on servers that their manifests no longer list. Renamed ones then find their old notes."""
        entries = self._contents.entries
        if not (sources := {entry.source for entry in entries.values()}):
            return []
        known = remote_documents(self._catalogue, set(map(self._locator.location, sources)))
        if gone := [document for document in known if document.location not in self._fields]:
            self._writer.remove(gone)
            still_listed = {each.digest for each in entries if isinstance(each, Remote)}
            discard_pictures([document for document in gone if document.hash not in still_listed])
        return [document.path for document in gone]

    def document(self, scan: Source, location: bytes, known: Document | None) -> Document:
        """The record of `scan`, still without a hash.

        A known document keeps its place. Only its own manifest can rename a page, or take it along as it moves.
        """
        place, listed = self._places.get(scan), known.listed if known else None
        if entry := self._contents.entries.get(scan):
            details = scan.json if isinstance(scan, Remote) else None
            listed = Listed(self._locator.location(entry.source), entry.position, details)
        if known and known.place:
            if isinstance(scan, Path):
                place = known.place
            elif known.listed and listed and known.listed.source == listed.source:
                place = known.place._replace(name=posixpath.join(posixpath.dirname(known.place.name), scan.name))
        path = scan if isinstance(scan, Remote) else self._locator.path(location)
        return Document(location, path, None, place=place, listed=listed)

    def describe(self, locations: Iterable[bytes]) -> None:
        """Give the pages of some documents the fields that their manifests or METS files state."""
        if fields := {location: self._fields[location] for location in locations if location in self._fields}:
            describe(self._catalogue, fields)
