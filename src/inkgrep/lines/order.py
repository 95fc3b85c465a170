"""Reading order: down each column, and the columns in the direction of the writing."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from inkgrep.lines.line import Line
from inkgrep.numeric.arrays import Flags, Floats, Points

# Lines must share more than this many letter widths to be in one column.
LEAST_OVERLAP = 0.5
# Lines that are more than this many letter widths apart in height are not in one row.
ROW_HEIGHT = 1.5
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
    """How many quarter turns to the left make writing upright that runs in the direction `along`."""
    return round(math.atan2(along[1], along[0]) / (math.pi / 2)) % 4


def in_reading_order(lines: Sequence[Line], right_to_left: bool = False) -> list[Line]:
    """A topological sort by Breuel's partial order."""
    if not lines:
        return []
    axes = upright_axes(lines) * [[-1 if right_to_left else 1], [1]]
    curves = [line.centre @ axes.T for line in lines]
    left, right, y = np.array([(c[:, 0].min(), c[:, 0].max(), c[:, 1].mean()) for c in curves]).T
    if len(lines) > LARGEST_BLOCK:
        halves = np.array_split(np.argsort(left), 2)
        return [line for half in halves for line in in_reading_order([lines[i] for i in half], right_to_left)]
    precedes = _precedence(left, right, y, median(line.size for line in lines))
    return [lines[number] for number in _topological_order(precedes, y)]


def _precedence(left: Floats, right: Floats, y: Floats, size: float) -> Flags:
    """(line, other line): a line precedes those below it, and those further along unless a third spans both."""
    overlaps = np.minimum(right, right[:, None]) - np.maximum(left, left[:, None]) > LEAST_OVERLAP * size
    is_above = overlaps & (y[:, None] < y)
    is_separated = is_above.astype(np.float32) @ is_above.astype(np.float32) > 0
    precedes = is_above | (~overlaps & (left[:, None] < left) & ~is_separated & ~is_separated.T)
    # Two topmost lines that lead into the same one, as a letter's date and greeting do, go from top to bottom.
    next_below = np.where(is_above, y, np.inf).argmin(axis=1)
    is_opening = np.logical_and(is_above.any(axis=1), ~is_above.any(axis=0))
    are_openings = is_opening & is_opening[:, None] & (next_below == next_below[:, None])
    return np.where(are_openings & (abs(y - y[:, None]) > ROW_HEIGHT * size), y[:, None] < y, precedes)


def _topological_order(precedes: Flags, y: Floats) -> Iterator[int]:
    """It tolerates cycles: next is the line with the fewest predecessors left, and of those the highest."""
    waiting = precedes.sum(axis=0) + np.argsort(np.argsort(y)) / len(y)
    for _ in y:
        yield (chosen := int(waiting.argmin()))
        waiting -= precedes[chosen]
        waiting[chosen] = np.inf
