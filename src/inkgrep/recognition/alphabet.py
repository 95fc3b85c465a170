"""A model's symbols, the folded letters that searching tells apart, and the way in which its frames run."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkgrep.language.text import fold, is_letter, leftward, script_of
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats

BLANK = 0
"""The letter, and the symbol, of a frame that starts nothing new. Accents fold to it."""
GAP = 1
"""The letter of all that parts words: spaces and punctuation."""


class Alphabet:
    """A line's frames are always in the order of reading, so in Arabic or Hebrew the first is the rightmost."""

    def __init__(self, symbols: Sequence[str], right_to_left: bool = False, uv_cost: float = 1.0) -> None:
        self.symbols, self.right_to_left = list(symbols), right_to_left
        self.uv_cost = uv_cost
        """In nats: what a match pays for a u where the query has a v, or the other way round."""
        self.way = slice(None, None, -1 if right_to_left else 1)
        """Turns what runs from left to right into the order of reading, or back."""
        folded = [letter if is_letter(letter) or not letter else " " for letter in map(fold, symbols)]
        self.letters = ["", " ", *sorted(set(folded) - {"", " "})]
        self.numbers = {letter: number for number, letter in enumerate(self.letters)}
        self.scripts = {script_of(letter) for letter in self.letters if letter.isalpha()}
        self.letter_of = np.array([self.numbers[letter] for letter in folded], np.int32)
        """For each symbol, the number of its letter."""
        self.symbol_of = np.unique(self.letter_of, return_index=True)[1]
        """For each letter, the number of one of its symbols."""

    @classmethod
    def of(cls, model: Model) -> "Alphabet":
        return cls(model.config["symbols"], model.config["right_to_left"], model.config["uv_cost"])

    def reordered(self, text: str) -> str:
        """From the order of typing to that of the frames, or back."""
        return leftward(text) if self.right_to_left else text

    def along(self, places: ArrayLike, frames: int) -> Floats:
        """How many letters from the left of its strip each of some places among a line's `frames` lies."""
        places = np.asarray(places, np.float32)
        return (frames - places if self.right_to_left else places) / np.float32(FRAMES_A_LETTER)
