"""One run of indexing: decide what each file needs, and commit the readings as they come."""

import posixpath
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from threading import Event

from inkgrep.errors import ScanError
from inkgrep.indexing.identity import Linker
from inkgrep.indexing.jobs import PAGES_A_JOB, Job, Outcome, cause_of, read_pages
from inkgrep.indexing.kept_lines import layout_as_before
from inkgrep.indexing.prefetching import Prefetcher
from inkgrep.indexing.removal import discard_pictures
from inkgrep.indexing.summary import Summary
from inkgrep.lines.layouts import Layout, Learned, layout_of
from inkgrep.model import Model
from inkgrep.scans import previews
from inkgrep.sources import downloads
from inkgrep.sources.access import Source
from inkgrep.sources.contents import Contents
from inkgrep.sources.entries import Entry
from inkgrep.sources.fingerprints import Fingerprint, content_hash
from inkgrep.sources.remote import Remote
from inkgrep.store.collections import Place, Places, set_complete
from inkgrep.store.documents import (
    Document,
    Listed,
    document_at,
    incomplete_documents,
    last_layout,
    progress,
    remote_documents,
)
from inkgrep.store.metadata import describe
from inkgrep.store.models import switch_model
from inkgrep.store.notes import detached_notes
from inkgrep.store.pages import Version
from inkgrep.store.readings import StoredReadings
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.vocabulary import ON_DEMAND
from inkgrep.store.writer import Reading, Writer
from inkgrep.system.workers import CRASH, WorkerPool, Workers

# Commit this often, so that little is lost to a crash and searchers see pages soon; or at this many pages.
COMMIT_SECONDS, COMMIT_PAGES = 2.0, 256
# The vocabulary is brought up to date after this many pages.
COUNT_PAGES = 2000
# Local workers make previews of so many pages of a run. Those of more would only evict each other from the cache.
PREVIEWED_PAGES = 4000


@dataclass
class _Content:
    """What one file or several equal ones hold, while its jobs are under way."""

    documents: dict[Source, Document]
    """By the paths that the user gave."""
    layout: Layout | None
    """None to keep the lines as they were."""
    fingerprint: str
    count: int
    jobs: int = 0
    errors: list[str] = field(default_factory=list)


