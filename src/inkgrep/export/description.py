"""A page as the exports describe it: regions of outlined lines, with their words if it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from inkgrep.lines.order import upright_axes
from inkgrep.lines.outlines import OutlinedLine
from inkgrep.numeric.arrays import Points
from inkgrep.recognition.transcript import Word

# In letter widths: a line that starts further below the last one than this starts a new region.
REGION_GAP = 9.0


@dataclass(frozen=True)
class TextLine:
    """In pixels of the page as an image viewer shows it."""

    outline: Points
    baseline: Points
    words: tuple[Word, ...] = ()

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
        hull: Points = cv2.convexHull(np.vstack([line.outline for line in self.lines]).astype(np.float32))[:, 0]
        return hull


@dataclass(frozen=True)
class PageLines:
    """All in reading order."""

    scan: Path
    number: int
    size: tuple[int, int]
    regions: tuple[Region, ...]
    right_to_left: bool = False

    @property
    def lines(self) -> list[TextLine]:
        return [line for region in self.regions for line in region.lines]


def regions_of(outlined: Sequence[OutlinedLine], words: Sequence[Sequence[Word]]) -> tuple[Region, ...]:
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
        regions[-1].append(TextLine(each.outline, each.baseline, tuple(own)))
        left, right, bottom = min(left, x.min()), max(right, x.max()), y.mean()
    return tuple(Region(tuple(lines)) for lines in regions)
