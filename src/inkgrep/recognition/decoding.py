"""Greedy CTC decoding: each frame's likeliest symbol, with repeats merged and blanks dropped."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.alphabet import BLANK


def emitting_frames(best: NDArray[Any]) -> Integers:
    """The frames at which a path emits a symbol. `best` holds the path's symbol in each frame."""
    emits = best != BLANK
    emits[1:] &= best[1:] != best[:-1]
    frames: Integers = emits.nonzero()[0]
    return frames


def greedy_text(logits: Floats, symbols: Sequence[str]) -> str:
    """From (frame, symbol) logits, with single spaces. Columns beyond `symbols` are left out."""
    best = logits[:, : len(symbols)].argmax(axis=1)
    return " ".join("".join(symbols[symbol] for symbol in best[emitting_frames(best)]).split())
