"""Rows: the best way to cut a table's fragments, sorted by height, into runs. Dynamic programming finds it.

A row earns a reward for its first fragment in each column, as far as that looks like the start of a cell, and pays a
fixed cost. So a cut is made only where most columns start afresh, and an entry of several lines stays whole.
"""

import numpy as np

from inkgrep.lines.tables.fragments import Fragments
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel

# The rewards for a cell that is a number, that starts with a capital, that starts otherwise, or that may be a stain.
NUMBER, CAPITAL, OTHER, ILLEGIBLE = 1.2, 0.9, 0.6, 0.2
# The share of that which is left if the line above seems to wrap into it.
WRAPPED = 0.25
# A row costs this share of what a typical one earns: a little under half, so that one with empty cells still stands.
COST = 0.45
# A cell of the first column earns this share more at the top of its row. It falls to none in the last column.
AT_TOP = 0.5
# A row's cost falls by this share for each pitch by which the space above it is wider than one.
SPACING = 1.0
# In pitches: no row is higher, and a wider space counts for no more.
HIGHEST_ROW, WIDEST_SPACE = 40, 3


def rows_of(fragments: Fragments) -> Integers:
    """The row of each fragment."""
    kinds = [~fragments.is_legible, fragments.is_number, fragments.is_capital]
    rewards = np.select(kinds, [ILLEGIBLE, NUMBER, CAPITAL], OTHER) * np.where(fragments.is_wrapped, WRAPPED, 1)
    column, order = fragments.column, np.argsort(fragments.y)
    counts = np.bincount(column)
    # Most columns have about one fragment a row, and a number seldom takes two lines.
    expected = max(np.median(counts[counts > 0]), np.bincount(column, fragments.is_number).max())
    typical = (np.bincount(column, rewards) / np.maximum(counts, expected)).sum()
    best, starts = np.append(0, np.full(len(order), -np.inf)), np.zeros(len(order) + 1, np.int64)
    _segment(fragments.y[order], column[order], rewards[order], COST * typical, best, starts, np.full(len(counts), -1))
    is_first, end = np.zeros(len(order), bool), len(order)
    while end:
        is_first[end := starts[end]] = True
    rows: Integers = (is_first.cumsum() - 1)[np.argsort(order)]
    return rows


@kernel
def _segment(
    y: Floats, columns: Integers, rewards: Floats, cost: float, best: Floats, starts: Integers, seen: Integers
) -> None:
    """For the first k fragments by height, `best[k]` is their best score, and `starts[k]` the start of its last row.

    `seen` has, for each column, the last start of a row that has had a fragment there.
    """
    for start in range(len(y)):
        space = min(y[start] - y[start - 1], WIDEST_SPACE) if start else 1.0
        score = best[start] - cost * (1 - SPACING * (space - 1))
        for k in range(start, len(y)):
            if y[k] - y[start] > HIGHEST_ROW:
                break
            if seen[columns[k]] != start:
                seen[columns[k]] = start
                score += rewards[k] * (1 + AT_TOP * (y[k] - y[start] < 0.5) * (1 - columns[k] / len(seen)))
            if score > best[k + 1]:
                best[k + 1], starts[k + 1] = score, start
