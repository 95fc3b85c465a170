"""From features to probabilities: a logistic regression for each kind of search, kept with the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.model import Model
from inkgrep.numeric.logistic import Features, probability
from inkgrep.search.matches import Matches, scaled


@dataclass(frozen=True)
class UnscoredMatches:
    """What a search found, before it is scored."""

    kind: str
    """Names the regression."""
    matches: Matches
    """Their scores multiply the regression's, and are 1 unless something else speaks against them."""
    features: Features
    """Each has a value for every match, or one for all."""
    is_certain: Any = False
    """Which matches need no regression."""

    def __getitem__(self, which: NDArray[Any]) -> "UnscoredMatches":
        """Of some of the matches, by a mask or by their positions."""
        columns = {name: np.broadcast_to(values, len(self.matches))[which] for name, values in self.features.items()}
        return UnscoredMatches(
            self.kind, self.matches[which], columns, np.broadcast_to(self.is_certain, len(self.matches))[which]
        )

    def scored(self, model: Model) -> Matches:
        weights = model.config["calibration"][self.kind]
        return scaled(
            self.matches, np.maximum(probability(weights, self.features), self.is_certain) if len(self.matches) else 1
        )
