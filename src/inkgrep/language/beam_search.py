"""CTC prefix beam search with a word-level language model, over sparse posteriors."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.language.lexicon import BLANK_LABEL, GAP_LABEL, NOWHERE
from inkgrep.language.word_model import STATE, LanguageModel, extend
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import inner_kernel, kernel

# Ending a word may raise a prefix's score by about this factor, if the word often follows the one before it.
BIGRAM_HEADROOM = 10.0

_MULTIPLIER = 6364136223846793005  # Of Knuth's linear congruential generator, which serves as a rolling hash.
_NO_STEP = -1
_PREFIX = np.dtype(
    [
        ("score", "f8"),  # The sum of the next two, times the language model's weight.
        *(("blank", "f8"), ("letter", "f8")),  # CTC's probabilities that the prefix ends in either.
        ("step", "i8"),  # The backpointer of its last label or, while it `is_fresh`, of the label before.
        ("label", "i8"),
        *(("hash", "i8"), ("parent_hash", "i8")),  # Of its labels, and of all but the last.
        *STATE,
        ("is_fresh", "?"),
    ],
    align=True,
)
_ENTRY = np.dtype([("label", "i8"), ("probability", "f8")], align=True)


class Frames(NamedTuple):
    """Sparse posteriors over labels."""

    starts: Integers
    """Where each frame's entries start, and where the last one's end. The likeliest comes first."""
    labels: Integers
    probabilities: Floats


class Beam(NamedTuple):
    width: int
    pruning: float
    """Prefixes with less than this share of the best one's score are dropped, as are labels with less probability."""
    word_end_pruning: float = 0.0
    """The same among prefixes that end in a gap. Above 0, only the best of those that end in one word is kept, too.
    That recombination makes room in the beam, but leaves no n-best list."""


class Hypothesis(NamedTuple):
    labels: list[int]
    """They end with a gap, unless there are none."""
    frames: list[int]
    """Of each label."""
    share: float
    """Of the probability of all that were kept."""
    ctc_log_prob: float
    """The logarithm of its probability without the language model."""


def beam_search(
    frames: Frames, span: range, model: LanguageModel, beam: Beam, previous: int = NOWHERE, count: int = 1
) -> list[Hypothesis]:
    """The `count` best texts of some frames, which follow the word with the id `previous`."""
    prefixes, candidates = np.zeros(beam.width, _PREFIX), np.empty(beam.width + 1, _PREFIX)
    steps = np.empty((beam.width * (len(span) + 1), 3), np.int32)
    entries = np.empty(len(frames.labels) + 1, _ENTRY)
    size, log_scale = _search(
        frames, span.start, span.stop, model, beam, previous, prefixes, candidates, entries, steps
    )
    ranked = sorted(prefixes[:size].tolist(), reverse=True)
    total = sum(prefix[0] for prefix in ranked)
    return [
        Hypothesis(*_trace(steps, step), score / total, log_scale + math.log(blank + letter))
        for score, blank, letter, step, *_ in ranked[:count]
    ]


def _trace(steps: Integers, last: int) -> tuple[list[int], list[int]]:
    """The labels and the frames of the path that ends with a step."""
    labels, frames, cells = [], [], steps.data
    while last != _NO_STEP:
        labels.append(cells[last, 1])
        frames.append(cells[last, 2])
        last = cells[last, 0]
    return labels[::-1], frames[::-1]


@kernel
def _search(
    frames: Frames,
    first: int,
    end: int,
    model: LanguageModel,
    beam: Beam,
    previous: int,
    prefixes: NDArray[Any],
    candidates: NDArray[Any],
    entries: NDArray[Any],
    steps: Integers,
) -> tuple[int, float]:
    """Fill `prefixes` with the last beam, and `steps` with backpointers: the step before, a label and its frame.

    Returns the beam's size, and the logarithm of what its CTC probabilities have been divided by.
    """
    root = prefixes[0]
    root.blank = root.finished = root.weight = root.spelling = 1.0
    root.label, root.previous, root.step = GAP_LABEL, previous, _NO_STEP
    size, taken, log_scale = np.int64(1), 0, 0.0  # With a literal, numba would compile each callee twice.
    for frame in range(first, end + 1):
        width = 0
        if frame == end:  # One more frame, a certain gap, finishes the last word.
            width, entries[0].label, entries[0].probability = 1, GAP_LABEL, 1.0
        else:
            for k in range(frames.starts[frame], frames.starts[frame + 1]):
                entries[width].label, entries[width].probability = frames.labels[k], frames.probabilities[k]
                width += not width or frames.probabilities[k] >= beam.pruning
        if width == 1 and entries[0].label == BLANK_LABEL:  # As many frames are.
            for k in range(size):
                prefixes[k].blank, prefixes[k].letter = prefixes[k].blank + prefixes[k].letter, 0.0
            log_scale += math.log(entries[0].probability)
            continue
        _keep(prefixes, size, entries, width, candidates)
        count = _branch(prefixes, size, entries, width, candidates, model, beam)
        size, scale = _prune(candidates, count, beam, prefixes)
        log_scale += math.log(scale)
        for k in range(size):
            if prefixes[k].is_fresh:
                steps[taken, 0], steps[taken, 1], steps[taken, 2] = prefixes[k].step, prefixes[k].label, frame
                prefixes[k].step, prefixes[k].is_fresh, taken = taken, False, taken + 1
    return int(size), log_scale


