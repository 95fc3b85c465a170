"""Trials of search by example and by PHOC, and the fit of the PHOC head."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize

from inkgrep.numeric.arrays import Integers
from inkgrep.recognition.phoc import BY_STRING, LEAST_RATE, PhocHead, phoc_of_letters, regions
from inkgrep.recognition.selection import Selection
from inkgrep.recognition.transcript import Transcript
from inkgrep.search.image.examples import select_stored
from inkgrep.search.image.features import picture_features
from inkgrep.search.image.templates import Template
from inkgrep.search.phoc_windows import line_sums, pool
from inkgrep.search.query.terms import Phrase
from inkgrep.search.searcher import Method
from inkgrep.search.text.phoc import string_features
from inkgrep.store.shard import Shard, Slot
from inkgrep.store.snapshot import Snapshot
from inkgrep.training.calibration.aligned_truth import AlignedTruth
from inkgrep.training.calibration.regression import Trial
from inkgrep.training.calibration.text import part_of, query_of

# The places that each search weighs beyond its targets, and the windows that the PHOC head is fitted on.
SHORTLIST, PHOC_WINDOWS = 300, 1500
# A query with more targets than this weighs no more than one with this many.
MANY = 60
# People mostly search the papers that a word belongs to. This share of trials searches all collections together.
ALL_SETS = 0.25
LONGEST_GRAM = 3
FIRST_GUESS = PhocHead(gain=2.0, temper=0.8, spread=1.2)


def phoc_trials(truth: AlignedTruth, shard: Shard, count: int) -> Iterator[Trial]:
    """Words and n-grams as strings. `shard` has the pages of `truth`, in the same order."""
    rng, words = np.random.default_rng(0), truth.text.split()
    patterns = [f" {word} " for word in rng.permutation(sorted(set(words)))[: count // 2]]
    patterns += [part_of(rng, f" {word} ", LONGEST_GRAM + 2) for word in rng.choice(words, count // 2)]
    for pattern in filter(str.strip, dict.fromkeys(patterns)):
        places = truth.places(pattern)
        searched, targets = _scope(truth, shard, rng, places, int(rng.integers(len(places))))
        yield Trial.of(truth, string_features(searched, Phrase(query_of(pattern))), targets, MANY)


def picture_trials(truth: AlignedTruth, snapshot: Snapshot, count: int) -> Iterator[Trial]:
    """Two words to each n-gram, picked as a reader might point at them: the common ones more often."""
    rng, shard = np.random.default_rng(0), snapshot.shard
    for number, word in enumerate(rng.choice(truth.text.split(), count)):
        is_word = number % 3 > 0
        if len(places := truth.places(f" {word} " if is_word else part_of(rng, word, LONGEST_GRAM))) < 2:
            continue
        own = int(rng.integers(len(places)))
        if not (selection := _selection(snapshot, places[own])) or selection.is_whole != is_word:
            continue
        searched, targets = _scope(truth, shard, rng, places, own)
        targets = targets[targets[:, 0] != places[own, 0]]
        for method in (None, *get_args(Method)) if len(targets) else ():
            unscored = picture_features(searched, Template.of(selection), [], method, SHORTLIST + len(targets))
            yield Trial.of(truth, unscored, targets, MANY, places[own : own + 1])


def _scope(truth: AlignedTruth, shard: Shard, rng: Generator, places: Integers, own: int) -> tuple[Shard, Integers]:
    """The pages to search for something that was seen at one of `places`, and the places on those."""
    if rng.random() < ALL_SETS:
        return shard, places
    pages, targets = truth.collection(places, own)
    return shard.only(np.array([reading for reading, _ in shard.slots()])[pages]), targets


def _selection(snapshot: Snapshot, place: Integers) -> Selection | None:
    """What a reader gets who draws a box around `place`."""
    shard, where = snapshot.shard, snapshot.shard.locate(place[:1])
    slot, frame = Slot(int(where.segment[0]), int(where.page[0])), int(where.frame[0])
    arrays = shard.arrays[slot.segment]
    line = Transcript(arrays, int(where.line[0]), shard.alphabet)
    return select_stored(snapshot, slot, line.box(frame, frame + int(place[1] - place[0]), arrays.size(slot.page)))


def fit_phoc_head(truth: AlignedTruth) -> PhocHead:
    """The head whose PHOCs of some true n-grams have the least cross-entropy with the true PHOCs."""
    rng, arrays, alphabet, windows = np.random.default_rng(0), truth.arrays, truth.alphabet, []
    for start in rng.integers(len(truth.text) - LONGEST_GRAM, size=PHOC_WINDOWS):
        gram = truth.text[start : start + rng.integers(1, LONGEST_GRAM + 1)]
        spans = truth.frames[start : start + len(gram)]
        if gram.isalnum() and (widths := np.diff(spans)[:, 0].astype(np.float32)).all():
            line = int(arrays.first_frames.searchsorted(spans[0, 0], "right")) - 1
            wanted = phoc_of_letters(
                [alphabet.numbers[each] for each in gram], widths, BY_STRING, len(alphabet.letters)
            )
            first = int(spans[0, 0] - arrays.first_frames[line])
            windows.append((Transcript(arrays, line, alphabet), first, float(widths.sum()), wanted))
    phocs = np.array([wanted for *_, wanted in windows])

    def loss(logarithms: NDArray[np.float64]) -> float:
        head, rates, parts = PhocHead(*np.exp(logarithms)), np.empty_like(phocs), regions(BY_STRING)
        for (line, first, width, _), own in zip(windows, rates, strict=True):
            pool(line_sums(line, alphabet, head), first, width, parts, own)
        return float(np.where(phocs > 0, -np.log(-np.expm1(-rates - LEAST_RATE)), rates).sum(dtype=float))

    guess = np.log([FIRST_GUESS.gain, FIRST_GUESS.temper, FIRST_GUESS.spread])
    best = minimize(loss, guess, method="Nelder-Mead", options={"xatol": 0.01, "fatol": 0.5}).x
    return PhocHead(*np.exp(best).round(3).tolist())
