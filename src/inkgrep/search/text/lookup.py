"""From the inverted index, a lower bound on the cost of a match that starts in each line.

It is the q-gram lemma with weights. A trigram that a line's postings lack costs at least ABSENT_COST there, and a
letter is in at most three trigrams, so a match costs at least a third of what its trigrams do. That sum is the
line's *deficit*, and the least over the paths of a `TrigramLattice` is found for all lines at once.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Flags, Floats, Integers, concatenate
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import UNLISTED, cost_of, is_first
from inkgrep.search.batches import Runs, joined, page_runs
from inkgrep.search.text.trigrams import TrigramLattice
from inkgrep.store.inverted_index import ABSENT_COST, FAINT_COST, InvertedIndex
from inkgrep.store.segments import Segment
from inkgrep.store.shard import Shard
from inkgrep.system.threads import parallel_map

# Deficits are whole numbers of this many nats, in which a third of either cost of the index is exact.
UNIT = 1 / 6
# Deficits saturate here, so that the sum of two fits a byte.
MOST_DEFICIT = 127
# A cost that a float misses by less than this is reached.
ROUNDING = 1e-6
ABSENT, FAINT = round(ABSENT_COST / 3 / UNIT), round(FAINT_COST / 3 / UNIT)
# The costs of another spelling and of a line break count this much. They are known in full, while trigrams show only
# a part of what misreadings cost, and one threshold is applied to the sum.
KNOWN_COST_WEIGHT = 0.4
# A gap may span this many line breaks, around a line that holds no letter.
BREAKS_A_GAP = 2
# Lines are taken this many at a time, which keeps a word's lattice in the cache.
BLOCK_LINES = 4096


@dataclass(frozen=True)
class Lookup:
    runs: Runs
    """Each starts with a line that holds some trigram of the query. The lowest deficits come first."""
    deficits: Floats
    """In nats."""
    deficit_of_the_rest: float
    """That of a line with none of the trigrams."""


def inverted_segments(shard: Shard) -> dict[int, InvertedIndex]:
    """Those with live pages, by their numbers."""
    return {n: s.inverted_index for n, s in enumerate(shard.segments) if s.inverted_index and shard.live[n].any()}


def indexed_lines(shard: Shard) -> int:
    """How many live lines those segments have."""
    return sum(shard.live_lines[segment] for segment in inverted_segments(shard))


def unindexed_pages(shard: Shard) -> Runs:
    """The live pages of the segments that are too small to have an inverted index."""
    return page_runs(shard, (n for n, segment in enumerate(shard.segments) if not segment.inverted_index))


def look_up(shard: Shard, lattice: TrigramLattice, gaps: int, most: float) -> Lookup:
    """The live lines with a deficit of at `most`, for a query with so many `gaps` between its words."""
    inverted, rest = inverted_segments(shard), deficit_without_trigrams(lattice)
    costs, start_costs, key_costs = map(_own_levels, (lattice.costs, lattice.start_costs, lattice.key_costs / 3))
    highest, reach = int(_levels(np.array(most))), max(BREAKS_A_GAP * gaps, 1)

    def lines_of(segment: int) -> tuple[Runs, Bytes]:
        arrays, index = shard.arrays[segment], inverted[segment]
        within, across = _deficits(
            *(index.first_postings, index.postings, len(arrays.lines), start_costs, lattice.is_final),
            *(lattice.sources, lattice.targets, costs, lattice.first_keys, lattice.keys, key_costs, lattice.has_loops),
        )
        # A line break between two words is free.
        breaks = np.zeros_like(within) if gaps else _break_levels(shard.segments[segment])
        runs, deficits = _select(
            *(within, across, breaks, min(highest, round(rest / UNIT) - 1), highest, reach),
            *(arrays.first_lines, shard.live[segment]),
        )
        return shard.line_ids(segment, runs), deficits

    parts = parallel_map(lines_of, list(inverted))
    deficits = concatenate((own for _, own in parts), np.uint8)
    order = np.argsort(deficits, kind="stable")
    return Lookup(joined(runs for runs, _ in parts).take(order, axis=0), deficits[order] * UNIT, rest)


def deficit_without_trigrams(lattice: TrigramLattice) -> float:
    deficits = np.where(lattice.is_final, 0, MOST_DEFICIT).tolist()
    steps = (_own_levels(lattice.costs) + ABSENT * (np.diff(lattice.first_keys) > 0)).tolist()
    while True:
        before = list(deficits)
        for source, target, step in zip(lattice.sources.tolist(), lattice.targets.tolist(), steps, strict=True):
            deficits[source] = min(deficits[source], deficits[target] + step)
        if deficits == before:
            return min(int((deficits + _own_levels(lattice.start_costs)).min()), MOST_DEFICIT) * UNIT


def _own_levels(costs: Floats) -> Integers:
    return _levels(KNOWN_COST_WEIGHT * costs)


def _levels(costs: Floats) -> Integers:
    return np.minimum((costs + ROUNDING) / UNIT, MOST_DEFICIT).astype(np.int64)


@kernel
def _deficits(
    first_postings: NDArray[np.uint32],
    postings: Integers,
    lines: int,
    start_costs: Integers,
    is_final: Flags,
    sources: Integers,
    targets: Integers,
    costs: Integers,
    first_keys: Integers,
    keys: Integers,
    key_costs: Integers,
    has_loops: bool,
) -> tuple[Bytes, Bytes]:
    """For each line, the deficit of a match that stays within it, and of one that may go on in later lines.

    A trigram is posted under the line of its first letter. The pass runs backwards through the lattice.
    """
    byte = np.uint8
    within, across = np.full(lines + BLOCK_LINES, MOST_DEFICIT, byte), np.full(lines + BLOCK_LINES, MOST_DEFICIT, byte)
    stays, goes = np.empty((len(is_final), BLOCK_LINES + 1), byte), np.empty((len(is_final), BLOCK_LINES + 1), byte)
    steps, cursors = np.empty((len(sources), BLOCK_LINES), byte), np.empty((len(keys), 2), np.int64)
    for k, key in enumerate(keys):
        cursors[k, 0], cursors[k, 1] = first_postings[2 * key], first_postings[2 * key + 1]
    for start in range(0, lines, BLOCK_LINES):
        for edge, step in enumerate(steps):
            step[:] = min(costs[edge] + ABSENT * (first_keys[edge + 1] > first_keys[edge]), MOST_DEFICIT)
            for k in range(first_keys[edge], first_keys[edge + 1]):
                for tier in range(2):
                    cost = byte(min(costs[edge] + key_costs[k] + FAINT * tier, MOST_DEFICIT))
                    at, end = cursors[k, tier], first_postings[2 * keys[k] + tier + 1]
                    while at < end and postings[at] < start + BLOCK_LINES:
                        step[postings[at] - start] = min(step[postings[at] - start], cost)
                        at += 1
                    cursors[k, tier] = at
        for pair in range(len(is_final)):
            stays[pair] = goes[pair] = 0 if is_final[pair] else MOST_DEFICIT
        goes[:, BLOCK_LINES] = 0  # Nothing is known of the next block.
        is_changed = True
        while is_changed:
            changes = byte(0)
            for edge, step in enumerate(steps):
                stay, go = stays[sources[edge]], goes[sources[edge]]
                next_stay, next_go, next_line = stays[targets[edge]], goes[targets[edge]], goes[targets[edge], 1:]
                for k in range(BLOCK_LINES):
                    new = min(stay[k], byte(step[k] + next_stay[k]))
                    stay[k], changes = new, max(changes, byte(stay[k] - new))
                for k in range(BLOCK_LINES):
                    new = min(go[k], byte(step[k] + min(next_go[k], next_line[k])))
                    go[k], changes = new, max(changes, byte(go[k] - new))
            is_changed = has_loops and bool(changes)
        own_within, own_across = within[start:], across[start:]
        for node in range(len(start_costs)):
            if start_costs[node] >= MOST_DEFICIT:
                continue
            cost, stay, go = byte(start_costs[node]), stays[node], goes[node]
            for k in range(BLOCK_LINES):
                own_within[k] = min(own_within[k], byte(stay[k] + cost))
                own_across[k] = min(own_across[k], byte(go[k] + cost))
    return within[:lines], across[:lines]


@kernel
def _select(
    within: Bytes, across: Bytes, breaks: Bytes, highest: int, most: int, reach: int, first_lines: Integers, live: Flags
) -> tuple[Runs, Bytes]:
    """The live lines with a deficit up to `highest`.

    If a match that goes on after a line's break has a deficit of at `most`, its run has up to `reach` more lines.
    """
    runs, deficits, count = np.empty((len(within), 2), np.int64), np.empty(len(within), np.uint8), 0
    for page in range(len(live)):
        end = first_lines[page + 1] if live[page] else 0
        for line in range(first_lines[page], end):
            onward = across[line] + breaks[line]
            if min(within[line], onward) > highest:
                continue
            goes_on = line + 1 < end and onward <= most
            if (deficit := min(within[line], onward) if goes_on else within[line]) <= highest:
                runs[count, 0], runs[count, 1] = line, min(line + 1 + goes_on * reach, end)
                deficits[count], count = deficit, count + 1
    return runs[:count], deficits[:count]


@cached(WeakKeyDictionary(), key=lambda segment: segment)
def _break_levels(segment: Segment) -> Bytes:
    """What it adds to a word's deficit to go on after each line."""
    # The two trigrams that span a break are absent, and so have been charged a part of its cost.
    extra = break_costs(segment.arrays, np.arange(len(segment.arrays.lines))) / UNIT - 2 * ABSENT
    return (KNOWN_COST_WEIGHT * extra.clip(0)).astype(np.uint8)


def break_costs(arrays: PageArrays, lines: Integers) -> Floats:
    """What it costs a word to go on after each of some lines: that of the blank in the line's closing gap."""
    last = arrays.posteriors[arrays.first_entries[lines + 1] - 1]
    return np.where(is_first(last), UNLISTED, cost_of(last))
