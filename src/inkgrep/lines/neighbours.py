"""Finding the pairs of points that are close, in bounded memory, without loading SciPy in every worker."""

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, Points

# So many centres are compared at a time.
BATCH = 128


def pairs_within(centres: Points, radii: Floats, points: Points) -> tuple[Integers, Integers]:
    """The numbers of each centre and each point that lies within its radius, by a sweep along x."""
    found = [np.empty((2, 0), np.intp)]
    order = np.argsort(centres[:, 0], kind="stable")
    for start in range(0, len(order), BATCH):
        own = order[start : start + BATCH]
        (x, y), reach = centres[own].T, radii[own]
        near = np.flatnonzero((points[:, 0] >= (x - reach).min()) & (points[:, 0] <= (x + reach).max()))
        squares = (points[near, 0] - x[:, None]) ** 2 + (points[near, 1] - y[:, None]) ** 2
        rows, columns = np.nonzero(squares <= reach[:, None] ** 2)
        found.append(np.array([own[rows], near[columns]]))
    first, second = np.concatenate(found, axis=1)
    return first, second
