"""The unit of work: a few pages of one file, read in any process on any machine."""

from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

from inkgrep.errors import ScanError
from inkgrep.indexing.canvases import on_canvas
from inkgrep.lines.layouts import Layout
from inkgrep.model import Model
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.sources.access import Source
from inkgrep.sources.downloads import Download
from inkgrep.sources.remote import Remote

# Few enough that all workers share a book and a crash costs little, and enough to outweigh sending the job.
PAGES_A_JOB = 4
# The most pixels that are held in colour for the preview, while a page is read. A4 at 600 dpi fits.
HELD_PIXELS = 36_000_000


@dataclass(frozen=True)
class Job:
    path: Source
    hash: str
    numbers: tuple[int, ...]
    """The pages to read, from 1. A new file's first job has only the first, which tells how many there are."""
    model: Model
    layout: Layout
    with_previews: bool = False
    """Whether to cache each page's preview, which costs little while the page is decoded anyway."""
    is_new: bool = True
    """Whether the index has never read this content."""
    download: Download | None = None
    """The images of a page on a server."""


@dataclass
class Outcome:
    count: int = 0
    """The number of pages in the file; 0 if it did not open."""
    arrays: dict[int, PageArrays] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    needs_sharper: bool = False
    """Whether the writing has turned out to be too small for the job's download."""


class _TooCoarseError(Exception):
    pass


def read_pages(job: Job) -> Outcome:
    """What a worker runs."""
    outcome = Outcome()
    for number in job.numbers:
        try:
            _read_page(job, number, outcome)
        except _TooCoarseError:
            outcome.needs_sharper = True
        except Exception as error:  # No failure on one page may stop the others.
            cause = cause_of(error)
            outcome.errors.append(f"page {number}: {cause}" if outcome.count > 1 else cause)
            if not outcome.count:
                break
    return outcome


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, ScanError) else repr(error)


def _read_page(job: Job, number: int, outcome: Outcome) -> None:
    """From a scan to a grey page, to its lines, and to their posteriors and embeddings."""
    # Only workers pay for loading the decoders and the networks.
    from inkgrep.lines.pyramid import Pyramid
    from inkgrep.recognition.recogniser import recogniser_of
    from inkgrep.scans.pages import open_scan, read_grey
    from inkgrep.scans.previews import Preview

    with open_scan(job.path, job.download) as scan:
        outcome.count = len(scan)
        draft, picture = scan.draft(number, HELD_PIXELS if job.with_previews else 0)
    page = Pyramid.of_scan(draft, _refuse_as_coarse if job.download else partial(read_grey, job.path, number))
    recogniser = recogniser_of(job.model)
    lines = job.layout.lines(page, job.path, number, recogniser.detector)
    arrays = recogniser.read(page, lines)
    if isinstance(job.path, Remote) and (canvas := job.path.details.size):
        arrays = on_canvas(arrays, canvas)
    outcome.arrays[number] = arrays
    if job.with_previews:
        preview = Preview.of(job.hash, number, arrays.size(0), arrays.letter_width(0))
        preview.prepare(picture, partial(scan.picture, number))


def _refuse_as_coarse() -> NoReturn:
    raise _TooCoarseError
