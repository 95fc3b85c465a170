import json
import re
from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import softmax

from inkgrep.model import CONFIG, RUNNING_FILES, Model, write_model
from inkgrep.numeric.logistic import probability
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import LINE, PAGE, PageArrays
from inkgrep.recognition.posteriors import letter_costs, pack_posteriors
from inkgrep.search.query.regex import regex_automaton
from inkgrep.search.query.words import words_automaton
from inkgrep.search.text.features import MOST_SURPRISAL, kind_of, measure, surprisal, text_features
from inkgrep.search.text.forward import match_probabilities
from inkgrep.search.text.letters import budget, cheapest, widest_budget
from inkgrep.search.text.viterbi import best_paths

SHIPPED = Alphabet.of(Model())
ONE_LINE = np.array([[0, 1]])


def line_of(logits, alphabet, confidence=0.9):
    frames = len(logits)
    posteriors, counts = pack_posteriors(np.float32(logits), np.array([frames]), alphabet)
    pages, lines = np.array([(99, 99, 1, confidence)], PAGE), np.array([(10, 2, frames, counts[0])], LINE)
    return PageArrays(pages, lines, np.zeros((2, 2)), posteriors, np.ones(frames), np.zeros((frames, 12)))


def written(text, noise=0.0, seed=0, confidence=0.9):
    """A line that spells `text` with a blank after each letter."""
    symbols = [SHIPPED.symbols.index(symbol) for letter in f"{text} " for symbol in (letter, "")]
    logits = 14 * np.eye(len(SHIPPED.symbols))[symbols]
    return line_of(logits + np.random.default_rng(seed).normal(0, noise, logits.shape), SHIPPED, confidence)


def automaton_of(query, alphabet=SHIPPED):
    if query[0] == "/":
        return regex_automaton(query[1:-1], alphabet)
    return words_automaton(query, alphabet)


def scored(line, query, model=None):
    """The cost and the score of each match."""
    model = model or Model()
    automaton = automaton_of(query, Alphabet.of(model))
    paths = cheapest(best_paths(line, ONE_LINE, automaton, widest_budget(automaton.length)))
    features = text_features(measure(line, paths, automaton), automaton)
    return paths["cost"], probability(model.config["calibration"][kind_of(automaton)], features)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("query", "pattern"), [("ab", " ab "), ("aa", " aa "), ("a?", r" a\w "), ("a b", " a +b ")])
def test_the_forward_algorithm_adds_up_every_path(query, pattern, seed, monkeypatch):
    monkeypatch.setattr("inkgrep.search.text.forward.BEAM", 30.0)
    alphabet = Alphabet(["", " ", "a", "b"])
    logits = np.random.default_rng(seed).normal(0, 0.8, (5, 4))
    logits[[0, 3], 2] += 4  # Letters at both ends, so that no gap counts as a blank there.
    line, automaton = line_of(logits, alphabet), automaton_of(query, alphabet)
    frames = softmax(-letter_costs(line.posteriors, alphabet)[:-1], axis=1)
    wanted = sum(
        frames[range(4), path].prod()
        for path in product(range(4), repeat=4)
        if re.search(pattern, f" {''.join(alphabet.letters[letter] for letter, _ in groupby(path))} ")
    )
    paths = np.sort(best_paths(line, ONE_LINE, automaton, 30), order="cost")[:1]
    assert match_probabilities(line, paths, automaton) == pytest.approx([wanted], rel=0.05)


@pytest.mark.parametrize("query", ["martin", "li", "1902", "jean martin", "*tin", "m?rt*n", "28", "/mar[ct]in/"])
def test_no_match_that_costs_more_than_the_budget_reaches_the_score(query):
    texts = ("jean martin li 1902", "jean marcin le 1907", "jeanne matin lu 190")
    for seed, (text, confidence) in enumerate(product(texts, (0.5, 0.85, 0.99))):
        for cost, score in zip(*scored(written(text, 3.5, seed, confidence), query), strict=True):
            assert cost <= budget(Model(), automaton_of(query), score)


def test_each_query_has_the_regression_of_its_kind():
    kinds = {
        "word": ["anna", "4th", "mrs", "j??n", "???", "/ann?a|marie/"],
        "number": ["7", "28", "1902", "19??", "/190[5-8]/"],
        "phrase": ["anna maria", "12 mai"],
        "part": ["*burg", "19*"],
    }
    assert {kind: [q for q in queries if kind_of(automaton_of(q)) == kind] for kind, queries in kinds.items()} == kinds


def test_surprisal_is_that_of_the_likeliest_spelling():
    alphabet = Alphabet(["", " ", "a", "b"], bigram_counts={" a": 6, "ab": 16, "b ": 4})
    ab, ba = -np.log([7 / 10 * 17 / 20 * 5 / 8, 1 / 10 * 1 / 8 * 1 / 20])
    wanted = {"ab": ab, "ba": ba, "/ba|ab/": ab, "ba" * 20: MOST_SURPRISAL}
    assert {query: surprisal(automaton_of(query, alphabet)) for query in wanted} == pytest.approx(wanted, 1e-4)


def test_a_model_of_format_2_scores_as_it_did(tmp_path):
    """The weights and the formula are those of release 0.2.0."""
    word = [4.3088, -0.0303, -1.9866, -0.765, -2.094, -2.3847, -7.7076, 2.0798]
    kept = ("symbols", "code_size", "widths", "phoc")
    config = {key: Model().config[key] for key in kept} | {"format": 2, "calibration": {"word": word}}
    files = {name: Model().read(name) for name in RUNNING_FILES} | {CONFIG: json.dumps(config).encode()}
    old, line = write_model(tmp_path / "old", files), written("faure 1902")
    for query, cost, length in (("faure", 0, 5), ("favre", 1, 5), ("1902", 0, 4), ("favre 1902", 1, 9)):
        features = [1, cost, cost / length, np.log1p(cost), 1 / length, 0, 0.1, 0.1 * np.log1p(cost)]
        assert scored(line, query, old)[1].max() == pytest.approx(1 / (1 + np.exp(-np.dot(word, features))))
