"""A lower bound on the cost of a match in each line, several times as fast as the Viterbi search.

It is that search in saturating 8-bit arithmetic with one run of lines in each SIMD lane, as in SWIPE and HMMER's
filters. It keeps no positions, lets a state stay on any of its letters, and rounds costs down, so it loses no match.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Floats, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.inlined import is_first, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import COST_UNIT, UNLISTED, Posteriors, cost_of
from inkgrep.search.query.automaton import Automaton

LANES = 128
# Frames are unpacked this many at a time, which keeps them in the first-level cache.
BLOCK = 32
# Costs saturate here, so that the sum of two fits a byte.
CEILING = 127
# The cost of every possible entry. Working it out compiles to a branch, whose mispredictions triple the time.
_ENTRY_COSTS = (cost_of(np.arange(1 << 16, dtype=np.uint16)) / COST_UNIT).astype(np.uint8)


@dataclass(frozen=True)
class Prefilter:
    """Costs are in COST_UNITs. A row holds one cost for each frame of a block and each lane.

    The first rows are the classes of letters that the automaton cannot tell apart. Each further one is a minimum
    over some of those.
    """

    row_of_symbol: Integers
    blank_row: int
    gap_row: int
    classes: int
    minima: Integers
    """(term, 3): a further row, a class that goes into it, and the cost that is added to that class."""
    stay_rows: Integers
    """For each state, the cost of reading its letter once more."""
    arcs: Integers
    """(arc, 4): its source, its target, its cost, and the row with the cost of the target's letter."""
    finals: Integers

    @classmethod
    def of(cls, automaton: Automaton, alphabet: Alphabet) -> "Prefilter":
        weights = _levels(automaton.weights)
        is_apart = np.arange(weights.shape[1])[:, None] == [BLANK, GAP]
        columns, class_of = np.unique(np.column_stack([weights.T, is_apart]), axis=0, return_inverse=True)
        class_of = class_of.ravel()
        rows: dict[tuple[tuple[int, int], ...], int] = {((k, 0),): k for k in range(len(columns))}

        def row(costs: Integers, is_weighted: bool) -> int:
            terms = tuple((k, cost * is_weighted) for k, cost in enumerate(costs.tolist()) if cost < CEILING)
            return rows.setdefault(terms, len(rows)) if terms else 0

        enter, stay = (np.array([row(own, weighted) for own in columns.T[:-2]]) for weighted in (True, False))
        minima = [(number, *term) for terms, number in rows.items() if number >= len(columns) for term in terms]
        sources = np.repeat(np.arange(len(weights)), np.diff(automaton.first_arcs))
        return cls(
            class_of[alphabet.letter_of].astype(np.uint32),
            int(class_of[BLANK]),
            int(class_of[GAP]),
            len(columns),
            np.array(minima, np.int64).reshape(-1, 3),
            stay,
            np.column_stack([sources, automaton.targets, _levels(automaton.arc_costs), enter[automaton.targets]]),
            np.flatnonzero(automaton.is_final),
        )

    def bounds(self, arrays: PageArrays, runs: Integers) -> Floats:
        """For each line of `runs`, one run after another, no match that ends in it costs less."""
        rows = max(self.classes, self.minima[:, 0].max(initial=0) + 1)
        frames = arrays.first_frames[runs[:, 1]] - arrays.first_frames[runs[:, 0]]
        levels = _bounds(
            *(arrays.posteriors, arrays.first_entries, arrays.first_frames, runs, np.argsort(-frames)),
            *(self.row_of_symbol, self.blank_row, self.gap_row, np.empty((rows, BLOCK * LANES), np.uint8)),
            *(self.minima, self.stay_rows, self.arcs, self.finals, int(UNLISTED / COST_UNIT)),
        )
        return levels * np.float32(COST_UNIT)


def _levels(costs: Floats) -> Integers:
    return np.minimum(costs / COST_UNIT, CEILING).astype(np.int64)


