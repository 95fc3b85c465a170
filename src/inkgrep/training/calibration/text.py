"""Trials of text queries: words, numbers, phrases and parts of words, both present and absent.

A score is meant for someone who does not know whether the word is there, so absent queries count as well.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from inkgrep.language.text import words_of
from inkgrep.library import MIN_SCORE
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.numeric.logistic import Weights, probability
from inkgrep.recognition.recall import recall_features
from inkgrep.search.query.words import words_automaton
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.search.text.features import measure
from inkgrep.search.text.letters import cheapest, widest_budget, with_features
from inkgrep.search.text.viterbi import best_paths
from inkgrep.system.threads import parallel_map
from inkgrep.training.calibration.aligned_truth import AlignedTruth
from inkgrep.training.calibration.regression import Trial

_FIT = ("posterior_cost", "log_posterior_cost", "greedy_cost_per_letter")
_VITERBI_AND_PAGE = ("cost", "log_cost", "page_error")
FEATURES = {
    "number": (*_FIT, "brevity"),
    "phrase": (*_FIT, *_VITERBI_AND_PAGE, "log_posterior_cost_by_legibility", "log_length"),
    "word": (
        *(*_FIT, *_VITERBI_AND_PAGE, "log_posterior_cost_by_legibility", "posterior_cost_per_letter"),
        *("brevity", "log_length", "surprisal"),
    ),
    "part": (*_VITERBI_AND_PAGE, "cost_per_letter", "greedy_cost_per_letter", "page_error_by_log_cost", "brevity"),
}
"""The features that each regression is fitted with. Numbers are few, and support only a few."""

# The prior: for each query that is there, people search for so many unrelated names that are not,
ABSENT_ODDS = 0.7
# and for so many that are one edit from it: another spelling, or the next year. NEAR_MISSES are tried for each.
NEAR_MISS_ODDS, NEAR_MISSES = {"word": 0.1, "phrase": 0.5, "number": 5.0, "part": 0.0}, 2
# An absent word is taken to be searched for among this many others, some sixty pages, however many were held out.
USUAL_COLLECTION = 12_000
# Nobody searches for the commonest words, so a query counts for at most this many occurrences.
MANY = 10
# Matches that cost more nats than this are nearly all wrong, are slow to find, and hardly move the fit.
DEAREST_MATCH = 18.0
# A part of a word has up to this many letters, with the gaps at its ends. Short ones are drawn more often.
LONGEST_PART = 8
# Recall is measured on up to so many words of each page, of at least so many letters.
WORDS_A_PAGE, SHORTEST_WORD = 50, 3


def bigram_counts(texts: Iterable[str]) -> Counter[str]:
    """The letter pairs of each distinct word, with a space at both its ends."""
    words = {word for text in texts for word in words_of(text)}
    return Counter(a + b for word in words for a, b in pairwise(f" {word} "))


def query_of(pattern: str) -> str:
    """The query for a pattern, which is letters in which a space stands for a word's end."""
    return f"*{pattern}*".replace("* ", "").replace(" *", "")


def part_of(rng: Generator, word: str, longest: int) -> str:
    length = int(rng.integers(1, longest + 1))
    start = rng.integers(max(1, len(word) + 1 - length))
    return word[start : start + length]


