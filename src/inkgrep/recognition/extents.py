"""How far a line's own ink reaches above and below its middle, which gives hits their boxes."""

import functools

import cv2
import numpy as np

from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH
from inkgrep.numeric.arrays import Bytes, Ink
from inkgrep.recognition.page_arrays import EXTENT_UNIT, LARGEST_EXTENT

# Anything darker is a stroke, and a stroke that comes within CORE rows of the middle is the line's own.
STROKE, CORE = 0.35, 4
# Rows from the middle within which no other line lies.
NEAREST_LINE = 15
# Ink over this share of a strip's height is ruling or a black border, even if it wavers.
RULING = 0.95

_WAVER = np.ones((1, 3), np.uint8)


def extents_of(strip: Ink) -> Bytes:
    """For each frame, how far the strokes that touch the line's middle go up (high four bits) and down."""
    own, middle = _touching_core(_strokes(strip)), len(strip) // 2
    # A frame's four pixels, read as one number, are not zero if any of them is ink.
    is_inked = own.view(f"u{FRAME_WIDTH}") > 0
    reaches = is_inked * _steps_from_middle(middle)
    return reaches[:middle].max(axis=0) << 4 | reaches[middle:].max(axis=0)


def _strokes(strip: Ink) -> Bytes:
    """1 where there is ink, but not on ruling or from the neighbouring lines outwards."""
    middle, ink = len(strip) // 2, (strip > STROKE).view(np.uint8)
    ink &= cv2.dilate(ink, _WAVER).sum(axis=0, dtype=np.uint8) < RULING * len(strip)
    # Rows beyond the line's own that are half as dense are a neighbour's.
    density = cv2.reduce(ink, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0].tolist()
    half_dense = sum(density[middle - CORE : middle + CORE]) / (2 * CORE) / 2
    for outward in (slice(middle - NEAREST_LINE, None, -1), slice(middle + NEAREST_LINE, None)):
        rows = density[outward]
        ink[outward][next((k for k, own in enumerate(rows) if own > half_dense), len(rows)) :] = 0
    return ink


def _touching_core(ink: Bytes) -> Bytes:
    """The strokes that reach the core rows, by one flood fill from a bar that touches all ink in those rows."""
    middle, barred = len(ink) // 2, ink.copy()
    barred[middle - CORE + 1 : middle + CORE - 1] = 1
    cv2.floodFill(barred, None, (0, middle), (2,), flags=8)  # type: ignore[call-overload]
    return (barred == 2) & ink


@functools.cache
def _steps_from_middle(middle: int) -> Bytes:
    """(row, 1): the extent that reaches each row of a strip."""
    steps = np.ceil(np.arange(1, middle + 1) / (EXTENT_UNIT * LETTER_WIDTH)).clip(max=LARGEST_EXTENT)
    return np.concatenate([steps[::-1], steps]).astype(np.uint8)[:, None]
