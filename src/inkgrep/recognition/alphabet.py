"""A model's symbols, the folded letters that searching tells apart, and the way in which its frames run."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from inkgrep.language.text import HYPHENS, fold, is_letter, leftward, script_of
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats, Integers

BLANK = 0
"""The letter, and the symbol, of a frame that starts nothing new. Accents fold to it."""
GAP = 1
"""The letter of all that parts words: spaces and punctuation."""


class Alphabet:
    """A line's frames are always in the order of reading, so in Arabic or Hebrew the first is the rightmost."""

    def __init__(
        self,
        symbols: Sequence[str],
        right_to_left: bool = False,
        uv_cost: float = 1.0,
        bigram_counts: Mapping[str, int] | None = None,
    ) -> None:
        self.symbols, self.right_to_left, self._bigram_counts = list(symbols), right_to_left, bigram_counts or {}
        self.uv_cost = uv_cost
        """In nats: what a match pays for a u where the query has a v, or the other way round."""
        self.way = slice(None, None, -1 if right_to_left else 1)
        """Turns what runs from left to right into the order of reading, or back."""
        folded = [letter if is_letter(letter) or not letter else " " for letter in map(fold, symbols)]
        self.letters = ["", " ", *sorted(set(folded) - {"", " "})]
        self.numbers = {letter: number for number, letter in enumerate(self.letters)}
        self.scripts = {script_of(letter) for letter in self.letters if letter.isalpha()}
        self.is_digit = np.array([letter.isdigit() for letter in self.letters])
        self.letter_of = np.array([self.numbers[letter] for letter in folded], np.int32)
        """For each symbol, the number of its letter."""
        self.is_capital = np.array([symbol.isupper() for symbol in self.symbols])
        self.is_hyphen = np.array([symbol in HYPHENS for symbol in self.symbols])
        self.letter_of_symbol = dict(zip(self.symbols, self.letter_of.tolist(), strict=True))
        self.symbol_of = np.unique(self.letter_of, return_index=True)[1]
        """For each letter, the number of one of its symbols."""

    @classmethod
    def of(cls, model: Model) -> "Alphabet":
        return cls(*(model.config[key] for key in ("symbols", "right_to_left", "uv_cost", "bigrams")))

    @cached_property
    def bigrams(self) -> Floats:
        """(letter, next letter): the probabilities of a bigram model of words, with add-one smoothing."""
        counts = np.ones((len(self.letters), len(self.letters)), np.float32)
        for pair, count in self._bigram_counts.items():
            if set(pair) <= self.numbers.keys():
                counts[self.numbers[pair[0]], self.numbers[pair[1]]] += count
        return counts / counts.sum(axis=1, keepdims=True)

    def letter_for(self, folded: str) -> int:
        """The number of a folded symbol's letter. One that the model lacks is blank, since no query can ask for it."""
        return GAP if folded and not is_letter(folded) else self.numbers.get(folded, BLANK)

    def reordered(self, text: str) -> str:
        """From the order of typing to that of the frames, or back."""
        return leftward(text) if self.right_to_left else text

    def along(self, places: ArrayLike, frames: int | Integers) -> Floats:
        """How many letters from the left of its strip each of some places among a line's `frames` lies."""
        places = np.asarray(places, np.float32)
        return (frames - places if self.right_to_left else places) / np.float32(FRAMES_A_LETTER)
