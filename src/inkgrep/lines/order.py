"""Reading order: down each column, and the columns in the direction of the writing."""

import math
from collections.abc import Sequence

import numpy as np

from inkgrep.lines.line import Line
from inkgrep.numeric.arrays import Floats, Points

# Lines must share more than this many letter widths to be in one column.
LEAST_OVERLAP = 0.5
# Lines that are more than this many letter widths apart in height are not in one row.
STEP = 1.5
# The cosine of the widest angle at which a line still counts towards the page's direction.
LEAST_COSINE = 0.8
# Sorting a block takes memory by the square of its lines, so a page with more is cut in two first.
LARGEST_BLOCK = 1500


def upright_axes(lines: Sequence[Line]) -> Floats:
    """Unit vectors along the page's writing and down from it, which undo any skew or turn."""
    return axes_of_runs(np.array([line.centre[-1] - line.centre[0] for line in lines]))


def axes_of_runs(runs: Points) -> Floats:
    """The same, from the vector between the two ends of each line."""
    lengths = np.hypot(*runs.T)
    # The mean of the lines that roughly agree with most others, so that marginal notes do not count.
    x, y = runs[runs @ runs.sum(axis=0) >= LEAST_COSINE * lengths * np.hypot(*runs.sum(axis=0))].sum(axis=0)
    angle = np.arctan2(y, x)
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)


def quarter_turns(along: Points) -> int:
    """To the left, that make writing upright whose direction is the vector `along`."""
    return round(math.atan2(along[1], along[0]) / (math.pi / 2)) % 4


def in_reading_order(lines: Sequence[Line], right_to_left: bool = False) -> list[Line]:
    """Breuel's two rules: a line precedes those below it, and those further along unless a third spans both."""
    if not lines:
        return []
    axes = upright_axes(lines) * [[-1 if right_to_left else 1], [1]]
    curves = [line.centre @ axes.T for line in lines]
    left, right, y = np.array([(c[:, 0].min(), c[:, 0].max(), c[:, 1].mean()) for c in curves]).T
    if len(lines) > LARGEST_BLOCK:
        halves = np.array_split(np.argsort(left), 2)
        return [line for half in halves for line in in_reading_order([lines[i] for i in half], right_to_left)]
    size = np.median([line.size for line in lines])
    overlaps = np.minimum(right, right[:, None]) - np.maximum(left, left[:, None]) > LEAST_OVERLAP * size
    above = overlaps & (y[:, None] < y)
    separated = above.astype(np.float32) @ above.astype(np.float32) > 0
    before = above | (~overlaps & (left[:, None] < left) & ~separated & ~separated.T)
    # Two lines that lead into the same one, as a letter's date and greeting do, go from top to bottom.
    following = np.where(above.any(axis=1), np.where(above, y, np.inf).argmin(axis=1), -1 - np.arange(len(y)))
    stepped = (
        (following == following[:, None])
        & (abs(y - y[:, None]) > STEP * size)
        & ~above.any(axis=0)
        & ~above.any(axis=0)[:, None]
    )
    before = np.where(stepped, y[:, None] < y, before)
    # A topological sort that tolerates cycles: next is the line with the fewest predecessors left, then the highest.
    waiting = before.sum(axis=0) + np.argsort(np.argsort(y)) / len(y)
    ordered = []
    for _ in lines:
        chosen = int(waiting.argmin())
        ordered.append(lines[chosen])
        waiting -= before[chosen]
        waiting[chosen] = np.inf
    return ordered
