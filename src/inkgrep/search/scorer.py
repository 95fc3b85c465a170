"""From evidence to probabilities: a logistic regression for each kind of search, kept with the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.model import Model
from inkgrep.search.matches import Matches, scaled


@dataclass(frozen=True)
class Evidence:
    """What a search found, before it is weighed."""

    kind: str
    """Names the regression."""
    matches: Matches
    """Their scores multiply the regression's, and are 1 unless something else speaks against them."""
    features: NDArray[np.float64]
    """(spot, feature)."""

    def weighed(self, model: Model) -> Matches:
        return scaled(self.matches, probability(model, self.kind, self.features) if len(self.matches) else 1)


def features(*columns: Any) -> NDArray[np.float64]:
    """A table of the given arrays and numbers, after a column of ones."""
    return np.column_stack(np.broadcast_arrays(1.0, *columns))


def probability(model: Model, kind: str, table: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-(table @ model.config["calibration"][kind]).clip(-500, 30)))
