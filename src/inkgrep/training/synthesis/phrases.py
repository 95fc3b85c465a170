"""Made-up text for synthesis: real words at a flattened frequency, with names, numbers and stops."""

import bisect
import functools
import re
import string

import numpy as np
import wordfreq
from numpy.random import Generator

# Each script's languages and their weights. English leads because the real pages have so little.
LANGUAGES = {
    "latin": {"en": 56, "de": 14, "fr": 5, "nl": 3, "it": 2, "es": 2, "pl": 2, "cs": 2, "sv": 2}
    | dict.fromkeys(("da", "pt", "fi", "hu", "ro", "is", "lt", "lv", "sh", "sk", "tr"), 1),
    "greek": {"el": 1},
    "cyrillic": {"ru": 1},
    "arabic": {"ar": 1},
    "hebrew": {"he": 1},
}
RIGHT_TO_LEFT = frozenset({"arabic", "hebrew"})
VOCABULARY = 60_000
# Frequencies are raised to this power, so that rare words and names get their turn.
FLATTENING = 0.7
# The shares of words that are capitalised, in capitals, and oddities: in prose, names, headings and tables.
REGISTERS = {(0.12, 0.01, 0.05): 0.72, (0.8, 0.1, 0.05): 0.17, (0.0, 1.0, 0.05): 0.04, (0.7, 0.1, 0.6): 0.07}
STOPS = (*",,,,,,......;;:!?-", "'s", '."')


@functools.cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    frequency = wordfreq.get_frequency_dict(language)
    words = [word for word in wordfreq.top_n_list(language, VOCABULARY) if word.isalpha()]
    if language not in LANGUAGES["latin"]:
        words = [word for word in words if min(word) > "\u0370"]
    shares = np.cumsum([frequency[word] ** FLATTENING for word in words])
    # wordfreq folds case, and with it the final sigma and the sharp s.
    if language == "de":
        words = [re.sub("(?<=[aeiouäöü]{2})ss|ss$", "ß", word) for word in words]
    return [re.sub("σ$", "ς", word) for word in words], (shares / shares[-1]).tolist()


def phrase(rng: Generator, script: str, letters: int) -> list[str]:
    """Words of one language, in the order of speech, that come to about `letters` letters."""
    weights = np.array(list(LANGUAGES[script].values()))
    words, shares = _vocabulary(rng.choice(list(LANGUAGES[script]), p=weights / weights.sum()))
    titled, shouted, odd = list(REGISTERS)[rng.choice(len(REGISTERS), p=list(REGISTERS.values()))]
    chosen: list[str] = []
    while sum(map(len, chosen)) + len(chosen) < letters:
        word = words[bisect.bisect(shares, rng.random())]
        if script == "latin" and rng.random() < odd:
            word = _oddity(rng)
        if rng.random() < shouted:
            word = word.upper()
        elif rng.random() < titled:
            word = word.capitalize()
        if script not in RIGHT_TO_LEFT and rng.random() < 0.13:
            word = f"({word})" if rng.random() < 0.05 else word + STOPS[rng.integers(len(STOPS))]
        chosen.append(word)
    return chosen


def _oddity(rng: Generator) -> str:
    """Something that no dictionary holds, so that the encoder trusts its eyes."""
    day, month, year = rng.integers(1, 32), rng.integers(1, 13), rng.integers(1500, 2030)
    jumble = "".join(rng.choice(list(string.ascii_lowercase), rng.integers(2, 8)))
    initial = f"{jumble[0].upper()}."
    number = rng.integers(10 ** rng.integers(1, 6))
    sign = "£$§*"[rng.integers(4)]
    numbers = (day, year, number, number, f"{day}/{month}/{year}", f"{day}.{month}.", f"{day}th", f"{sign}{number}")
    oddities = (*numbers, jumble, jumble, jumble, initial, initial, "&")
    return str(oddities[rng.integers(len(oddities))])
