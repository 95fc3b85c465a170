"""What an index holds, and what in it deserves distrust."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgrep.coverage import Coverage
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.store.documents import all_documents, incomplete_documents
from inkgrep.store.merging import stored_bytes
from inkgrep.store.notes import Note, detached_notes
from inkgrep.store.snapshot import Snapshot


@dataclass(frozen=True)
class Overview:
    format: int
    model: str
    files: int
    pages: int
    lines: int
    bytes: int
    searchable: float
    """The estimated share of the words that a search finds."""
    doubtful: list[tuple[Page, float]]
    """The pages that were hard to read, each with its searchable share, worst first."""
    blank: list[Page]
    """The pages on which no writing was found."""
    skipped: dict[Source, str]
    """The files that could not be read, with the cause."""
    unfinished: list[Source]
    """The files of which an interrupted run read only some pages."""
    missing: list[Source]
    """The files that are no longer where they were indexed."""
    changed: list[Source]
    """The files whose content is no longer what was indexed."""
    detached: list[Note]
    """The notes whose writing is no longer in the index."""
    interrupted: list[str]
    """The names of the collections that were not gone through to the end."""
    is_adapted: bool
    """Whether there is an adaptation to undo."""
    names: dict[Source, str]
    """The shown name of each file, which starts with its collection's."""

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot]) -> "Overview":
        catalogues = [snapshot.catalogue for snapshot in snapshots]
        pages = [Page(record, snapshot) for snapshot in snapshots for record in snapshot.pages()]
        coverage = Coverage.of([(snapshot, None) for snapshot in snapshots])
        states = {document: document.file.state() for each in catalogues for document in all_documents(each)}
        incomplete = [each for now in snapshots for each in incomplete_documents(now.catalogue, now.model_name)]
        return cls(
            format=min(each.format() for each in catalogues),
            model=", ".join(dict.fromkeys(snapshot.model_name for snapshot in snapshots)),
            files=len({page.path for page in pages}),
            pages=len(pages),
            lines=sum(page.line_count for page in pages),
            bytes=sum(map(stored_bytes, catalogues)),
            searchable=coverage.searchable,
            doubtful=[(page, page.searchable) for page in coverage.hard],
            blank=[page for page in pages if not page.line_count],
            skipped={document.path: document.error for document in states if document.error},
            unfinished=[each.path for each in incomplete if not each.error],
            missing=[document.path for document, state in states.items() if state == "missing"],
            changed=[document.path for document, state in states.items() if state == "changed" and document.hash],
            detached=[note for each in catalogues for note in detached_notes(each)],
            interrupted=[own.name for each in catalogues for own in each.collections() if not own.is_complete],
            is_adapted=any(each.setting("previous") for each in catalogues),
            names={document.path: document.name for document in states},
        )
