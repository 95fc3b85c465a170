"""The figures of retrieval, from hits that have been judged right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Flags

THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Judged:
    """The hits of a query, in any order."""

    scores: NDArray[Any]
    is_right: Flags
    targets: int
    """How many there were to find."""

    @classmethod
    def pooled(cls, queries: Sequence["Judged"]) -> "Judged":
        scores, is_right = zip(*((query.scores, query.is_right) for query in queries), strict=True)
        return cls(np.concatenate(scores), np.concatenate(is_right), sum(query.targets for query in queries))

    @property
    def average_precision(self) -> float:
        """Tied scores share the last of their ranks, so that their order cannot matter."""
        right = np.sort(self.scores[self.is_right])[::-1][: self.targets]
        found, rank = (np.sort(-scores).searchsorted(-right, "right") for scores in (right, self.scores))
        return float((found / rank).sum() / self.targets)

    def at(self, threshold: float) -> "Threshold":
        shown = self.is_right[self.scores >= threshold]
        return Threshold(
            threshold, len(shown), float(shown.mean()) if len(shown) else None, float(shown.sum() / self.targets)
        )

    def bands(self) -> list["ScoreBin"]:
        """The bins of a reliability diagram, by tenths from 0.1 up. Lower scores would swamp the rest."""
        tenths = np.minimum(self.scores * 10, 9).astype(int)
        members = (own for tenth in range(1, 10) if (own := tenths == tenth).any())
        return [
            ScoreBin(int(own.sum()), float(self.scores[own].mean()), float(self.is_right[own].mean()))
            for own in members
        ]


class Threshold(NamedTuple):
    """A point of the precision-recall curve."""

    score: float
    hits: int
    precision: float | None
    """The share of those hits that are right, if there are any."""
    recall: float
    """The share of all that there was to find that is among them."""


class ScoreBin(NamedTuple):
    hits: int
    score: float
    """Their mean score."""
    right: float
    """The share of them that is right. Calibrated scores equal it."""


def calibration_error(bands: Sequence[ScoreBin]) -> float:
    """The expected calibration error."""
    return sum(band.hits * abs(band.score - band.right) for band in bands) / max(sum(band.hits for band in bands), 1)
