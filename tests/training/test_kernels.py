from itertools import groupby, product

import numpy as np
import pytest

from inkgrep.recognition.alphabet import Alphabet
from inkgrep.search.image.warping import WARP_COST
from inkgrep.training.finetuning.rescoring import confident_runs, likelihood, rescore, tokens_of
from inkgrep.training.synthesis.collage import STRAY, seam
from inkgrep.training.tasks.siamese import matching


@pytest.mark.parametrize("seed", range(5))
def test_likelihood_adds_up_every_path(seed):
    probabilities, text = np.random.default_rng(seed).random((6, 3), np.float32), [1, 1, 2]
    paths = (p for p in product(range(3), repeat=6) if [symbol for symbol, _ in groupby(p) if symbol] == text)
    assert likelihood(probabilities, np.array(text)) == pytest.approx(
        sum(probabilities[range(6), p].prod() for p in paths), 1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_matching_takes_the_cheapest_path(seed):
    cosines = np.random.default_rng(seed).random((4, 5), np.float32)

    def cheapest(y, x):
        if y < 0 or x < 0:
            return (0 if y == x else np.inf), []
        ways = [
            (cheapest(y - down, x - across), WARP_COST * (down != across)) for down, across in ((1, 1), (1, 0), (0, 1))
        ]
        cost, path = min((cost + extra, path) for (cost, path), extra in ways)
        return cost + 1 - cosines[y, x], [*path, [y, x]]

    weights = matching(cosines, np.array([0, 4]), np.array([0, 5]))
    assert np.argwhere(weights).tolist() == cheapest(3, 4)[1] and weights.sum() == pytest.approx(1)


def test_a_seam_goes_round_a_stroke():
    ink = np.zeros((76, 60), np.float32)
    ink[10:25, 25:33] = 1
    path = seam(ink, np.full(76, 30))
    assert ink[range(76), path].sum() == 0 and path[38] == 30 and abs(path - 30).max() <= STRAY


def test_a_doubtful_word_is_spelt_as_its_language_would():
    alphabet = Alphabet(["", " ", "T", *"abcdefghijklmnopqrstuvwxyz"])
    frames = [alphabet.symbols.index(s) for letter in "Thcir house would have been" for s in (letter, "")]
    logits = 12 * np.eye(len(alphabet.symbols), dtype=np.float32)[frames]
    logits[4, alphabet.symbols.index("e")] = 11
    rescore([tokens := tokens_of(logits, alphabet)], alphabet)
    assert list(confident_runs(tokens)) == [(0, len(frames), "Their house would have been")]
