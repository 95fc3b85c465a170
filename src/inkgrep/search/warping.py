"""Finding a run of appearance codes among the stored ones, by dynamic time warping."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from inkgrep.arrays import Floats, Integers
from inkgrep.lines.line import FRAMES_A_CODE
from inkgrep.reading.readings import CODE_SCALE, Readings

LIKENESS = np.dtype([("first", np.int64), ("last", np.int64), ("likeness", np.float32)])
"""The first and last frame of a place, and the mean cosine of its codes with the example's."""

# The cosine that it costs to match two codes with one, which lets a place be half to twice as wide.
WARP_COST = 0.12
_PAD = 2


def find_likenesses(readings: Readings, runs: Integers, example: Floats, floor: float) -> NDArray[Any]:
    """Each place within a line of `runs` that is more like `example`, (code, dimension), than `floor`."""
    found: NDArray[Any] = _scan(
        readings.codes, readings.first_frames, runs, example / np.float32(CODE_SCALE), floor
    )
    return found


@njit(cache=True, nogil=True, fastmath=True)
def planes(codes: NDArray[np.int8]) -> Floats:
    """(dimension, code), which lets the loops over codes use the CPU's vector units."""
    turned = np.empty(codes.shape[::-1], np.float32)
    for t in range(len(codes)):
        for d in range(codes.shape[1]):
            turned[d, t] = codes[t, d]
    return turned


@njit(cache=True, nogil=True, fastmath=True)
def project(turned: Floats, vector: Floats, out: Floats) -> None:
    """The dot product of each code with `vector`, whose length is a multiple of four."""
    out[:] = 0
    for d in range(0, len(vector), 4):
        a, b, c, e = turned[d], turned[d + 1], turned[d + 2], turned[d + 3]
        wa, wb, wc, we = vector[d], vector[d + 1], vector[d + 2], vector[d + 3]
        for t in range(len(out)):
            out[t] += wa * a[t] + wb * b[t] + wc * c[t] + we * e[t]


@njit(cache=True, nogil=True, fastmath=True)
def warp(turned: Floats, example: Floats) -> tuple[Floats, Floats]:
    """For each code, the best sum of cosines of a path that ends there, and where that path starts."""
    count = turned.shape[1]
    # Three rows take turns: this code of the example, and the two before it.
    cosines = np.zeros((3, count + _PAD), np.float32)
    sums = np.full((3, count + _PAD), -1e6, np.float32)
    starts = np.zeros((3, count + _PAD), np.float32)
    sums[2, 1:] = 0
    starts[2] = np.arange(-1, count + 1)
    half, cost = np.float32(0.5), np.float32(WARP_COST)
    for q in range(len(example)):
        now, last, older = q % 3, (q + 2) % 3, (q + 1) % 3
        project(turned, example[q], cosines[now, _PAD:])
        here, left, above = cosines[now, 2:], cosines[now, 1:], cosines[last, 2:]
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
    return sums[(len(example) - 1) % 3, _PAD:], starts[(len(example) - 1) % 3, _PAD:]


@njit(cache=True, nogil=True)
def _scan(
    codes: NDArray[np.int8], first_frames: Integers, runs: Integers, example: Floats, floor: float
) -> NDArray[Any]:
    found = []
    for first_line, end_line in runs:
        offset = first_frames[first_line] // FRAMES_A_CODE
        sums, starts = warp(planes(codes[offset : first_frames[end_line] // FRAMES_A_CODE]), example)
        for line in range(first_line, end_line):
            begin, end = (
                first_frames[line] // FRAMES_A_CODE - offset,
                first_frames[line + 1] // FRAMES_A_CODE - offset,
            )
            for t in range(begin, end):
                if (
                    sums[t] > floor * len(example)
                    and sums[max(t - 1, begin)] <= sums[t] >= sums[min(t + 1, end - 1)]
                ):
                    first = offset + max(int(starts[t]), begin)
                    found.append(
                        (first * FRAMES_A_CODE, (offset + t + 1) * FRAMES_A_CODE - 1, sums[t] / len(example))
                    )
    return as_likenesses(found)


@njit(cache=True, nogil=True)
def as_likenesses(found: list[tuple[int, int, Any]]) -> NDArray[Any]:
    places = np.empty(len(found), LIKENESS)
    for k in range(len(found)):
        places[k].first, places[k].last, places[k].likeness = found[k]
    return places
