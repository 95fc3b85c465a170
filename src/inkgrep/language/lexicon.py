"""Language models: a trie of word frequencies, word bigrams, and a letter 4-gram model for words that no list holds.

Words are folded, and spelt in labels: numbers for CTC's blank, the gap and each letter, which unlike those of an
`Alphabet` are the same for every model. All probabilities are stored as costs of one byte.
"""

import functools
import json
import string
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkgrep.numeric.arrays import Bytes, Flags, Floats, Integers, offsets
from inkgrep.numeric.logistic import Weights
from inkgrep.numeric.records import map_arrays

LEXICONS = Path(__file__).with_name("lexicons")
CONFIDENCE = LEXICONS / "confidence.json"

BLANK_LABEL, GAP_LABEL = 0, 1
SPELT = string.ascii_lowercase + string.digits
"""The letters whose labels follow the gap's. Those of any others come after them, and are in no word list."""
FIRST_DIGIT, FIRST_OTHER = 2 + len(string.ascii_lowercase), 2 + len(SPELT)
CLASSES, ORDER = 29, 4
"""The n-gram model tells apart a word's end, a to z, any digit, and any other letter."""

COST_STEP, NEVER = 0.1, 255
"""Nats to a unit of cost, and the cost of what has no probability."""
PROBABILITIES = np.append(np.exp(-COST_STEP * np.arange(NEVER)), 0)
NODE_BITS = 24
NOWHERE = -1
"""The node of letters that start no word of a trie."""

_LABELS = {letter: label for label, letter in enumerate(["", " ", *SPELT])}
_TO_LABELS = str.maketrans({letter: chr(_LABELS[letter]) for letter in SPELT})


class Trie(NamedTuple):
    """Nodes are in breadth-first order, from the root. A word's id is its node."""

    labels: Bytes
    first_children: Integers
    word_costs: Bytes
    prefix_costs: Bytes
    """Of all the words that start so, together."""

    def find(self, labels: Iterable[int]) -> int:
        """The node that some letters lead to, or NOWHERE."""
        node, first_children, own = 0, self.first_children.data, self.labels.data
        for label in labels:
            children = own[first_children[node] : first_children[node + 1]].tolist()
            if label not in children:
                return NOWHERE
            node = first_children[node] + children.index(label)
        return node

    def has_word(self, labels: Iterable[int]) -> bool:
        return (node := self.find(labels)) != NOWHERE and bool(self.word_costs[node] < NEVER)


class Lexicon(NamedTuple):
    words: Trie
    ngram_costs: Bytes
    """By the classes of the three letters before and of the next, as the digits of one number."""
    pairs: Integers
    """The ids of two words that often follow one another, in NODE_BITS each. Sorted."""
    pair_gains: Bytes
    """For each pair, how much cheaper the second word is after the first."""
    is_common: Flags
    """For each node, whether its word is known to be written in small letters too, and so is not only a name."""


def labels_of(letters: Iterable[str]) -> list[int]:
    """Of folded letters. Each that no word list has gets a label of its own, by its position."""
    return [_LABELS.get(letter, FIRST_OTHER + number) for number, letter in enumerate(letters)]


def costs_of(probabilities: Floats) -> Bytes:
    with np.errstate(divide="ignore"):
        return np.rint(-np.log(probabilities) / COST_STEP).clip(0, NEVER).astype(np.uint8)


def build_trie(probabilities: Mapping[str, float]) -> tuple[Trie, dict[str, int]]:
    """The trie of some words that are spelt with SPELT, and the id of each. It is built level by level."""
    words = sorted(probabilities, key=lambda word: word.translate(_TO_LABELS))
    table = np.array([word.translate(_TO_LABELS).encode() for word in words] or [b""], "S")
    rows = np.pad(table.view(np.uint8).reshape(len(table), -1), ((0, 0), (0, 1)))[: len(words)]
    shares = np.array([probabilities[word] for word in words], float)
    labels, parents, masses = [np.zeros(1, np.uint8)], [np.empty(0, np.int64)], [shares.sum(keepdims=True)]
    nodes, longer, count = np.zeros(len(words), np.int64), np.arange(len(words)), 1
    for depth in range(rows.shape[1]):
        longer = longer[rows[longer, depth] > 0]
        is_new = np.diff(nodes[longer] << 8 | rows[longer, depth], prepend=-1) != 0
        labels.append(rows[longer[is_new], depth])
        parents.append(nodes[longer[is_new]])
        masses.append(np.bincount(is_new.cumsum() - 1, shares[longer]))
        nodes[longer], count = count + is_new.cumsum() - 1, count + int(is_new.sum())
    first_children = 1 + offsets(np.bincount(np.concatenate(parents), minlength=count)).astype(np.int32)
    word_costs = costs_of(np.bincount(nodes, shares, count).astype(float))
    prefix_costs = costs_of(np.concatenate(masses))
    trie = Trie(np.concatenate(labels), first_children, word_costs, prefix_costs)
    return _read_only(trie), dict(zip(words, nodes.tolist(), strict=True))


def _read_only(trie: Trie) -> Trie:
    """As mapped arrays are, so that one compiled kernel serves both."""
    for array in trie:
        array.flags.writeable = False
    return trie


@functools.cache
def lexicons() -> dict[str, Lexicon]:
    """Those that come with inkgrep, by language."""
    loaded = {path.stem: map_arrays(path) for path in sorted(LEXICONS.glob("*.npy"))}
    return {
        language: Lexicon(Trie(*map(arrays.__getitem__, Trie._fields)), *map(arrays.__getitem__, Lexicon._fields[1:]))
        for language, arrays in loaded.items()
    }


@functools.cache
def confidence_weights() -> dict[str, Weights]:
    """The logistic regressions that turn the decoder's features into probabilities."""
    return dict(json.loads(CONFIDENCE.read_text("utf-8")))
