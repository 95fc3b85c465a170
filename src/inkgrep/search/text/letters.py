"""Searching the letter probabilities with an automaton."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.model import Model
from inkgrep.numeric.logistic import Features, probability
from inkgrep.search.batches import Batch
from inkgrep.search.matches import distinct, make_matches
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.scorer import Evidence
from inkgrep.search.text.viterbi import PATH, best_paths
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# Past this length, a match is no surer for being longer.
LONG_WORD = 14
# The range of 1 - confidence over the pages on which scores are calibrated. Others count as its nearer end.
PAGE_DOUBTS = (0.04, 0.25)


def widest_budget(length: int) -> float:
    """The cost beyond which nothing is a hit, whatever the threshold: about a third of the letters misread."""
    return min(7.0 + 2.5 * length, 40.0)


def budget(model: Model, automaton: Automaton, min_score: float) -> float:
    """The highest cost at which a match could still score `min_score`."""
    costs = np.arange(0, widest_budget(automaton.length) + 0.25, 0.25)
    tables = (
        _features(costs, doubt, page, automaton.length) for doubt in (0, automaton.length) for page in PAGE_DOUBTS
    )
    scores = [probability(model.config["calibration"][_kind(automaton)], table) for table in tables]
    return float(costs[np.max(scores, axis=0) >= min_score].max(initial=0))


def paths_in(
    shard: Shard, batches: Sequence[Batch], automaton: Automaton, most: float, on_progress: Progress | None = None
) -> NDArray[Any]:
    """The cheapest match of each occurrence that costs at `most`, as MATCH records of addresses."""

    def scan(batch: Batch) -> NDArray[Any]:
        found = best_paths(batch.arrays, batch.runs, automaton, shard.alphabet, most)
        return batch.placed(found[distinct(found["first"], found["last"], -found["cost"])])

    return np.concatenate([np.empty(0, PATH), *parallel_map(scan, batches, on_progress)])


def letter_evidence(shard: Shard, paths: NDArray[Any], automaton: Automaton) -> Evidence:
    matches = make_matches(paths["first"], paths["last"], 1, automaton.open_start, automaton.open_end)
    where, page_doubt = shard.locate(paths["first"]), np.zeros(len(paths))
    for number, arrays in enumerate(shard.arrays):
        own = where.segment == number
        page_doubt[own] = 1 - arrays.pages["confidence"][where.page[own]]
    return Evidence(
        _kind(automaton), matches, _features(paths["cost"], paths["greedy_cost"], page_doubt, automaton.length)
    )


def _kind(automaton: Automaton) -> str:
    return "part" if automaton.open_start or automaton.open_end else "word"


def _features(cost: NDArray[Any], doubt: Any, page_doubt: Any, length: int) -> Features:
    length, page_doubt = min(length, LONG_WORD), np.clip(page_doubt, *PAGE_DOUBTS)
    return {
        "cost": cost,
        "cost_per_letter": cost / length,
        "log_cost": np.log1p(cost),
        "brevity": 1 / length,
        "greedy_cost_per_letter": np.minimum(doubt / length, 1),
        "page_error": page_doubt,
        "page_error_by_log_cost": page_doubt * np.log1p(cost),
    }
