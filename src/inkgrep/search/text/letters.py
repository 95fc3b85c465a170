"""Searching the sparse CTC posteriors with an automaton."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.model import Model
from inkgrep.numeric.logistic import probability
from inkgrep.recognition.posteriors import COST_UNIT
from inkgrep.search.batches import Batch
from inkgrep.search.matches import distinct, make_matches
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.scorer import Evidence
from inkgrep.search.text.features import MEASURES, best_cases, kind_of, measure, text_features
from inkgrep.search.text.viterbi import PATH, best_paths
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# In nats: no hit costs more than the first and so much for each letter, nor ever more than the last.
BASE_BUDGET, BUDGET_A_LETTER, WIDEST_BUDGET = 7.0, 2.5, 40.0


def widest_budget(length: int) -> float:
    """The cost beyond which nothing is a hit, whatever the threshold: about a third of the letters misread."""
    return min(BASE_BUDGET + BUDGET_A_LETTER * length, WIDEST_BUDGET)


def budget(model: Model, automaton: Automaton, min_score: float) -> float:
    """A cost above which no match can score `min_score`."""
    widest = widest_budget(automaton.length)
    costs = np.arange(0, widest + COST_UNIT, COST_UNIT)
    scores = probability(model.config["calibration"][kind_of(automaton)], text_features(best_cases(costs), automaton))
    # An automaton's own costs need not be whole steps, so the bound is just short of the first that fails.
    return min(float(costs[scores.max(axis=0) >= min_score].max(initial=0)) + 0.99 * COST_UNIT, widest)


def paths_in(
    shard: Shard, batches: Sequence[Batch], automaton: Automaton, most: float, on_progress: Progress | None = None
) -> NDArray[Any]:
    """The Viterbi path of each occurrence that costs at `most`, as PATH records with frame ids."""

    def scan(batch: Batch) -> NDArray[Any]:
        paths = best_paths(batch.arrays, batch.runs, automaton, most, batch.windows)
        return batch.placed(cheapest(paths))

    return np.concatenate([np.empty(0, PATH), *parallel_map(scan, batches, on_progress)])


def cheapest(paths: NDArray[Any]) -> NDArray[Any]:
    """Non-maximum suppression: one PATH record for each occurrence."""
    return paths[distinct(paths["first"], paths["last"], -paths["cost"])]


def letter_evidence(shard: Shard, paths: NDArray[Any], automaton: Automaton) -> Evidence:
    """The matches that some PATH records stand for, with their features."""
    where, measures = shard.locate(paths["first"]), np.empty(len(paths), MEASURES)

    def measure_in(segment: int) -> None:
        own, arrays = np.flatnonzero(where.segment == segment), shard.arrays[segment]
        local = paths[own]
        shift = local["first"] - arrays.first_frames[where.line[own]] - where.frame[own]
        local["first"] -= shift
        local["last"] -= shift
        measures[own] = measure(arrays, local, automaton)

    parallel_map(measure_in, np.unique(where.segment).tolist())
    return evidence_of(paths, measures, automaton)


def evidence_of(paths: NDArray[Any], measures: NDArray[Any], automaton: Automaton) -> Evidence:
    matches = make_matches(paths["first"], paths["last"], 1, automaton.open_start, automaton.open_end)
    return Evidence(kind_of(automaton), matches, text_features(measures, automaton))
