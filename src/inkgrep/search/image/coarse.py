"""The coarse scan of the stored embeddings. It takes frames in pairs on both sides, which is a quarter of the work."""

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers, offsets
from inkgrep.numeric.kernels import fastmath_kernel
from inkgrep.recognition.embeddings import DIMENSIONS, MIDDLE, STEPS, unit
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.image.warping import IMPOSSIBLE, WARP_COST, warp
from inkgrep.search.places import Places, make_places

# A packed embedding is read as so many 32-bit integers. This picks the low four bits of each byte of one.
CELLS, LOW_BITS = DIMENSIONS // 8, 0x0F0F0F0F
# Impassable columns after each run. A path skips at most one.
PADDING = 2


def paired(example: Floats) -> Floats:
    """The direction of each pair of an example's frames. An odd frame at the end joins the last pair."""
    return unit(np.add.reduceat(example, np.arange(0, max(len(example) - 1, 1), 2)))


def similarity_peaks(arrays: PageArrays, runs: Integers, pairs: Floats, floor: float) -> Places:
    """Where in `runs` the mean cosine with an example's `pairs` has a local maximum over `floor`."""
    # The runs are laid end to end, a column for each pair of frames, since vectorised loops are slow to start.
    firsts, ends = arrays.first_frames[runs].T
    columns = offsets((ends - firsts) // 2 + PADDING)
    cells = arrays.embeddings.view(np.uint32).reshape(len(arrays.extents) * CELLS)
    cosines = _cosines(_pair_sums(cells, np.ascontiguousarray(firsts), columns), pairs)
    cosines[:, columns[1:, None] - PADDING + np.arange(PADDING)] = IMPOSSIBLE
    sums, starts = warp(cosines, np.zeros(columns[-1], np.float32), WARP_COST)

    peaks = np.flatnonzero(sums > floor * len(pairs))
    peaks = peaks[(sums[peaks - 1] <= sums[peaks]) & (sums[peaks] >= sums[peaks + 1])]
    run = columns.searchsorted(peaks, "right") - 1
    last = firsts[run] + 2 * (peaks - columns[run]) + 1
    # A place is cut off at the start of the line that it ends in.
    line_starts = arrays.first_frames[arrays.first_frames.searchsorted(last, "right") - 1]
    return make_places(np.maximum(last - 1 - 2 * (peaks - starts[peaks]), line_starts), last, sums[peaks] / len(pairs))


@fastmath_kernel
def _pair_sums(cells: NDArray[np.uint32], first_frames: Integers, columns: Integers) -> NDArray[np.uint32]:
    """(part, column): the summed levels of each pair of frames, for runs that start at these frames and columns.

    A sum takes a byte, so each cell gives two parts: one with its four even dimensions, and one with the odd ones.
    """
    levels = np.empty((2 * CELLS, columns[-1]), np.uint32)
    for run in range(len(first_frames)):
        own, start = cells[first_frames[run] * CELLS :], columns[run]
        # Unsigned indices are not checked for wrapping around, which would keep the loop from being vectorised.
        for t in range(columns[run + 1] - PADDING - start):
            for cell in range(CELLS):
                a, b = own[np.uint64(2 * CELLS * t + cell)], own[np.uint64(2 * CELLS * t + CELLS + cell)]
                levels[2 * cell, np.uint64(start + t)] = (a >> 4 & LOW_BITS) + (b >> 4 & LOW_BITS)
                levels[2 * cell + 1, np.uint64(start + t)] = (a & LOW_BITS) + (b & LOW_BITS)
    return levels


@fastmath_kernel
def _cosines(levels: NDArray[np.uint32], pairs: Floats) -> Floats:
    """(example's pair, column): the dot products of `pairs` with the mean embeddings that `levels` stand for."""
    cosines = np.empty((len(pairs), levels.shape[1]), np.float32)
    for row in range(len(pairs)):
        weights, zero = pairs[row], np.float32(0)
        for dimension in range(DIMENSIONS):
            zero += np.float32(2 * MIDDLE) * weights[dimension]
        for t in range(levels.shape[1]):
            total = -zero
            for part in range(2 * CELLS):
                for byte in range(4):
                    level = np.float32(np.int32(levels[part, t] >> 8 * byte & 255))
                    total += weights[8 * (part // 2) + 2 * byte + part % 2] * level
            cosines[row, t] = total * np.float32(0.5 / STEPS)
    return cosines
