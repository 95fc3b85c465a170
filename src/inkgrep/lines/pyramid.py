"""A page at halving resolutions, so that any scale is sampled cheaply and without aliasing."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from inkgrep.numeric.arrays import Grey, Points
from inkgrep.scans.scan import Draft

# Bilinear sampling skips no thin stroke up to about this many source pixels a sample.
LONGEST_STEP = 1.7
# A draft is enlarged this far rather than decoding the page again: a letter still has seven pixels.
SHORTEST_DRAFT_STEP = 0.65
# Strokes are the small things that stand out from their ground. Seen at about this many pixels, a negative
# has this many times more light ones than dark ones.
TONE_PIXELS, NEGATIVE = 120_000, 2.5


class Pyramid:
    def __init__(self, page: Grey | Draft, whole: Callable[[], Grey] | None = None) -> None:
        """Given a draft, it asks for the `whole` page only if its writing turns out to be that small."""
        grey, self._halvings, self.size = (
            page if isinstance(page, Draft) else Draft(page, 0, (page.shape[1], page.shape[0]))
        )
        self._levels, self._whole, self._is_negative = {self._halvings: grey}, whole, False
        self.paper = _paper(grey)
        """The grey that is taken to lie beyond the page's edges."""

    @classmethod
    def of_scan(cls, page: Grey | Draft, whole: Callable[[], Grey] | None = None) -> "Pyramid":
        """With dark ink on light paper, even if the scan is a microfilm's negative."""
        pyramid = cls(page, whole)
        small, _ = pyramid.level(math.sqrt(math.prod(pyramid.size) / TONE_PIXELS) + 1e-9)
        coarse = small if min(small.shape) < 100 else _halved(small)
        ground = cv2.resize(cv2.medianBlur(coarse, 5), small.shape[::-1])
        lighter, darker = (cv2.norm(cv2.subtract(a, b), cv2.NORM_L2SQR) for a, b in ((small, ground), (ground, small)))
        if lighter > NEGATIVE * darker + small.size:
            pyramid._levels, pyramid._is_negative = {depth: 255 - grey for depth, grey in pyramid._levels.items()}, True
            pyramid.paper = _paper(pyramid._levels[min(pyramid._levels)])
        return pyramid

    @property
    def page(self) -> Grey:
        return self._level(0)

    def _level(self, depth: int) -> Grey:
        if depth not in self._levels:
            if depth:
                self._levels[depth] = _halved(self._level(depth - 1))
            else:
                assert self._whole
                self._levels[0] = 255 - self._whole() if self._is_negative else self._whole()
        return self._levels[depth]

    def level(self, step: float) -> tuple[Grey, int]:
        """The image to sample every `step` page pixels, and how many of them its own pixels span."""
        depth = min(max(0, math.ceil(math.log2(step / LONGEST_STEP))), int(math.log2(min(self.size))))
        if depth < self._halvings and step >= SHORTEST_DRAFT_STEP * 2**self._halvings:
            depth = self._halvings
        return self._level(depth), 2**depth

    def shrunk(self, step: float) -> Grey:
        """The whole page, with a pixel for every `step` of its own."""
        image, span = self.level(step)
        size = [max(1, round(side / step)) for side in self.size]
        zoom = np.array([[step / span, 0, (step / span - 1) / 2], [0, step / span, (step / span - 1) / 2]])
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
    stride = max(1, min(grey.shape) // 48)
    greys = np.sort(grey[::stride, ::stride], axis=None, kind="stable")
    return float(greys[len(greys) * 3 // 4])
