"""Finding a sequence of embeddings among the stored ones, by subsequence dynamic time warping."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Floats, Integers
from inkgrep.numeric.kernels import fastmath_kernel, kernel
from inkgrep.recognition.embeddings import MIDDLE, STEPS, unit
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.matches import as_similarities

# The cosine that it costs to match two frames with one, which lets a place be half to twice as wide.
WARP_COST = 0.15


def coarse_similarities(arrays: PageArrays, runs: Integers, example: Floats, floor: float) -> NDArray[Any]:
    """Each place in the lines of `runs` whose mean cosine with `example`, (frame, dimension), is over `floor`.

    Frames are taken in pairs on both sides, which is a quarter of the work.
    """
    pairs = unit(np.add.reduceat(example, np.arange(0, max(len(example) - 1, 1), 2)))
    return _scan(arrays.embeddings, arrays.first_frames, runs, pairs, floor)


@fastmath_kernel
def warp(embeddings: Floats, example: Floats, start_costs: Floats) -> tuple[Floats, Floats]:
    """For each frame of `embeddings`, the best sum of cosines of a path that ends there, and where that path starts.

    `embeddings` is (dimension, frame), so that the loops over frames use the CPU's vector units.
    """
    count = embeddings.shape[1]
    # Three rows take turns: this frame of the example, and the two before it. Each has two cells of lead.
    cosines = np.zeros((3, count + 2), np.float32)
    sums = np.full((3, count + 2), -1e6, np.float32)
    starts = np.zeros((3, count + 2), np.float32)
    for t in range(count):
        sums[2, t + 1], starts[2, t + 1] = -start_costs[t], t
    half, cost = np.float32(0.5), np.float32(WARP_COST)
    for q in range(len(example)):
        now, last, older = q % 3, (q + 2) % 3, (q + 1) % 3
        here, left, above = cosines[now, 2:], cosines[now, 1:], cosines[last, 2:]
        here[:] = 0
        for d in range(0, len(embeddings), 4):
            c0, c1, c2, c3 = embeddings[d], embeddings[d + 1], embeddings[d + 2], embeddings[d + 3]
            e0, e1, e2, e3 = example[q, d], example[q, d + 1], example[q, d + 2], example[q, d + 3]
            for t in range(count):
                here[t] += e0 * c0[t] + e1 * c1[t] + e2 * c2[t] + e3 * c3[t]
        even, wide, narrow = sums[last, 1:], sums[last], sums[older, 1:]
        from_even, from_wide, from_narrow = starts[last, 1:], starts[last], starts[older, 1:]
        best, start = sums[now, 2:], starts[now, 2:]
        sums[now, :2] = -1e6
        for t in range(count):
            a, b = even[t] + here[t], wide[t] + half * (left[t] + here[t]) - cost
            c = narrow[t] + above[t] + here[t] - cost
            x, y, z = from_even[t], from_wide[t], from_narrow[t]
            best[t] = max(a, b, c)
            start[t] = z if c > max(a, b) else y if b > a else x
    return sums[(len(example) - 1) % 3, 2:], starts[(len(example) - 1) % 3, 2:]


@fastmath_kernel
def _pair_means(embeddings: Bytes) -> Floats:
    """(dimension, pair of frames), from packed embeddings."""
    means = np.empty((2 * embeddings.shape[1], len(embeddings) // 2), np.float32)
    column = np.empty(len(embeddings), np.uint8)
    scale, middle = np.float32(0.5 / STEPS), np.float32(2 * MIDDLE)
    for byte in range(embeddings.shape[1]):
        for t in range(len(embeddings)):
            column[t] = embeddings[t, byte]
        both, high, low = column.view(np.uint16), means[2 * byte], means[2 * byte + 1]
        for t in range(len(both)):
            high[t] = (np.float32(np.int32((both[t] >> 4 & 15) + (both[t] >> 12))) - middle) * scale
            low[t] = (np.float32(np.int32((both[t] & 15) + (both[t] >> 8 & 15))) - middle) * scale
    return means


@kernel
def _scan(embeddings: Bytes, first_frames: Integers, runs: Integers, example: Floats, floor: float) -> NDArray[Any]:
    found = []
    for first_line, end_line in runs:
        offset = first_frames[first_line]
        means = _pair_means(embeddings[offset : first_frames[end_line]])
        sums, starts = warp(means, example, np.zeros(means.shape[1], np.float32))
        for line in range(first_line, end_line):
            begin, end = (first_frames[line] - offset) // 2, (first_frames[line + 1] - offset) // 2
            for t in range(begin, end):
                if sums[t] > floor * len(example) and sums[max(t - 1, begin)] <= sums[t] >= sums[min(t + 1, end - 1)]:
                    found.append((offset + 2 * max(int(starts[t]), begin), offset + 2 * t + 1, sums[t] / len(example)))
    return as_similarities(found)