@inner_kernel
def _keep(prefixes: Any, size: int, entries: Any, width: int, candidates: Any) -> None:
    """Make the beam's prefixes the first candidates, with their probabilities after one more frame."""
    for k in range(size):
        candidates[k] = prefixes[k]
        prefix, blank, repeat = candidates[k], 0.0, 0.0
        for entry in range(width):
            if entries[entry].label == BLANK_LABEL:
                blank += entries[entry].probability
            elif entries[entry].label == prefix.label:
                repeat = entries[entry].probability
        if prefix.label == GAP_LABEL:  # Several gaps are one, even with blanks between them.
            prefix.blank, prefix.letter = (blank + repeat) * (prefix.blank + prefix.letter), 0.0
        else:
            prefix.blank, prefix.letter = blank * (prefix.blank + prefix.letter), repeat * prefix.letter
        for other in range(size if repeat else 0):
            parent = prefixes[other]
            if parent.hash == prefix.parent_hash and other != k:
                entering = repeat * (parent.blank + parent.letter * (parent.label != prefix.label))
                # A label is placed in the frame in which most of its probability came in.
                if entering > prefix.blank + prefix.letter:
                    prefix.step, prefix.is_fresh = parent.step, True
                prefix.letter += entering
        prefix.score = (prefix.blank + prefix.letter) * prefix.weight


@inner_kernel
def _branch(
    prefixes: Any, size: int, entries: Any, width: int, candidates: Any, model: LanguageModel, beam: Beam
) -> int:
    """Add the prefixes that are one label longer to the candidates, as far as they fit. Returns how many there are."""
    count, floor = size, 0.0
    for k in range(size):
        floor = max(floor, beam.pruning * candidates[k].score)
    for entry in range(width):
        label = entries[entry].label
        headroom = BIGRAM_HEADROOM if label == GAP_LABEL else model.mixture.letter_bonus
        for k in range(size if label != BLANK_LABEL else 0):
            parent = prefixes[k]
            entering = entries[entry].probability * (parent.blank + parent.letter * (parent.label != label))
            # The language model is the costly part, so it is asked only if the best case would pass.
            if label == parent.label == GAP_LABEL or entering * parent.weight * headroom <= floor:
                continue
            hash, is_in_beam = (parent.hash + label) * _MULTIPLIER, False
            for other in range(size):
                is_in_beam |= prefixes[other].hash == hash
            if is_in_beam:
                continue
            candidates[count] = parent
            new = candidates[count]
            extend(new, label, model)
            new.parent_hash, new.hash, new.label, new.is_fresh = parent.hash, hash, label, True
            new.blank, new.letter, new.score = 0.0, entering, entering * new.weight
            if new.score <= floor:
                continue
            floor = max(floor, beam.pruning * new.score)
            if count < beam.width:
                count += 1
                continue
            worst = count
            for other in range(count):
                if candidates[other].score < candidates[worst].score:
                    worst = other
            floor = max(floor, candidates[worst].score)
            candidates[worst] = new
    return count


@inner_kernel
def _prune(candidates: Any, count: int, beam: Beam, prefixes: Any) -> tuple[int, float]:
    """Make the candidates that pass the new beam. Returns its size, and what its CTC probabilities were divided by."""
    best, size = candidates[0], 0
    for k in range(count):
        if candidates[k].score > best.score:
            best = candidates[k]
    scale = best.blank + best.letter
    for k in range(count):
        candidate, floor = candidates[k], beam.pruning * best.score
        if beam.word_end_pruning and candidate.label == GAP_LABEL and candidate.score >= floor:
            floor = _word_end_floor(candidates, count, candidate, beam)
        if candidate.score >= floor:
            prefixes[size] = candidate
            prefix, size = prefixes[size], size + 1
            # The best is scaled to 1, or a long line would underflow.
            prefix.blank, prefix.letter = prefix.blank / scale, prefix.letter / scale
            prefix.weight, prefix.finished = prefix.weight / best.weight, prefix.finished / best.weight
    return size, scale


@inner_kernel
def _word_end_floor(candidates: Any, count: int, prefix: Any, beam: Beam) -> float:
    """The score that a prefix which ends in a gap needs, beside the others that do."""
    floor = awaited = 0.0
    for k in range(count):
        other = candidates[k]
        if other.label == GAP_LABEL:
            floor = max(floor, other.score * (1.0 if other.previous == prefix.previous else beam.word_end_pruning))
        elif other.hash == prefix.parent_hash:
            # A gap may be spread over several frames. What is still in the parent can yet reach the prefix.
            awaited = (other.blank + other.letter) * prefix.weight
    return floor - awaited
