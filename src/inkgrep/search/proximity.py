"""What NEAR means: one line, neighbouring lines, or one row of a table."""

import numpy as np
from numpy.typing import NDArray

from inkgrep.lines.order import upright_axes
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.matches import Matches
from inkgrep.store.shard import Shard

# In letter widths: how far apart the middles of two cells in a row, and of two neighbouring lines, may be.
SAME_ROW, NEXT_LINE = 1.1, 8.0
# Two lines side by side that are both longer than this are columns of prose, and no table's row.
LONGEST_CELL = 28


def best_nearby(shard: Shard, matches: Matches, others: Matches) -> NDArray[np.float64]:
    """For each match, the best score among the `others` near it, or 0. Nothing is near itself."""
    here, there = shard.locate(matches["first"]), shard.locate(others["first"])
    best = np.zeros(len(matches))
    for reading in np.intersect1d(here.reading, there.reading):
        own, theirs = np.flatnonzero(here.reading == reading), np.flatnonzero(there.reading == reading)
        arrays, page = shard.arrays[here.segment[own[0]]], here.page[own[0]]
        start = arrays.first_lines[page]
        near = _near_lines(arrays.page(page), here.line[own] - start, there.line[theirs] - start)
        near &= (matches["last"][own, None] < others["first"][theirs]) | (
            matches["first"][own, None] > others["last"][theirs]
        )
        best[own] = (near * others["score"][theirs]).max(axis=1)
    return best


def _near_lines(page: PageArrays, some: Integers, others: Integers) -> Flags:
    """(some, others): which lines of a page are near which."""
    lines = [page.line(number) for number in range(len(page.lines))]
    size = float(np.median(page.lines["size"]))
    curves = page.points @ upright_axes(lines).T / size
    starts = page.first_points[:-1]
    left, right = np.minimum.reduceat(curves[:, 0], starts), np.maximum.reduceat(curves[:, 0], starts)
    y = np.add.reduceat(curves[:, 1], starts) / page.lines["points"]
    drop = y - y[some, None]
    stacked = np.minimum(right, right[some, None]) > np.maximum(left, left[some, None])
    is_cell = right - left < LONGEST_CELL
    near = (abs(drop) < SAME_ROW) & (stacked | is_cell | is_cell[some, None])
    for distance in (drop, -drop):
        nearest = np.where(stacked & (distance >= SAME_ROW), distance, NEXT_LINE).min(axis=1, keepdims=True)
        near |= stacked & (distance > 0) & (distance < nearest + SAME_ROW)
    return near[:, others]
