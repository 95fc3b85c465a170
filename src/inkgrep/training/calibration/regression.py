"""Logistic regression on judged matches: fitted anew, or rescaled from an earlier fit."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.numeric.logistic import BIAS, Features, Weights
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.training.calibration.aligned_truth import AlignedTruth

# The precision of the Gaussian prior on each weight: just enough to settle features that are collinear.
RIDGE = 0.01
# In Platt scaling, the priors' precisions for the shift and the scale. A few dozen right matches outweigh them.
PLATT_PRECISIONS = (4.0, 40.0)
# A logit is never scaled by less than this, so that the order of the matches stays.
LEAST_SCALE = 0.25
DECIMALS = 4


@dataclass(frozen=True)
class Trial:
    """The judged matches of one query."""

    kind: str
    features: Features
    is_right: Flags
    weight: float = 1.0

    @classmethod
    def of(
        cls,
        truth: AlignedTruth,
        unscored: UnscoredMatches,
        places: Integers,
        many: int,
        ignored: Integers | None = None,
    ) -> "Trial":
        """The matches where the text is known, without those on `ignored`. Those on `places` are right.

        A query with more than `many` places weighs no more than one with that many.
        """
        is_known, is_right = truth.judge(unscored.matches, places)
        if ignored is not None:
            is_known &= ~truth.judge(unscored.matches, ignored)[1]
        return cls(unscored.kind, unscored[is_known].features, is_right[is_known], min(1, many / len(places)))


def by_kind(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    kinds = defaultdict(list)
    for trial in trials:
        if len(trial.is_right):
            kinds[trial.kind].append(trial)
    return dict(sorted(kinds.items()))


def fit(trials: Sequence[Trial], names: Iterable[str], falling: Collection[str] = ()) -> Weights:
    """Weights for the features `names`. Those of `falling` are never positive."""
    columns = [BIAS, *names]
    bounds = [(-np.inf, 0 if name in falling else np.inf) for name in columns]
    weights = _maximum_posterior(trials, _table(trials, columns), np.zeros(len(columns)), RIDGE, bounds)
    return dict(zip(columns, weights.round(DECIMALS).tolist(), strict=True))


def rescaled(trials: Sequence[Trial], weights: Weights) -> Weights:
    """Platt scaling: `weights` with the shift and scale of the logit that suit `trials`. Few trials change little."""
    logits = _table(trials, list(weights)) @ list(weights.values())
    table, bounds = np.column_stack([np.ones(len(logits)), logits]), [(-np.inf, np.inf), (LEAST_SCALE, np.inf)]
    shift, scale = _maximum_posterior(trials, table, np.array([0.0, 1.0]), np.array(PLATT_PRECISIONS), bounds).tolist()
    return {name: round(scale * weight + shift * (name == BIAS), DECIMALS) for name, weight in weights.items()}


def _table(trials: Sequence[Trial], names: Sequence[str]) -> NDArray[np.float64]:
    """(match, feature)."""

    def column(trial: Trial, name: str) -> NDArray[np.float64]:
        return np.broadcast_to(1.0 if name == BIAS else trial.features[name], len(trial.is_right))

    return np.column_stack([np.concatenate([column(trial, name) for trial in trials]) for name in names])


def _maximum_posterior(
    trials: Sequence[Trial],
    table: NDArray[np.float64],
    prior: NDArray[np.float64],
    precision: float | NDArray[np.float64],
    bounds: Sequence[tuple[float, float]],
) -> NDArray[np.float64]:
    is_right = np.concatenate([trial.is_right for trial in trials])
    counts = np.repeat([trial.weight for trial in trials], [len(trial.is_right) for trial in trials])
    # The features are strongly correlated, so the solver needs them in units of their spread, and a long memory.
    units = np.where(table.std(axis=0) > 1e-6, table.std(axis=0), 1)

    def loss(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, pull = table @ (scaled / units), precision * (scaled / units - prior)
        total = counts @ (np.logaddexp(0, logits) - is_right * logits) + pull @ (scaled / units - prior) / 2
        return float(total), ((counts * (expit(logits) - is_right)) @ table + pull) / units

    limits = np.array(bounds) * units[:, None]
    return minimize(loss, prior * units, jac=True, bounds=limits, options={"maxcor": 50, "ftol": 1e-11}).x / units
