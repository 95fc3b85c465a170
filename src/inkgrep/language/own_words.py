"""A collection's own words, as a cache language model beside the word lists."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from inkgrep.language.lexicon import NOWHERE, Trie, build_trie
from inkgrep.numeric.arrays import Flags

# Absolute discounting: so much is taken off each count, so that a misreading that occurs once counts for nothing.
DISCOUNT = 1.0
# The frequencies are those of a collection with this many further words, so that a small one says little.
PRIOR_WORDS = 1000


class OwnWords(NamedTuple):
    trie: Trie
    capitals: Flags
    """For each node, whether its word mostly starts with a capital."""

    @classmethod
    def of(cls, counts: Iterable[tuple[str, float, float]]) -> "OwnWords":
        """From each folded word with its count, and the count of its capitalised form."""
        kept = [each for each in counts if each[1] > DISCOUNT and each[0].isascii() and each[0].isalpha()]
        total = sum(count for _, count, _ in kept) + PRIOR_WORDS
        trie, ids = build_trie({word: (count - DISCOUNT) / total for word, count, _ in kept})
        capitals = np.zeros(len(trie.labels), bool)
        capitals[[ids[word] for word, count, capitalised in kept if capitalised > count / 2]] = True
        return cls(trie, capitals)

    def is_capitalised(self, labels: Iterable[int]) -> bool:
        return (node := self.trie.find(labels)) != NOWHERE and bool(self.capitals[node])

    def to_bytes(self) -> bytes:
        labels, first_children, word_costs, prefix_costs = self.trie
        arrays = first_children, labels, word_costs, prefix_costs, self.capitals
        return zlib.compress(b"".join(each.tobytes() for each in arrays), level=0)  # It adds a checksum.

    @classmethod
    def from_bytes(cls, content: bytes) -> "OwnWords":
        """Raises `zlib.error` if they are damaged."""
        data = np.frombuffer(zlib.decompress(content), np.uint8)
        middle = len(data) // 2 + 2  # Each half has four bytes a node, and the first has four more.
        labels, word_costs, prefix_costs, capitals = data[middle:].reshape(4, -1)
        return cls(Trie(labels, data[:middle].view(np.int32), word_costs, prefix_costs), capitals.view(bool))


NO_OWN_WORDS = OwnWords.of([])
