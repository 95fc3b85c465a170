"""Finding and outlining the lines of scans that need not be in any index."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inkgrep.export.description import PageLines, regions_of
from inkgrep.export.drawing import draw_lines
from inkgrep.export.jobs import Group, XmlFormat
from inkgrep.export.xml.files import page_files
from inkgrep.lines.layouts import Layout, Learned, Unsupervised
from inkgrep.lines.main_text import main_lines
from inkgrep.lines.outlines import outline_lines
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.unsupervised import segment
from inkgrep.model import Model
from inkgrep.numeric.arrays import Bytes
from inkgrep.recognition.recogniser import recogniser_of
from inkgrep.scans.pages import open_scan, read_grey
from inkgrep.scans.sidecars import page_stem
from inkgrep.sources.access import Source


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
                yield page_files(scan, lines, self.format, self.out, self.name)
                if self.draw:
                    colours = self._pseudo_rgb(page)
                    yield [(self.name.with_name(f"{stem}.lines.jpg"), draw_lines(scan.picture(number), lines, colours))]

    def _pseudo_rgb(self, page: Pyramid) -> Bytes | None:
        return segment(page, self.layout.network).pseudo_rgb if isinstance(self.layout, Unsupervised) else None
