"""A model's symbols, and the folded letters that searching tells apart."""

from collections.abc import Sequence

import numpy as np

from inkgrep.text import fold

BLANK = 0
"""The letter, and the symbol, of a frame that starts nothing new. Accents fold to it."""
GAP = 1
"""The letter of all that parts words: spaces and punctuation."""


class Alphabet:
    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        folded = [letter if letter.isalnum() or not letter else " " for letter in map(fold, symbols)]
        self.letters = ["", " ", *sorted(set(folded) - {"", " "})]
        self.numbers = {letter: number for number, letter in enumerate(self.letters)}
        self.letter_of = np.array([self.numbers[letter] for letter in folded], np.int32)
        """For each symbol, the number of its letter."""
        self.symbol_of = np.unique(self.letter_of, return_index=True)[1]
        """For each letter, the number of one of its symbols."""
