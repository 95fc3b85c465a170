"""What the line finder's network takes and gives. Training and indexing share these definitions."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgrep.numeric.arrays import Flags, Floats, Grey, Ink

BEST_SIZE = 6.0
"""The letter width, in the network's input pixels, that it is trained around."""

STRIDE = 2
"""Input pixels to a pixel of the maps."""

BAND = 0.85
"""The thickness of a line's band in letter widths: crowded lines are still two of them apart."""

# Paper is the brightest grey within this many input pixels: wider than any stroke.
PAPER_REACH = 15
# On a ground darker than this, a scanner's noise would otherwise count as strong strokes.
DARKEST_PAPER = 110
# Darkness that is less than this share of the paper's brightness is never stretched to full ink.
FAINTEST = 0.12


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


def strokes(shrunk: Grey) -> Ink:
    """The thin dark marks of a shrunk page, without its shadows, stains and black borders."""
    paper = cv2.morphologyEx(shrunk, cv2.MORPH_CLOSE, np.ones((PAPER_REACH, PAPER_REACH), np.uint8))
    darkness = cv2.divide(paper - shrunk, cv2.max(paper, DARKEST_PAPER), scale=255)
    lighter = cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel().cumsum()
    ink = max(float(np.searchsorted(lighter, 0.99 * lighter[-1])), 255 * FAINTEST)
    return cv2.LUT(darkness, (np.arange(256) / ink).clip(0, 1.5).astype(np.float32))


def binarise(grey: Grey) -> Flags:
    """Which pixels are ink, by Otsu's threshold on the strokes."""
    darkness = (strokes(grey) * 170).astype(np.uint8)
    threshold, _ = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)
    return darkness > max(threshold, 50)
