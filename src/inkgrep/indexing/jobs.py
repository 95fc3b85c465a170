"""The unit of work: a few pages of one file, read in any process on any machine."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.lines.layouts import Layout
from inkgrep.model import Model
from inkgrep.recognition.page_arrays import PageArrays

# Few enough that all workers share a book and a crash costs little, and enough to outweigh sending the job.
PAGES_A_JOB = 4
# Of a page in colour, which is held for its preview while the page is read: A4 at 600 dpi fits.
HELD_PIXELS = 36_000_000


@dataclass(frozen=True)
class Job:
    path: Path
    hash: str
    numbers: tuple[int, ...]
    """Those beyond the file's last page are passed over: at first nobody knows how many it has."""
    model: Model
    layout: Layout
    with_previews: bool = False
    """Whether to cache each page's preview, which costs little while the page is decoded anyway."""


@dataclass
class Outcome:
    count: int = 0
    """Of all the pages in the file; 0 if it did not open."""
    arrays: dict[int, PageArrays] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


def read_pages(job: Job) -> Outcome:
    # Only workers pay for loading the decoders and the networks.
    from inkgrep.lines.pyramid import Pyramid
    from inkgrep.recognition.recogniser import recogniser_of
    from inkgrep.scans import previews
    from inkgrep.scans.pages import open_scan, read_grey, read_picture

    recogniser, outcome = recogniser_of(job.model), Outcome()
    for number in job.numbers:
        if number > outcome.count > 0:
            break
        try:
            with open_scan(job.path) as scan:
                outcome.count = len(scan)
                draft, picture = scan.draft(number, HELD_PIXELS if job.with_previews else 0)
            page = Pyramid.of_scan(draft, partial(read_grey, job.path, number))
            arrays = recogniser.read(page, job.layout.lines(page, job.path, number, recogniser.detector))
            outcome.arrays[number] = arrays
            if job.with_previews:
                preview = previews.Preview.of(job.hash, number, page.size, arrays.letter_width(0))
                preview.prepare(picture, partial(read_picture, job.path, number))
        except Exception as error:  # No failure on one page may stop the others.
            cause = str(error) if isinstance(error, ScanError) else repr(error)
            outcome.errors.append(f"page {number}: {cause}" if outcome.count > 1 else cause)
            if not outcome.count:
                break
    return outcome
