"""Which way up the writing is, told by how confidently the recogniser reads it either way."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import Protocol, TypeVar

import numpy as np

from inkgrep.lines.line import Line
from inkgrep.lines.order import in_reading_order, upright_axes

# Turning a line shows that it was upside down if that raises its confidence by FAR_BETTER, and above LEGIBLE.
FAR_BETTER, LEGIBLE = 0.1, 0.77
# No lines are upside down if their median confidence is this high. That of upside-down print is about 0.8.
CERTAIN = 0.88
# Lines that run the same way are turned together if most of this many of the longest are upside down.
PROBES = 3
# A single line is tried the other way if its confidence is this far below its page's, or half as far and not legible.
OUTLIER = 0.12


class Read(Protocol):
    """A line as the recogniser has read it."""

    @property
    def confidence(self) -> float:
        """The mean probability of a line's symbols, or NaN if it has too few to tell."""


R = TypeVar("R", bound=Read)


def read_upright(lines: Sequence[Line], read: Callable[[Sequence[Line]], list[R]], right_to_left: bool) -> list[R]:
    """Read the lines, each turned over if it reads far better that way."""
    if not lines:
        return []
    lines, results = list(lines), read(lines)
    # The line detector may take all the lines of a page for upside down, or only some.
    is_forward = np.array([line.centre[-1] - line.centre[0] for line in lines]) @ upright_axes(lines)[0] >= 0
    is_reordered = False
    for group in (np.flatnonzero(is_forward).tolist(), np.flatnonzero(~is_forward).tolist()):
        if _is_upside_down([(lines[k], results[k].confidence) for k in group], read):
            is_reordered, turned = True, [lines[k].turned() for k in group]
            for k, line, result in zip(group, turned, read(turned), strict=True):
                lines[k], results[k] = line, result
    outliers = _outliers([each.confidence for each in results])
    for k, other in zip(outliers, read([lines[k].turned() for k in outliers]), strict=True):
        if _is_far_better(other.confidence, results[k].confidence):
            results[k] = other
    if is_reordered:
        by_line = dict(zip(map(id, lines), results, strict=True))
        return [by_line[id(line)] for line in in_reading_order(lines, right_to_left)]
    return results


def _outliers(confidences: Sequence[float]) -> list[int]:
    """The numbers of the lines that read so much worse than their page that they may be upside down."""
    if not (known := list(filter(math.isfinite, confidences))):
        return []
    usual = median(known)
    least = max(usual - OUTLIER, min(usual - OUTLIER / 2, LEGIBLE))
    return [k for k, confidence in enumerate(confidences) if confidence < least]


def _is_upside_down(group: Sequence[tuple[Line, float]], read: Callable[[Sequence[Line]], Sequence[Read]]) -> bool:
    """A vote of the longest lines, which stops as soon as one of them is clearly upright."""
    known = sorted(((line, old) for line, old in group if math.isfinite(old)), key=lambda pair: -pair[0].length)
    if not known or median(old for _, old in known) >= CERTAIN:
        return False
    votes = []
    for line, old in known[:PROBES]:
        new = read([line.turned()])[0].confidence
        if old > new + FAR_BETTER / 2:
            return False
        votes.append(_is_far_better(new, old))
    return sum(votes) > len(votes) / 2


def _is_far_better(new: float, old: float) -> bool:
    return new > max(old + FAR_BETTER, LEGIBLE)