def text_trials(truth: AlignedTruth, other_texts: Sequence[str], count: int) -> Iterator[Trial]:
    """Up to `count` present queries of each kind, and absent ones. `other_texts` supply names that are absent."""
    rng, words = np.random.default_rng(0), truth.text.split()
    parts = (part_of(rng, f" {word} ", int(rng.integers(3, LONGEST_PART + 1))) for word in words)
    patterns = {
        "word": _sample(rng, (f" {word} " for word in words if word.isalpha()), count),
        "number": _sample(rng, (f" {word} " for word in words if word.isdigit()), count),
        "phrase": _sample(rng, (f" {first} {second} " for first, second in pairwise(words)), count // 2),
        "part": _sample(rng, (part for part in parts if part.strip() and part.count(" ") < 2), count // 2),
    }
    for kind, own in patterns.items():
        own = [pattern for pattern in own if pattern in truth.text]  # A pair may span two lines.
        yield from parallel_map(partial(_present, truth), own)
        yield from near_miss_trials(truth, rng, own, NEAR_MISS_ODDS[kind])
    names = _sample(rng, (name for name in _names(truth, other_texts) if name not in truth.text), count)
    weight = ABSENT_ODDS * len(patterns["word"]) / max(len(names), 1) * USUAL_COLLECTION / len(words)
    yield from parallel_map(lambda name: _absent(truth, name, np.ones(len(truth.sets), bool), weight), names)


def near_miss_trials(truth: AlignedTruth, rng: Generator, patterns: Sequence[str], odds: float) -> list[Trial]:
    """Absent queries that are one edit from present ones, each searched for in the collection of its original."""
    queries, copies = [], math.ceil(odds * NEAR_MISSES)
    for pattern in [*patterns] * copies:
        pages, _ = truth.collection(truth.places(pattern), 0)
        edited = _edited(rng, pattern, truth.text)
        if edited.strip() and not pages[truth.pages_of(truth.places(edited))].any():
            queries.append((edited, pages))
    return parallel_map(lambda query: _absent(truth, *query, odds * len(patterns) / len(queries)), queries)


def _sample(rng: Generator, patterns: Iterable[str], count: int) -> list[str]:
    distinct = sorted(set(patterns))
    return [distinct[k] for k in rng.permutation(len(distinct))[:count]]


def _edited(rng: Generator, pattern: str, text: str) -> str:
    """With another digit in place of one; or with one letter of `text` put in, or one changed or left out."""
    at = int(rng.choice([k for k, letter in enumerate(pattern) if letter != " "]))
    if pattern[at].isdigit():
        return f"{pattern[:at]}{rng.integers(10)}{pattern[at + 1 :]}"
    letter = text[rng.integers(len(text))].strip()
    return re.sub(" +", " ", pattern[:at] + (pattern[at] + letter, letter, "")[rng.integers(3)] + pattern[at + 1 :])


def _present(truth: AlignedTruth, pattern: str) -> Trial:
    pages, places = truth.collection(truth.places(pattern), 0)
    return Trial.of(truth, _search(truth, pattern, pages), places, MANY)


def _absent(truth: AlignedTruth, pattern: str, pages: Flags, weight: float) -> Trial:
    unscored = _search(truth, pattern, pages)
    if unscored.kind == "number":  # Unlike a name, it may well stand in writing that was not transcribed.
        unscored = unscored[truth.judge(unscored.matches, truth.places(pattern))[0]]
    return Trial(unscored.kind, unscored.features, np.zeros(len(unscored.matches), bool), weight)


def _search(truth: AlignedTruth, pattern: str, pages: Flags) -> UnscoredMatches:
    arrays, alphabet = truth.arrays, truth.alphabet
    automaton = words_automaton(alphabet.reordered(query_of(pattern)), alphabet)
    runs = np.column_stack([arrays.first_lines[:-1], arrays.first_lines[1:]])[pages & (arrays.pages["lines"] > 0)]
    paths = cheapest(best_paths(arrays, runs, automaton, min(widest_budget(automaton.length), DEAREST_MATCH)))
    return with_features(paths, measure(arrays, paths, automaton), automaton)


def _names(truth: AlignedTruth, texts: Sequence[str]) -> Iterator[str]:
    """Patterns for the capitalised words of `texts` or, if the script has no capitals, for all their words."""
    written = [word for text in texts for word in text.split()]
    for word in words_of(" ".join([word for word in written if word.istitle()] or written)):
        if word.isalpha() and set(word) <= truth.alphabet.numbers.keys():
            yield f" {word} "


def recall_trials(truth: AlignedTruth, calibration: Mapping[str, Weights]) -> list[Trial]:
    """For each page, which of a sample of its words a search at the default threshold finds."""
    rng, features = np.random.default_rng(0), recall_features(truth.arrays)
    words = [(word, place) for word in sorted(set(truth.text.split())) for place in truth.places(f" {word} ")[:, None]]
    by_page = defaultdict(list)
    for word, place in (words[k] for k in rng.permutation(len(words))):
        if len(word) >= SHORTEST_WORD:
            by_page[int(truth.pages_of(place)[0])].append((word, place))

    def is_found(word: str, place: Integers, page: int) -> bool:
        unscored = _search(truth, f" {word} ", np.arange(len(truth.sets)) == page)
        scores = probability(calibration[unscored.kind], unscored.features)
        return bool((scores[truth.judge(unscored.matches, place)[1]] >= MIN_SCORE).any())

    def trial(page: int) -> Trial:
        found = np.array([is_found(word, place, page) for word, place in by_page[page][:WORDS_A_PAGE]])
        return Trial("recall", {name: values[page] for name, values in features.items()}, found)

    return parallel_map(trial, sorted(by_page))
