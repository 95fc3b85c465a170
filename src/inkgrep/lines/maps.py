"""What the line detector's network takes and gives. Training and indexing share these definitions."""

import math
from dataclasses import dataclass
from typing import SupportsFloat

import cv2
import numpy as np

from inkgrep.numeric.arrays import Flags, Floats, Grey, Ink

BEST_SIZE = 6.0
"""The letter width, in the network's input pixels, that it is trained around."""

STRIDE = 2
"""Input pixels to a pixel of the maps."""

BAND = 0.85
"""The thickness of a line's band in letter widths: crowded lines are still two of them apart."""

FAINT, SURE = -1.0, 2.5
"""Band logits. Writing that is far too small gives only faint bands, and most of any other line's band is sure."""

# In input pixels. The paper is the brightest grey within this reach.
WIDEST_STROKE = 15
# On a ground darker than this, a scanner's noise would otherwise count as strong strokes.
DARKEST_PAPER = 110
# Darkness that is less than this share of the paper's brightness is never stretched to full ink.
LEAST_DARKNESS = 0.12
# This quantile of a page's darkness is full ink, and the darkest counts as DARKEST times that.
FULL_INK_QUANTILE, DARKEST = 0.99, 1.5
# Less than this share of full ink is never taken for ink, whatever Otsu's threshold is.
LEAST_INK = 0.295


@dataclass(frozen=True)
class Maps:
    """Each is (row, column) over the page, at `step` page pixels to one of its own."""

    band: Floats
    """The logit of lying on a line's band."""
    log_size: Floats
    """The logarithm of the letter width over `BEST_SIZE`."""
    direction: Floats
    """(2, row, column): the x and y of the way from a letter's left to its right. Short when unsure."""
    step: float
    origin: tuple[int, int] = (0, 0)
    """The page pixel at the top left corner, if only a part of the page was looked at."""

    def sizes(self, where: Flags) -> Floats:
        """The letter widths at some of its pixels, in the network's input pixels."""
        return BEST_SIZE * np.exp(self.log_size[where])

    def in_page_pixels(self, log_size: SupportsFloat) -> float:
        """The letter width that a value of `log_size` stands for."""
        return BEST_SIZE * self.step / STRIDE * math.exp(log_size)


def strokes(shrunk: Grey) -> Ink:
    """The thin dark marks of a shrunk page, without its shadows, stains and black borders."""
    paper = cv2.morphologyEx(shrunk, cv2.MORPH_CLOSE, np.ones((WIDEST_STROKE, WIDEST_STROKE), np.uint8))
    darkness = cv2.divide(paper - shrunk, cv2.max(paper, DARKEST_PAPER), scale=255)
    lighter = cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel().cumsum()
    ink = max(float(np.searchsorted(lighter, FULL_INK_QUANTILE * lighter[-1])), 255 * LEAST_DARKNESS)
    return cv2.LUT(darkness, (np.arange(256) / ink).clip(0, DARKEST).astype(np.float32))


def binarise(grey: Grey) -> Flags:
    """Which pixels are ink, by Otsu's threshold on the strokes."""
    darkness = (strokes(grey) * (255 / DARKEST)).astype(np.uint8)
    threshold, _ = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)
    return darkness > max(threshold, LEAST_INK * 255 / DARKEST)