@kernel
def _bounds(
    posteriors: Posteriors,
    first_entries: Integers,
    first_frames: Integers,
    runs: Integers,
    longest_first: Integers,
    row_of_symbol: NDArray[np.uint32],
    blank_row: int,
    gap_row: int,
    rows: Bytes,
    minima: Integers,
    stay_rows: Integers,
    arcs: Integers,
    finals: Integers,
    unlisted: int,
) -> Bytes:
    places = np.zeros(len(runs) + 1, np.int64)
    for run in range(len(runs)):
        places[run + 1] = places[run] + runs[run, 1] - runs[run, 0]
    bounds = np.full(places[-1], CEILING, np.uint8)
    entries, lines, least = np.empty(LANES, np.int64), np.empty(LANES, np.int64), np.empty(LANES, np.uint8)
    costs, flat = np.empty((2, 2, len(stay_rows), LANES), np.uint8), rows.reshape(-1)
    for group in range(0, len(runs), LANES):
        own = longest_first[group : group + LANES]
        for lane, run in enumerate(own):
            lines[lane], entries[lane] = runs[run, 0], first_entries[runs[run, 0]]
        costs[:] = CEILING
        costs[:, :, 0] = 0
        # Frame -1 is the gap that is taken to stand before each run.
        for start in range(-1, first_frames[runs[own[0], 1]] - first_frames[runs[own[0], 0]], BLOCK):
            for k in range(len(flat)):
                flat[k] = unlisted
            if start < 0:
                rows[gap_row, :LANES] = 0
            for lane, run in enumerate(own):
                stop, place = first_entries[runs[run, 1]], lane - LANES * (start >= 0)
                entries[lane] = _unpack(posteriors, entries[lane], stop, row_of_symbol, flat, place)
            _advance(costs, rows, minima, blank_row, stay_rows, arcs, finals, least)
            for lane, run in enumerate(own):
                # The block's least cost counts for every line that it overlaps.
                line, end = lines[lane], first_frames[runs[run, 0]] + start + BLOCK
                while line < runs[run, 1] and first_frames[line] < end:
                    place = places[run] + line - runs[run, 0]
                    bounds[place] = min(bounds[place], least[lane])
                    line += 1
                    lines[lane] += first_frames[line] <= end
    return bounds


@kernel
def _unpack(
    posteriors: Posteriors, entry: int, stop: int, row_of_symbol: NDArray[np.uint32], rows: Bytes, place: int
) -> int:
    """Fill one lane of a block, from the frame after `place` on. Returns the first entry that is left."""
    for k in range(np.uint64(entry), np.uint64(stop)):
        place += LANES * is_first(posteriors[k])
        if place >= BLOCK * LANES:
            return np.int64(k)  # type: ignore[return-value]
        cell = np.uint64(row_of_symbol[np.uint64(symbol_of(posteriors[k]))] * (BLOCK * LANES) + place)
        rows[cell] = min(rows[cell], _ENTRY_COSTS[posteriors[k]])
    return stop


@kernel
def _advance(
    costs: Bytes,
    rows: Bytes,
    minima: Integers,
    blank_row: int,
    stay_rows: Integers,
    arcs: Integers,
    finals: Integers,
    least: Bytes,
) -> None:
    """Take every lane through a block, and leave in `least` the lowest cost that it had in a final state.

    `costs` is (frame's parity, whether a blank came last, state, lane).
    """
    byte, ceiling = np.uint8, np.uint8(CEILING)
    for term in range(len(minima)):
        row, source, cost = minima[term, 0], minima[term, 1], byte(minima[term, 2])
        initial = byte(CEILING * (term == 0 or minima[term - 1, 0] != row))
        for k in range(BLOCK * LANES):
            rows[row, k] = min(max(rows[row, k], initial), byte(rows[source, k] + cost))
    least[:] = CEILING
    for frame in range(BLOCK):
        old, new, at = frame & 1, ~frame & 1, frame * LANES
        for state in range(1, len(stay_rows)):
            row = stay_rows[state]
            for k in range(LANES):
                letter, blank = costs[old, 0, state, k], costs[old, 1, state, k]
                costs[new, 0, state, k] = min(byte(letter + rows[row, at + k]), ceiling)
                costs[new, 1, state, k] = min(byte(min(letter, blank) + rows[blank_row, at + k]), ceiling)
        for arc in range(len(arcs)):
            source, target, cost, row = arcs[arc, 0], arcs[arc, 1], byte(arcs[arc, 2]), arcs[arc, 3]
            for k in range(LANES):
                before = min(byte(min(costs[old, 0, source, k], costs[old, 1, source, k]) + cost), ceiling)
                costs[new, 0, target, k] = min(costs[new, 0, target, k], byte(before + rows[row, at + k]))
        for state in finals:
            for k in range(LANES):
                least[k] = min(least[k], costs[new, 0, state, k])
