"""Gathering a run's documents and readings, and committing them in batches."""

import time
from collections.abc import Callable, Iterable, Sequence

from inkgrep.indexing.identity import Linker
from inkgrep.store.documents import Document
from inkgrep.store.writer import Reading, Writer

# Commit this often, so that little is lost to a crash and searchers see pages soon; or at this many pages.
COMMIT_SECONDS, COMMIT_PAGES = 2.0, 256


class Committer:
    """Each commit stores a segment, and links its readings to pages. `on_linked` gets those documents' locations."""

    def __init__(self, writer: Writer, model: str, on_linked: Callable[[Iterable[bytes]], None]) -> None:
        self._writer, self._model, self._on_linked, self._linker = writer, model, on_linked, Linker(writer)
        self._documents: dict[bytes, Document] = {}
        self._unlinked: dict[bytes, Document] = {}
        self._readings: list[Reading] = []
        self._committed_at = time.monotonic()

    def add_document(self, document: Document) -> None:
        self._documents[document.location] = document

    def add_pages(self, document: Document, readings: Sequence[Reading] = ()) -> None:
        """Make pages of a document's new `readings`, and of those of its content that are stored already."""
        self._readings += readings
        self._unlinked[document.location] = document

    def has_readings_of(self, digest: str) -> bool:
        """Whether any of that content wait to be committed."""
        return any(reading.version.hash == digest for reading in self._readings)

    @property
    def is_due(self) -> bool:
        return len(self._readings) >= COMMIT_PAGES or time.monotonic() - self._committed_at > COMMIT_SECONDS

    def commit(self) -> None:
        self._writer.commit(self._model, list(self._documents.values()), self._readings)
        unlinked, self._documents, self._unlinked, self._readings = self._unlinked, {}, {}, []
        if unlinked:
            self._linker.link(unlinked.values())
            self._on_linked(unlinked)
        self._committed_at = time.monotonic()

    def finish(self) -> None:
        self.commit()
        self._linker.finish()
