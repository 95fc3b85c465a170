import numpy as np
import pytest
from hypothesis import given

from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.embeddings import unit
from inkgrep.recognition.phoc import BY_STRING, LEAST_RATE, PhocHead, regions
from inkgrep.recognition.posteriors import best_symbols, letter_costs
from inkgrep.recognition.transcript import Transcript
from inkgrep.search import phoc_windows as phoc
from tests.search.test_kernels import ALPHABET, SEEDS, random_line


@given(SEEDS)
def test_phoc_windows_pool_the_spread_rates(seed):
    line, head = random_line(seed, 20), PhocHead(2.0, 1.0, 0.8)
    shortfall = letter_costs(line.posteriors, ALPHABET) + best_symbols(line.posteriors)[1][:, None]
    rates = np.stack([np.convolve(2 * np.exp(-column), head.gaussian(), "same") for column in shortfall.T], axis=1)
    rates[:, BLANK] = 0
    wanted = np.array([rates[4 + round(12 * a) : 4 + round(12 * b)].sum(axis=0) for a, b in regions(BY_STRING)])
    pooled = np.empty(wanted.shape, np.float32)
    phoc.pool(phoc.line_sums(Transcript(line, 0, ALPHABET), ALPHABET, head), 4, 12.0, regions(BY_STRING), pooled)
    assert np.allclose(pooled, wanted, rtol=0.07, atol=1e-4)
    flat, truth = pooled.ravel(), np.float32(np.arange(pooled.size) % 5 == GAP)
    entropy = np.where(truth, -np.log(1 - np.exp(-flat - LEAST_RATE)), flat).sum()
    assert phoc._cross_entropy(flat, truth) == pytest.approx(entropy, rel=1e-3)
    assert phoc._cosine(flat, unit(truth)) == pytest.approx(unit(1 - np.exp(-flat)) @ unit(truth), abs=0.02)
