"""A unigram language model for a collection: its language's word frequencies, mixed with its own word counts."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import wordfreq
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from inkgrep.language.text import fold

LANGUAGES = tuple(wordfreq.available_languages())
# So many of a language's commonest words tell which one it is, and so many are candidates in rescoring.
COMMONEST_WORDS, KNOWN_WORDS = 4000, 120_000
# Nats for each letter of a word that no list holds.
UNLISTED_LETTER = 2.6
# A longer word counts as this long, so that its probability does not underflow.
LONGEST_WORD = 200
# A word may be one edit from its true spelling, and one more for so many letters.
LETTERS_AN_EDIT = 3
# The collection's own words have the first share of the probability, and its language at least the second.
OWN_SHARE, LEAST_SHARE = 0.3, 0.01
# A word is rescored against this many listed ones, ranked by their rarity and so many nats for each edit.
NEIGHBOURS, EDIT_COST = 60, 6.0
# Words whose edit distances are held in memory at once.
CHUNK = 500


@functools.cache
def _frequencies(language: str, count: int) -> dict[str, float]:
    folded: dict[str, float] = defaultdict(float)
    listed = wordfreq.get_frequency_dict(language, "small" if count <= COMMONEST_WORDS else "best")
    for word, frequency in islice(listed.items(), count):  # The commonest come first.
        folded[fold(word)] += frequency
    return {word: frequency for word, frequency in folded.items() if word.isalpha()}


def language_of(words: Sequence[str]) -> tuple[str, float]:
    """The language that has most of some folded words, and the share of them that it has."""
    words = [word for word in words if len(word) > 2 and word.isalpha()]
    best = max(LANGUAGES, key=lambda name: sum(word in _frequencies(name, COMMONEST_WORDS) for word in words))
    return best, sum(word in _frequencies(best, KNOWN_WORDS) for word in words) / max(len(words), 1)


class UnigramModel:
    def __init__(self, language: str, share: float, own: Mapping[str, float], letters: set[str]) -> None:
        """`share` weighs the language's words, of which those in `letters` are kept. `own` counts the collection's."""
        total = sum(own.values()) or 1
        self._probabilities = {
            w: max(share, LEAST_SHARE) * f
            for w, f in _frequencies(language, KNOWN_WORDS).items()
            if letters.issuperset(w)
        }
        # Leave-one-out counts: otherwise each misreading would raise its own probability.
        for word, count in own.items():
            if count > 1 and word.isalpha():
                self._probabilities[word] = self._probabilities.get(word, 0) + OWN_SHARE * (count - 1) / total

    def probability(self, word: str) -> float:
        return self._probabilities.get(word, 0) + unlisted_probability(len(word))

    def neighbours(self, words: Sequence[str]) -> dict[str, list[str]]:
        """For each, the listed words that it is likeliest to be a misreading of."""
        listed, found = list(self._probabilities), {}
        rarity = -np.log(list(self._probabilities.values()), dtype=np.float32)
        for start in range(0, len(words), CHUNK):
            chunk = words[start : start + CHUNK]
            edits = process.cdist(chunk, listed, scorer=Levenshtein.distance, dtype=np.uint8, workers=-1)
            for word, own in zip(chunk, edits, strict=True):
                near = np.flatnonzero(own <= 1 + len(word) // LETTERS_AN_EDIT)
                found[word] = [listed[k] for k in near[np.argsort(EDIT_COST * own[near] + rarity[near])[:NEIGHBOURS]]]
        return found


def unlisted_probability(letters: int) -> float:
    return float(np.exp(-UNLISTED_LETTER * min(letters + 1, LONGEST_WORD)))
