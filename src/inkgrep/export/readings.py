"""The job that exports what an index has read in one scan. Each format's libraries are loaded only if it is wanted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from inkgrep.export.jobs import Group, ScanFormat, XmlFormat
from inkgrep.lines.line import Line
from inkgrep.recognition.transcript import Word
from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import recent_hash

if TYPE_CHECKING:
    from inkgrep.export.description import PageLines
    from inkgrep.page import Page
    from inkgrep.scans.scan import Scan


@dataclass(frozen=True)
class ReadPage:
    """A page as it is sent to a worker."""

    number: int
    size: tuple[int, int]
    lines: Sequence[Line] = ()
    words: Sequence[Sequence[Word]] = ()
    language: str | None = None
    text: str = ""

    @classmethod
    def of(cls, page: "Page", format: ScanFormat) -> "ReadPage":
        """With only what the format needs."""
        if format == "text":
            return cls(page.number, page.size, text=page.text)
        transcripts = page.transcripts
        if format in get_args(XmlFormat):  # Only these have confidences and alternatives.
            words = [line.words for line in page.lines]
        else:
            words = [[word for word, _ in each.tokens(page.size)] for each in transcripts]
        return cls(page.number, page.size, [each.line for each in transcripts], words, page.language)


@dataclass(frozen=True)
class ReadingJob:
    scan: Source
    out: Path
    name: Path
    """The scan's among the exports in the folder `out`."""
    format: ScanFormat
    hash: str
    """Of the scan as it was read."""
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
        from inkgrep.scans.pages import open_scan
        from inkgrep.scans.scan import ChangedError

        if recent_hash(self.scan) != self.hash:
            raise ChangedError
        with open_scan(self.scan) as scan:
            if self.format == "pdf":
                yield [(self.name.with_suffix(".pdf"), self._pdf(scan))]
                return
            from inkgrep.export.xml.files import page_files, tei_files

            pages = (self._outlined(scan, page) for page in self.pages)
            if self.format == "tei":
                yield tei_files(scan, self.scan.name, pages, self.metadata, self.out, self.name, self.copy_images)
            else:
                for page in pages:
                    yield page_files(scan, page, self.format, self.out, self.name, self.copy_images)

    def _outlined(self, scan: "Scan", page: ReadPage) -> "PageLines":
        from inkgrep.export.description import PageLines, regions_of
        from inkgrep.lines.outlines import outline_lines
        from inkgrep.lines.pyramid import Pyramid

        outlined = outline_lines(Pyramid.of_scan(scan.grey(page.number, page.size)), page.lines)
        regions = regions_of(outlined, page.words, page.size)
        return PageLines(self.scan, page.number, page.size, regions, self.right_to_left, page.language)

    def _text(self) -> str:
        texts = {page.number: f"{page.text}\n" for page in self.pages if page.text}
        return "\f".join(texts.get(number, "") for number in range(1, self.count + 1))

    def _pdf(self, scan: "Scan") -> bytes:
        from inkgrep.export.pdf.documents import overlaid_pdf, pdf_of_pictures
        from inkgrep.scans.pdf import PdfScan

        sizes, words = {page.number: page.size for page in self.pages}, {page.number: page.words for page in self.pages}
        if isinstance(scan, PdfScan):
            return overlaid_pdf(self.scan, sizes, words, self.right_to_left)
        pictures = (scan.picture(number, size=sizes.get(number)) for number in range(1, self.count + 1))
        return pdf_of_pictures(pictures, words, self.right_to_left)
