"""The coarse scan of the stored embeddings. It takes frames in pairs on both sides, which is a quarter of the work."""

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import fastmath_kernel
from inkgrep.recognition.embeddings import MIDDLE, STEPS, unit
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.image.warping import WARP_COST, warp
from inkgrep.search.places import PLACE, Places

# Of every model's embeddings. The kernels are only vectorised if they are compiled for a fixed number.
DIMENSIONS = 24
# A packed embedding is read as so many 32-bit integers. This picks the low four bits of each byte of one.
CELLS, LOW_BITS = DIMENSIONS // 8, 0x0F0F0F0F


def paired(example: Floats) -> Floats:
    """The direction of each pair of an example's frames. An odd frame at the end joins the last pair."""
    return unit(np.add.reduceat(example, np.arange(0, max(len(example) - 1, 1), 2)))


def similarity_peaks(arrays: PageArrays, runs: Integers, pairs: Floats, floor: float) -> Places:
    """Where in `runs` the mean cosine with an example's `pairs` has a local maximum over `floor`."""
    cells, frames = arrays.embeddings.view(np.uint32).reshape(len(arrays.extents) * CELLS), arrays.first_frames[runs]
    peaks = np.empty((frames[:, 1] - frames[:, 0]).sum() // 2, PLACE)
    return peaks[: _scan(cells, arrays.first_frames, runs, pairs, floor, peaks)].copy()


@fastmath_kernel
def _scan(
    cells: NDArray[np.uint32], first_frames: Integers, runs: Integers, pairs: Floats, floor: float, peaks: Places
) -> int:
    """Fill `peaks`, and return how many there are."""
    found, least = 0, floor * len(pairs)
    for run in range(len(runs)):
        offset = first_frames[runs[run, 0]]
        count = (first_frames[runs[run, 1]] - offset) // 2
        if count == 0:
            continue
        sums, starts = warp(_cosines(cells[offset * CELLS :], count, pairs), np.zeros(count, np.float32), WARP_COST)
        for line in range(runs[run, 0], runs[run, 1]):
            begin, end = (first_frames[line] - offset) // 2, (first_frames[line + 1] - offset) // 2
            own = sums[begin:end]
            for t in range(len(own)):
                if own[t] > least and own[max(t - 1, 0)] <= own[t] >= own[min(t + 1, len(own) - 1)]:
                    peak, found = peaks[found], found + 1
                    peak.first, peak.last = offset + 2 * max(starts[begin + t], begin), offset + 2 * (begin + t) + 1
                    peak.similarity = own[t] / len(pairs)
    return found


@fastmath_kernel
def _cosines(cells: NDArray[np.uint32], count: int, pairs: Floats) -> Floats:
    """(example's pair, stored pair): the dot products of `pairs` with the means of `count` packed pairs of frames."""
    # Transposed, and with each pair's levels added: a byte for each dimension, the even and the odd ones apart.
    even, odd = np.empty((CELLS, count), np.uint32), np.empty((CELLS, count), np.uint32)
    for t in range(count):
        for cell in range(CELLS):
            a, b = cells[np.uint64(2 * CELLS * t + cell)], cells[np.uint64(2 * CELLS * t + CELLS + cell)]
            even[cell, t], odd[cell, t] = (a >> 4 & LOW_BITS) + (b >> 4 & LOW_BITS), (a & LOW_BITS) + (b & LOW_BITS)
    cosines, scale = np.empty((len(pairs), count), np.float32), np.float32(0.5 / STEPS)
    for row in range(len(pairs)):
        weights, zero = pairs[row], np.float32(0)
        for dimension in range(DIMENSIONS):
            zero += np.float32(2 * MIDDLE) * weights[dimension]
        for t in range(count):
            total = -zero
            for cell in range(CELLS):
                for byte in range(4):
                    total += weights[8 * cell + 2 * byte] * np.float32(np.int32(even[cell, t] >> 8 * byte & 255))
                    total += weights[8 * cell + 2 * byte + 1] * np.float32(np.int32(odd[cell, t] >> 8 * byte & 255))
            cosines[row, t] = total * scale
    return cosines
