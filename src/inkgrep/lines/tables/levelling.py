"""Undoing skew, perspective and the curl of a page, so that the cells of a row have one height."""

import math
from itertools import pairwise

import numpy as np

from inkgrep.lines.tables.tokens import Tokens, middles
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel

# Ridge regression: a table's slope is trusted once its lines hold more than this many squared letter widths of it.
RIDGE = 300.0
# In line pitches: the bandwidth of the mean shift, within which two cells are probably level.
BANDWIDTH = 0.12
# A column keeps its neighbour's shift and stretch as firmly as so many of its cells would hold them.
INERTIA, STIFFNESS = 1.0, 4.0
ITERATIONS = 6


def straightened(tokens: Tokens) -> Floats:
    """The tokens' heights, less a slope that varies linearly over the table and is fitted to that of its lines."""
    x, y = middles(tokens), tokens["y"].astype(np.float64)
    x, down = x - x.mean(), (y - y.mean()) / (np.ptp(y) + 1)
    _, line, counts = np.unique(tokens["line"], return_inverse=True, return_counts=True)

    def in_line(values: Floats) -> Floats:
        centred: Floats = values - (np.bincount(line, values) / counts)[line]
        return centred

    terms = np.array([x, x * (down - in_line(down)), x * x / (np.ptp(x) + 1)])
    seen = np.array([in_line(term) for term in terms])
    level: Floats = y - np.linalg.solve(seen @ seen.T + RIDGE * np.eye(len(terms)), seen @ in_line(y)) @ terms
    return level


def aligned(heights: Floats, columns: Integers) -> Floats:
    """Each column shifted and stretched onto those before it. `heights` are in line pitches, column after column."""
    heights, down = heights.copy(), (heights - heights.mean()) / max(heights.std(), 1.0)
    shift = stretch = 0.0
    for start, end in pairwise([*(np.flatnonzero(np.diff(columns)) + 1).tolist(), len(columns)]):
        shift, stretch = _mean_shift(heights[start:end], down[start:end], np.sort(heights[:start]), shift, stretch)
        heights[start:end] += shift + stretch * down[start:end]
    return heights


@kernel
def _mean_shift(heights: Floats, down: Floats, targets: Floats, shift: float, stretch: float) -> tuple[float, float]:
    """Each height is drawn to the nearest target, under a Gaussian kernel. Both are about in rising order."""
    first_shift, first_stretch = shift, stretch
    for _ in range(ITERATIONS):
        pull, torque = INERTIA * (first_shift - shift), STIFFNESS * (first_stretch - stretch)
        mass, moment, nearest = INERTIA, STIFFNESS, 0
        for k in range(len(heights)):
            y = heights[k] + shift + stretch * down[k]
            while nearest + 1 < len(targets) and targets[nearest] + targets[nearest + 1] < 2 * y:
                nearest += 1
            error = targets[nearest] - y
            weight = math.exp(-0.5 * (error / BANDWIDTH) ** 2)
            pull, mass = pull + weight * error, mass + weight
            torque, moment = torque + weight * error * down[k], moment + weight * down[k] ** 2
        shift, stretch = shift + pull / mass, stretch + torque / moment
    return shift, stretch
