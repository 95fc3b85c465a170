"""Upright rectangles, as x, y, width and height."""

from collections.abc import Sequence
from typing import TypeAlias

Box: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height, in pixels of the page as an image viewer shows it."""

# A word's box moves a little from one reading to another. With this overlap it is still the same place.
SAME_PLACE = 0.5


def overlap(a: Sequence[int], b: Sequence[int]) -> float:
    """Intersection over union."""
    width, height = (max(0, min(a[k] + a[k + 2], b[k] + b[k + 2]) - max(a[k], b[k])) for k in (0, 1))
    return width * height / max(a[2] * a[3] + b[2] * b[3] - width * height, 1)


def enclosing(boxes: Sequence[Sequence[int]]) -> Box:
    left, top = (min(box[k] for box in boxes) for k in (0, 1))
    right, bottom = (max(box[k] + box[k + 2] for box in boxes) for k in (0, 1))
    return left, top, right - left, bottom - top
