"""A page as the exports describe it: regions of outlined lines, with their words if it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from inkgrep.lines.order import upright_axes
from inkgrep.lines.outlines import OutlinedLine
from inkgrep.lines.polygons import Shapes, corners, grown, intersections, merged
from inkgrep.numeric.arrays import Points
from inkgrep.recognition.transcript import Word
from inkgrep.sources.access import Source

# In letter widths: a line that starts further below the last one than this starts a new region.
REGION_GAP = 9.0
# In heights of a word's tall letters: its small letters are this high, and its ink ends within that of its baseline.
BODY_HEIGHT, FURTHEST_INK = 0.5, 3.0
# In pixels, between a word's outline and its line's: both are rounded, and OCR-D simplifies both to compare them.
CLEARANCE = 1.5


@dataclass(frozen=True)
class DescribedLine:
    """In pixels of the page as an image viewer shows it."""

    outline: Points
    baseline: Points
    words: tuple[Word, ...] = ()
    word_outlines: tuple[Points, ...] = ()
    """One for each word, within the line's."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        return float(
            np.average([word.confidence for word in self.words], weights=[len(word.text) for word in self.words])
        )


@dataclass(frozen=True)
class Region:
    """A column or a block of lines."""

    lines: tuple[DescribedLine, ...]

    @property
    def outline(self) -> Points:
        return corners(_hulls(np.vstack([line.outline for line in self.lines])[None]))[0]


@dataclass(frozen=True)
class PageLines:
    """All in reading order."""

    scan: Source
    number: int
    size: tuple[int, int]
    regions: tuple[Region, ...]
    right_to_left: bool = False
    language: str | None = None

    @property
    def lines(self) -> list[DescribedLine]:
        return [line for region in self.regions for line in region.lines]


def regions_of(
    outlined: Sequence[OutlinedLine], words: Sequence[Sequence[Word]], page_size: tuple[int, int]
) -> tuple[Region, ...]:
    """Lines in reading order, grouped: a line that does not continue below or beside the last starts a new region."""
    regions: list[list[DescribedLine]] = []
    axes = upright_axes([each.line for each in outlined]) if outlined else np.eye(2)
    left = right = bottom = 0.0
    for each, own in zip(outlined, words, strict=True):
        x, y = (each.line.centre @ axes.T).T
        goes_on = x.min() <= right and x.max() >= left and -1 < (y.mean() - bottom) / each.line.size < REGION_GAP
        if not regions or not goes_on:
            regions.append([])
            left, right = np.inf, -np.inf
        regions[-1].append(_with_words(each, own, page_size))
        left, right, bottom = min(left, x.min()), max(right, x.max()), y.mean()
    return tuple(Region(tuple(lines)) for lines in regions)


def _with_words(line: OutlinedLine, words: Sequence[Word], page_size: tuple[int, int]) -> DescribedLine:
    """A word's outline is the part of the line's that lies in its box, between its two ends.

    The line first takes in the band of each word's small letters, since ink too faint to be outlined may be read.
    """
    if not words:
        return DescribedLine(line.outline, line.baseline)
    anchors, boxes = np.array([word.anchors for word in words], np.float32), np.array([word.box for word in words])
    bands = grown(_hulls(_slabs(anchors, 0, BODY_HEIGHT).clip(0, np.subtract(page_size, 1))))
    inked, baseline = shapely.Polygon(line.outline), shapely.LineString(line.baseline)
    links = grown(shapely.shortest_line(bands[~shapely.intersects(bands, baseline)], baseline))
    outline = merged([inked, *grown(bands, CLEARANCE), *links], page_size)
    container = shapely.union_all([grown(inked, -CLEARANCE), *bands]) & shapely.box(0, 0, *page_size)
    x, y, width, height = boxes.T
    in_boxes = _hulls(_slabs(anchors, -FURTHEST_INK, FURTHEST_INK)) & shapely.box(x, y, x + width, y + height)
    places = shapely.convex_hull(shapely.geometrycollections(np.column_stack([in_boxes, bands])))
    return DescribedLine(outline, line.baseline, tuple(words), tuple(intersections(places, container)))


def _slabs(anchors: Points, low: float, high: float) -> Points:
    """(word, corner, 2): a band along each of some `Word.anchors`, between two heights above its baseline."""
    left, right, top = anchors.swapaxes(0, 1)
    return np.stack([end + height * (top - left) for end in (left, right) for height in (low, high)], axis=1)


def _hulls(points: Points) -> Shapes:
    """The convex hull of each set of points."""
    hulls: Shapes = shapely.convex_hull(shapely.linestrings(points))
    return hulls
