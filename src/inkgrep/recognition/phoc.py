"""The pyramidal histogram of characters: which letters lie in which half, third, ... of a window.

The PHOC head turns the stored letter probabilities into a rate for each frame and letter. A region holds
a letter with the probability 1 - exp(-its summed rate), so prefix sums give any window's PHOC.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers

BY_STRING, BY_EXAMPLE = (1, 2, 3), (2, 3, 4, 5)
"""The levels that Davis et al. compare in each kind of search."""

# The head's table of rates has this many steps to a nat, and covers more nats than a stored letter can have.
RATES_A_NAT, NATS = 8, 16
# Frames to either side over which a rate is spread.
REACH = 3
LEAST_RATE = 0.01
"""Is added to each region's rate, so that no letter is ever impossible."""


@dataclass(frozen=True)
class PhocHead:
    """A letter of probability p in a frame adds gain × p ** temper to the rates there, spread by a Gaussian."""

    gain: float
    temper: float
    spread: float
    """The Gaussian's standard deviation, in frames."""

    def rates(self) -> Floats:
        """By a letter's negative log-probability, in steps of 1 / RATES_A_NAT."""
        return (self.gain * np.exp(-self.temper * np.arange(NATS * RATES_A_NAT) / RATES_A_NAT)).astype(np.float32)

    def gaussian(self) -> Floats:
        weights = np.exp(-0.5 * (np.arange(-REACH, REACH + 1) / self.spread) ** 2)
        return (weights / weights.sum()).astype(np.float32)


def regions(levels: Sequence[int]) -> Floats:
    """(region, 2): where each starts and ends, as shares of the window."""
    return np.array([(part / level, (part + 1) / level) for level in levels for part in range(level)], np.float32)


def phoc_of_letters(
    letters: Sequence[int] | Integers, widths: Floats, levels: Sequence[int], alphabet_size: int
) -> Floats:
    """(..., region, letter) for letters and their widths, both (..., position).

    A letter counts in a region if they share half of the narrower of the two.
    """
    shares = (widths / widths.sum(axis=-1, keepdims=True))[..., None, :]
    ends = shares.cumsum(axis=-1)
    starts, stops = regions(levels).T[:, :, None]
    shared = np.minimum(ends, stops) - np.maximum(ends - shares, starts)
    counts = shared >= np.minimum(shares, stops - starts) / 2 - 1e-6
    return np.minimum(counts.astype(np.float32) @ np.eye(alphabet_size, dtype=np.float32)[letters], 1)
