"""CTC prefix beam search with a word-level language model, over sparse posteriors."""

from typing import Any, NamedTuple

import numpy as np

from inkgrep.language.lexicon import (
    BLANK_CODE,
    CLASSES,
    COST_STEP,
    FIRST_DIGIT,
    FIRST_OTHER,
    GAP_CODE,
    NODE_BITS,
    ORDER,
    PROBABILITIES,
    Lexicon,
    Trie,
)
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import inline_kernel, kernel

# A new text is tried if it is up to this much less probable than pruning allows: the language model may favour it.
HEADROOM = 10
NOWHERE = -1
"""The node of letters that start no word of a trie."""

_MULTIPLIER = 6364136223846793005  # Of Knuth's linear congruential generator, which serves as a rolling hash.
_HYPOTHESIS = np.dtype(
    [
        *((name, "f8") for name in ("blank", "letter", "finished", "weight", "spelling")),
        *((name, "i8") for name in ("hash", "code", "node", "own_node", "previous", "context", "step")),
        ("is_fresh", "?"),
    ],
    align=True,
)
"""`blank` and `letter` are CTC's probabilities of ending in either. `finished` is the language model's factor for
the finished words, and `weight` includes the unfinished one, whose letters have the probability `spelling`."""


class Frames(NamedTuple):
    """Sparse posteriors, in codes."""

    starts: Integers
    """Where each frame's entries start, and where the last one's end. The likeliest comes first."""
    codes: Integers
    probabilities: Floats


class Mixture(NamedTuple):
    """A word's probability is its frequency in the list, plus those of two further sources in these shares."""

    own_share: float
    unlisted_share: float
    power: float
    """The language model counts only to this power, since the recogniser has learnt some spelling of its own."""
    letter_bonus: float
    """A factor for each letter, against the model's taste for short texts."""
    beam: int = 16
    pruning: float = 1e-3
    """So many hypotheses are kept, unless they are this much less probable than the best."""


class Hypothesis(NamedTuple):
    codes: list[int]
    """It ends with a gap, unless it is empty."""
    frames: list[int]
    """Of each code."""
    share: float
    """Of the probability of all that were kept."""
    ink: float
    """The logarithm of its probability without the language model."""


def beam_search(
    frames: Frames, span: range, lexicon: Lexicon, own: Trie, mixture: Mixture, previous: int = NOWHERE, count: int = 1
) -> list[Hypothesis]:
    """The `count` best texts of some frames, which follow the word `previous`."""
    steps, last_steps, shares, ink = _search(frames, span.start, span.stop, previous, lexicon, own, mixture)
    paths = (_trace(steps, step).tolist() for step in last_steps[:count])
    return [Hypothesis(*path, *rest) for path, *rest in zip(paths, shares.tolist(), ink.tolist(), strict=False)]


@inline_kernel
def child(trie: Trie, node: int, code: int) -> int:
    if node != NOWHERE:
        for other in range(trie.first_children[node], trie.first_children[node + 1]):
            if trie.codes[other] == code:
                return other
    return NOWHERE


@kernel
def word_id(trie: Trie, codes: Integers) -> int:
    node = 0
    for code in codes:
        node = child(trie, node, code)
    return node


@inline_kernel
def spelling_step(lexicon: Lexicon, context: int, code: int) -> tuple[float, int]:
    """The n-gram model's probability of a letter or of the word's end, and the context after it."""
    is_digit = FIRST_DIGIT <= code < FIRST_OTHER
    gram = context * CLASSES + (code - 1 if code < FIRST_DIGIT else CLASSES - 1 - is_digit)
    return PROBABILITIES[lexicon.ngram_costs[gram]] / (10 if is_digit else 1), gram % CLASSES ** (ORDER - 1)


@inline_kernel
def _extend(h: Any, code: int, lexicon: Lexicon, own: Trie, mixture: Mixture) -> None:
    """Append a letter or a gap to the text of a hypothesis."""
    probability, h.context = spelling_step(lexicon, h.context, code)
    h.spelling *= probability
    is_end = code == GAP_CODE
    if not is_end:
        h.node, h.own_node = child(lexicon.words, h.node, code), child(own, h.own_node, code)
    total = mixture.unlisted_share * h.spelling + 1e-300
    if h.node != NOWHERE:
        listed = PROBABILITIES[(lexicon.words.word_costs if is_end else lexicon.words.prefix_costs)[h.node]]
        if is_end and listed and h.previous != NOWHERE:
            pair = np.searchsorted(lexicon.pairs, h.previous << NODE_BITS | h.node)
            if pair < len(lexicon.pairs) and lexicon.pairs[pair] == h.previous << NODE_BITS | h.node:
                listed *= np.exp(COST_STEP * lexicon.pair_gains[pair])
        total += listed
    if h.own_node != NOWHERE:
        total += mixture.own_share * PROBABILITIES[(own.word_costs if is_end else own.prefix_costs)[h.own_node]]
    h.finished *= mixture.letter_bonus
    h.weight, h.code = h.finished * total**mixture.power, code
    if is_end:
        h.finished, h.spelling, h.previous, h.node, h.own_node, h.context = h.weight, 1.0, h.node, 0, 0, 0


