"""What the score of a text match is computed from: how well the ink fits, and how much the query says."""

from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Flags
from inkgrep.numeric.logistic import Features
from inkgrep.recognition.alphabet import GAP
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.forward import match_probabilities

MEASURES = np.dtype([("cost", "f4"), ("greedy_cost", "f4"), ("posterior_cost", "f8"), ("page_error", "f8")])
"""The two costs of a match's PATH record, -log of its probability over all paths, and 1 - its page's confidence."""

# Past this many letters, or this many nats of surprisal, a query's matches are no likelier for its saying more.
LONG_WORD, MOST_SURPRISAL = 14, 36.0
# The range of the page error over the pages on which scores are calibrated. Others count as its nearer end.
PAGE_ERRORS = (0.04, 0.25)
# The posterior cost is kept within this many nats of the range from the cost to the sum of the two Viterbi costs.
# It seldom leaves that range, and the limit is what lets a score be bounded by the cost alone.
POSTERIOR_SLACK = 1.0

FALLING = frozenset(
    {"cost", "cost_per_letter", "log_cost"}
    | {"posterior_cost", "posterior_cost_per_letter", "log_posterior_cost", "log_posterior_cost_by_legibility"}
)
"""The features whose weights must not be positive, so that a worse fit never scores more."""


@cached(WeakKeyDictionary(), key=lambda automaton: automaton)
def kind_of(automaton: Automaton) -> str:
    """Which regression scores its matches: "part", "phrase", "number" or "word"."""
    if not automaton.is_closed:
        return "part"
    takes = automaton.weights == 0
    takes = takes[takes.any(axis=1)]  # What the query allows only at a cost, such as a number's ending, is left out.
    takes_gap, is_digit = takes[:, GAP], automaton.alphabet.is_digit
    if (takes_gap & (takes.sum(axis=1) == 1)).sum() > 2:  # Two are the word's own ends.
        return "phrase"
    digits, others = (takes[~takes_gap][:, own].any(axis=1) for own in (is_digit, ~is_digit))
    return "number" if digits.all() and not others.all() else "word"


def measure(arrays: PageArrays, paths: NDArray[Any], automaton: Automaton) -> NDArray[Any]:
    """A MEASURES record for each PATH record, whose frames are counted within `arrays`."""
    measures = viterbi_measures(arrays, paths)
    if automaton.is_closed:
        likeliest = np.exp(-_least_posterior_cost(paths["cost"]))
        unlikeliest = np.exp(-measures["posterior_cost"] - POSTERIOR_SLACK)
        measures["posterior_cost"] = -np.log(match_probabilities(arrays, paths, automaton).clip(unlikeliest, likeliest))
    return measures


def viterbi_measures(arrays: PageArrays, paths: NDArray[Any]) -> NDArray[Any]:
    """The same without the forward algorithm: the best path stands for all, which can only lower a score."""
    measures = np.empty(len(paths), MEASURES)
    measures["cost"], measures["greedy_cost"] = paths["cost"], paths["greedy_cost"]
    measures["posterior_cost"] = paths["cost"] + paths["greedy_cost"]
    lines = arrays.first_frames.searchsorted(paths["first"], "right") - 1
    measures["page_error"] = 1 - arrays.pages["confidence"][arrays.pages_of(lines)]
    return measures


def at_best(measures: NDArray[Any]) -> NDArray[Any]:
    """Viterbi measures as they would be if the forward algorithm gave the most that it can."""
    measures = measures.copy()
    measures["posterior_cost"] = _least_posterior_cost(measures["cost"])
    return measures


def best_cases(costs: NDArray[Any]) -> NDArray[Any]:
    """(case, cost) MEASURES. A logit is linear between these cases, so no match outscores the best of its cost."""
    corners = np.array(list(product((0, np.inf), PAGE_ERRORS)))
    measures = np.empty((len(corners), len(costs)), MEASURES)
    measures["cost"], measures["posterior_cost"] = costs, _least_posterior_cost(costs)
    measures["greedy_cost"], measures["page_error"] = corners.T[..., None]
    return measures


def _least_posterior_cost(cost: NDArray[Any]) -> NDArray[np.float64]:
    return np.maximum(cost - POSTERIOR_SLACK, 0, dtype=np.float64)


def text_features(measures: NDArray[Any], automaton: Automaton) -> Features:
    return features_of(measures, automaton.length, surprisal(automaton))


def features_of(measures: NDArray[Any], length: Any, surprisal: Any) -> Features:
    """`length` and `surprisal` are those of the query, or of what each match spells."""
    length, cost, posterior_cost = np.minimum(length, LONG_WORD), measures["cost"], measures["posterior_cost"]
    log_cost, log_posterior_cost = np.log1p(cost), np.log1p(posterior_cost)
    page_error = measures["page_error"].clip(*PAGE_ERRORS)
    return {
        "cost": cost,
        "cost_per_letter": cost / length,
        "log_cost": log_cost,
        "posterior_cost": posterior_cost,
        "posterior_cost_per_letter": posterior_cost / length,
        "log_posterior_cost": log_posterior_cost,
        "log_posterior_cost_by_legibility": log_posterior_cost * (PAGE_ERRORS[1] - page_error),
        "greedy_cost_per_letter": np.minimum(measures["greedy_cost"] / length, 1),
        "page_error": page_error,
        "page_error_by_log_cost": page_error * log_cost,
        "brevity": 1 / length,
        "log_length": np.log(length),
        "surprisal": surprisal,
    }


@cached(WeakKeyDictionary(), key=lambda automaton: automaton)
def surprisal(automaton: Automaton) -> float:
    """-log of the probability of the query's likeliest spelling under a letter bigram model, up to MOST_SURPRISAL.

    The higher it is, the less often other writing resembles the query by chance. A wildcard adds next to nothing.
    """
    takes, entry_costs = _likeliest_letters(automaton).astype(np.float32), automaton.weights.min(axis=1)
    sources = automaton.sources[automaton.arc_costs == 0]
    targets = automaton.targets[automaton.arc_costs == 0]
    following = takes @ automaton.alphabet.bigrams / takes.sum(axis=1, keepdims=True)
    following[0, GAP] = 1  # The gap before a word is given.
    steps = entry_costs[targets] - np.log((following @ takes.T)[sources, targets])
    totals, before = np.full(len(takes), MOST_SURPRISAL), np.empty(0)
    totals[0] = 0
    while not np.array_equal(totals, before):  # Bellman-Ford.
        before = totals.copy()
        np.minimum.at(totals, targets, before[sources] + steps.clip(0))
    return float(totals[automaton.is_final].min(initial=MOST_SURPRISAL))


def _likeliest_letters(automaton: Automaton) -> Flags:
    """(state, letter): those by which each state is entered most cheaply. For state 0, all."""
    return automaton.weights == automaton.weights.min(axis=1, keepdims=True)
