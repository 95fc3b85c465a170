"""Sparse CTC posteriors, and the only module that knows how they are packed.

A frame is a run of 16-bit entries, one for each letter that is not far less likely than its best:

    bit 15       set on a frame's first entry, which is its likeliest letter
    bits 10-14   on a first entry -log p; on the others their cost, -log(p / best p)
    bits 0-9     a symbol: on a first entry the likeliest spelling of the letter, on others any
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers, offsets, spans
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet

Posteriors: TypeAlias = NDArray[np.uint16]

_FIRST, _LEVEL_SHIFT, _LEVEL_MASK, _SYMBOL_MASK = 1 << 15, 10, 31, 1023
_EXCLUSIVE = _LEVEL_MASK << _LEVEL_SHIFT  # No other entry costs that much.
MOST_SYMBOLS = _SYMBOL_MASK + 1
COST_UNIT, NEG_LOG_PROB_UNIT = 0.25, 0.06
"""Nats to a level."""
DEAREST = 6.25
"""A letter that costs more is left out of its frame."""
UNLISTED = 9.0
"""The cost of a letter, or a blank, in a frame that does not list it."""

# A symbol this many nats below its frame's best could not move its letter's cost by a level.
NEGLIGIBLE = 11.0
# The probability that a word goes on in the next line with no hyphen.
UNMARKED_BREAK = 0.01


def pack_posteriors(logits: Floats, line_frames: Integers, alphabet: Alphabet) -> tuple[Posteriors, Integers]:
    """The entries of a page's frames, from their (frame, symbol) logits, and how many entries each line has."""
    bounds, every = offsets(line_frames), np.arange(len(logits))
    closing, space = bounds[1:] - 1, alphabet.symbols.index(" ")
    likeliest = logits.argmax(axis=1)
    letters, hyphens = _letter_probabilities(logits, logits[every, likeliest], alphabet)
    letters[closing], hyphens[closing], likeliest[closing] = np.arange(letters.shape[1]) == GAP, 0, space
    best = letters.argmax(axis=1)
    peaks = letters[every, best]
    _bridge(letters, hyphens, best, bounds)

    letters[every, best] = 0
    frames, others, probabilities = _where(letters, math.exp(-DEAREST) * peaks)
    posteriors = np.insert(
        alphabet.symbol_of[others] | _levels(probabilities / peaks[frames], COST_UNIT),
        frames.searchsorted(every),
        _FIRST | _levels(peaks, NEG_LOG_PROB_UNIT) | _spellings(logits, likeliest, best, alphabet),
    )
    return posteriors.astype(np.uint16), np.diff(frames.searchsorted(bounds)) + line_frames


def _letter_probabilities(logits: Floats, peaks: Floats, alphabet: Alphabet) -> tuple[Floats, Floats]:
    """(frame, letter), summed over each letter's symbols; and each frame's probability of a hyphen.

    It is a sparse softmax, over the few symbols that are not negligible beside their frame's peak.
    """
    frames, symbols, kept = _where(logits, peaks - NEGLIGIBLE)
    weights, count = np.exp(kept - peaks[frames]).astype(float), len(alphabet.letters)
    weights /= np.bincount(frames, weights)[frames]
    letters = np.bincount(frames * count + alphabet.letter_of.take(symbols), weights, len(logits) * count)
    is_hyphen = alphabet.is_hyphen[symbols]
    hyphens = np.bincount(frames[is_hyphen], weights[is_hyphen], len(logits))
    return letters.reshape(-1, count).astype(np.float32), hyphens.astype(np.float32)


def _where(values: Floats, floors: Floats) -> tuple[Integers, Integers, Floats]:
    """The row, column and value of all that is above its row's floor. It is several times as fast as `np.nonzero`."""
    places = np.flatnonzero(values > floors[:, None])
    rows = places // values.shape[1]
    return rows, places - rows * values.shape[1], values.take(places)


def _spellings(logits: Floats, likeliest: Integers, best: Integers, alphabet: Alphabet) -> Integers:
    """Each frame's likeliest symbol of its `best` letter. Nearly always, that is its `likeliest` of all."""
    outvoted, spellings = np.flatnonzero(alphabet.letter_of[likeliest] != best), likeliest.copy()
    is_of_best = alphabet.letter_of == best[outvoted, None]
    spellings[outvoted] = np.where(is_of_best, logits[outvoted], -np.inf).argmax(axis=1)
    return spellings


