"""One run of indexing: decide what each file needs, run those jobs, and commit the readings as they come."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from threading import Event

from inkgrep.errors import ScanError
from inkgrep.indexing.commits import Committer
from inkgrep.indexing.jobs import PAGES_A_JOB, Job, Outcome, cause_of, read_pages
from inkgrep.indexing.kept_lines import layout_as_before
from inkgrep.indexing.listing import Listing
from inkgrep.indexing.prefetching import Prefetcher
from inkgrep.indexing.summary import Summary
from inkgrep.lines.layouts import Layout, Learned, kind_of, layout_of
from inkgrep.model import Model
from inkgrep.scans import previews
from inkgrep.sources import downloads
from inkgrep.sources.access import Source
from inkgrep.sources.contents import Contents
from inkgrep.sources.fingerprints import Fingerprint, content_hash
from inkgrep.sources.remote import Remote
from inkgrep.store.documents import Document, document_at, incomplete_documents, last_layout, pages_read
from inkgrep.store.models import switch_model
from inkgrep.store.notes import detached_notes
from inkgrep.store.pages import Version
from inkgrep.store.readings import StoredReadings
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.vocabulary import ON_DEMAND
from inkgrep.store.writer import Reading, Writer
from inkgrep.system.workers import CRASH, WorkerPool, Workers

# The vocabulary is brought up to date after this many pages.
COUNT_PAGES = 2000
# Local workers make previews of so many pages of a run. Those of more would only evict each other from the cache.
PREVIEWED_PAGES = 4000


@dataclass
class _Content:
    """What one file or several equal ones hold, while its jobs are under way."""

    documents: dict[Source, Document]
    """The documents that have it, by the paths that the user gave."""
    layout: Layout | None
    """None to keep the lines as they were."""
    fingerprint: str
    """The fingerprint of the layout."""
    count: int
    """Its number of pages. 0 until the job for its first page has told."""
    pages_left: int = 0
    """How many are in jobs that have not come back."""
    errors: list[str] = field(default_factory=list)


class Update:
    """A run that reads with one model. It reports its progress and its outcome in `summary`."""

    def __init__(
        self,
        writer: Writer,
        model: Model,
        workers: Workers,
        on_progress: Callable[[Summary], None] | None = None,
        stop: Event | None = None,
    ) -> None:
        self._writer, self._catalogue, self._model, self._workers = writer, writer.catalogue, model, workers
        self._on_progress, self._stop = on_progress or (lambda summary: None), stop or Event()
        self._locator, self._stored = self._catalogue.locator(), StoredReadings(self._catalogue)
        self._under_way: dict[str, _Content] = {}
        self._counted_at = 0
        self._makes_previews = workers.executor is None and previews.CACHE.limit > 0
        self.summary = Summary()

    def read(self, listing: Listing, layout: Layout | None = None) -> None:
        """Read what is new among the listed scans. With no `layout`, pages keep the lines that they have."""
        self._may_go_on()  # It may have been stopped before all was listed.
        self.summary.files += len(listing.scans)
        self._on_progress(self.summary)
        self._committer = Committer(self._writer, self._model.path.name, listing.describe)
        detached_before = {note.id for note in detached_notes(self._catalogue)}
        scans = takewhile(self._may_go_on, listing.scans)
        try:
            self._run(job for scan in scans for job in self._plan(scan, listing, layout))
        except KeyboardInterrupt:
            self._committer.commit()
            raise
        self._committer.finish()
        self._count_words()
        self.summary.detached += [note for note in detached_notes(self._catalogue) if note.id not in detached_before]

    def complete(self) -> list[Document]:
        """Read whatever this run's model has not read of the indexed files. Returns those that it could not."""
        tried = {self._locator.location(path) for path in self.summary.skipped}
        incomplete = incomplete_documents(self._catalogue, self._model.path.name)
        scans = [document.path for document in incomplete if document.location not in tried]
        self.read(Listing(self._writer, Contents(scans)))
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

    def _run(self, planned: Iterator[Job]) -> None:
        """Each job gets its download if it needs one, and goes to `read_pages` in a worker."""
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

    def _may_go_on(self, step: object = None) -> bool:
        """Whether to take another `step`. The jobs that are under way when a run is stopped still finish."""
        self.summary.stopped |= self._stop.is_set()
        return not self.summary.stopped

    def _plan(self, scan: Source, listing: Listing, layout: Layout | None) -> list[Job]:
        """The first jobs that a scan needs. There are none if its content has been read, or is being read."""
        location = self._locator.location(scan)
        known = document_at(self._catalogue, location)
        document = listing.document(scan, location, known)
        try:
            document = _identified(document, known)
            fingerprint = layout.fingerprint(scan) if layout else None
        except OSError as error:
            self._finish(scan, replace(document, hash=None), [error.strerror or str(error)])
            return []
        assert document.hash
        digest, by_default = document.hash, Learned().fingerprint(scan)
        self.summary.layouts[kind_of(fingerprint or by_default)] += 1
        if digest in self._under_way:
            self._under_way[digest].documents[scan] = document
            return []
        count, unread = self._unread(digest, fingerprint)
        if not unread:
            self.summary.unchanged += 1
            self._finish(scan, document, [], is_recorded=document == known and known.pages == count)
            return []
        # A scan that was saved again keeps its kind of lines, too.
        fingerprint = fingerprint or last_layout(self._catalogue, digest, known.hash if known else None) or by_default
        self._under_way[digest] = _Content({scan: document}, layout, fingerprint, count)
        # Recorded now, so that a long file's first pages can be found before its last are read.
        self._committer.add_document(document)
        return self._jobs(scan.absolute() if isinstance(scan, Path) else scan, digest, unread)

    def _unread(self, digest: str, fingerprint: str | None) -> tuple[int, list[int]]:
        """Some content's number of pages, and those to read. If that number is unknown, 0 and the first page."""
        if self._committer.has_readings_of(digest):
            self._committer.commit()
        known = pages_read(self._catalogue, digest, self._model.path.name)
        done = {number for number, layout in known.layouts.items() if fingerprint in (None, layout)}
        return known.count, [number for number in range(1, (known.count or 1) + 1) if number not in done]

    def _jobs(self, path: Source, digest: str, numbers: Sequence[int]) -> list[Job]:
        content, jobs = self._under_way[digest], []
        # Stored lines are in a canvas's coordinates, and pages are read in their images' own.
        given = content.layout or (layout_of(content.fingerprint) if isinstance(path, Remote) else None)
        for start in range(0, len(numbers), PAGES_A_JOB):
            own = tuple(numbers[start : start + PAGES_A_JOB])
            layout = given or layout_as_before(content.fingerprint, self._stored, digest, own)
            with_previews = self._makes_previews and self.summary.pages + start < PREVIEWED_PAGES
            jobs.append(Job(path, digest, own, self._model, layout, with_previews, is_new=not content.count))
        content.pages_left += len(numbers)
        return jobs

    def _fail(self, job: Job, error: Exception) -> None:
        """A download that was merely stopped leaves its page unfinished, for the next run."""
        if self._may_go_on():
            self._take(job, Outcome(errors=[cause_of(error)]))

    def _take(self, job: Job, outcome: Outcome) -> list[Job]:
        """Keep a job's readings. Returns the further jobs that it has shown to be needed."""
        content, further = self._under_way[job.hash], []
        if not content.count:
            further, content.count = self._jobs(job.path, job.hash, range(2, outcome.count + 1)), outcome.count
        content.errors += outcome.errors
        content.pages_left -= len(job.numbers)
        if outcome.errors and job.download:
            downloads.CACHE.discard([job.hash])  # The server may send a sound one next time.
        readings = [
            Reading(Version(job.hash, number), outcome.count, content.fingerprint, arrays)
            for number, arrays in outcome.arrays.items()
        ]
        self._committer.add_pages(next(iter(content.documents.values())), readings)
        self.summary.pages += len(readings)
        # Each file counts as one page of the total already.
        self.summary.pages_left = sum(max(each.pages_left - 1, 0) for each in self._under_way.values())
        if not content.pages_left:
            for scan, document in self._under_way.pop(job.hash).documents.items():
                self._finish(scan, document, content.errors)
        self._advance()
        return further

    def _finish(self, scan: Source, document: Document, errors: Sequence[str], is_recorded: bool = False) -> None:
        """Nothing more is to be done for `scan` in this run."""
        if errors:
            cause = errors[0] + (f" (and {len(errors) - 1} more)" if len(errors) > 1 else "")
            self.summary.skipped[scan] = cause
            document = replace(document, error=cause)
        if not is_recorded:
            self._committer.add_document(document)
            if document.hash:
                self._committer.add_pages(document)
        self.summary.files_done += 1
        self._advance()

    def _advance(self) -> None:
        """Commit if that is due, and report the progress."""
        if self._committer.is_due:
            self._committer.commit()
            self._writer.merge()
            if self.summary.pages - self._counted_at >= COUNT_PAGES:
                self._count_words()
        self._on_progress(self.summary)

    def _count_words(self) -> None:
        """Update the vocabulary. A few pages are left until their words are needed, to keep a small run quick."""

        def report(done: int, total: int) -> None:
            self.summary.uncounted = total - done
            self._on_progress(self.summary)

        if self._stop.is_set():
            return
        self._counted_at = self.summary.pages
        Snapshot.take(self._catalogue).vocabulary.update(least=ON_DEMAND + 1, on_progress=report)


def _identified(document: Document, known: Document | None) -> Document:
    """With the file's present fingerprint and content hash."""
    fingerprint = Fingerprint.of(document.path)
    if known and known.error is None and known.fingerprint and known.fingerprint.fits(fingerprint):
        return replace(document, hash=known.hash, fingerprint=fingerprint)
    return replace(document, hash=content_hash(document.path), fingerprint=fingerprint)
