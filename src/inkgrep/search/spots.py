"""Spots: scored spans of frames. Every kind of search gives them, and hits are made from them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Flags, Integers, spans
from inkgrep.kernels import kernel

SPOT = np.dtype([("first", "i8"), ("last", "i8"), ("score", "f8"), ("open_start", "?"), ("open_end", "?")])
"""The addresses of its first and last frame, its probability, and whether its word may go on beyond each."""

Spots: TypeAlias = NDArray[Any]


def make_spots(first: Integers, last: Integers, score: Any, open_start: Any, open_end: Any) -> Spots:
    spots = np.empty(len(first), SPOT)
    spots["first"], spots["last"], spots["score"] = first, last, score
    spots["open_start"], spots["open_end"] = open_start, open_end
    return spots


def scaled(spots: Spots, factors: Any) -> Spots:
    """The spots with their scores multiplied."""
    return make_spots(spots["first"], spots["last"], spots["score"] * factors, spots["open_start"], spots["open_end"])


def union(groups: Sequence[Spots]) -> Spots:
    """One spot for each occurrence, in the order of their addresses."""
    spots = np.concatenate([np.empty(0, SPOT), *groups])
    return spots[distinct(spots["first"], spots["last"], spots["score"])]


def distinct(first: Integers, last: Integers, merit: NDArray[Any]) -> Integers:
    """Which spans no better one shares more than half of its frames with, in the order of their starts."""
    order = np.lexsort((-last, first))  # Of equals, the longer then comes first, and stays.
    return order[_unbeaten(first[order], last[order], merit[order].astype(np.float64))]


@kernel
def _unbeaten(first: Integers, last: Integers, merit: NDArray[np.float64]) -> Flags:
    kept = np.ones(len(first), np.bool_)
    for a in range(len(first)):
        # Each span counts a frame more on both sides: one letter's mark can fall on either of two frames.
        for b in range(a + 1, len(first)):
            shared = min(last[a], last[b]) - first[b] + 3
            if shared <= 1:
                break
            if 2 * shared > min(last[a] - first[a], last[b] - first[b]) + 3:
                kept[a if merit[b] > merit[a] else b] = False
    return kept


def best_overlap(spots: Spots, others: Spots) -> NDArray[np.float64]:
    """For each spot, the best score among the `others` that share a frame with it, or 0."""
    others = others[np.argsort(others["first"])]
    reach = np.maximum.accumulate(others["last"])
    starts, ends = reach.searchsorted(spots["first"]), others["first"].searchsorted(spots["last"], "right")
    counts = (ends - starts).clip(0)
    spot, other, best = np.repeat(np.arange(len(spots)), counts), spans(starts, counts), np.zeros(len(spots))
    np.maximum.at(best, spot, others["score"][other] * (others["last"][other] >= spots["first"][spot]))
    return best
