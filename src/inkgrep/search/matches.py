"""Matches: scored spans of frames. Every kind of search gives them, and hits are made from them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Flags, Integers, concatenate, spans
from inkgrep.numeric.kernels import kernel

MATCH = np.dtype(
    [
        *(("first", "i8"), ("last", "i8")),  # Frame ids.
        ("score", "f8"),  # Its probability.
        *(("open_start", "?"), ("open_end", "?")),  # Whether its word may go on beyond each end.
        ("form", "O"),  # The other spelling or form that it matched, or "".
        ("partners", "O"),  # The first and last frame id of each other term of a NEAR, or None.
    ]
)

Matches: TypeAlias = NDArray[Any]


def make_matches(first: Integers, last: Integers, score: Any, open_start: Any, open_end: Any) -> Matches:
    matches = np.empty(len(first), MATCH)
    matches["first"], matches["last"], matches["score"] = first, last, score
    matches["open_start"], matches["open_end"] = open_start, open_end
    matches["form"] = ""
    return matches


def scaled(matches: Matches, factors: Any) -> Matches:
    """The matches with their scores multiplied."""
    matches = matches.copy()
    matches["score"] *= factors
    return matches


def union(groups: Sequence[Matches]) -> Matches:
    """One match for each occurrence, in the order of their frame ids."""
    matches = concatenate(groups, MATCH)
    return matches[distinct(matches["first"], matches["last"], matches["score"])]


def score_to_beat(matches: Matches, limit: int | None) -> float:
    """What a further match must score to be among the best `limit` and one more. 0 while there is room."""
    if limit is None or len(matches) <= limit:
        return 0.0
    return float(np.partition(matches["score"], -limit - 1)[-limit - 1])


def distinct(first: Integers, last: Integers, scores: NDArray[Any]) -> Integers:
    """Non-maximum suppression: the spans that share at most half with any better one, in the order of their starts."""
    order = np.lexsort((-last, first))  # Of equals, the longer then comes first, and stays.
    return order[_unsuppressed(first[order], last[order], scores[order].astype(np.float64))]


@kernel
def _unsuppressed(first: Integers, last: Integers, scores: NDArray[np.float64]) -> Flags:
    kept = np.ones(len(first), np.bool_)
    for a in range(len(first)):
        # Each span counts a frame more on both sides: a letter's CTC spike can fall on either of two frames.
        for b in range(a + 1, len(first)):
            shared = min(last[a], last[b]) - first[b] + 3
            if shared <= 1:
                break
            if 2 * shared > min(last[a] - first[a], last[b] - first[b]) + 3:
                kept[a if scores[b] > scores[a] else b] = False
    return kept


def overlapping(matches: Matches, others: Matches) -> tuple[Integers, Integers]:
    """The positions of each match and each of the `others` that share a frame."""
    order = np.argsort(others["first"])
    firsts, lasts = others["first"][order], others["last"][order]
    starts = np.maximum.accumulate(lasts).searchsorted(matches["first"])
    counts = (firsts.searchsorted(matches["last"], "right") - starts).clip(0)
    match, other = np.repeat(np.arange(len(matches)), counts), spans(starts, counts)
    do_overlap = lasts[other] >= matches["first"][match]
    return match[do_overlap], order[other[do_overlap]]


def best_overlap(matches: Matches, others: Matches) -> NDArray[np.float64]:
    """For each match, the best score among the `others` that share a frame with it, or 0."""
    (match, other), best = overlapping(matches, others), np.zeros(len(matches))
    np.maximum.at(best, match, others["score"][other])
    return best
