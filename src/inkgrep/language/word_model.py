"""The language model as kernels use it: the probability of a word, worked out letter by letter."""

import math
from typing import Any, NamedTuple

from inkgrep.language.lexicon import (
    CLASSES,
    COST_STEP,
    FIRST_DIGIT,
    FIRST_OTHER,
    GAP_LABEL,
    NODE_BITS,
    NOWHERE,
    ORDER,
    PROBABILITIES,
    Lexicon,
    Trie,
)
from inkgrep.numeric.arrays import Bytes
from inkgrep.numeric.kernels import inner_kernel

# It keeps the probability of a very long word above 0.
TINY = 1e-300
_CONTEXTS = CLASSES ** (ORDER - 1)

STATE = [
    *((name, "f8") for name in ("finished", "weight", "spelling")),
    *((name, "i8") for name in ("node", "own_node", "previous", "context")),
]
"""The fields of a record that hold the model's state after some text.

`finished` is its factor for the finished words, and `weight` includes the unfinished one. That word has reached `node`
in the word list and `own_node` among the collection's words. The n-gram model gives its letters the probability
`spelling`, and is in `context`. `previous` is the id of the word before it.
"""


class MixtureWeights(NamedTuple):
    """A word's probability is its frequency in the list, plus those of two further sources in these shares."""

    own_share: float
    unlisted_share: float
    power: float
    """The language model counts only to this power, since the recogniser has learnt some spelling of its own."""
    letter_bonus: float
    """An insertion bonus for each letter, since a language model favours short texts."""


class LanguageModel(NamedTuple):
    lexicon: Lexicon
    own_words: Trie
    """Those of the collection."""
    mixture: MixtureWeights


@inner_kernel
def child(trie: Trie, node: int, label: int) -> int:
    """The node that one more letter leads to, or NOWHERE."""
    if node != NOWHERE:
        for other in range(trie.first_children[node], trie.first_children[node + 1]):
            if trie.labels[other] == label:
                return other
    return NOWHERE


@inner_kernel
def spelling_step(ngram_costs: Bytes, context: int, label: int) -> tuple[float, int]:
    """The n-gram model's probability of a letter or of the word's end, and the context after it."""
    is_digit = FIRST_DIGIT <= label < FIRST_OTHER
    gram = context * CLASSES + (label - 1 if label < FIRST_DIGIT else CLASSES - 1 - is_digit)
    return PROBABILITIES[ngram_costs[gram]] / (10 if is_digit else 1), gram % _CONTEXTS


@inner_kernel
def _trie_step(trie: Trie, node: int, label: int) -> tuple[float, int]:
    """After a letter, the probability of all words that start so; after a gap, that of the word. And the node."""
    if label != GAP_LABEL:
        node = child(trie, node, label)
    if node == NOWHERE:
        return 0.0, node
    return PROBABILITIES[trie.word_costs[node] if label == GAP_LABEL else trie.prefix_costs[node]], node


@inner_kernel
def _bigram_factor(lexicon: Lexicon, previous: int, word: int) -> float:
    """How much likelier a word is after the one before it. NumPy's binary search would take long to compile."""
    pair, low, high = previous << NODE_BITS | word, 0, len(lexicon.pairs)
    while low < high:
        middle = (low + high) // 2
        if lexicon.pairs[middle] == pair:
            return math.exp(COST_STEP * lexicon.pair_gains[middle])
        low, high = (middle + 1, high) if lexicon.pairs[middle] < pair else (low, middle)
    return 1.0


@inner_kernel
def extend(state: Any, label: int, model: LanguageModel) -> None:
    """Change a record with the fields of STATE to what it is after one more letter, or after a gap."""
    lexicon, own, mixture = model
    probability, state.context = spelling_step(lexicon.ngram_costs, state.context, label)
    listed, state.node = _trie_step(lexicon.words, state.node, label)
    collected, state.own_node = _trie_step(own, state.own_node, label)
    if label == GAP_LABEL and listed and state.previous != NOWHERE:
        listed *= _bigram_factor(lexicon, state.previous, state.node)
    state.spelling *= probability
    state.finished *= mixture.letter_bonus
    total = listed + mixture.own_share * collected + mixture.unlisted_share * state.spelling + TINY
    state.weight = state.finished * total**mixture.power
    if label == GAP_LABEL:
        state.finished, state.spelling, state.previous = state.weight, 1.0, state.node
        state.node = state.own_node = state.context = 0