def _levels(probabilities: Floats, unit: float) -> Integers:
    levels: Integers = np.rint(-np.log(probabilities) / unit).clip(0, _LEVEL_MASK).astype(np.int64)
    return levels << _LEVEL_SHIFT


def _bridge(letters: Floats, hyphens: Floats, best: Integers, bounds: Integers) -> None:
    """Let a word run over the ends of each line: a hyphen there, and the closing gap, may be blanks."""
    written = np.flatnonzero(best > GAP)
    before = written.searchsorted(bounds)
    lines = np.flatnonzero(np.diff(before))  # Those that have letters.
    starts, ends = bounds[lines], bounds[lines + 1]
    firsts, lasts = written[before[lines]], written[before[lines + 1] - 1]
    tail_lengths = ends - lasts - 1
    heads, tails = spans(starts, firsts - starts), spans(lasts + 1, tail_lengths)
    likeliest_hyphen = np.maximum.reduceat(hyphens[tails], offsets(tail_lengths)[:-1]).repeat(tail_lengths)
    letters[heads, BLANK] += letters[heads, GAP]
    letters[tails, BLANK] += np.maximum(hyphens[tails], likeliest_hyphen * letters[tails, GAP])
    letters[ends - 1, BLANK] += UNMARKED_BREAK


def certain(symbols: Integers) -> Posteriors:
    """A frame for each of `symbols`, which rules out every other letter. A second entry of the highest cost says so."""
    return np.column_stack([_FIRST | symbols, _EXCLUSIVE | (symbols == BLANK) * GAP]).astype(np.uint16).ravel()


def gap_or_blank() -> Posteriors:
    """The closing frame of a line whose last word may run on."""
    return np.array([_FIRST | GAP, BLANK], np.uint16)


# These take one entry or an array of them. `inlined.py` compiles them for kernels.
def is_first(entry: Any) -> Any:
    """Whether it starts a frame, and so is that frame's likeliest letter."""
    return entry >= _FIRST


def symbol_of(entry: Any) -> Any:
    return entry & _SYMBOL_MASK


def cost_of(entry: Any) -> Any:
    """-log(p / best p), which is 0 for a frame's first entry."""
    return (entry < _FIRST) * (entry >> _LEVEL_SHIFT & _LEVEL_MASK) * COST_UNIT


def neg_log_prob_of(entry: Any) -> Any:
    """-log p of a frame's first entry."""
    return (entry >> _LEVEL_SHIFT & _LEVEL_MASK) * NEG_LOG_PROB_UNIT


def is_exclusive(entry: Any) -> Any:
    """Whether it closes a frame of `certain`."""
    return entry >> _LEVEL_SHIFT == _LEVEL_MASK


def frames_of(posteriors: Posteriors) -> Integers:
    """For each entry, the number of its frame."""
    return is_first(posteriors).cumsum() - 1


def best_entries(posteriors: Posteriors) -> Posteriors:
    """Each frame's first entry."""
    return posteriors.compress(is_first(posteriors))


def best_symbols(posteriors: Posteriors) -> tuple[Posteriors, Floats]:
    """Each frame's likeliest symbol, and the negative log-probability of its letter."""
    first = best_entries(posteriors)
    return symbol_of(first), neg_log_prob_of(first).astype(np.float32)


def mean_confidence(posteriors: Posteriors, alphabet: Alphabet) -> float:
    """The mean probability of the letters of the greedy reading, or 0 if it has none."""
    symbols, neg_log_probs = best_symbols(posteriors)
    probabilities = np.exp(-neg_log_probs[alphabet.letter_of[symbols] > GAP])
    return float(probabilities.mean()) if len(probabilities) else 0.0


def letter_costs(posteriors: Posteriors, alphabet: Alphabet, count: int | None = None) -> Floats:
    """(frame, letter): the costs of the first `count` letters or of all, infinite where they were pruned."""
    letters = alphabet.letter_of.take(symbol_of(posteriors))
    costs = np.full((is_first(posteriors).sum(), count or len(alphabet.letters)), np.inf, np.float32)
    kept = np.flatnonzero(letters < costs.shape[1])
    costs[frames_of(posteriors)[kept], letters[kept]] = cost_of(posteriors[kept])
    return costs
