"""The first stage of a search by picture: the places that are worth re-ranking, by each method.

Each function gives about `most` places, in the order of their frame ids.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.recognition.posteriors import UNLISTED
from inkgrep.search.batches import Batch, window_batches
from inkgrep.search.image.candidates import candidate_batches
from inkgrep.search.image.coarse import paired, similarity_peaks
from inkgrep.search.image.shortlist import Shortlist
from inkgrep.search.image.templates import Template
from inkgrep.search.matches import distinct
from inkgrep.search.phoc_windows import windows_of_picture
from inkgrep.search.places import (
    Places,
    best_centred,
    between_spikes,
    concatenated,
    in_order,
    make_places,
    most_similar,
    unsuppressed,
)
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.candidates import Candidates
from inkgrep.search.text.letters import paths_in, widest_budget
from inkgrep.search.text.viterbi import PATH
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# Below this mean cosine a place is never a hit.
LEAST_SIMILARITY = 0.3
# The scan takes this many batches in its first round, and so many times more in each further one.
FIRST_ROUND, GROWTH = 2, 6
# By its letters, a place loses this much of a nat for each nat of its own greedy path: illegible ink fits anything.
GREEDY_COST_WEIGHT = 0.25
# If this share of the places that look alike also fit the letters perfectly, they fill the answer. Scanning all the
# posteriors would then only add places that fit no better and look less alike.
ENOUGH_FITS = 0.5
# Two spans are one place if their middles are within so many half frames.
SAME_MIDDLE = 3


@dataclass(frozen=True)
class PictureSearch:
    shard: Shard
    template: Template
    most: int
    on_progress: Progress | None

    @cached_property
    def automaton(self) -> Automaton:
        return self.template.automaton(self.shard.alphabet)

    @property
    def budget(self) -> float:
        """The most that a place may cost to be found by its letters: at worst, one that the recogniser ruled out."""
        return min(widest_budget(self.automaton.length) / 2, UNLISTED + 1)


def by_embeddings(search: PictureSearch) -> Places:
    """A top-k scan in rounds. After each, the worst place so far is the floor that later ones must beat."""
    pairs, batches = paired(search.template.embeddings), candidate_batches(search.shard, search.template, search.most)
    best, floor, start, size = concatenated(), LEAST_SIMILARITY, 0, FIRST_ROUND

    def scan(batch: Batch) -> Places:
        return batch.placed(similarity_peaks(batch.arrays, batch.runs, pairs, floor))

    def report(done: int, _: int) -> None:
        if search.on_progress:
            search.on_progress(start + done, len(batches))

    while start < len(batches):
        found = unsuppressed(concatenated(*parallel_map(scan, batches[start : start + size], report)))
        best = most_similar(concatenated(best, found), search.most)
        if len(best) == search.most:
            floor = float(best["similarity"].min())
        start, size = start + size, size * GROWTH
    return best


def by_letters(search: PictureSearch) -> Places:
    """Those that the automaton of the example's letters matches most cheaply."""
    shard, automaton, budget = search.shard, search.automaton, search.budget
    candidates, paths = Candidates(shard, automaton, budget, budget, search.on_progress), np.empty(0, PATH)
    for batches, least_cost_left in candidates.rounds(is_top_k=True):
        found = paths_in(batches, automaton, candidates.budget, search.on_progress)
        paths = _cheapest(np.concatenate([paths, found]), search.most)
        if len(paths) == search.most:
            candidates.budget = min(budget, float(_costs(paths).max()))
            if candidates.has_read_enough and (paths["cost"] <= least_cost_left).all():
                break
    return _as_places(paths, automaton)


def by_letters_and_embeddings(search: PictureSearch) -> Places:
    """For a part of a word. Where both find a place, it is the one by letters, which lies on CTC spikes."""
    if not len(alike := by_embeddings(search)):
        return by_letters(search)
    shortlist = Shortlist(search.shard, alike)
    batches = window_batches(search.shard, shortlist.windows.ranges)
    paths = _cheapest(paths_in(batches, search.automaton, search.budget), search.most)
    is_common = (paths["cost"] == 0).sum() > ENOUGH_FITS * search.most
    spelt = _as_places(paths, search.automaton) if is_common else by_letters(search)
    alike = between_spikes(shortlist.moved(shortlist.align(search.template)))
    return in_order(concatenated(spelt, alike[best_centred(alike, spelt, SAME_MIDDLE) == 0]))


def _costs(paths: NDArray[Any]) -> NDArray[Any]:
    return paths["cost"] + GREEDY_COST_WEIGHT * paths["greedy_cost"]


def _cheapest(paths: NDArray[Any], count: int) -> NDArray[Any]:
    """Of some PATH records, after non-maximum suppression."""
    paths = paths[distinct(paths["first"], paths["last"], -_costs(paths))]
    return paths[np.argsort(_costs(paths))[:count]]


def _as_places(paths: NDArray[Any], automaton: Automaton) -> Places:
    return in_order(make_places(paths["first"], paths["last"], 1 - _costs(paths) / widest_budget(automaton.length)))


def by_phoc(search: PictureSearch) -> Places:
    places = most_similar(windows_of_picture(search.shard, search.template.selection, search.on_progress), search.most)
    return places if search.template.is_whole else between_spikes(places)
