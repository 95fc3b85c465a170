"""How far a line's own ink reaches above and below its middle, which gives hits their boxes."""

import cv2
import numpy as np

from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH
from inkgrep.numeric.arrays import Bytes, Ink
from inkgrep.recognition.page_arrays import EXTENT_UNIT

# Anything darker is a stroke, and a stroke that comes within CORE rows of the middle is the line's own.
STROKE, CORE = 0.35, 4
# Rows from the middle within which no other line lies.
NEAREST_LINE = 15
# Ink over this share of a strip's height is ruling or a black border, even if it wavers.
RULING = 0.95


def extents_of(strip: Ink) -> Bytes:
    """For each frame, how far the strokes that touch the line's middle go up (high four bits) and down."""
    middle = len(strip) // 2
    is_ink = strip > STROKE
    widened = cv2.dilate(is_ink.view(np.uint8), np.ones((1, 3), np.uint8))
    is_ink &= widened.sum(axis=0, dtype=np.uint8) < RULING * len(strip)
    # Rows beyond the line's own that are half as dense are a neighbour's, and no stroke is followed into them.
    density = cv2.reduce(is_ink.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
    is_other = density > density[middle - CORE : middle + CORE].mean() / 2
    for outward in (slice(middle - NEAREST_LINE, None, -1), slice(middle + NEAREST_LINE, None)):
        is_ink[outward][is_other[outward].cumsum() > 0] = False
    count, strokes = cv2.connectedComponents(is_ink.view(np.uint8))
    is_own = np.zeros(count, np.uint8)
    is_own[strokes[middle - CORE : middle + CORE]] = 1
    is_own[0] = 0
    # A frame's four pixels, read as one number, are not zero if any of them is ink.
    inked = is_own.take(strokes).view(f"u{FRAME_WIDTH}") > 0
    steps = np.ceil(np.arange(1, middle + 1) / (EXTENT_UNIT * LETTER_WIDTH)).clip(max=15).astype(np.uint8)[:, None]
    up, down = ((half * steps).max(axis=0) for half in (inked[middle - 1 :: -1], inked[middle:]))
    return up << 4 | down
