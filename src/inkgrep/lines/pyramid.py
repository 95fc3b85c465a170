"""A page at halving resolutions, so that any scale is sampled cheaply and without aliasing."""

import functools
import math
from collections.abc import Callable

import cv2
import numpy as np

from inkgrep.lines.restoration import Grid, Reversal, is_squared
from inkgrep.numeric.arrays import Grey, Points
from inkgrep.numeric.boxes import Box
from inkgrep.scans.scan import Draft

# Bilinear sampling skips no thin stroke up to about this many source pixels a sample.
LONGEST_STEP = 1.7
# A draft is enlarged this far rather than decoding the page again: a letter still has seven pixels.
SHORTEST_DRAFT_STEP = 0.65
# The page is diagnosed at no fewer than about this many pixels, and a grid is traced at about this many.
THUMBNAIL_PIXELS, GRID_PIXELS = 120_000, 1_000_000
# The paper's grey is this quantile of a sample with about so many points a side.
PAPER_QUANTILE, PAPER_SAMPLES = 0.75, 48


class Pyramid:
    def __init__(self, page: Grey | Draft, whole: Callable[[], Grey] | None = None) -> None:
        """Given a draft, it asks for the `whole` page only if its writing turns out to be that small."""
        grey, self._halvings, self.size = (
            page if isinstance(page, Draft) else Draft(page, 0, (page.shape[1], page.shape[0]))
        )
        self._levels, self._whole = {self._halvings: grey}, whole
        self._repairs: list[Callable[[Grey], Grey]] = []
        self.paper = _paper(grey)
        """The grey that is taken to lie beyond the page's edges."""

    @classmethod
    def of_scan(cls, page: Grey | Draft, whole: Callable[[], Grey] | None = None) -> "Pyramid":
        """With dark ink on plain light paper, even if the scan is of a negative or of squared paper."""
        pyramid = cls(page, whole)
        if reversal := Reversal.of(pyramid._with_about(THUMBNAIL_PIXELS)):
            pyramid._repair(reversal)
        if is_squared(pyramid._with_about(THUMBNAIL_PIXELS)):
            pyramid._repair(Grid.of(pyramid._with_about(GRID_PIXELS)))
        return pyramid

    def _with_about(self, pixels: int) -> Grey:
        return self.level(math.sqrt(math.prod(self.size) / pixels))[0]

    def _repair(self, repair: Callable[[Grey], Grey]) -> None:
        finest = min(self._levels)
        self._levels = {finest: repair(self._levels[finest])}
        self._repairs.append(repair)
        self.paper = _paper(self._levels[finest])

    @property
    def page(self) -> Grey:
        return self._level(0)

    def _level(self, depth: int) -> Grey:
        if depth not in self._levels:
            if depth:
                self._levels[depth] = _halved(self._level(depth - 1))
            else:
                assert self._whole
                self._levels[0] = functools.reduce(lambda grey, repair: repair(grey), self._repairs, self._whole())
        return self._levels[depth]

    def level(self, step: float) -> tuple[Grey, int]:
        """The image to sample every `step` page pixels, and how many of them its own pixels span."""
        depth = min(max(0, math.ceil(math.log2(step / LONGEST_STEP))), int(math.log2(min(self.size))))
        if depth < self._halvings and step >= SHORTEST_DRAFT_STEP * 2**self._halvings:
            depth = self._halvings
        return self._level(depth), 2**depth

    def shrunk(self, step: float, part: Box | None = None) -> Grey:
        """The page or a `part` of it, with a pixel for every `step` of its own."""
        image, span = self.level(step)
        x, y, *sides = part or (0, 0, *self.size)
        size, scale = [max(1, round(side / step)) for side in sides], step / span
        zoom = np.array([[scale, 0, x / span + (scale - 1) / 2], [0, scale, y / span + (scale - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, zoom, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def sample(self, first: Points, last: Points, rows: int, step: float) -> Grey:
        """The page's grey in `rows` rows of points, from the `first` row evenly to the `last`, about `step` apart."""
        image, span = self.level(step)
        edges = np.array([first, last], np.float32) * np.float32(1 / span) - np.float32(0.5)
        # Only the part that is needed: OpenCV cannot sample an image of 32,767 pixels a side, and maps have more.
        left, top, width, height = cv2.boundingRect(edges.reshape(-1, 2))
        x, y = min(max(left - 1, 0), image.shape[1] - 1), min(max(top - 1, 0), image.shape[0] - 1)
        part = image[y : max(top + height, y) + 2, x : max(left + width, x) + 2]
        edges[..., 0] -= x
        edges[..., 1] -= y
        shares = np.arange(rows, dtype=np.float32) / (rows - 1)
        where = np.column_stack([1 - shares, shares]) @ edges.reshape(2, -1)
        return cv2.remap(part, where.reshape(rows, -1, 2), None, cv2.INTER_LINEAR, borderValue=(self.paper,))


def _halved(grey: Grey) -> Grey:
    even = grey[: grey.shape[0] // 2 * 2, : grey.shape[1] // 2 * 2]
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _paper(grey: Grey) -> float:
    stride = max(1, min(grey.shape) // PAPER_SAMPLES)
    greys = np.sort(grey[::stride, ::stride], axis=None, kind="stable")
    return float(greys[int(len(greys) * PAPER_QUANTILE)])
