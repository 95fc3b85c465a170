"""A lower bound on the cost of a match in each line, several times as fast as the Viterbi search.

It is that search in saturating 8-bit arithmetic with one run of lines in each SIMD lane, as in SWIPE and HMMER's
filters. It keeps no paths, lets a state stay on any of its letters, and rounds costs down, so it loses no match.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Floats, Integers, offsets
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.inlined import is_first, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import COST_UNIT, UNLISTED, Posteriors, cost_of
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.lanes import LANES, add, broadcast, load, minimum, store

# Frames are unpacked this many at a time, which keeps them in the first-level cache.
BLOCK = 32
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
    first_inner: int
    """The first state that lies inside a match, and not in the gap before it."""


@dataclass(frozen=True)
class Prefilter:
    program: _Program
    class_of_symbol: Integers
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
        sources = np.repeat(np.arange(len(weights)), np.diff(automaton.first_arcs))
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
            1 if automaton.open_start else 2,
        )
        shares = bool((weights[:, members[sizes > 1]] < CEILING).any())
        return cls(program, class_of[automaton.alphabet.letter_of], int(class_of[GAP]), shares)

    def bounds(self, arrays: PageArrays, runs: Integers, budget: float) -> tuple[Integers, Floats]:
        """The windows in `runs` that hold every match within `budget`, and for each the least that one can cost.

        Each is its run, its first frame and its end. There is at most one for each line in which a match ends.
        """
        found = _bounds(
            *(arrays.posteriors, arrays.first_entries, arrays.first_frames, runs),
            *((self.class_of_symbol * LANES).astype(np.uint32), self.gap_class, self.shares_classes, self.program),
            min(int(budget / COST_UNIT), CEILING - 1),
        )
        return found[:, :3], found[:, 3] * COST_UNIT


def _levels(costs: Floats) -> Integers:
    return np.minimum(costs / COST_UNIT, CEILING).astype(np.int64)


@kernel
def _bounds(
    posteriors: Posteriors,
    first_entries: Integers,
    first_frames: Integers,
    runs: Integers,
    cell_of_symbol: NDArray[np.uint32],
    gap_class: int,
    shares_classes: bool,
    program: _Program,
    budget: int,
) -> Integers:
    found = [(0, 0, 0, 0)][:0]
    frames = first_frames[runs[:, 1]] - first_frames[runs[:, 0]]
    block = np.full((BLOCK * program.classes, LANES), _UNLISTED, np.uint8)
    rows = np.empty((program.classes + len(program.first_terms), LANES), np.uint8)
    costs = np.empty((5, len(program.states), LANES), np.uint8)
    inside, ends = np.empty((frames.max() + 2 * BLOCK, LANES), np.uint8), np.empty((BLOCK + 1, LANES), np.uint8)
    longest_first = np.argsort(-frames)
    for group in range(0, len(runs), LANES):
        own = longest_first[group : group + LANES]
        entries, stops = first_entries[runs[own, 0]], first_entries[runs[own, 1]]
        costs[:] = CEILING
        costs[:, 0] = 0
        # Step 0 is the gap that is taken to stand before each run, and the run's frames follow it.
        block[gap_class] = 0
        latest = np.full(LANES, -1)
        for step in range(0, frames[own[0]] + 1, BLOCK):
            _unpack(posteriors, entries, stops, cell_of_symbol, shares_classes, block, step == 0)
            _advance(program, block, rows, costs, inside[step:], ends)
            for lane in range(len(own)):
                if ends[BLOCK, lane] <= budget:
                    run = own[lane]
                    steps = max(step, 1), min(step + BLOCK, frames[run] + 1)
                    own_ends, own_inside = ends[steps[0] - step :, lane], inside[:, lane]
                    latest[lane] = _report(
                        found, latest[lane], run, first_frames, runs[run, 0], steps, own_ends, own_inside, budget
                    )
    return np.array(found).reshape(-1, 4) if len(found) else np.empty((0, 4), np.int64)


@kernel
def _report(
    found: list[tuple[int, int, int, int]],
    latest: int,
    run: int,
    first_frames: Integers,
    first_line: int,
    steps: tuple[int, int],
    ends: Bytes,
    inside: Bytes,
    budget: int,
) -> int:
    """Note the windows of the matches that end in some `steps` of a lane. Returns where its `latest` is in `found`."""
    offset = first_frames[first_line] - 1
    for step in range(*steps):
        cost: Any = np.int64(ends[step - steps[0]])
        if cost > budget:
            continue
        line_start = first_frames[np.searchsorted(first_frames, offset + step, "right") - 1]
        if latest >= 0 and found[latest][2] > line_start:
            found[latest] = (run, found[latest][1], offset + step + 1, min(found[latest][3], cost))
            continue
        start = step
        while start > 1 and inside[start - 1] <= budget:
            start -= 1
        latest = len(found)
        found.append((run, offset + start, offset + step + 1, cost))
    return latest


@kernel
def _unpack(
    posteriors: Posteriors,
    entries: Integers,
    stops: Integers,
    cell_of_symbol: NDArray[np.uint32],
    shares_classes: bool,
    block: Bytes,
    is_first_block: bool,
) -> None:
    """Fill a block, (frame and class, lane), from each lane's next entries, and move `entries` past those."""
    cells, stride = block.reshape(-1), block.size // BLOCK
    for lane in range(len(entries)):
        place = lane if is_first_block else lane - stride
        # Each call compiles to a loop of its own. The common one only stores, which is a third faster.
        if shares_classes:
            entries[lane] = _fill(posteriors, entries[lane], stops[lane], cell_of_symbol, cells, place, stride, True)
        else:
            entries[lane] = _fill(posteriors, entries[lane], stops[lane], cell_of_symbol, cells, place, stride, False)


