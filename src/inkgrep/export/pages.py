"""From scans, or from their stored readings, to the files that describe their pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.export.description import PageLines, regions_of
from inkgrep.export.drawing import draw_lines
from inkgrep.export.xml import alto_xml, page_xml
from inkgrep.lines.layouts import Layout, Learned, Unsupervised
from inkgrep.lines.line import Line
from inkgrep.lines.main_text import main_lines
from inkgrep.lines.outlines import outline_lines
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.unsupervised import segment
from inkgrep.model import Model
from inkgrep.recognition.recogniser import recogniser_of
from inkgrep.recognition.transcript import Word
from inkgrep.scans.pages import open_scan, read_grey
from inkgrep.scans.sidecars import page_stem
from inkgrep.sources.fingerprints import recent_hash

XmlFormat: TypeAlias = Literal["page", "alto"]
WRITERS = {"page": page_xml, "alto": alto_xml}


def find_lines(
    scan: Path | str, page_number: int = 1, layout: Layout | None = None, main_text: bool = False
) -> PageLines:
    """The outlined lines of a page, in reading order. With `main_text`, without glosses and marginal notes."""
    grey = read_grey(Path(scan), page_number)
    return _lines_of(Pyramid.of_scan(grey), Path(scan), page_number, layout or Learned(), main_text)


def _lines_of(page: Pyramid, scan: Path, number: int, layout: Layout, main_text: bool) -> PageLines:
    recogniser = recogniser_of(Model())
    lines = layout.lines(page, scan, number, recogniser.detector)
    if isinstance(layout, Learned):
        lines = [each.line for each in recogniser.upright(page, lines)]
    outlined = [each for each in outline_lines(page, lines) if each.ink]
    if main_text:
        outlined = main_lines(outlined)
    return PageLines(scan, number, page.size, regions_of(outlined, [()] * len(outlined)))


@dataclass
class Files:
    """What a job made of one scan."""

    contents: dict[Path, bytes] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class LinesJob:
    scan: Path
    name: Path
    format: XmlFormat
    layout: Layout
    main_text: bool
    draw: bool
    share: slice
    """Of the file's pages."""

    def files(self) -> Iterator[tuple[Path, bytes]]:
        with open_scan(self.scan) as scan:
            for number in range(1, len(scan) + 1)[self.share]:
                page, stem = Pyramid.of_scan(scan.grey(number)), page_stem(self.name, number, len(scan) == 1)
                lines = _lines_of(page, self.scan, number, self.layout, self.main_text)
                yield self.name.with_name(f"{stem}.xml"), WRITERS[self.format](lines)
                if self.draw:
                    colours = (
                        segment(page, self.layout.network).pseudo_rgb if isinstance(self.layout, Unsupervised) else None
                    )
                    yield (self.name.with_name(f"{stem}.lines.jpg"), draw_lines(scan.picture(number), lines, colours))


@dataclass(frozen=True)
class ReadPage:
    number: int
    lines: Sequence[Line]
    words: Sequence[Sequence[Word]]


@dataclass(frozen=True)
class ReadingJob:
    scan: Path
    name: Path
    format: XmlFormat | Literal["text", "pdf"]
    hash: str
    count: int
    """Of the scan's pages, read or not."""
    pages: Sequence[ReadPage]
    right_to_left: bool

    def files(self) -> Iterator[tuple[Path, bytes]]:
        if self.format == "text":
            texts = {
                p.number: "".join(f"{' '.join(w.text for w in line)}\n" for line in p.words if line) for p in self.pages
            }
            yield (self.name.with_suffix(".txt"), "\f".join(texts.get(n + 1, "") for n in range(self.count)).encode())
            return
        if recent_hash(self.scan) != self.hash:
            raise ScanError("it has changed since it was indexed: index it again")
        with open_scan(self.scan) as scan:
            if self.format == "pdf":
                from inkgrep.export.pdf import searchable_pdf

                words = {page.number: page.words for page in self.pages}
                pictures: Iterator[Image.Image] = map(scan.picture, range(1, self.count + 1))
                yield (
                    self.name.with_suffix(".pdf"),
                    searchable_pdf(((p, words.get(n, [])) for n, p in enumerate(pictures, 1)), self.right_to_left),
                )
                return
            for page in self.pages:
                grey = Pyramid.of_scan(scan.grey(page.number))
                regions = regions_of(outline_lines(grey, page.lines), page.words)
                lines = PageLines(self.scan, page.number, grey.size, regions, self.right_to_left)
                yield (
                    self.name.with_name(f"{page_stem(self.name, page.number, self.count == 1)}.xml"),
                    WRITERS[self.format](lines),
                )


def make_files(job: LinesJob | ReadingJob) -> Files:
    made = Files()
    try:
        made.contents.update(job.files())
    except (ScanError, OSError) as error:
        made.error = getattr(error, "strerror", None) or str(error)
    return made
