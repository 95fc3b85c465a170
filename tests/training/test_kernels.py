from itertools import groupby, product

import numpy as np
import pytest

from inkgrep.recognition.alignment import align
from inkgrep.search.image.warping import WARP_COST
from inkgrep.training.finetuning.rescoring import likelihood
from inkgrep.training.synthesis.collage import STRAY, seam
from inkgrep.training.tasks.siamese import dtw_weights


@pytest.mark.parametrize("seed", range(5))
def test_likelihood_adds_up_every_path(seed):
    probabilities, text = np.random.default_rng(seed).random((6, 3), np.float32), [1, 1, 2]
    paths = (p for p in product(range(3), repeat=6) if [symbol for symbol, _ in groupby(p) if symbol] == text)
    assert likelihood(probabilities, np.array(text)) == pytest.approx(
        sum(probabilities[range(6), p].prod() for p in paths), 1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_warping_takes_the_cheapest_path(seed):
    cosines = np.random.default_rng(seed).random((4, 5), np.float32)

    def cheapest(y, x):
        if y < 0 or x < 0:
            return (0 if y == x else np.inf), []
        ways = [
            (cheapest(y - down, x - across), WARP_COST * (down != across)) for down, across in ((1, 1), (1, 0), (0, 1))
        ]
        cost, path = min((cost + extra, path) for (cost, path), extra in ways)
        return cost + 1 - cosines[y, x], [*path, [y, x]]

    weights = dtw_weights(cosines, np.array([0, 4]), np.array([0, 5]))
    assert np.argwhere(weights).tolist() == cheapest(3, 4)[1] and weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_alignment_takes_the_cheapest_path(seed):
    costs, text = np.random.default_rng(seed).random((7, 3), np.float32), [1, 1, 2]
    paths = (p for p in product(range(3), repeat=7) if [symbol for symbol, _ in groupby(p) if symbol] == text)
    best = min(paths, key=lambda path: costs[range(7), path].sum())
    runs = [
        np.mean([frame for frame, _ in run]) + 0.5
        for symbol, run in groupby(enumerate(best), lambda at: at[1])
        if symbol
    ]
    assert align(costs, np.array(text)).tolist() == runs


def test_a_seam_goes_round_a_stroke():
    ink = np.zeros((76, 60), np.float32)
    ink[10:25, 25:33] = 1
    path = seam(ink, np.full(76, 30))
    assert ink[range(76), path].sum() == 0 and path[38] == 30 and abs(path - 30).max() <= STRAY