@njit(forceinline=True, _nrt=False)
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


@kernel
def _advance(program: _Program, block: Bytes, rows: Bytes, costs: Bytes, inside: Bytes, ends: Bytes) -> None:
    """Take every lane through a block, and clear the block.

    `costs` has five rows for each state: after any frame and after a blank, for even frames; the same for odd ones;
    and after its letter. For each frame, `inside` gets the lowest cost of a match under way, and `ends` that of one
    that ends there. The last row of `ends` gets the lowest of all.
    """
    classes, blank_row, first_terms, terms, states, first_arcs, arcs, first_inner = program
    ceiling, count = broadcast(CEILING), len(states)
    least = ceiling
    for frame in range(BLOCK):
        for row in range(classes):
            store(rows, row, load(block, frame * classes + row))
            store(block, frame * classes + row, broadcast(_UNLISTED))
        for row in range(len(first_terms) - 1):
            store(rows, classes + row, _cheapest(rows, 0, terms, first_terms[row], first_terms[row + 1]))
        old, new, letters = 2 * count * (frame & 1), 2 * count * (~frame & 1), 4 * count
        blank, under_way, ending = load(rows, blank_row), ceiling, ceiling
        for state in range(1, count):
            before = _cheapest(costs, old, arcs, first_arcs[state], first_arcs[state + 1])
            entered = add(before, load(rows, states[state, 0]))
            letter = minimum(entered, add(load(costs, letters + state), load(rows, states[state, 1])))
            after_blank = add(load(costs, old + state), blank)
            either = minimum(letter, after_blank)
            store(costs, new + count + state, after_blank)
            store(costs, letters + state, letter)
            store(costs, new + state, either)
            if state >= first_inner:
                under_way = minimum(under_way, either)
            if states[state, 2]:
                ending = minimum(ending, entered)
        store(inside, frame, under_way)
        store(ends, frame, ending)
        least = minimum(least, ending)
    store(ends, BLOCK, least)


@njit(inline="always")
def _cheapest(rows: Bytes, offset: int, terms: Integers, start: int, end: int) -> Any:
    """The least of some rows, each with a cost added."""
    least = broadcast(CEILING)
    for term in range(np.uint64(start), np.uint64(end)):
        least = minimum(least, add(load(rows, offset + terms[term, 0]), broadcast(terms[term, 1])))
    return least
