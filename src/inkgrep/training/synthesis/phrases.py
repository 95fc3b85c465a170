"""Made-up text for synthesis: real words at a flattened frequency, with names, numbers and punctuation."""

import bisect
import functools
import re
import string
from typing import NamedTuple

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
PUNCTUATION = (*",,,,,,......;;:!?-", "'s", '."')
MONTHS = """
January February March April May June July August September October November December Jan. Feb. Aug. Sept.
Janvier Février Mars Avril Mai Juin Juillet Août Septembre Octobre Novembre Décembre 7bre 8bre 9bre Xbre Oct. Nov. Dec.
Januar Februar März Juni Juli Oktober Dezember Januarij Februarij Martij Maij Junij Julij Maart Mei Augustus
""".split()  # noqa: SIM905


class Genre(NamedTuple):
    """A kind of text, as the share of its words that are of each sort."""

    capitalised: float
    upper_case: float
    numbers: float
    rare: float
    """Drawn evenly from the whole vocabulary, whose long tail is mostly names."""


PROSE, NAMES = Genre(0.12, 0.01, 0.03, 0.05), Genre(0.9, 0.05, 0.03, 0.7)
HEADING, TABLE, FIGURES = Genre(0.0, 1.0, 0.05, 0.2), Genre(0.7, 0.05, 0.5, 0.5), Genre(0.5, 0.0, 0.95, 0.0)
GENRES = {PROSE: 0.6, NAMES: 0.24, HEADING: 0.03, TABLE: 0.13}
# The share of words that no dictionary holds, so that the recogniser learns a weaker language model.
JUMBLES = 0.025


@functools.cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    frequency = wordfreq.get_frequency_dict(language)
    words = [word for word in wordfreq.top_n_list(language, VOCABULARY) if word.isalpha()]
    if language not in LANGUAGES["latin"]:
        words = [word for word in words if min(word) > "\u0370"]  # Without Latin letters, which end there.
    shares = np.cumsum([frequency[word] ** FLATTENING for word in words])
    # wordfreq folds case, and with it the final sigma and the sharp s.
    if language == "de":
        words = [re.sub("(?<=[aeiouäöü]{2})ss|ss$", "ß", word) for word in words]
    return [re.sub("σ$", "ς", word) for word in words], (shares / shares[-1]).tolist()


def phrase(
    rng: Generator, script: str, letters: int, language: str | None = None, genre: Genre | None = None
) -> list[str]:
    """Words in the order of speech that come to about `letters` letters. What is not given is drawn at random."""
    weights = np.array(list(LANGUAGES[script].values()))
    words, shares = _vocabulary(language or rng.choice(list(LANGUAGES[script]), p=weights / weights.sum()))
    genre = genre or list(GENRES)[rng.choice(len(GENRES), p=list(GENRES.values()))]
    chosen: list[str] = []
    while sum(map(len, chosen)) + len(chosen) < letters:
        if script == "latin" and rng.random() < genre.numbers:
            chosen += _number(rng).split()
            continue
        word = words[rng.integers(len(words)) if rng.random() < genre.rare else bisect.bisect(shares, rng.random())]
        if script == "latin" and rng.random() < JUMBLES:
            word = _jumble(rng)
        if rng.random() < genre.upper_case:
            word = word.upper()
        elif rng.random() < genre.capitalised:
            word = word.capitalize()
        if script not in RIGHT_TO_LEFT and rng.random() < 0.13:
            word = f"({word})" if rng.random() < 0.05 else word + PUNCTUATION[rng.integers(len(PUNCTUATION))]
        chosen.append(word)
    return chosen


def _jumble(rng: Generator) -> str:
    """Random letters, an initial or an ampersand."""
    letters = "".join(rng.choice(list(string.ascii_lowercase), rng.integers(2, 8)))
    return str(rng.choice([letters, f"{letters[0].upper()}.", "&"], p=[0.5, 0.35, 0.15]))


def _number(rng: Generator) -> str:
    """A number or a date. Its digits are uniform, so that the recogniser learns no favourite years."""
    day, month, year = rng.integers(1, 32), rng.integers(1, 13), rng.integers(1500, 2030)
    number, name, sign = rng.integers(10 ** rng.integers(1, 6)), rng.choice(MONTHS), rng.choice(list("£$§*"))
    dates = (f"{day} {name} {year}", f"{day}. {name} {year}", f"{day}/{month}/{year}", f"{day}.{month}.", f"{day}th")
    forms = (day, year, year, f"{year}.", number, number, f"{number},", f"{sign}{number}", dates[0], *dates)
    return str(forms[rng.integers(len(forms))])
