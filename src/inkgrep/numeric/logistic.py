"""Logistic regression over named features."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Features: TypeAlias = Mapping[str, Any]
"""Arrays and numbers that broadcast to one shape."""
Weights: TypeAlias = Mapping[str, float]
"""By the name of the feature, and one for BIAS. A feature that has none counts for nothing."""

BIAS = "bias"
# Logits are kept within this range, so that no probability overflows or rounds to exactly 0 or 1.
LOGITS = (-500, 30)


def probability(weights: Weights, features: Features) -> NDArray[np.float64]:
    logits = sum(np.float64(weight) * (1 if name == BIAS else features[name]) for name, weight in weights.items())
    return 1 / (1 + np.exp(-np.clip(logits, *LOGITS)))


def logit(probabilities: Any, margin: float = 0.001) -> Any:
    """They are first kept `margin` away from 0 and 1."""
    bounded = np.clip(probabilities, margin, 1 - margin)
    return np.log(bounded / (1 - bounded))
