"""A page at halving resolutions, so that any scale is sampled cheaply and without aliasing."""

import math

import cv2
import numpy as np

from inkgrep.arrays import Grey, Points

# Bilinear sampling skips no thin stroke up to about this many source pixels a sample.
LONGEST_STEP = 1.7
# Strokes are the small things that stand out from their ground. Seen at about this many pixels, a negative
# has this many times more light ones than dark ones.
TONE_PIXELS, NEGATIVE = 120_000, 2.5


class Pyramid:
    def __init__(self, page: Grey) -> None:
        self.page = page
        self.size: tuple[int, int] = (page.shape[1], page.shape[0])
        self._levels = [page]
        stride = max(1, min(page.shape) // 48)
        self.paper = float(np.quantile(page[::stride, ::stride], 0.75))
        """The grey that is taken to lie beyond the page's edges."""

    @classmethod
    def of_scan(cls, grey: Grey) -> "Pyramid":
        """With dark ink on light paper, even if the scan is a microfilm's negative."""
        page = cls(grey)
        small, _ = page.level(math.sqrt(grey.size / TONE_PIXELS) + 1e-9)
        ground = cv2.medianBlur(small, 5 if min(small.shape) < 100 else 11)
        lighter, darker = (cv2.norm(cv2.subtract(a, b), cv2.NORM_L2SQR) for a, b in ((small, ground), (ground, small)))
        return cls(255 - grey) if lighter > NEGATIVE * darker + small.size else page

    def level(self, step: float) -> tuple[Grey, int]:
        """The image to sample every `step` page pixels, and how many of them its own pixels span."""
        depth = max(0, math.ceil(math.log2(step / LONGEST_STEP)))
        depth = min(depth, int(math.log2(min(self.page.shape))))
        while len(self._levels) <= depth:
            last = self._levels[-1]
            even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
            self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[depth], 2**depth

    def shrunk(self, step: float) -> Grey:
        """The whole page, with a pixel for every `step` of its own."""
        image, span = self.level(step)
        size = [max(1, round(side / step)) for side in self.page.shape[::-1]]
        zoom = np.array([[step / span, 0, (step / span - 1) / 2], [0, step / span, (step / span - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, zoom, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def sample(self, points: Points, step: float) -> Grey:
        """The page's grey at `points`, which lie about `step` pixels apart."""
        image, span = self.level(step)
        where = (points * (1 / span) - 0.5).astype(np.float32)
        # Only the part that is needed: OpenCV cannot sample an image of 32,767 pixels a side, and maps have more.
        left, top, width, height = cv2.boundingRect(where.reshape(-1, 2))
        corner = np.clip([left - 1, top - 1], 0, np.subtract(image.shape[::-1], 1))
        part = image[corner[1] : max(top + height, corner[1]) + 2, corner[0] : max(left + width, corner[0]) + 2]
        where[..., 0] -= corner[0]
        where[..., 1] -= corner[1]
        return cv2.remap(part, where, None, cv2.INTER_LINEAR, borderValue=(self.paper,))