class Update:
    def __init__(
        self,
        writer: Writer,
        model: Model,
        workers: Workers,
        on_progress: Callable[[Summary], None] | None = None,
        stop: Event | None = None,
    ) -> None:
        self._writer, self._catalogue, self._model, self._workers = writer, writer.catalogue, model, workers
        self._on_progress = on_progress or (lambda summary: None)
        self._stop, self._places = stop or Event(), dict[Source, Place]()
        self._entries: dict[Source, Entry] = {}
        self._fields: dict[bytes, dict[str, str]] = {}
        self._locator, self._stored = self._catalogue.locator(), StoredReadings(self._catalogue)
        self._open: dict[str, _Content] = {}
        self._documents: dict[bytes, Document] = {}
        self._unlinked: dict[bytes, Document] = {}
        self._readings: list[Reading] = []
        self._committed, self._counted_at = time.monotonic(), 0
        self._makes_previews = workers.executor is None and previews.CACHE.limit > 0
        self.summary = Summary()

    def add(self, contents: Contents, layout: Layout | None = None) -> None:
        """Record the collections and the catalogue data of what was listed, and read it."""
        self.summary.skipped |= contents.unreadable
        self.summary.passed_over, self.summary.exports = contents.passed_over, contents.exports
        self.summary.unfetched, self._entries = contents.unfetched, contents.entries
        self._may_go_on()  # It may have been stopped before all was listed.
        self._fields = {self._locator.location(each): entry.fields for each, entry in contents.entries.items()}
        with self._catalogue.transaction(write=True, counts_as="page_changes") as database:
            places = Places(database, self._locator)
            places.add_folders(contents.roots)
            self._places = places.of(contents.documents, contents.names)
            whole = places.begin(self._places)
        self._withdraw()
        try:
            stopped = self.run(contents.documents, layout).stopped
            with self._catalogue.transaction(write=True, counts_as="page_changes") as database:
                set_complete(database, whole, not stopped)
        finally:
            self._describe(self._fields)
            self._writer.settle_collections(places.added)

    def _withdraw(self) -> None:
        """Remove the pages on servers that their manifests no longer list. Renamed ones then find their old notes."""
        if sources := {entry.source for entry in self._entries.values()}:
            known = remote_documents(self._catalogue, set(map(self._locator.location, sources)))
            gone = [document for document in known if document.location not in self._fields]
            self._writer.remove(gone)
            if gone:
                listed = {each.digest for each in self._entries if isinstance(each, Remote)}
                discard_pictures([document for document in gone if document.hash not in listed])
            self.summary.withdrawn = [document.path for document in gone]

    def _describe(self, locations: Iterable[bytes]) -> None:
        if fields := {location: self._fields[location] for location in locations if location in self._fields}:
            describe(self._catalogue, fields)

    def run(self, scans: Sequence[Source], layout: Layout | None = None) -> Summary:
        """Read what is new among `scans`. With no `layout`, pages keep the lines that they have."""
        self.summary.files += len(scans)
        self._on_progress(self.summary)
        self._linker, before = Linker(self._writer), {note.id for note in detached_notes(self._catalogue)}
        planned = (job for scan in takewhile(self._may_go_on, scans) for job in self._plan(scan, layout))
        try:
            with (
                closing(WorkerPool(self._workers, read_pages)) as pool,
                closing(Prefetcher(takewhile(self._may_go_on, planned), self._fail, self._stop)) as jobs,
            ):
                for job, outcome in pool.run(jobs):
                    if outcome and outcome.needs_sharper:
                        jobs.add(job, sharpest=True)
                    else:
                        pool.urgent += self._take(job, outcome or Outcome(errors=[CRASH]))
                    if pool.urgent and not self._may_go_on():
                        pool.urgent.clear()
        except KeyboardInterrupt:
            self._commit()
            raise
        self._commit()
        self._linker.finish()
        self._count_words()
        self.summary.detached += [note for note in detached_notes(self._catalogue) if note.id not in before]
        return self.summary

    def _may_go_on(self, step: object = None) -> bool:
        """Asked before each further step. The jobs that are under way when a run is stopped still finish."""
        self.summary.stopped |= self._stop.is_set()
        return not self.summary.stopped

    def complete(self) -> list[Document]:
        """Read whatever this run's model has not read of the indexed files. Returns those that it could not."""
        tried = {self._locator.location(path) for path in self.summary.skipped}
        incomplete = incomplete_documents(self._catalogue, self._model.path.name)
        self.run([document.path for document in incomplete if document.location not in tried])
        return incomplete_documents(self._catalogue, self._model.path.name)

    def take_over(self, undoably: bool = False) -> None:
        """Make this run's model the index's own. The old one serves until the new one has read all its pages."""
        left = self.complete()
        if self.summary.stopped:
            return
        if left:
            raise ScanError(
                f"the index keeps its old model, since {left[0].path} cannot be read again"
                f" ({len(left)} such in all): bring those scans back or remove them, and run this again"
            )
        switch_model(self._catalogue, self._model.path.name, undoably)
        self._count_words()

    def _count_words(self) -> None:
        """A few pages are left until their words are needed, so that a small run stays quick."""

        def report(done: int, total: int) -> None:
            self.summary.uncounted = total - done
            self._on_progress(self.summary)

        if self._stop.is_set():
            return
        self._counted_at = self.summary.pages
        Snapshot.take(self._catalogue).vocabulary.update(least=ON_DEMAND + 1, on_progress=report)

    def _plan(self, scan: Source, layout: Layout | None) -> Iterator[Job]:
        location = self._locator.location(scan)
        known = document_at(self._catalogue, location)
        document = self._placed(scan, location, known)
        try:
            document = _identified(document, known)
            fingerprint = layout.fingerprint(scan) if layout else None
        except OSError as error:
            self._finish(scan, replace(document, hash=None), [error.strerror or str(error)])
            return
        assert document.hash
        self.summary.layouts[(fingerprint or Learned().fingerprint(scan)).split()[0]] += 1
        if document.hash in self._open:
            self._open[document.hash].documents[scan] = document
            return
        count, missing = self._unread(document.hash, fingerprint)
        if not missing:
            self.summary.unchanged += 1
            self._finish(scan, document, [], is_recorded=document == known and known.pages == count)
            return
        # A scan that was saved again keeps its kind of lines, too.
        fingerprint = (
            fingerprint
            or last_layout(self._catalogue, document.hash)
            or last_layout(self._catalogue, known.hash if known else None)
        )
        # Recorded now, so that a long file's first pages can be found before its last are read.
        self._documents[location] = document
        self._open[document.hash] = _Content(
            {scan: document}, layout, fingerprint or Learned().fingerprint(scan), count
        )
        yield from self._jobs(scan.absolute() if isinstance(scan, Path) else scan, document.hash, missing)

    def _placed(self, scan: Source, location: bytes, known: Document | None) -> Document:
        """A known document keeps its place. Only its own manifest can rename a page, or take it along as it moves."""
        place, listed = self._places.get(scan), known.listed if known else None
        if entry := self._entries.get(scan):
            details = scan.json if isinstance(scan, Remote) else None
            listed = Listed(self._locator.location(entry.source), entry.position, details)
        if known and known.place and isinstance(scan, Path):
            place = known.place
        elif known and known.place and known.listed and listed and known.listed.source == listed.source:
            place = known.place._replace(name=posixpath.join(posixpath.dirname(known.place.name), scan.name))
        path = scan if isinstance(scan, Remote) else self._locator.path(location)
        return Document(location, path, None, place=place, listed=listed)

    def _unread(self, digest: str, fingerprint: str | None) -> tuple[int, list[int]]:
        """Some content's number of pages, 0 if unknown, and the pages to read first."""
        if any(reading.version.hash == digest for reading in self._readings):
            self._commit()
        known = progress(self._catalogue, digest, self._model.path.name)
        done = {number for number, layout in known.layouts.items() if fingerprint in (None, layout)}
        return known.count, [number for number in range(1, (known.count or PAGES_A_JOB) + 1) if number not in done]

    def _jobs(self, path: Source, digest: str, numbers: Sequence[int]) -> Iterator[Job]:
        content, starts = self._open[digest], range(0, len(numbers), PAGES_A_JOB)
        content.jobs += len(starts)
        parts = (tuple(numbers[start : start + PAGES_A_JOB]) for start in starts)
        # Stored lines are in a canvas's coordinates, and pages are read in their images' own.
        layout = content.layout or (layout_of(content.fingerprint) if isinstance(path, Remote) else None)
        return (
            Job(
                path,
                digest,
                own,
                self._model,
                layout or layout_as_before(content.fingerprint, self._stored, digest, own),
                self._makes_previews and self.summary.pages < PREVIEWED_PAGES,
                is_new=not content.count,
            )
            for own in parts
        )

    def _fail(self, job: Job, error: Exception) -> None:
        """A download that was merely stopped leaves its page unfinished, for the next run."""
        if self._may_go_on():
            self._take(job, Outcome(errors=[cause_of(error)]))

    def _take(self, job: Job, outcome: Outcome) -> list[Job]:
        """Keep a job's readings. Returns the further jobs that it has shown to be needed."""
        content = self._open[job.hash]
        further = (
            [] if content.count else list(self._jobs(job.path, job.hash, range(PAGES_A_JOB + 1, outcome.count + 1)))
        )
        content.count = content.count or outcome.count
        content.errors += outcome.errors
        if outcome.errors and job.download:
            downloads.CACHE.discard([job.hash])  # The server may send a sound one next time.
        content.jobs -= 1
        books = (each for each in self._open.values() if each.count > PAGES_A_JOB)
        self.summary.pages_left = PAGES_A_JOB * sum(book.jobs for book in books)
        for number, arrays in outcome.arrays.items():
            self._readings.append(Reading(Version(job.hash, number), outcome.count, content.fingerprint, arrays))
        self.summary.pages += len(outcome.arrays)
        first = next(iter(content.documents.values()))
        self._unlinked[first.location] = first
        if not content.jobs:
            for scan, document in self._open.pop(job.hash).documents.items():
                self._finish(scan, document, content.errors)
        self._report()
        return further

    def _finish(self, scan: Source, document: Document, errors: Sequence[str], is_recorded: bool = False) -> None:
        if errors:
            cause = errors[0] + (f" (and {len(errors) - 1} more)" if len(errors) > 1 else "")
            self.summary.skipped[scan] = cause
            document = replace(document, error=cause)
        if not is_recorded:
            self._documents[document.location] = document
            if document.hash:
                self._unlinked[document.location] = document
        self.summary.files_done += 1
        self._report()

    def _report(self) -> None:
        if len(self._readings) >= COMMIT_PAGES or time.monotonic() - self._committed > COMMIT_SECONDS:
            self._commit()
            self._writer.merge()
            if self.summary.pages - self._counted_at >= COUNT_PAGES:
                self._count_words()
        self._on_progress(self.summary)

    def _commit(self) -> None:
        self._writer.commit(self._model.path.name, list(self._documents.values()), self._readings)
        unlinked, self._documents, self._unlinked, self._readings = self._unlinked, {}, {}, []
        if unlinked:
            self._linker.link(unlinked.values())
            self._describe(unlinked)
        self._committed = time.monotonic()


def _identified(document: Document, known: Document | None) -> Document:
    """With the file's present fingerprint and content hash."""
    fingerprint = Fingerprint.of(document.path)
    if known and known.error is None and known.fingerprint and known.fingerprint.fits(fingerprint):
        return replace(document, hash=known.hash, fingerprint=fingerprint)
    return replace(document, hash=content_hash(document.path), fingerprint=fingerprint)
