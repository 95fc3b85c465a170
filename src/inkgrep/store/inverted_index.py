"""What a large segment keeps so that a search need not read all of it: probable trigrams, and word signatures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

GRAM_KEYS = 1 << 15
"""Trigrams are hashed into this many lists. Each has a sure part and a faint one."""
SURE, FAINT = 0.75, 2.25
"""The highest cost, in nats, of a trigram in each part."""
ZONES = 5
"""A signature holds the sign of each dimension of the word's codes, summed over each of these parts of it."""


@dataclass(frozen=True)
class InvertedIndex:
    hashes: NDArray[np.uint64]
    """(word, 2), for the words of the best reading."""
    first_words: NDArray[np.uint32]
    """Where each line starts among the signatures, and where the last one ends."""
    first_postings: NDArray[np.uint32]
    """Where each part of each trigram's list starts among the postings, and where the last one ends."""
    postings: NDArray[Any]
    """Lines."""
