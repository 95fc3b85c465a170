"""A shard: the segments of one model in one index, with a mask of the pages that count.

Frames and lines are numbered consecutively through the segments, as Lucene numbers documents. These ids hold
only within one shard, and only this module converts them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkgrep.model import Model
from inkgrep.numeric.arrays import Flags, Floats, Integers, concatenate, offsets
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.recall import estimated_recall
from inkgrep.store.segments import Segment


class Slot(NamedTuple):
    """Where one page's reading lies."""

    segment: int
    page: int


@dataclass(frozen=True)
class Locations:
    """Where some frames lie. Each array has a value for each frame."""

    segment: Integers
    page: Integers
    """Counted within the segment, like the line."""
    line: Integers
    frame: Integers
    """Counted within the line."""
    reading: Integers
    """The catalogue's id for the page's reading."""


@dataclass(frozen=True, eq=False)
class Shard:
    model: Model
    alphabet: Alphabet
    segments: Sequence[Segment]
    live: Sequence[Flags]
    """For each segment, which of its pages count. The others were removed, or are filtered out."""

    @cached_property
    def arrays(self) -> list[PageArrays]:
        return [segment.arrays for segment in self.segments]

    @cached_property
    def recalls(self) -> list[Floats]:
        """For each segment's pages, the estimated share of their words that a search finds."""
        return [estimated_recall(self.model, arrays) for arrays in self.arrays]

    def __len__(self) -> int:
        return sum(int(live.sum()) for live in self.live)

    @cached_property
    def live_lines(self) -> list[int]:
        """How many lines each segment's live pages have."""
        return [int(arrays.pages["lines"] @ live) for arrays, live in zip(self.arrays, self.live, strict=True)]

    def only(self, readings: Integers, invert: bool = False) -> "Shard":
        """The same shard with no other readings than these or, inverted, without them."""
        ids = [segment.readings for segment in self.segments]
        flags = np.isin(concatenate(ids, np.int64), readings, invert=invert)
        wanted = (flags[start:end] for start, end in pairwise(offsets([len(own) for own in ids])))
        return replace(self, live=[live & own for live, own in zip(self.live, wanted, strict=True)])

    def slots(self) -> Iterator[tuple[int, Slot]]:
        """Each live reading's id and slot."""
        for number, (segment, live) in enumerate(zip(self.segments, self.live, strict=True)):
            for page in np.flatnonzero(live).tolist():
                yield int(segment.readings[page]), Slot(number, page)

    @cached_property
    def _directory(self) -> tuple[Integers, Integers, Integers]:
        """The live readings' ids in order, with the segment and the page of each."""
        pages = [np.flatnonzero(live) for live in self.live]
        ids = concatenate((segment.readings[own] for segment, own in zip(self.segments, pages, strict=True)), np.int64)
        segments, order = np.repeat(np.arange(len(pages)), [len(own) for own in pages]), np.argsort(ids)
        return ids[order], segments[order], concatenate(pages, np.int64)[order]

    def holds(self, readings: Integers) -> Flags:
        ids = self._directory[0]
        return ids.searchsorted(readings, "right") > ids.searchsorted(readings)

    def find(self, reading: int | None) -> Slot | None:
        """None if the reading is not live."""
        ids, segments, pages = self._directory
        at = int(ids.searchsorted(reading or 0))
        return Slot(int(segments[at]), int(pages[at])) if at < len(ids) and ids[at] == reading else None

    def page(self, slot: Slot) -> PageArrays:
        return self.arrays[slot.segment].page(slot.page)

    def lines(self, slot: Slot) -> range:
        """A page's lines, counted within its segment."""
        return range(*self.arrays[slot.segment].first_lines[slot.page : slot.page + 2])

    @cached_property
    def _frame_bases(self) -> Integers:
        return offsets([len(arrays.extents) for arrays in self.arrays])

    @cached_property
    def _line_bases(self) -> Integers:
        return offsets([len(arrays.lines) for arrays in self.arrays])

    def frame_ids(self, segment: int, frames: Integers) -> Integers:
        """Of frames that are counted within a segment."""
        return frames + self._frame_bases[segment]

    def locate_frames(self, ids: Integers) -> tuple[Integers, Integers]:
        """The segment of each frame, and its number there."""
        segments = self._frame_bases.searchsorted(ids, "right") - 1
        return segments, ids - self._frame_bases[segments]

    def first_frame_id(self, segment: int, line: int) -> int:
        return int(self._frame_bases[segment] + self.arrays[segment].first_frames[line])

    def line_ids(self, segment: int, lines: Integers) -> Integers:
        """Of lines that are counted within a segment."""
        return lines + self._line_bases[segment]

    def locate_lines(self, ids: Integers) -> tuple[Integers, Integers]:
        """The segment of each line, and its number there."""
        segments = self._line_bases.searchsorted(ids, "right") - 1
        return segments, ids - self._line_bases[segments]

    def locate(self, ids: Integers) -> Locations:
        """From frame ids."""
        segments, frames = self.locate_frames(ids)
        pages, lines, readings = (np.zeros_like(frames) for _ in range(3))
        for number in np.flatnonzero(np.bincount(segments)).tolist():
            own, arrays = np.flatnonzero(segments == number), self.arrays[number]
            lines[own] = arrays.first_frames.searchsorted(frames[own], "right") - 1
            pages[own] = arrays.pages_of(lines[own])
            frames[own] -= arrays.first_frames[lines[own]]
            readings[own] = self.segments[number].readings[pages[own]]
        return Locations(segments, pages, lines, frames, readings)
