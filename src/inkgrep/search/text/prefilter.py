"""A lower bound on the cost of a match in each line, several times as fast as the Viterbi search.

It is that search in saturating 8-bit arithmetic with one run of lines in each SIMD lane, as in SWIPE and HMMER's
filters. It keeps no paths, lets a state stay on any of its letters, and rounds costs down, so it loses no match.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Floats, Integers, offsets
from inkgrep.numeric.kernels import inner_kernel, kernel
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.inlined import is_first, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import COST_UNIT, UNLISTED, Posteriors, cost_of
from inkgrep.search.batches import line_count
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.lanes import CACHE_LINE, LANES, add, broadcast, load, minimum, prefetch, store

# Frames are unpacked this many at a time, which keeps them in the first-level cache.
BLOCK_FRAMES = 32
# While a lane is unpacked, the entries of a typical block are fetched for the lane that is so many further on.
PREFETCH_LANES, PREFETCH_ENTRIES = 6, 5 * BLOCK_FRAMES
# Costs saturate here.
CEILING = 255
_UNLISTED = int(UNLISTED / COST_UNIT)
# The cost of every possible entry. Working it out compiles to a branch, whose mispredictions triple the time.
_ENTRY_COSTS = (cost_of(np.arange(1 << 16, dtype=np.uint16)) / COST_UNIT).astype(np.uint8)


class _Program(NamedTuple):
    """An automaton as operations on rows, each of which holds a cost in COST_UNITs for every lane.

    The first rows are the classes of letters that the automaton cannot tell apart. Each further one is a minimum
    over some of those.
    """

    classes: int
    blank_row: int
    first_terms: Integers
    """Where each further row's terms start, and where the last one's end."""
    terms: Integers
    """(term, 2): a class, and the cost that is added to it."""
    states: Integers
    """(state, 3): the row with the cost of entering it, that of reading its letter once more, and if it is final."""
    first_arcs: Integers
    """Where the arcs into each state start, and where the last one's end."""
    arcs: Integers
    """(arc, 2): its source and its cost. Between the letters of a double, the source is raised by the count of states,
    which stands for its having read a blank."""


@dataclass(frozen=True)
class Prefilter:
    program: _Program
    cell_of_symbol: NDArray[np.uint32]
    """Where the row of each symbol's class starts among a frame's bytes."""
    gap_class: int
    shares_classes: bool
    """Whether the automaton takes a class of several letters, which may then be listed twice in a frame."""

    @classmethod
    def of(cls, automaton: Automaton) -> "Prefilter":
        weights = _levels(automaton.weights)
        classes: dict[object, int] = {}
        keys = (number if number in (BLANK, GAP) else own.tobytes() for number, own in enumerate(weights.T))
        class_of = np.array([classes.setdefault(key, len(classes)) for key in keys])
        _, members, sizes = np.unique(class_of, return_index=True, return_counts=True)
        rows: dict[tuple[tuple[int, int], ...], int] = {((k, 0),): k for k in range(len(classes))}

        def row(costs: list[int], is_weighted: bool) -> int:
            terms = tuple((k, cost * is_weighted) for k, cost in enumerate(costs) if cost < CEILING)
            return rows.setdefault(terms, len(rows))

        states = [(row(own, True), row(own, False)) for own in weights[1:, members].tolist()]
        further, order = list(rows)[len(classes) :], np.argsort(automaton.targets, kind="stable")
        sources = automaton.sources
        takes = weights < CEILING
        is_double = takes[sources].any(axis=1) & ((takes[sources] | takes[automaton.targets]).sum(axis=1) == 1)
        program = _Program(
            len(classes),
            int(class_of[BLANK]),
            offsets([len(terms) for terms in further]),
            np.array([term for terms in further for term in terms], np.int64).reshape(-1, 2),
            np.column_stack([[(0, 0), *states], automaton.is_final]),
            offsets(np.bincount(automaton.targets, minlength=len(weights))),
            np.column_stack([sources + len(weights) * is_double, _levels(automaton.arc_costs)])[order],
        )
        shares = bool((weights[:, members[sizes > 1]] < CEILING).any())
        cells = LANES * class_of[automaton.alphabet.letter_of]
        return cls(program, cells.astype(np.uint32), int(class_of[GAP]), shares)

    def bounds(self, arrays: PageArrays, runs: Integers, budget: float) -> tuple[Integers, Floats]:
        """The windows in which the matches within `budget` end, and for each the least that one can cost.

        A window is its run, its first frame and its end. There is at most one for each line of each run.
        """
        frames = arrays.first_frames[runs]
        longest_first = np.argsort(frames[:, 0] - frames[:, 1])  # So that the lanes of a group end together.
        runs, frames = runs.take(longest_first, axis=0), frames.take(longest_first, axis=0)
        found = np.empty((line_count(runs), 4), np.int64)
        count = _bounds(
            *(arrays.posteriors, arrays.first_frames, longest_first, runs[:, 0].copy(), arrays.first_entries[runs]),
            *(frames, self.cell_of_symbol, self.gap_class, self.shares_classes, self.program),
            *(min(int(budget / COST_UNIT), CEILING - 1), found),
        )
        return found[:count, :3], found[:count, 3] * COST_UNIT


