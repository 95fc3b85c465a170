from itertools import combinations, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.lines.energy import Energy

ELEMENTS, LABELS = 6, 3


def random_energy(rng):
    pairs = np.array([pair for pair in combinations(range(ELEMENTS), 2) if rng.random() < 0.4], int).reshape(-1, 2)
    data = rng.integers(0, 12, (ELEMENTS, LABELS)) / 4
    data[:, 1:][rng.random((ELEMENTS, LABELS - 1)) < 0.15] = np.inf
    return Energy(data, pairs, rng.integers(0, 6, len(pairs)) / 4, rng.integers(0, 12, LABELS) / 4)


def best_expansion(energy, labels, alpha):
    return min(energy.of(np.where(moves, alpha, labels)) for moves in product([False, True], repeat=ELEMENTS))


@given(st.integers(0, 10**6))
def test_an_expansion_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    energy, alpha = random_energy(rng), int(rng.integers(LABELS))
    labels = (energy.data + 9 * rng.random(energy.data.shape)).argmin(axis=1)
    reached = min(energy.of(labels), energy.of(energy.expand(labels, alpha)))
    assert reached == best_expansion(energy, labels, alpha)


def test_minimising_nearly_always_finds_the_true_minimum():
    exact = 0
    for seed in range(40):
        energy = random_energy(np.random.default_rng(seed))
        labels = energy.minimise()
        assert all(best_expansion(energy, labels, alpha) == energy.of(labels) for alpha in range(LABELS))
        exact += energy.of(labels) == min(energy.of(np.array(each)) for each in product(range(LABELS), repeat=ELEMENTS))
    assert exact >= 36
