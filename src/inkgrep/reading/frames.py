"""Letter probabilities, stored sparsely.

A frame is a run of 16-bit entries, one for each letter that is not far less likely than its best:

    bit 15       set on a frame's first entry, which is its likeliest letter
    bits 10-14   on a first entry its doubt, -log p; on the others their cost, -log(p / best p)
    bits 0-9     a symbol: on a first entry the likeliest spelling of the letter, on others any
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Floats, Integers
from inkgrep.reading.alphabet import BLANK, GAP, Alphabet

Entries: TypeAlias = NDArray[np.uint16]

FIRST, LEVEL_SHIFT, LEVEL_MASK, SYMBOL_MASK = 1 << 15, 10, 31, 1023
COST_UNIT, DOUBT_UNIT = 0.25, 0.06
"""Nats to a level."""
DEAREST = 6.25
"""A letter that costs more is left out of its frame."""

# The signs with which scribes mark a word that goes on in the next line.
HYPHENS = ("-", "=", ":", "_")
# The chance that a word goes on in the next line with no such sign.
UNMARKED_BREAK = 0.01


def pack_frames(logits: Floats, line_frames: Integers, alphabet: Alphabet) -> tuple[Entries, Integers]:
    """The entries of a page's frames, (frame, symbol), and how many of them each line has."""
    symbols = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-30))
    symbols /= symbols.sum(axis=1, keepdims=True)
    ends = line_frames.cumsum()
    symbols[ends - 1] = np.array(alphabet.symbols) == " "
    letters = symbols @ np.eye(len(alphabet.letters), dtype=np.float32)[alphabet.letter_of]
    best = letters.argmax(axis=1)
    likeliest = letters.max(axis=1)
    hyphens = symbols[:, np.isin(alphabet.symbols, HYPHENS)].sum(axis=1)
    for start, end in zip(ends - line_frames, ends, strict=True):
        _bridge(letters[start:end], hyphens[start:end], best[start:end])

    # The best letter takes a column of its own before the others, so that it comes first in its frame.
    letters[np.arange(len(best)), best] = 0
    ratios = np.column_stack([likeliest, letters]) / likeliest[:, None]
    frames, columns = np.nonzero(ratios > np.exp(-DEAREST))
    levels = _levels(ratios[frames, columns], COST_UNIT)
    entries = alphabet.symbol_of[columns - 1] | levels
    spelling = np.where(alphabet.letter_of == best[:, None], symbols, -1).argmax(axis=1)
    entries[columns == 0] = FIRST | _levels(likeliest, DOUBT_UNIT) | spelling
    return entries.astype(np.uint16), np.diff(np.searchsorted(frames, ends), prepend=0)


def _levels(probabilities: Floats, unit: float) -> Integers:
    levels: Integers = np.rint(-np.log(probabilities) / unit).clip(0, LEVEL_MASK).astype(np.int64)
    return levels << LEVEL_SHIFT


def _bridge(letters: Floats, hyphens: Floats, best: Integers) -> None:
    """Let a word run over the ends of this line: a hyphen there, and the closing gap, may be blanks."""
    written = np.flatnonzero(best > GAP)
    if len(written):
        head, tail = slice(written[0]), slice(written[-1] + 1, None)
        letters[head, BLANK] += letters[head, GAP]
        letters[tail, BLANK] += np.maximum(hyphens[tail], hyphens[tail].max() * letters[tail, GAP])
        letters[-1, BLANK] += UNMARKED_BREAK


def best_symbols(entries: Entries) -> tuple[Entries, Floats]:
    """Each frame's likeliest symbol, and the doubt about its letter."""
    first = entries[entries >= FIRST]
    return first & np.uint16(SYMBOL_MASK), (first >> LEVEL_SHIFT & LEVEL_MASK) * np.float32(DOUBT_UNIT)


def letter_costs(entries: Entries, alphabet: Alphabet, count: int | None = None) -> Floats:
    """(frame, letter): the costs of the first `count` letters or of all, infinite where they were left out."""
    is_first, letters = entries >= FIRST, alphabet.letter_of.take(entries & SYMBOL_MASK)
    costs = np.full((is_first.sum(), count or len(alphabet.letters)), np.inf, np.float32)
    kept = np.flatnonzero(letters < costs.shape[1])
    costs[is_first.cumsum()[kept] - 1, letters[kept]] = (
        ~is_first[kept] * (entries[kept] >> LEVEL_SHIFT & LEVEL_MASK) * COST_UNIT
    )
    return costs
