"""From scans, or from what an index has read in them, to the files that describe their pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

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
from inkgrep.scans.scan import ChangedError, Scan, Size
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
    size: Size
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
            yield self.name.with_suffix(".txt"), self._text().encode()
            return
        if recent_hash(self.scan) != self.hash:
            raise ChangedError
        with open_scan(self.scan) as scan:
            if self.format == "pdf":
                yield self.name.with_suffix(".pdf"), self._pdf(scan)
                return
            for page in self.pages:
                outlined = outline_lines(Pyramid.of_scan(scan.grey(page.number, page.size)), page.lines)
                lines = PageLines(
                    self.scan, page.number, page.size, regions_of(outlined, page.words), self.right_to_left
                )
                stem = page_stem(self.name, page.number, self.count == 1)
                yield self.name.with_name(f"{stem}.xml"), WRITERS[self.format](lines)

    def _text(self) -> str:
        texts = {
            page.number: "".join(f"{' '.join(word.text for word in line)}\n" for line in page.words if line)
            for page in self.pages
        }
        return "\f".join(texts.get(number, "") for number in range(1, self.count + 1))

    def _pdf(self, scan: Scan) -> bytes:
        from inkgrep.export.pdf import searchable_pdf

        sizes, words = {page.number: page.size for page in self.pages}, {page.number: page.words for page in self.pages}
        pages = ((scan.picture(n, size=sizes.get(n)), words.get(n, [])) for n in range(1, self.count + 1))
        return searchable_pdf(pages, self.right_to_left)


def make_files(job: LinesJob | ReadingJob) -> Files:
    made = Files()
    try:
        made.contents.update(job.files())
    except (ScanError, OSError) as error:
        made.error = getattr(error, "strerror", None) or str(error)
    return made