def _levels(costs: Floats) -> Integers:
    return np.minimum(costs / COST_UNIT, CEILING).astype(np.int64)


@kernel
def _bounds(
    posteriors: Posteriors,
    first_frames: Integers,
    numbers: Integers,
    lines: Integers,
    entries: Integers,
    frames: Integers,
    cell_of_symbol: NDArray[np.uint32],
    gap_class: int,
    shares_classes: bool,
    program: _Program,
    budget: int,
    found: Integers,
) -> int:
    """Fill `found` with windows and their costs, and count them. Each run's `lines` and `entries` move along it."""
    block = np.empty((BLOCK_FRAMES * program.classes, LANES), np.uint8)
    rows = np.empty((program.classes + len(program.first_terms), LANES), np.uint8)
    costs, ends = np.empty((5 * len(program.states), LANES), np.uint8), np.empty((BLOCK_FRAMES + 1, LANES), np.uint8)
    for row in range(len(block)):
        store(block, row, broadcast(_UNLISTED))
    count, latest = 0, np.empty(LANES, np.int64)  # Each lane's window in its present line, or -1.
    for group in range(0, len(numbers), LANES):
        lanes = min(LANES, len(numbers) - group)
        for row in range(len(costs)):
            store(costs, row, broadcast(CEILING if row % len(program.states) else 0))
        # Step 0 is the gap that is taken to stand before each run, and the run's frames follow it.
        store(block, gap_class, broadcast(0))
        for lane in range(lanes):
            latest[lane] = -1
        for step in range(0, frames[group, 1] - frames[group, 0] + 1, BLOCK_FRAMES):
            _unpack(posteriors, entries[group:], lanes, cell_of_symbol, shares_classes, block, step == 0)
            _advance(program, block, rows, costs, ends)
            for lane in range(lanes):
                if ends[BLOCK_FRAMES, lane] > budget:
                    continue
                run = group + lane
                start = frames[run, 0] + step - 1
                for frame in range(max(start, frames[run, 0]), min(start + BLOCK_FRAMES, frames[run, 1])):
                    if ends[frame - start, lane] > budget:
                        continue
                    while first_frames[lines[run] + 1] <= frame:
                        lines[run], latest[lane] = lines[run] + 1, -1
                    if latest[lane] < 0:
                        found[count, 0], found[count, 1], found[count, 3] = numbers[run], frame, CEILING
                        latest[lane], count = count, count + 1
                    found[latest[lane], 2] = frame + 1
                    found[latest[lane], 3] = min(found[latest[lane], 3], ends[frame - start, lane])
    return count


