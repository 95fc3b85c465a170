"""Building the language models that come with inkgrep, from word frequencies and the training transcriptions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import wordfreq

from inkgrep.language.lexicon import CLASSES, COST_STEP, NEVER, NODE_BITS, ORDER, SPELT, build_trie, costs_of
from inkgrep.language.text import HYPHENS, fold, words_of
from inkgrep.numeric.arrays import Bytes, Integers
from inkgrep.numeric.records import write_arrays

WORDS = {"en": 100_000, "fr": 100_000, "de": 150_000, "nl": 100_000, "it": 70_000, "es": 70_000, "pt": 70_000}
# The sets whose transcriptions add old spellings and word pairs. The medieval ones are too abbreviated for that.
SETS = {
    "en": "hooker stanford",
    "fr": "bronod copiste cremma17 cremma18 cremma19 fondue-fr18 mariages modern-romance peraire"
    " poilus repertoires timeus",
    "de": "fondue-de18 swiss vienna",
    "nl": "ijsberg",
}
# The transcriptions' share of the frequencies. Each word's count is discounted first, since some are misspelt.
TRANSCRIBED_SHARE, DISCOUNT = 0.2, 0.75
# For the n-gram model, a word counts with its frequency to this power: unlisted words resemble the rare ones.
FLATTENING = 0.2
# The share of unlisted words that are numbers, and the chance that a number goes on or that any other letter comes.
NUMBERS, FURTHER_DIGIT, STRAY = 0.25, 0.6, 1e-3
# After a digit, a letter is this many times as likely as that, as in "3rd".
AFTER_DIGIT = 10
# A word is a common one, and no name, if this many times its uses in small letters outnumber the others.
SMALL_WEIGHT = 2
# A context's own counts are interpolated with this many from the next shorter one.
BACKOFF = 8.0
# No name is more frequent than this.
COMMONEST_NAME = 5e-4
MOST_PAIRS = 200_000
ENGLISH_PAIRS = "frequency_bigramdictionary_en_243_342.txt"

_LETTERS = frozenset(SPELT[: CLASSES - 3])


def write_lexicons(lines: Iterable[tuple[str, str]], english: str, folder: Path) -> None:
    """`lines` are transcribed lines, each with the name of its set. `english` is a word list that has its capitals."""
    by_set = defaultdict(list)
    for name, text in lines:
        by_set[name].append(text)
    folder.mkdir(parents=True, exist_ok=True)
    for language, count in WORDS.items():
        texts = [text for name in SETS.get(language, "").split() for text in by_set[name]]
        transcribed = [words_of(text)[: -1 if text.endswith(HYPHENS) else None] for text in texts]
        frequencies = _frequencies(language, count, transcribed)
        trie, ids = build_trie(frequencies)
        pairs, gains = _pairs(_followers(language, transcribed), frequencies, ids)
        common = _common_words(texts, set(english.split() if language == "en" else ()))
        is_common = np.zeros(len(trie.labels), bool)
        is_common[[id for word, id in ids.items() if word in common or frequencies[word] > COMMONEST_NAME]] = True
        tables = {"ngram_costs": _ngrams(frequencies), "pairs": pairs, "pair_gains": gains, "is_common": is_common}
        with (folder / f"{language}.npy").open("wb") as file:
            write_arrays(file, trie._asdict() | tables)


def _common_words(texts: Iterable[str], listed: set[str]) -> set[str]:
    """The folded words that are no names, by their case in `texts` and in a word list."""
    votes = Counter[str]()
    for token in re.findall(r"\w+", " ".join(texts)):
        votes[fold(token)] += SMALL_WEIGHT if token.islower() else -1
    # A word that is listed both ways, as John is, counts as a name.
    only_small = {fold(word) for word in listed if word.islower() and word.capitalize() not in listed}
    return only_small | {word for word, vote in votes.items() if vote > 0}


def _frequencies(language: str, count: int, transcribed: Sequence[Sequence[str]]) -> dict[str, float]:
    frequencies: dict[str, float] = defaultdict(float)
    for entry, frequency in islice(wordfreq.get_frequency_dict(language).items(), count):  # The commonest come first.
        for word in words_of(entry):
            frequencies[word] += frequency
    counts = Counter(word for words in transcribed for word in words)
    running_words = counts.total()
    for word, own in counts.items():
        frequencies[word] += TRANSCRIBED_SHARE * (own - DISCOUNT) / running_words
    kept = {word: frequency for word, frequency in frequencies.items() if _LETTERS.issuperset(word)}
    total = sum(kept.values())
    return {word: frequency / total for word, frequency in kept.items()}


def _ngrams(frequencies: Mapping[str, float]) -> Bytes:
    """The costs of a letter n-gram model for unlisted words, interpolated with all shorter orders."""
    counts, rarest = np.zeros(CLASSES**ORDER), np.median(list(frequencies.values()))
    for word, frequency in frequencies.items():
        gram, weight = 0, (frequency / rarest) ** FLATTENING
        for letter in (*(SPELT.index(letter) + 1 for letter in word), 0):
            gram = gram % CLASSES ** (ORDER - 1) * CLASSES + letter
            counts[gram] += weight
    table, model = counts.reshape((CLASSES,) * ORDER), np.full(CLASSES, 1 / CLASSES)
    for dropped in range(ORDER - 1, -1, -1):
        own = table.sum(axis=tuple(range(dropped)))
        model = (own + BACKOFF * model) / (own.sum(axis=-1, keepdims=True) + BACKOFF)
    # Word lists hold no numbers, so their probabilities are fixed. The last two axes are a letter and the next.
    boundary, digit = 0, CLASSES - 2
    model[..., digit:] = STRAY
    model[..., boundary, :] *= 1 - NUMBERS
    model[..., boundary, digit] = NUMBERS
    model[..., digit, :] = STRAY * AFTER_DIGIT
    model[..., digit, digit], model[..., digit, boundary] = FURTHER_DIGIT, 1 - FURTHER_DIGIT
    return costs_of(model.ravel()).clip(max=NEVER - 1)


def _followers(language: str, transcribed: Sequence[Sequence[str]]) -> Iterator[tuple[str, str, float]]:
    """Pairs of words, each with the probability of the second after the first."""
    sources = [{pair: n - DISCOUNT for pair, n in Counter(p for words in transcribed for p in pairwise(words)).items()}]
    firsts = [Counter(word for words in transcribed for word in words)]
    if language == "en":
        rows = map(str.split, (files("symspellpy") / ENGLISH_PAIRS).read_text("utf-8").splitlines())
        sources.append({(first, second): float(count) for first, second, count in rows})
        firsts.append(Counter())
        for (first, _), count in sources[-1].items():
            firsts[-1][first] += int(count)
    for source, totals in zip(sources, firsts, strict=True):
        for (first, second), count in source.items():
            yield first, second, count / totals[first] / len(sources)


def _pairs(
    followers: Iterable[tuple[str, str, float]], frequencies: Mapping[str, float], ids: Mapping[str, int]
) -> tuple[Integers, Bytes]:
    """The sorted keys of the most frequent word pairs, and by how much each lowers its second word's cost."""
    ratios: dict[tuple[str, str], float] = defaultdict(float)
    for first, second, probability in followers:
        if first in ids and second in ids:
            ratios[first, second] += probability / frequencies[second]
    commonest = sorted(ratios, key=lambda pair: -frequencies[pair[0]] * frequencies[pair[1]] * ratios[pair])[
        :MOST_PAIRS
    ]
    gains = {ids[first] << NODE_BITS | ids[second]: np.log1p(ratios[first, second]) for first, second in commonest}
    pairs = np.array(sorted(gains), np.int64)
    return pairs, np.rint([gains[pair] / COST_STEP for pair in pairs.tolist()]).clip(0, NEVER).astype(np.uint8)
