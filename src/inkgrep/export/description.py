"""A page as the exports describe it: regions of outlined lines, with their words if it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from inkgrep.lines.order import upright_axes
from inkgrep.lines.outlines import OutlinedLine
from inkgrep.lines.polygons import corners, grown, merged, overlap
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
class TextLine:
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

    lines: tuple[TextLine, ...]

    @property
    def outline(self) -> Points:
        return corners(shapely.LineString(np.vstack([line.outline for line in self.lines])).convex_hull)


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
    def lines(self) -> list[TextLine]:
        return [line for region in self.regions for line in region.lines]


def regions_of(
    outlined: Sequence[OutlinedLine], words: Sequence[Sequence[Word]], page_size: tuple[int, int]
) -> tuple[Region, ...]:
    """Lines in reading order, grouped: a line that does not continue below or beside the last starts a new region."""
    regions: list[list[TextLine]] = []
    axes = upright_axes([each.line for each in outlined]) if outlined else np.eye(2)
    left = right = bottom = 0.0
    for each, own in zip(outlined, words, strict=True):
        x, y = (each.line.centre @ axes.T).T
        if (
            not regions
            or x.min() > right
            or x.max() < left
            or not -1 < (y.mean() - bottom) / each.line.size < REGION_GAP
        ):
            regions.append([])
            left, right = np.inf, -np.inf
        regions[-1].append(_with_words(each, own, page_size))
        left, right, bottom = min(left, x.min()), max(right, x.max()), y.mean()
    return tuple(Region(tuple(lines)) for lines in regions)


def _with_words(line: OutlinedLine, words: Sequence[Word], page_size: tuple[int, int]) -> TextLine:
    """A word's outline is the part of the line's that lies in its box, between its two ends.

    The line first takes in the band of each word's small letters, since ink too faint to be outlined may be read.
    """
    if not words:
        return TextLine(line.outline, line.baseline)
    limit, baseline = np.subtract(page_size, 1), shapely.LineString(line.baseline)
    bands = [grown(shapely.LineString(_slab(word, 0, BODY_HEIGHT).clip(0, limit)).convex_hull) for word in words]
    inked = shapely.Polygon(line.outline)
    links = [grown(shapely.shortest_line(band, baseline)) for band in bands if not band.intersects(baseline)]
    outline = merged([inked, *(grown(band, CLEARANCE) for band in bands), *links], page_size)
    container = shapely.union_all([grown(inked, -CLEARANCE), *bands]) & shapely.box(0, 0, *page_size)
    outlines = []
    for word, band in zip(words, bands, strict=True):
        x, y, width, height = word.box
        between_ends = shapely.LineString(_slab(word, -FURTHEST_INK, FURTHEST_INK)).convex_hull
        place = shapely.GeometryCollection([between_ends & shapely.box(x, y, x + width, y + height), band])
        outlines.append(overlap(place.convex_hull, container))
    return TextLine(outline, line.baseline, tuple(words), tuple(outlines))


def _slab(word: Word, low: float, high: float) -> Points:
    """The corners of a band along the word, between two heights above its baseline."""
    left, right, top = np.array(word.frame, np.float32)
    return np.array([end + height * (top - left) for end in (left, right) for height in (low, high)])
