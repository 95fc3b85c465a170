"""The candidate stage: which lines are worth the Viterbi search.

Two lower bounds on the cost of a match narrow them down. On a large index the inverted index gives a loose one
without reading any posteriors, and the prefilter then gives a tight one for the lines that are left. Those come in
rounds of rising bound, so that a top-k search can lower its budget as it goes, as MaxScore does.
"""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, concatenate, spans
from inkgrep.recognition.alphabet import GAP
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.batches import (
    Batch,
    Runs,
    batches_of,
    in_windows,
    joined,
    line_count,
    merged,
    page_runs,
    window_batches,
)
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.lanes import LANES
from inkgrep.search.text.lookup import (
    ABSENT,
    BREAKS_A_GAP,
    ROUNDING,
    UNIT,
    break_costs,
    deficit_without_trigrams,
    indexed_lines,
    inverted_segments,
    look_up,
    unindexed_pages,
)
from inkgrep.search.text.prefilter import Prefilter
from inkgrep.search.text.trigrams import TrigramLattice
from inkgrep.store.inverted_index import ABSENT_COST, FAINT_COST
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# Up to this many lines, about 1,500 pages, the prefilter reads them all, in 25 ms of one core. That loses nothing.
SCANNED_LINES = 50_000
# With fewer lines than this, setting up the prefilter takes longer than the Viterbi search does.
FEWEST_LINES = 32
# Too few runs to fill its lanes are cut into pieces, of at least this many lines since they overlap.
SHORTEST_PIECE = 4
# Enough for the pages of a batch to fill the prefilter's lanes several times.
PREFILTERED_LINES_A_BATCH = 16_000
# The first round of a top-k search has this many runs, and each further one GROWTH times as many.
FIRST_ROUND, GROWTH = 1000, 3
# Before it scans every line, it reads at most this share in the hope that they lower its budget and spare it the scan.
MOST_READ_TWICE = 0.1
# On a large index, a top-k search takes pains over only so many lines. In those it looks for the most legible among
# matches of equal cost, and for legible matches that have lost trigrams.
PAINSTAKING_LINES = 5000
# A match that costs ABSENT_COST is looked for up to the first deficit, and each further nat adds the second. That is
# well below 1 because a deficit counts every misreading as ABSENT_COST, and most that lose a trigram cost far more.
# `python -m benchmarks SHARED candidates` measures what these lose.
BASE_DEFICIT, DEFICIT_A_NAT = 2.0, 0.25


def highest_deficit(automaton: Automaton, budget: float, is_painstaking: bool = True) -> float:
    """Of the lines that are read for matches within `budget`."""
    if budget >= ABSENT_COST:
        return BASE_DEFICIT + DEFICIT_A_NAT * (budget - ABSENT_COST) + ROUNDING
    # Such a match has all its trigrams. But the index lacks those that span a line break or a wide gap.
    unindexed = 2 * ABSENT * UNIT * (1 + (automaton.gaps or 0)) * is_painstaking
    return min(min(budget, FAINT_COST) + unindexed, BASE_DEFICIT) + ROUNDING


