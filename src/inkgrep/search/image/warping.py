"""Subsequence dynamic time warping, which finds an example's frames anywhere among other frames."""

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import fastmath_kernel

# The cosine that it costs to match two frames with one, which lets a place be half to twice as wide.
WARP_COST = 0.15
# The score of a path that does not exist. It is finite, since fastmath assumes that all numbers are.
IMPOSSIBLE = -1e6


@fastmath_kernel
def warp(scores: Floats, start_costs: Floats, warp_cost: float) -> tuple[Floats, Integers]:
    """For each frame, the highest sum of `scores` of a path that ends there, and the frame where that path starts.

    `scores` is (example's frame, frame). Each step matches one frame with one, one with two, or two with one.
    No cell depends on its own row, so the loop over frames is vectorised.
    """
    rows, count = scores.shape
    # A ring buffer of this row and the two before it. Cell t is for the paths that end just before frame t.
    sums, starts = np.empty((3, count + 1), np.float32), np.empty((3, count + 1), np.int32)
    for t in range(count):
        sums[1, t], starts[1, t], sums[2, t], starts[2, t] = IMPOSSIBLE, 0, -start_costs[t], t
    half, cost = np.float32(0.5), np.float32(warp_cost)
    for row in range(rows):
        now, last, older = row % 3, (row + 2) % 3, (row + 1) % 3
        # The first frame has none before it, so the loop starts at the second.
        first = scores[row, 0] + max(sums[last, 0], sums[older, 0] + scores[max(row - 1, 0), 0] - cost)
        sums[now, 0], starts[now, 0], sums[now, 1], starts[now, 1] = IMPOSSIBLE, 0, first, 0
        here, left, above = scores[row, 1:], scores[row], scores[max(row - 1, 0), 1:]
        before_even, before_wide, before_narrow = sums[last, 1:], sums[last], sums[older, 1:]
        even_starts, wide_starts, narrow_starts = starts[last, 1:], starts[last], starts[older, 1:]
        best, start = sums[now, 2:], starts[now, 2:]
        for t in range(count - 1):
            even, from_even = before_even[t] + here[t], even_starts[t]
            wide, from_wide = before_wide[t] + half * (left[t] + here[t]) - cost, wide_starts[t]
            narrow, from_narrow = before_narrow[t] + above[t] + here[t] - cost, narrow_starts[t]
            best[t] = max(even, wide, narrow)
            start[t] = from_narrow if narrow > max(even, wide) else from_wide if wide > even else from_even
    return sums[(rows - 1) % 3, 1:], starts[(rows - 1) % 3, 1:]
