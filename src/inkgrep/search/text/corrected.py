"""Searching the lines that readers have corrected, in posteriors that spell the corrections for certain."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from inkgrep.numeric.arrays import Flags, Integers, spans
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import Posteriors, certain, frames_of, gap_or_blank, is_first
from inkgrep.recognition.transcript import Correction
from inkgrep.search.batches import Batch, merged
from inkgrep.search.matches import Matches
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard

# A correction also settles the gaps beside it, so a match this many frames from one depends on it.
REACH = 2


@dataclass(frozen=True)
class _Patch:
    """Some lines of one segment, as they are with their corrections. Each run of them is a page of `arrays`."""

    segment: int
    arrays: PageArrays
    pages: Integers
    """The segment's page that each run is from."""
    true_frames: Integers


class CorrectedLines:
    def __init__(self, shard: Shard, annotations: Annotations) -> None:
        self._arrays, self._alphabet = shard.arrays, shard.alphabet
        self._corrections: defaultdict[int, dict[int, list[Correction]]] = defaultdict(dict)
        stretches = [(-1, -1)]
        for (segment, line), corrections in annotations.corrections.items():
            self._corrections[segment][line], start = corrections, shard.first_frame_id(segment, line)
            stretches += [(start + each.first - REACH, start + each.last + REACH) for each in corrections]
        firsts, lasts = np.array(sorted(stretches)).T
        self._firsts, self._reach = firsts[1:], np.maximum.accumulate(lasts)
        self._patches: dict[int | None, list[_Patch]] = {}

    def affect(self, matches: Matches) -> Flags:
        """Which matches touch a correction. Those must come from `batches`, and the rest from the stored lines."""
        return matches["first"] <= self._reach[self._firsts.searchsorted(matches["last"], "right")]

    def batches(self, shard: Shard, gaps: int | None) -> list[Batch]:
        """The live ones, with the lines that a match with so many `gaps` between its words may run on to."""
        if gaps not in self._patches:
            self._patches[gaps] = [self._patch(segment, gaps) for segment in self._corrections]
        batches = []
        for patch in self._patches[gaps]:
            if len(live := np.flatnonzero(shard.live[patch.segment][patch.pages])):
                runs = patch.arrays.first_lines[np.column_stack([live, live + 1])]
                batches.append(Batch(patch.arrays, shard, patch.segment, runs, patch.true_frames))
        return batches

    def _patch(self, segment: int, gaps: int | None) -> _Patch:
        arrays, corrections = self._arrays[segment], self._corrections[segment]
        corrected = np.array(sorted(corrections))
        pages = arrays.pages_of(corrected)
        around = len(arrays.lines) if gaps is None else 1 + gaps
        firsts = np.maximum(corrected - around, arrays.first_lines[pages])
        runs = merged(np.column_stack([firsts, np.minimum(corrected + around + 1, arrays.first_lines[pages + 1])]))
        return _patched(segment, arrays, runs, corrections, self._alphabet)


@cached(WeakKeyDictionary(), key=lambda shard, annotations: annotations)
def corrected_lines(shard: Shard, annotations: Annotations) -> CorrectedLines:
    return CorrectedLines(shard, annotations)


def _patched(
    segment: int,
    arrays: PageArrays,
    runs: Integers,
    corrections: Mapping[int, Sequence[Correction]],
    alphabet: Alphabet,
) -> _Patch:
    numbers = spans(runs[:, 0], runs[:, 1] - runs[:, 0])
    posteriors, true_frames = [], []
    for line in numbers.tolist():
        own = arrays.posteriors[arrays.first_entries[line] : arrays.first_entries[line + 1]]
        frames = np.arange(arrays.lines["frames"][line])
        if line in corrections:
            own, frames = _corrected(own, corrections[line], alphabet)
        posteriors.append(own)
        true_frames.append(frames + arrays.first_frames[line])
    lines, pages = arrays.lines[numbers], arrays.pages_of(runs[:, 0])
    lines["frames"], lines["entries"] = list(map(len, true_frames)), list(map(len, posteriors))
    records = arrays.pages[pages]
    records["lines"] = runs[:, 1] - runs[:, 0]
    joined = np.concatenate(posteriors)
    joined.flags.writeable = False  # As mapped arrays are, so that one compiled kernel serves both.
    return _Patch(
        segment, replace(arrays, pages=records, lines=lines, posteriors=joined), pages, np.concatenate(true_frames)
    )


def _corrected(
    posteriors: Posteriors, corrections: Sequence[Correction], alphabet: Alphabet
) -> tuple[Posteriors, Integers]:
    """A line with its corrections, and the stored frame that each of its frames stands for."""
    frames = frames_of(posteriors)
    for correction in corrections:
        begin, end = frames.searchsorted([correction.first, correction.last + 1])
        # A blank after each letter keeps double letters apart.
        spelt = (_symbol(*pair, alphabet) for pair in zip(correction.symbols, correction.letters, strict=True))
        new = certain(np.array([each for symbol in spelt for each in (symbol, BLANK)], np.int64))
        stood_for = np.array(correction.frames, np.int64).repeat(2)[frames_of(new)]
        if correction.runs_on:
            new = np.concatenate([new, closing := gap_or_blank()])
            stood_for = np.concatenate([stood_for, np.full(len(closing), correction.last)])
        posteriors = np.concatenate([posteriors[:begin], new, posteriors[end:]])
        frames = np.concatenate([frames[:begin], stood_for, frames[end:]])
    return posteriors, frames[is_first(posteriors)]


def _symbol(typed: str, letter: int, alphabet: Alphabet) -> int:
    """The number of a typed symbol, which keeps its case; or of any that stands for its letter."""
    if letter > GAP and alphabet.letter_of_symbol.get(typed) == letter:
        return alphabet.symbols.index(typed)
    return int(alphabet.symbol_of[letter])