@inner_kernel
def _unpack(
    posteriors: Posteriors,
    entries: Integers,
    lanes: int,
    cell_of_symbol: NDArray[np.uint32],
    shares_classes: bool,
    block: Bytes,
    is_first_block: bool,
) -> None:
    """Fill a block, (frame and class, lane), from each lane's range of `entries`, and move its start past those."""
    cells, stride = block.reshape(block.size), block.size // BLOCK_FRAMES
    for lane in range(lanes):
        # Runs lie far apart in memory, so without this each would start with several cache misses.
        coming = entries[(lane + PREFETCH_LANES) % lanes, 0]
        for entry in range(coming, coming + PREFETCH_ENTRIES, CACHE_LINE // posteriors.itemsize):
            prefetch(posteriors, entry)
        entry, stop, place = entries[lane, 0], entries[lane, 1], lane if is_first_block else lane - stride
        # Each call compiles to a loop of its own. The common one only stores, which is a third faster.
        if shares_classes:
            entries[lane, 0] = _fill(posteriors, entry, stop, cell_of_symbol, cells, place, stride, True)
        else:
            entries[lane, 0] = _fill(posteriors, entry, stop, cell_of_symbol, cells, place, stride, False)


@inner_kernel
def _fill(
    posteriors: Posteriors,
    entry: int,
    stop: int,
    cell_of_symbol: NDArray[np.uint32],
    cells: Bytes,
    place: int,
    stride: int,
    keeps_least: bool,
) -> Any:
    """One lane, from the frame after `place` on. Returns the first entry that is left."""
    # Indices are unsigned, since signed ones would be checked for wrapping around.
    for k in range(np.uint64(entry), np.uint64(stop)):
        packed = posteriors[k]
        place += stride * is_first(packed)
        if place >= len(cells):
            return np.int64(k)
        cell = np.uint64(place + cell_of_symbol[np.uint64(symbol_of(packed))])
        cells[cell] = min(cells[cell], _ENTRY_COSTS[packed]) if keeps_least else _ENTRY_COSTS[packed]
    return stop


@inner_kernel
def _advance(program: _Program, block: Bytes, rows: Bytes, costs: Bytes, ends: Bytes) -> None:
    """Take every lane through a block, and clear the block.

    `costs` has five rows for each state: after any frame and after a blank, for even frames; the same for odd ones;
    and after its letter. For each frame, `ends` gets the lowest cost of a match that ends there. Its last row gets the
    lowest of all.
    """
    classes, blank_row, first_terms, terms, states, first_arcs, arcs = program
    ceiling, count = broadcast(CEILING), len(states)
    least = ceiling
    for frame in range(BLOCK_FRAMES):
        for row in range(classes):
            store(rows, row, load(block, frame * classes + row))
            store(block, frame * classes + row, broadcast(_UNLISTED))
        for row in range(len(first_terms) - 1):
            store(rows, classes + row, _cheapest(rows, 0, terms, first_terms[row], first_terms[row + 1]))
        old, new, letters = 2 * count * (frame & 1), 2 * count * (~frame & 1), 4 * count
        blank, ending = load(rows, blank_row), ceiling
        for state in range(1, count):
            before = _cheapest(costs, old, arcs, first_arcs[state], first_arcs[state + 1])
            entered = add(before, load(rows, states[state, 0]))
            letter = minimum(entered, add(load(costs, letters + state), load(rows, states[state, 1])))
            after_blank = add(load(costs, old + state), blank)
            either = minimum(letter, after_blank)
            store(costs, new + count + state, after_blank)
            store(costs, letters + state, letter)
            store(costs, new + state, either)
            if states[state, 2]:
                ending = minimum(ending, entered)
        store(ends, frame, ending)
        least = minimum(least, ending)
    store(ends, BLOCK_FRAMES, least)


@inner_kernel
def _cheapest(rows: Bytes, offset: int, terms: Integers, start: int, end: int) -> Any:
    """The least of some rows, each with a cost added."""
    least = broadcast(CEILING)
    for term in range(np.uint64(start), np.uint64(end)):
        least = minimum(least, add(load(rows, offset + terms[term, 0]), broadcast(terms[term, 1])))
    return least
