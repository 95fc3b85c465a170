"""Exporting many scans on all cores."""

import functools
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, get_args

from inkgrep.errors import InkgrepError
from inkgrep.export.folder import ExportFolder, distinct_names
from inkgrep.export.jobs import Files, Format, Job, XmlFormat, make_files
from inkgrep.export.readings import ReadingJob, ReadPage
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.sources.folders import BOOK_SUFFIXES
from inkgrep.store.documents import page_counts
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.system.threads import Progress
from inkgrep.system.workers import CRASH, WorkerPool, Workers

if TYPE_CHECKING:
    from inkgrep.lines.layouts import Layout

# A job may be a whole book.
TIMEOUT = 4 * 3600.0
# Each share of a file opens it, though it may have only one page.
MOST_SHARES = 8
# The pages of a job are decoded before it starts, so smaller ones keep the workers busy.
PAGES_A_JOB = 8


@dataclass
class Exported:
    written: list[Path] = field(default_factory=list)
    skipped: dict[Source, str] = field(default_factory=dict)
    """Each scan that was not exported, or not whole, with the cause."""
    notices: list[str] = field(default_factory=list)
    """Sentences that say which pages a filter could not judge."""


def export_lines(
    scans: Sequence[Path],
    out: Path,
    format: XmlFormat = "page",
    layout: "Layout | None" = None,
    main_text: bool = False,
    draw: bool = False,
    on_progress: Progress | None = None,
) -> Exported:
    """Find the lines of `scans`, and write a file for each page."""
    from inkgrep.export.pages import LinesJob  # These take a second to load.
    from inkgrep.lines.layouts import Learned

    names = distinct_names([scan.absolute() for scan in scans])
    jobs = [
        LinesJob(scan, out.absolute(), name, format, layout or Learned(), main_text, draw, share)
        for scan, name in names.items()
        for share in _shares(scan.suffix.lower() in BOOK_SUFFIXES)
    ]
    return _run(iter(jobs), len(jobs), out, on_progress)


def _shares(is_book: bool) -> list[slice]:
    """Each core takes some of the pages of a book."""
    count = min(os.cpu_count() or 1, MOST_SHARES) if is_book else 1
    return [slice(first, None, count) for first in range(count)]


def export_readings(
    snapshot: Snapshot,
    chosen: Sequence[PageRecord],
    out: Path,
    format: Format,
    on_progress: Progress | None,
    copy_images: bool = False,
) -> Exported:
    """With `copy_images`, XML names only images beside it, so that the folder can be moved or sent."""
    if format not in get_args(Format):
        raise InkgrepError(f"there is no format {format!r}: choose from {', '.join(get_args(Format))}")
    if format == "opensearch":
        from inkgrep.export.opensearch.bulk import write_bulk_files

        return Exported(write_bulk_files(snapshot, chosen, out, on_progress))
    pages = [Page(record, snapshot) for record in chosen]
    files = {path: list(own) for path, own in groupby(pages, lambda page: page.path)}
    # Among all the index's scans, so that an export's name does not depend on which others are chosen.
    shown = {record.path: record.name for record in snapshot.pages()}
    # Every manifest numbers its pages from 1, so each has a folder.
    names: dict[Source, Path] = {scan: Path(name) for scan, name in shown.items()}
    names.update(distinct_names([scan for scan in shown if isinstance(scan, Path)]).items())
    counts = page_counts(snapshot.catalogue)
    # These formats have a file for each page, so several workers can share a book.
    size = PAGES_A_JOB if format in get_args(XmlFormat) else len(pages)
    parts = [own[start : start + size] for own in files.values() for start in range(0, len(own), size)]

    def job(own: Sequence[Page]) -> ReadingJob:
        file = own[0].record.file
        return ReadingJob(
            file.path,
            out.absolute(),
            names[file.path],
            format,
            file.hash,
            counts[file.hash],
            [ReadPage.of(page, format) for page in own],
            snapshot.shard.alphabet.right_to_left,
            own[0].metadata if format == "tei" else {},
            copy_images,
        )

    return _run(map(job, parts), len(parts), out, on_progress)


def _pool(spool: Path) -> WorkerPool[Job, Files]:
    return WorkerPool(Workers(timeout=TIMEOUT), functools.partial(make_files, spool=spool))


def _run(jobs: Iterator[Job], count: int, out: Path, on_progress: Progress | None) -> Exported:
    folder, exported = ExportFolder(out), Exported()
    with TemporaryDirectory(prefix=".inkgrep-", dir=out) as spool, closing(_pool(Path(spool).absolute())) as pool:
        for done, (job, outcome) in enumerate(pool.run(jobs), 1):
            files = outcome or Files(error=CRASH)
            for group in files.groups:
                try:
                    exported.written += folder.write(group, job.scan)
                except InkgrepError as error:
                    files.error = str(error)
                for file in group.values():
                    file.unlink()
            if files.error:
                exported.skipped[job.scan] = files.error
            if on_progress:
                on_progress(done, count)
    return exported
