"""Sparse CTC posteriors, and the only module that knows how they are packed.

A frame is a run of 16-bit entries, one for each letter that is not far less likely than its best:

    bit 15       set on a frame's first entry, which is its likeliest letter
    bits 10-14   on a first entry -log p; on the others their cost, -log(p / best p)
    bits 0-9     a symbol: on a first entry the likeliest spelling of the letter, on others any
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.language.text import HYPHENS
from inkgrep.numeric.arrays import Floats, Integers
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
# The chance that a word goes on in the next line with no such sign.
UNMARKED_BREAK = 0.01


def pack_posteriors(logits: Floats, line_frames: Integers, alphabet: Alphabet) -> tuple[Posteriors, Integers]:
    """The entries of a page's frames, (frame, symbol), and how many of them each line has."""
    ends, count = line_frames.cumsum(), len(alphabet.letters)
    frames, symbols, chances = _sparse_softmax(logits, ends - 1, alphabet.symbols.index(" "))
    letter = alphabet.letter_of[symbols]
    letters = np.bincount(frames * count + letter, chances, len(logits) * count).reshape(-1, count)
    best = letters.argmax(axis=1)
    likeliest = letters[np.arange(len(best)), best]
    hyphens = np.bincount(frames, chances * np.isin(alphabet.symbols, HYPHENS)[symbols], len(logits))
    for start, end in zip(ends - line_frames, ends, strict=True):
        # NumPy types a weighted bincount as integers.
        _bridge(letters[start:end], hyphens[start:end], best[start:end])  # type: ignore[arg-type]
    # Of each frame's best letter, the likeliest symbol.
    own = np.flatnonzero(letter == best[frames])
    own = own[np.lexsort((-chances[own], frames[own]))]
    spelling = symbols[own[np.diff(frames[own], prepend=-1) > 0]]

    letters[np.arange(len(best)), best] = 0
    frames, others = np.divmod(np.flatnonzero(letters > np.exp(-DEAREST) * likeliest[:, None]), count)
    posteriors = np.insert(
        alphabet.symbol_of[others] | _levels(letters[frames, others] / likeliest[frames], COST_UNIT),
        frames.searchsorted(np.arange(len(best))),
        _FIRST | _levels(likeliest, NEG_LOG_PROB_UNIT) | spelling,
    )
    return posteriors.astype(np.uint16), np.diff(frames.searchsorted(ends), prepend=0) + line_frames


def _sparse_softmax(logits: Floats, closing: Integers, space: int) -> tuple[Integers, Integers, Floats]:
    """The frame, symbol and probability of all that is not negligible. The `closing` frames are certain spaces."""
    peaks = logits[np.arange(len(logits)), logits.argmax(axis=1)]
    is_kept = logits > (peaks - NEGLIGIBLE)[:, None]
    is_kept[closing] = np.arange(logits.shape[1]) == space
    frames, symbols = np.divmod(np.flatnonzero(is_kept), logits.shape[1])
    weights = np.exp((logits[frames, symbols] - peaks[frames]).clip(-NEGLIGIBLE))
    return frames, symbols, weights / np.bincount(frames, weights)[frames]


def _levels(probabilities: Floats, unit: float) -> Integers:
    levels: Integers = np.rint(-np.log(probabilities) / unit).clip(0, _LEVEL_MASK).astype(np.int64)
    return levels << _LEVEL_SHIFT


def _bridge(letters: Floats, hyphens: Floats, best: Integers) -> None:
    """Let a word run over the ends of this line: a hyphen there, and the closing gap, may be blanks."""
    written = np.flatnonzero(best > GAP)
    if len(written):
        head, tail = slice(written[0]), slice(written[-1] + 1, None)
        letters[head, BLANK] += letters[head, GAP]
        letters[tail, BLANK] += np.maximum(hyphens[tail], hyphens[tail].max() * letters[tail, GAP])
        letters[-1, BLANK] += UNMARKED_BREAK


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


def best_symbols(posteriors: Posteriors) -> tuple[Posteriors, Floats]:
    """Each frame's likeliest symbol, and the negative log-probability of its letter."""
    first = posteriors[is_first(posteriors)]
    return symbol_of(first), neg_log_prob_of(first).astype(np.float32)


def mean_confidence(posteriors: Posteriors, alphabet: Alphabet) -> float:
    """The mean probability of the letters of the greedy reading, or 0 if it has none."""
    symbols, neg_log_probs = best_symbols(posteriors)
    probabilities = np.exp(-neg_log_probs[alphabet.letter_of[symbols] > GAP])
    return float(probabilities.mean()) if len(probabilities) else 0.0


def probabilities_of(posteriors: Posteriors) -> tuple[Integers, Floats]:
    """Where each frame's entries start and the last one's end, and the probability of each entry."""
    starts = np.append(np.flatnonzero(is_first(posteriors)), len(posteriors))
    return starts, np.exp(-neg_log_prob_of(posteriors[starts[:-1]]).repeat(np.diff(starts)) - cost_of(posteriors))


def letter_costs(posteriors: Posteriors, alphabet: Alphabet, count: int | None = None) -> Floats:
    """(frame, letter): the costs of the first `count` letters or of all, infinite where they were pruned."""
    letters = alphabet.letter_of.take(symbol_of(posteriors))
    costs = np.full((is_first(posteriors).sum(), count or len(alphabet.letters)), np.inf, np.float32)
    kept = np.flatnonzero(letters < costs.shape[1])
    costs[frames_of(posteriors)[kept], letters[kept]] = cost_of(posteriors[kept])
    return costs
