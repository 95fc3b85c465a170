import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.recognition.alphabet import BLANK, Alphabet
from inkgrep.recognition.embeddings import pack_embeddings, unit, unpack_embeddings
from inkgrep.recognition.phoc import phoc_of_letters
from inkgrep.recognition.posteriors import (
    COST_UNIT,
    DEAREST,
    UNMARKED_BREAK,
    best_symbols,
    letter_costs,
    pack_posteriors,
)

ALPHABET = Alphabet(["", " ", ",", "A", "a", "b", "\u0301"])


@given(st.integers(0, 10**6))
def test_packing_keeps_each_folded_letter_s_cost(seed):
    logits = np.random.default_rng(seed).normal(0, 4, (12, 7)).astype(np.float32)
    logits[[0, -2], 5] = 30  # Letters at both ends, so that no frame between them is a line's margin.
    posteriors, counts = pack_posteriors(logits, np.array([12]), ALPHABET)
    p = np.exp(logits.astype(float))
    folded = np.column_stack([p[:, 0] + p[:, 6], p[:, 1] + p[:, 2], p[:, 3] + p[:, 4], p[:, 5]])[:-1]
    wanted, stored = -np.log(folded / folded.max(axis=1, keepdims=True)), letter_costs(posteriors, ALPHABET)[:-1]
    assert counts.tolist() == [len(posteriors)]
    assert (np.isfinite(stored) == (wanted < DEAREST)).all()
    assert (abs(stored - wanted)[wanted < DEAREST] <= COST_UNIT / 2 + 1e-3).all()


def test_a_letter_s_spellings_vote_together_and_the_likeliest_is_read():
    logits = np.log(np.float32([[1, 1, 1, 32, 25, 39, 1]] * 2))
    assert ALPHABET.symbols[best_symbols(pack_posteriors(logits, np.array([2]), ALPHABET)[0])[0][0]] == "A"


def test_lines_are_packed_alike_together_and_alone_and_only_a_hyphen_lets_a_word_run_on():
    alphabet, spelt = Alphabet(["", " ", "-", "a"]), [[1, 3, 2, 1], [0, 0], [1, 3, 1, 1]]
    lines = [np.eye(4, dtype=np.float32)[symbols] * 20 for symbols in spelt]
    alone = [pack_posteriors(line, np.array([len(line)]), alphabet)[0] for line in lines]
    together, counts = pack_posteriors(np.concatenate(lines), np.array([4, 2, 4]), alphabet)
    assert together.tolist() == np.concatenate(alone).tolist() and counts.tolist() == list(map(len, alone))
    hyphenated, _, closed = (letter_costs(line, alphabet)[:, BLANK].tolist() for line in alone)
    assert hyphenated == [0, np.inf, 0, 0]
    assert closed == [0, np.inf, np.inf, pytest.approx(-np.log(UNMARKED_BREAK), abs=COST_UNIT)]


def test_four_bits_keep_a_code_s_direction():
    embeddings = unit(np.random.default_rng(0).normal(size=(500, 24)).astype(np.float32))
    assert (unpack_embeddings(pack_embeddings(embeddings)) * embeddings).sum(axis=1).mean() > 0.99


def test_phoc_places_letters_in_halves_and_thirds():
    phoc = phoc_of_letters([0, 1, 2], np.ones(3, np.float32), (2, 3), 3)
    assert phoc.tolist() == [[1, 1, 0], [0, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