@inline_kernel
def _advance(
    beam: Any, codes: Integers, probabilities: Floats, new: Any, lexicon: Lexicon, own: Trie, mixture: Mixture
) -> int:
    """Fill `new` with what `beam` may become in one frame. Returns how many there are."""
    for k in range(len(beam)):
        old, new[k] = beam[k], beam[k]
        new[k].blank = new[k].letter = 0.0
        for entry in range(len(codes)):
            if codes[entry] == BLANK_CODE or codes[entry] == old.code == GAP_CODE:
                new[k].blank += probabilities[entry] * (old.blank + old.letter)
            elif codes[entry] == old.code:
                new[k].letter += probabilities[entry] * old.letter
    count = len(beam)
    for old in beam:
        for entry in range(len(codes)):
            code = codes[entry]
            p = probabilities[entry] * (old.blank + old.letter * (code != old.code))
            if code == BLANK_CODE or code == old.code == GAP_CODE or p * old.weight < mixture.pruning / HEADROOM:
                continue
            at, hash = 0, (old.hash + code) * _MULTIPLIER
            while at < len(beam) and beam[at].hash != hash:
                at += 1
            if at == len(beam):
                at, new[count], count = count, old, count + 1
                new[at].hash, new[at].blank, new[at].letter = hash, 0.0, 0.0
                _extend(new[at], code, lexicon, own, mixture)
            # A letter is placed in the frame in which most of its probability came in.
            if p > new[at].blank + new[at].letter:
                new[at].step, new[at].is_fresh = old.step, True
            new[at].letter += p
    return count


@inline_kernel
def _nth_largest(values: Floats, largest: Floats) -> float:
    """For n = `len(largest)`, by insertion into that."""
    largest[:] = 0
    for value in values:
        at = len(largest) - 1
        if value > largest[at]:
            while at and value > largest[at - 1]:
                largest[at], at = largest[at - 1], at - 1
            largest[at] = value
    return largest[-1]  # type: ignore[return-value]


@kernel
def _search(
    frames: Frames, first: int, end: int, previous: int, lexicon: Lexicon, own: Trie, mixture: Mixture
) -> tuple[Integers, Integers, Floats, Floats]:
    """The steps, (step, 3): the step before or -1, a code and its frame. Then, for each hypothesis from the best
    down, its last step, its share, and the logarithm of its probability without the language model."""
    widest = np.diff(frames.starts[first : end + 1]).max() if end > first else 1
    beam, new = np.zeros(mixture.beam, _HYPOTHESIS), np.empty(mixture.beam * (widest + 1), _HYPOTHESIS)
    steps, scores = np.empty((mixture.beam * (end - first + 1), 3), np.int64), np.empty(len(new))
    h = beam[0]
    h.blank, h.finished, h.weight, h.spelling, h.code, h.previous, h.step = 1.0, 1.0, 1.0, 1.0, GAP_CODE, previous, -1
    codes, probabilities = np.empty(widest, np.int64), np.empty(widest)
    best_scores = np.empty(mixture.beam)
    size, taken, scale = 1, 0, 0.0
    for frame in range(first, end + 1):
        # One more frame, a certain gap, finishes the last word.
        width, codes[0], probabilities[0] = 1, GAP_CODE, 1.0
        if frame < end:
            width = 0
            for entry in range(frames.starts[frame], frames.starts[frame + 1]):
                if not width or frames.probabilities[entry] >= mixture.pruning:
                    codes[width], probabilities[width] = frames.codes[entry], frames.probabilities[entry]
                    width += 1
        if width == 1 and codes[0] == BLANK_CODE:  # As most frames are.
            for k in range(size):
                beam[k].blank, beam[k].letter = beam[k].blank + beam[k].letter, 0.0
            scale += np.log(probabilities[0])
            continue
        count = _advance(beam[:size], codes[:width], probabilities, new, lexicon, own, mixture)
        for k in range(count):
            scores[k] = (new[k].blank + new[k].letter) * new[k].weight
        best, size = scores[:count].argmax(), 0
        # The best is scaled to 1, or a long line would underflow.
        ink, weight, least = new[best].blank + new[best].letter, new[best].weight, mixture.pruning * scores[best]
        scale += np.log(ink)
        if count > mixture.beam:
            least = max(least, _nth_largest(scores[:count], best_scores))
        for k in range(count):
            if scores[k] >= least and size < mixture.beam:
                beam[size] = new[k]
                h, size = beam[size], size + 1
                h.blank, h.letter, h.weight, h.finished = (
                    h.blank / ink,
                    h.letter / ink,
                    h.weight / weight,
                    h.finished / weight,
                )
                if h.is_fresh:
                    steps[taken, 0], steps[taken, 1], steps[taken, 2] = h.step, h.code, frame
                    h.step, h.is_fresh, taken = taken, False, taken + 1
    inks = np.array([h.blank + h.letter for h in beam[:size]])
    shares = inks * np.array([h.weight for h in beam[:size]])
    order = np.argsort(-shares)
    return (
        steps[:taken],
        np.array([beam[k].step for k in order]),
        shares[order] / shares.sum(),
        scale + np.log(inks[order]),
    )


@kernel
def _trace(steps: Integers, last: int) -> Integers:
    """(2, step): the codes and the frames of the path that ends with a step."""
    path = []
    while last >= 0:
        path.append(last)
        last = steps[last, 0]
    return steps[np.array(path[::-1], np.int64), 1:].T
