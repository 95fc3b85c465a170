"""Rows: the best way to cut a table's fragments, sorted by height, into runs. Dynamic programming finds it.

A row earns a reward for its first fragment in each column, and pays a cost that falls with the space above it. So a
cut is made only where most columns start afresh, and an entry of several lines stays whole. The weights were chosen
on the real and the drawn registers of `benchmarks/rows.py`.
"""

import numpy as np

from inkgrep.lines.tables.fragments import Fragments
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel

# A fragment earns this much in place of 1 if it may be a stain, or seems to go on from the line above.
DOUBTFUL = 0.25
# In a column where this share of the lines start with a capital, a small letter goes on from the line above.
SOME_CAPITALS = 0.25
# And where this share do, a capital starts a cell even after a full line.
MOSTLY_CAPITALS = 0.7
# In letters: ditto marks and "do" are no longer, and start a cell whatever their case.
DITTO = 2
# A fragment with less than this share of the median confidence may be a rule, and joins the nearest row.
WRITING = 0.7
# A row costs this share of what a typical one earns. More joins sparse rows, and less splits entries.
COST = 0.47
# The first column earns this share more at the top of a row. That fades towards the last column, and over so many
# pitches downwards. An entry's number stands beside its first line, but its amount often beside its last.
AT_TOP, TOP_REACH = 0.8, 1.5
# The cost is 0 below a space this much wider than is usual between rows, and doubled below one as much narrower.
SPACE_SCALE = 0.5
# In pitches: the usual space between rows lies in this range, and no row is higher than that.
ROW_SPACES, HIGHEST_ROW = (0.5, 2.0), 40


def rows_of(fragments: Fragments) -> Integers:
    """The row of each fragment."""
    column, rewards = fragments.column, _rewards(fragments)
    counts = np.bincount(column)
    # Most columns have about one fragment a row, and a number seldom takes two lines.
    expected = max(np.median(counts[counts > 0]), np.bincount(column, fragments.is_number).max())
    cost = COST * (np.bincount(column, rewards) / np.maximum(counts, expected)).sum()
    # A rule between two entries is often read as doubtful letters. It must not fill the space between them.
    is_writing = fragments.confidence >= WRITING * np.median(fragments.confidence)
    is_writing |= fragments.is_number & fragments.is_legible
    order = np.flatnonzero(is_writing)[np.argsort(fragments.y[is_writing])]
    y, spaces = fragments.y[order], np.diff(fragments.y[order])

    def cuts(usual_space: float) -> Integers:
        costs = np.append(0, cost * (1 - (spaces / usual_space - 1) / SPACE_SCALE).clip(-1))
        return _best_cuts(y, column[order], rewards[order], costs)

    # The first pass shows how far apart rows are. The upper quartile leaves out any cuts that it made within entries.
    if len(found := cuts(1.0)):
        found = cuts(np.sort(spaces[found - 1])[len(found) * 3 // 4].clip(*ROW_SPACES))
    return np.unique(((y[found - 1] + y[found]) / 2).searchsorted(fragments.y), return_inverse=True)[1]


def _rewards(fragments: Fragments) -> Floats:
    """What a row earns for each fragment that is its first in a column."""
    is_word, column = fragments.is_legible & ~fragments.is_number & (fragments.letters > DITTO), fragments.column
    capitals = (np.bincount(column, is_word & fragments.is_capital) / np.bincount(column, is_word).clip(1))[column]
    is_small = is_word & ~fragments.is_capital & (capitals > SOME_CAPITALS)
    is_wrapped = fragments.is_wrapped & ~(fragments.is_capital & (capitals > MOSTLY_CAPITALS))
    return np.where(~fragments.is_legible | is_small | is_wrapped, DOUBTFUL, 1.0)


def _best_cuts(y: Floats, columns: Integers, rewards: Floats, costs: Floats) -> Integers:
    """The fragments that start a row, but for the first."""
    best, starts = np.append(0, np.full(len(y), -np.inf)), np.zeros(len(y) + 1, np.int64)
    _segment(y, columns, rewards, costs, best, starts, np.full(columns.max() + 1, -1))
    cuts = [len(y)]
    while start := starts[cuts[-1]]:
        cuts.append(start)
    return np.array(cuts[:0:-1], np.int64)


@kernel
def _segment(
    y: Floats, columns: Integers, rewards: Floats, costs: Floats, best: Floats, starts: Integers, seen: Integers
) -> None:
    """For the first k fragments, `best[k]` becomes their best score and `starts[k]` the start of their last row.

    `seen` has, for each column, the start of the last row in which it was rewarded.
    """
    for start in range(len(y)):
        score = best[start] - costs[start]
        for k in range(start, len(y)):
            depth = y[k] - y[start]
            if depth > HIGHEST_ROW:
                break
            if seen[columns[k]] != start:
                seen[columns[k]] = start
                bonus = AT_TOP * max(0.0, 1 - (depth / TOP_REACH) ** 2) * (1 - columns[k] / len(seen))
                score += rewards[k] * (1 + bonus)
            if score > best[k + 1]:
                best[k + 1], starts[k + 1] = score, start
