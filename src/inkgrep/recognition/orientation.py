"""Which way up the writing is, told by how confidently the recogniser reads it either way."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np

from inkgrep.lines.line import Line
from inkgrep.lines.order import in_reading_order

# A line read with less confidence than this may be upside down.
DOUBTFUL = 0.77
# It is upside down if turning it raises its confidence by this much, and above DOUBTFUL.
FAR_BETTER = 0.1
# A doubtful page is turned whole if most of this many of its longest lines are upside down.
PROBES = 3


class Read(Protocol):
    @property
    def confidence(self) -> float:
        """The mean probability of a line's symbols, or NaN if it has too few to tell."""


R = TypeVar("R", bound=Read)


def read_upright(lines: Sequence[Line], read: Callable[[Line], R], right_to_left: bool) -> list[R]:
    """Read the lines, each turned over if it reads far better that way."""
    results = [read(line) for line in lines]
    confidence = np.array([each.confidence for each in results])
    if not (tellable := np.flatnonzero(np.isfinite(confidence))).size:
        return results
    usual = np.median(confidence[tellable])
    if usual < DOUBTFUL:
        probes = sorted(tellable.tolist(), key=lambda k: -lines[k].length)[:PROBES]
        turned = np.array([read(lines[k].turned()).confidence for k in probes])
        if (turned > np.maximum(confidence[probes] + FAR_BETTER, DOUBTFUL)).mean() > 0.5:
            return [read(line) for line in in_reading_order([line.turned() for line in lines], right_to_left)]
    for k in np.flatnonzero(confidence < min(DOUBTFUL, usual - FAR_BETTER / 2)).tolist():
        other = read(lines[k].turned())
        if other.confidence > max(confidence[k] + FAR_BETTER, DOUBTFUL):
            results[k] = other
    return results
