"""Searching the sparse CTC posteriors with an automaton."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.model import Model
from inkgrep.numeric.arrays import concatenate, offsets
from inkgrep.numeric.logistic import probability
from inkgrep.recognition.posteriors import COST_UNIT
from inkgrep.search.batches import Batch
from inkgrep.search.matches import distinct, make_matches
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.search.text.features import (
    MEASURES,
    at_best,
    best_cases,
    kind_of,
    measure,
    text_features,
    viterbi_measures,
)
from inkgrep.search.text.viterbi import PATH, best_paths
from inkgrep.system.threads import Progress, parallel_map

# In nats: no hit costs more than the first and so much for each letter, nor ever more than the last.
BASE_BUDGET, BUDGET_A_LETTER, WIDEST_BUDGET = 7.0, 2.5, 40.0


class Cutoff(NamedTuple):
    """Which matches are still wanted."""

    score: float
    """The lowest."""
    budget: float
    """A cost above which no match reaches that score."""


def widest_budget(length: int) -> float:
    """The cost beyond which nothing is a hit, whatever the threshold: about a third of the letters misread."""
    return min(BASE_BUDGET + BUDGET_A_LETTER * length, WIDEST_BUDGET)


def budget(model: Model, automaton: Automaton, min_score: float) -> float:
    """A cost above which no match can score `min_score`."""
    widest = widest_budget(automaton.length)
    costs = np.arange(0, widest + COST_UNIT, COST_UNIT)
    scores = _scores(model, automaton, best_cases(costs))
    # An automaton's own costs need not be whole steps, so the bound is just short of the first that fails.
    return min(float(costs[scores.max(axis=0) >= min_score].max(initial=0)) + 0.99 * COST_UNIT, widest)


def paths_in(
    batches: Sequence[Batch], automaton: Automaton, most: float, on_progress: Progress | None = None
) -> NDArray[Any]:
    """The Viterbi path of each occurrence that costs at `most`, as PATH records with frame ids."""
    return _placed(batches, parallel_map(partial(_occurrences, automaton, most), batches, on_progress))


def measured_paths(
    batches: Sequence[Batch], automaton: Automaton, cutoff: Cutoff, model: Model, on_progress: Progress | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The same paths, and a MEASURES record for each.

    The forward algorithm is run only on those that it might lift to the cutoff's score. Most have no such chance.
    """
    found = parallel_map(partial(_occurrences, automaton, cutoff.budget), batches, on_progress)
    parts = [(batch, paths) for batch, paths in zip(batches, found, strict=True) if len(paths)]
    measures = concatenate((viterbi_measures(batch.arrays, paths) for batch, paths in parts), MEASURES)
    if automaton.is_closed and parts:
        has_chance = _scores(model, automaton, at_best(measures)) >= cutoff.score
        chances = np.split(has_chance, offsets([len(paths) for _, paths in parts])[1:-1])
        hopeful = [(batch.arrays, paths[own]) for (batch, paths), own in zip(parts, chances, strict=True) if own.any()]
        exact = parallel_map(lambda part: measure(*part, automaton), hopeful)
        measures[has_chance] = concatenate(exact, MEASURES)
    return _placed(batches, found), measures


def _occurrences(automaton: Automaton, budget: float, batch: Batch) -> NDArray[Any]:
    return cheapest(best_paths(batch.arrays, batch.runs, automaton, budget, batch.windows))


def _placed(batches: Sequence[Batch], found: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return concatenate(map(Batch.placed, batches, found), PATH)


def cheapest(paths: NDArray[Any]) -> NDArray[Any]:
    """Non-maximum suppression: one PATH record for each occurrence."""
    return paths[distinct(paths["first"], paths["last"], -paths["cost"])] if len(paths) > 1 else paths


def with_features(paths: NDArray[Any], measures: NDArray[Any], automaton: Automaton) -> UnscoredMatches:
    matches = make_matches(paths["first"], paths["last"], 1, automaton.open_start, automaton.open_end)
    return UnscoredMatches(kind_of(automaton), matches, text_features(measures, automaton))


def _scores(model: Model, automaton: Automaton, measures: NDArray[Any]) -> NDArray[np.float64]:
    return probability(model.config["calibration"][kind_of(automaton)], text_features(measures, automaton))
