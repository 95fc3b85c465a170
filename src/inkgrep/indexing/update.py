"""One run of indexing: decide what each file needs, and commit the readings as they come."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.indexing.jobs import PAGES_A_JOB, Job, Outcome, read_pages
from inkgrep.lines.layouts import Layout, Learned, layout_of
from inkgrep.model import Model
from inkgrep.sources.fingerprints import content_hash
from inkgrep.store.writer import FileRecord, PageRecord, Writer
from inkgrep.system.workers import CRASH, WorkerPool, Workers

# Commit this often, so that little is lost to a crash and searchers see pages soon; or at this many pages.
COMMIT_SECONDS, COMMIT_PAGES = 2.0, 256


@dataclass
class Summary:
    """How far a run of indexing has come."""

    files: int = 0
    files_done: int = 0
    unchanged: int = 0
    """Files that needed no reading."""
    pages: int = 0
    """Pages that were read in this run."""
    layouts: Counter[str] = field(default_factory=Counter)
    """How many files were offered to each kind of layout."""
    skipped: dict[Path, str] = field(default_factory=dict)
    """Each file that could not be read, in whole or in part, with the cause."""


@dataclass
class _Document:
    """The content of one file or of several equal ones, while its jobs are under way."""

    files: list[FileRecord]
    stamp: str
    count: int
    jobs: int = 0
    errors: list[str] = field(default_factory=list)


class Update:
    def __init__(self, writer: Writer, model: Model, on_progress: Callable[[Summary], None] | None) -> None:
        self._writer, self._catalogue, self._model = writer, writer.catalogue, model
        self._on_progress = on_progress or (lambda summary: None)
        self._open: dict[str, _Document] = {}
        self._files: list[FileRecord] = []
        self._pages: list[PageRecord] = []
        self._committed = time.monotonic()
        self.summary = Summary()

    def run(self, scans: Sequence[Path], layout: Layout | None, workers: Workers) -> Summary:
        """Read what is new among `scans`. With no `layout`, pages keep the lines that they have."""
        self.summary.files += len(scans)
        self._on_progress(self.summary)
        try:
            with closing(WorkerPool(workers, read_pages)) as pool:
                for job, outcome in pool.run(job for scan in scans for job in self._plan(scan, layout)):
                    pool.urgent += self._take(job, outcome or Outcome(errors=[CRASH]))
        except KeyboardInterrupt:
            self._commit()
            raise
        self._commit()
        return self.summary

    def read_again(self, files: Sequence[tuple[bytes, str]], workers: Workers) -> None:
        """Read whatever is missing of indexed files, each given by its stored path and its layout's stamp."""
        scans: dict[Layout, dict[Path, None]] = defaultdict(dict)
        for path, stamp in files:
            scans[layout_of(stamp)][self._catalogue.real_path(path)] = None
        for layout, paths in scans.items():
            self.run(list(paths), layout, workers)

    def take_over(self, workers: Workers, undoably: bool = False) -> None:
        """Make this run's model the index's own. The old one serves until the new one has read all its pages."""
        unread = (
            "SELECT DISTINCT path, layout FROM pages AS old JOIN files USING (hash) WHERE NOT EXISTS"
            " (SELECT * FROM pages WHERE (hash, number, model) = (old.hash, old.number, ?))"
        )
        self.read_again(self._catalogue.rows(unread, self._model.path.name), workers)
        if left := self._catalogue.rows(unread, self._model.path.name):
            raise ScanError(
                f"the index keeps its old model, since {self._catalogue.real_path(left[0][0])} cannot be read again"
                f" ({len(left)} such in all): bring those scans back or remove them, and run this again"
            )
        self._writer.switch_model(self._model.path.name, undoably)

    def _plan(self, scan: Path, layout: Layout | None) -> Iterator[Job]:
        try:
            file, is_recorded = self._identify(scan)
            stamp = (layout or Learned()).stamp(scan)
        except OSError as error:
            self._finish(FileRecord(scan, None), [error.strerror or str(error)])
            return
        assert file.hash
        self.summary.layouts[stamp.split()[0]] += 1
        if file.hash in self._open:
            self._open[file.hash].files.append(file)
            return
        count, missing = self._unread(file.hash, stamp if layout else None)
        if not missing:
            self.summary.unchanged += 1
            self._finish(file, [], is_recorded)
            return
        # Recorded now, so that a long file's first pages can be found before its last are read.
        self._files.append(file)
        self._open[file.hash] = _Document([file], stamp, count)
        yield from self._split(Job(scan.absolute(), file.hash, (), self._model, layout or Learned()), missing)

    def _identify(self, scan: Path) -> tuple[FileRecord, bool]:
        """The file as it is now, and whether the catalogue already says just that."""
        status = scan.stat()
        query = "SELECT hash, error FROM files WHERE (path, size, modified) = (?, ?, ?)"
        known = self._catalogue.rows(query, self._catalogue.stored_path(scan), status.st_size, status.st_mtime_ns)
        is_recorded = bool(known) and known[0][1] is None
        digest = known[0][0] if is_recorded else content_hash(scan)
        return FileRecord(scan, digest, status.st_size, status.st_mtime_ns), is_recorded

    def _unread(self, digest: str, stamp: str | None) -> tuple[int, list[int]]:
        """A document's number of pages, 0 if unknown, and the pages to read first."""
        if any(page.hash == digest for page in self._pages):
            self._commit()
        rows = self._catalogue.rows(
            "SELECT documents.pages, number FROM documents LEFT JOIN pages"
            " ON pages.hash = ?1 AND model = ?2 AND layout = coalesce(?3, layout) WHERE documents.hash = ?1",
            *(digest, self._model.path.name, stamp),
        )
        count, done = rows[0][0] if rows else 0, {number for _, number in rows}
        return count, [number for number in range(1, (count or PAGES_A_JOB) + 1) if number not in done]

    def _split(self, job: Job, numbers: Sequence[int]) -> list[Job]:
        starts = range(0, len(numbers), PAGES_A_JOB)
        self._open[job.hash].jobs += len(starts)
        return [replace(job, numbers=tuple(numbers[start : start + PAGES_A_JOB])) for start in starts]

    def _take(self, job: Job, outcome: Outcome) -> Iterable[Job]:
        """Keep a job's readings. Returns the further jobs that it has shown to be needed."""
        document = self._open[job.hash]
        further = [] if document.count else self._split(job, range(PAGES_A_JOB + 1, outcome.count + 1))
        document.count = document.count or outcome.count
        document.errors += outcome.errors
        document.jobs -= 1
        for number, arrays in outcome.arrays.items():
            self._pages.append(PageRecord(job.hash, number, outcome.count, document.stamp, arrays))
        self.summary.pages += len(outcome.arrays)
        if not document.jobs:
            for file in self._open.pop(job.hash).files:
                self._finish(file, document.errors)
        self._report()
        return further

    def _finish(self, file: FileRecord, errors: Sequence[str], is_recorded: bool = False) -> None:
        if errors:
            cause = errors[0] + (f" (and {len(errors) - 1} more)" if len(errors) > 1 else "")
            self.summary.skipped[file.path] = cause
            file = replace(file, error=cause)
        if not is_recorded:
            self._files.append(file)
        self.summary.files_done += 1
        self._report()

    def _report(self) -> None:
        if len(self._pages) >= COMMIT_PAGES or time.monotonic() - self._committed > COMMIT_SECONDS:
            self._commit()
            self._writer.tidy()
        self._on_progress(self.summary)

    def _commit(self) -> None:
        if self._files or self._pages:
            self._writer.commit(self._model.path.name, self._files, self._pages)
        self._files, self._pages, self._committed = [], [], time.monotonic()
