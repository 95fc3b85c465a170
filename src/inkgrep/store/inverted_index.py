"""What a large segment keeps so that a search need not read all of it: postings of trigrams, and hashes of words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.recognition.posteriors import COST_UNIT

TRIGRAM_KEYS = 1 << 15
"""Trigrams are hashed to this many keys. Each key has two tiers of postings: the probable, and then the faint."""
TIER_LIMITS = (0.75, 2.25)
"""The highest cost, in nats above the best path, of a trigram in each tier."""
FAINT_COST, ABSENT_COST = (limit + COST_UNIT for limit in TIER_LIMITS)
"""The least that a trigram costs in a line if it is posted in the second tier, and if it is in neither."""
ZONES = 5
"""A word's binary hash holds the sign of each dimension of its embeddings, summed over each of this many parts."""


@dataclass(frozen=True)
class InvertedIndex:
    hashes: NDArray[np.uint64]
    """(word, 2), for the words of the greedy decoding."""
    first_words: NDArray[np.uint32]
    """Where each line starts among the hashes, and where the last one ends."""
    first_postings: NDArray[np.uint32]
    """Where each tier of each key starts among the postings, and where the last one ends."""
    postings: NDArray[Any]
    """The lines in which a trigram starts, rising within each tier."""
