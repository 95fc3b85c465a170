"""From scans, or from what an index has read in them, to the files that describe their pages."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from inkgrep.errors import ScanError
from inkgrep.export.alto import alto_xml
from inkgrep.export.description import PageLines, regions_of
from inkgrep.export.drawing import draw_lines
from inkgrep.export.images import page_image
from inkgrep.export.page_xml import page_xml
from inkgrep.export.tei import tei_xml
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
from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import recent_hash

XmlFormat: TypeAlias = Literal["page", "alto"]
ScanFormat: TypeAlias = Literal["page", "alto", "tei", "text", "pdf"]
"""Those that are written scan by scan."""
Format: TypeAlias = Literal[ScanFormat, "opensearch"]
Group: TypeAlias = Iterable[tuple[Path, bytes]]
"""The names and contents of files that are of use only together, such as a page's XML and its image."""

WRITERS = {"page": page_xml, "alto": alto_xml}


def find_lines(
    scan: Path | str, page_number: int = 1, layout: Layout | None = None, main_text: bool = False
) -> PageLines:
    """The outlined lines of a page, in reading order. With `main_text`, without glosses and marginal notes."""
    grey = read_grey(Path(scan), page_number)
    return _lines_of(Pyramid.of_scan(grey), Path(scan), page_number, layout or Learned(), main_text)


def _lines_of(page: Pyramid, scan: Source, number: int, layout: Layout, main_text: bool) -> PageLines:
    recogniser = recogniser_of(Model())
    lines = layout.lines(page, scan, number, recogniser.detector)
    if isinstance(layout, Learned):
        lines = [each.line for each in recogniser.upright(page, lines)]
    outlined = [each for each in outline_lines(page, lines) if each.ink]
    if main_text:
        outlined = main_lines(outlined)
    return PageLines(scan, number, page.size, regions_of(outlined, [()] * len(outlined), page.size))


@dataclass
class Files:
    """What a job made of one scan."""

    groups: list[dict[Path, Path]] = field(default_factory=list)
    """For each name in a `Group`, the temporary file with its content: a book's images may not fit in memory."""
    error: str | None = None


@dataclass(frozen=True)
class LinesJob:
    scan: Source
    out: Path
    name: Path
    format: XmlFormat
    layout: Layout
    main_text: bool
    draw: bool
    share: slice
    """Of the file's pages."""

    def groups(self) -> Iterator[Group]:
        with open_scan(self.scan) as scan:
            for number in range(1, len(scan) + 1)[self.share]:
                page, stem = Pyramid.of_scan(scan.grey(number)), page_stem(self.name, number, len(scan) == 1)
                lines = _lines_of(page, self.scan, number, self.layout, self.main_text)
                yield _xml_files(scan, lines, self.format, self.out, self.name)
                if self.draw:
                    colours = (
                        segment(page, self.layout.network).pseudo_rgb if isinstance(self.layout, Unsupervised) else None
                    )
                    yield [(self.name.with_name(f"{stem}.lines.jpg"), draw_lines(scan.picture(number), lines, colours))]


@dataclass(frozen=True)
class ReadPage:
    number: int
    size: Size
    lines: Sequence[Line] = ()
    words: Sequence[Sequence[Word]] = ()
    language: str | None = None
    text: str = ""


@dataclass(frozen=True)
class ReadingJob:
    scan: Source
    out: Path
    name: Path
    format: ScanFormat
    hash: str
    count: int
    """Of the scan's pages, read or not."""
    pages: Sequence[ReadPage]
    right_to_left: bool
    metadata: dict[str, str]
    """The catalogue data of its first page."""
    copy_images: bool

    def groups(self) -> Iterator[Group]:
        if self.format == "text":
            yield [(self.name.with_suffix(".txt"), self._text().encode())]
            return
        if recent_hash(self.scan) != self.hash:
            raise ChangedError
        if self.format == "tei":
            yield self._tei_files()
            return
        with open_scan(self.scan) as scan:
            if self.format == "pdf":
                yield [(self.name.with_suffix(".pdf"), self._pdf(scan))]
            else:
                for page in self.pages:
                    yield _xml_files(
                        scan, self._outlined(scan, page), self.format, self.out, self.name, self.copy_images
                    )

    def _outlined(self, scan: Scan, page: ReadPage) -> PageLines:
        outlined = outline_lines(Pyramid.of_scan(scan.grey(page.number, page.size)), page.lines)
        regions = regions_of(outlined, page.words, page.size)
        return PageLines(self.scan, page.number, page.size, regions, self.right_to_left, page.language)

    def _tei_files(self) -> Group:
        pages = []
        with open_scan(self.scan) as scan:
            for page in self.pages:
                lines = self._outlined(scan, page)
                image = page_image(scan, lines, self.out, self.name, self.copy_images)
                yield from image.files
                pages.append((lines, image.reference))
        # STEM.xml would be taken for the scan's PAGE or ALTO file.
        yield self.name.with_suffix(".tei.xml"), tei_xml(self.scan.name, pages, self.metadata)

    def _text(self) -> str:
        texts = {page.number: f"{page.text}\n" for page in self.pages if page.text}
        return "\f".join(texts.get(number, "") for number in range(1, self.count + 1))

    def _pdf(self, scan: Scan) -> bytes:
        from inkgrep.export.pdf import overlaid_pdf, pdf_of_pictures
        from inkgrep.scans.pdf import PdfScan

        sizes, words = {page.number: page.size for page in self.pages}, {page.number: page.words for page in self.pages}
        if isinstance(scan, PdfScan):
            return overlaid_pdf(self.scan, sizes, words, self.right_to_left)
        pictures = (scan.picture(number, size=sizes.get(number)) for number in range(1, self.count + 1))
        return pdf_of_pictures(pictures, words, self.right_to_left)


def _xml_files(scan: Scan, page: PageLines, format: XmlFormat, out: Path, name: Path, copy: bool = False) -> Group:
    image, stem = page_image(scan, page, out, name, copy), page_stem(name, page.number, len(scan) == 1)
    return [*image.files, (name.with_name(f"{stem}.xml"), WRITERS[format](page, image.reference))]


def make_files(job: LinesJob | ReadingJob, spool: Path) -> Files:
    def spooled(content: bytes) -> Path:
        (file := spool / uuid.uuid4().hex).write_bytes(content)
        return file

    made = Files()
    try:
        for group in job.groups():
            made.groups.append({name: spooled(content) for name, content in group})
    except (ScanError, OSError) as error:
        made.error = getattr(error, "strerror", None) or str(error)
    return made