class Candidates:
    def __init__(
        self,
        shard: Shard,
        automaton: Automaton,
        budget: float,
        lookup_budget: float,
        on_progress: Progress | None = None,
    ) -> None:
        """For matches within `budget`. Those above `lookup_budget` are found only in lines that are read anyway."""
        self.budget = budget
        """May be lowered between rounds."""
        self._shard, self._automaton, self._on_progress = shard, automaton, on_progress
        self._lookup_budget, self._lines_read = lookup_budget, 0
        self._indexed_lines = indexed_lines(shard)
        self._is_large = self._indexed_lines > SCANNED_LINES

    @property
    def has_read_enough(self) -> bool:
        """Whether a top-k search may stop as soon as no line that is left can hold a cheaper match than its own."""
        return self._is_large and self._lines_read > PAINSTAKING_LINES

    def rounds(self, is_top_k: bool) -> Iterator[tuple[list[Batch], float]]:
        """Batches of lines, each time with the least that a match in the lines after them can cost."""
        for runs, later in self._looked_up(is_top_k):
            windows, bounds = self._prefiltered(runs)
            for own, following in _slices(len(windows), is_top_k):
                batches = window_batches(self._shard, windows[own][bounds[own] <= self.budget])
                self._lines_read += sum(line_count(batch.runs) for batch in batches)
                yield batches, min([later, *bounds[following]])

    def _looked_up(self, is_top_k: bool) -> Iterator[tuple[Runs, float]]:
        """The runs for the prefilter, in rounds, each with the least that a match in a later round can cost."""
        shard, automaton = self._shard, self._automaton
        lattice = self._lattice() if self._is_large else None
        if lattice is None or (not is_top_k and deficit_without_trigrams(lattice) <= self._highest_deficit()):
            yield from _in_rounds(page_runs(shard, range(len(shard.arrays))), is_top_k)
            return
        yield unindexed_pages(shard), 0
        found = look_up(shard, lattice, automaton.gaps or 0, highest := self._highest_deficit())
        # A smaller round would leave most of the prefilter's lanes empty, since each segment is read apart.
        for own, _ in _slices(len(found.runs), is_top_k, LANES * (len(shard.arrays) - 1)):
            highest = self._highest_deficit(is_painstaking=own.start < PAINSTAKING_LINES)
            if own.stop > self._indexed_lines * MOST_READ_TWICE and found.deficit_of_the_rest <= highest:
                break
            if len(runs := found.runs[own][found.deficits[own] <= highest]):
                yield runs, 0
        if found.deficit_of_the_rest <= highest:
            yield from _in_rounds(page_runs(shard, inverted_segments(shard)), is_top_k)

    def _highest_deficit(self, is_painstaking: bool = True) -> float:
        return highest_deficit(self._automaton, min(self.budget, self._lookup_budget), is_painstaking)

    def _lattice(self) -> TrigramLattice | None:
        # Segments from releases up to 0.2.0 have trigrams in which a vowel sign is a gap.
        has_vowel_signs = not all(letter.isalnum() for letter in self._shard.alphabet.letters[GAP + 1 :])
        if has_vowel_signs or self._automaton.gaps is None:
            return None
        return TrigramLattice.of(self._automaton, self.budget)

    def narrowed(self, batches: Sequence[Batch]) -> list[Batch]:
        """Any batches, with only the frames that the prefilter lets through."""
        narrowed = (
            in_windows(batch, merged(windows))
            for batch, (windows, _) in zip(batches, parallel_map(self._prefilter_batch, batches), strict=True)
        )
        return [batch for batch in narrowed if len(batch.runs)]

    def _prefiltered(self, runs: Runs) -> tuple[Integers, Floats]:
        """The windows of frame ids that may hold a match, and their bounds, lowest first."""
        batches = batches_of(self._shard, runs, PREFILTERED_LINES_A_BATCH)
        parts = parallel_map(self._prefilter_batch, batches, self._on_progress)
        kept = joined(self._shard.frame_ids(batch.segment, own) for batch, (own, _) in zip(batches, parts, strict=True))
        bounds = concatenate((own for _, own in parts), float)
        order = np.argsort(bounds, kind="stable")
        return kept[order], bounds[order]

    @functools.cached_property
    def _prefilter(self) -> Prefilter:
        return Prefilter.of(self._automaton)

    def _prefilter_batch(self, batch: Batch) -> tuple[Integers, Floats]:
        """The same for one batch, with the frames counted within it."""
        arrays, runs, gaps = batch.arrays, batch.runs, self._automaton.gaps
        if (count := line_count(runs)) < FEWEST_LINES:
            return arrays.first_frames[runs], np.zeros(len(runs))
        firsts = runs[:, 0]
        if len(runs) < LANES and count > SHORTEST_PIECE * len(runs) and gaps is not None:
            # Each piece is read from where a match that ends in its first line can start.
            pieces, earliest = _pieces(runs, max(count // LANES, SHORTEST_PIECE))
            firsts = pieces[:, 0]
            runs = np.column_stack([_starts(arrays, firsts, earliest, gaps, self.budget), pieces[:, 1]])
        found, bounds = self._prefilter.bounds(arrays, runs, self.budget)
        is_own = found[:, 2] > arrays.first_frames[firsts[found[:, 0]]]
        return found[is_own, 1:], bounds[is_own]


def _pieces(runs: Runs, length: int) -> tuple[Runs, Integers]:
    """`runs` cut into pieces of at most `length` lines, and the first line of each piece's run."""
    counts = -((runs[:, 0] - runs[:, 1]) // length)
    whole = runs.repeat(counts, axis=0)
    firsts = whole[:, 0] + length * spans(np.zeros_like(counts), counts)
    return np.column_stack([firsts, np.minimum(firsts + length, whole[:, 1])]), whole[:, 0]


def _in_rounds(pages: Runs, is_top_k: bool) -> Iterator[tuple[Runs, float]]:
    for own, following in _slices(len(pages), is_top_k):
        yield pages[own], 0 if len(pages[following]) else np.inf


def _slices(count: int, is_top_k: bool, least: int = 0) -> Iterator[tuple[slice, slice]]:
    """Each round's share of `count` items, and the one item after it."""
    start, size = 0, max(FIRST_ROUND, least) if is_top_k else count
    while start < count:
        yield slice(start, start + size), slice(start + size, start + size + 1)
        start, size = start + size, size * GROWTH


def _starts(arrays: PageArrays, lines: Integers, earliest: Integers, gaps: int, budget: float) -> Integers:
    """The first line in which a match that ends in each of `lines` can start. Only breaks at gaps are free."""
    starts, spent, free_breaks = lines.copy(), np.zeros(len(lines)), np.full(len(lines), BREAKS_A_GAP * gaps)
    moving = np.flatnonzero(starts > earliest)
    while len(moving):
        costs = break_costs(arrays, starts[moving] - 1)
        is_paid = spent[moving] + costs <= budget
        spent[moving] += costs * is_paid
        free_breaks[moving] -= ~is_paid
        moving = moving[free_breaks[moving] >= 0]
        starts[moving] -= 1
        moving = moving[starts[moving] > earliest[moving]]
    return starts
