"""Readers' verdicts laid on the frames of a shard, and the transcripts that follow from them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from inkgrep.recognition.selection import frames_under
from inkgrep.recognition.transcript import Correction, Transcript
from inkgrep.store.notes import Note
from inkgrep.store.shard import Shard, Slot

# Hits crowd on the same lines, so recent transcripts are kept.
CACHED_TRANSCRIPTS = 4096


@dataclass(frozen=True)
class PlacedNote:
    note: Note
    first: int
    """The id of the first frame under its box."""
    last: int


def place(shard: Shard, note: Note) -> PlacedNote | None:
    """A note on the frames under its box. None if this reading has no line there."""
    if (slot := shard.find(note.page.id)) is None:
        return None
    page = shard.page(slot)
    if (under := frames_under(page, note.box, shard.alphabet)) is None:
        return None
    start = shard.first_frame_id(slot.segment, shard.lines(slot)[under[0]])
    last = min(under[2], int(page.lines["frames"][under[0]]) - 2)  # The closing gap stays a gap.
    return PlacedNote(note, start + min(under[1], last), start + last)


class Annotations:
    def __init__(self, shard: Shard, notes: Iterable[Note] = ()) -> None:
        self._shard = shard
        self.verdicts = list(filter(None, (place(shard, note) for note in notes if note.kind != "saved")))
        """Oldest first."""
        settled = [verdict for verdict in self.verdicts if verdict.note.text]
        where = shard.locate(np.array([verdict.first for verdict in settled], np.int64))
        lines: dict[tuple[int, int], list[Correction]] = defaultdict(list)
        for verdict, segment, line, first in zip(
            settled, where.segment.tolist(), where.line.tolist(), where.frame.tolist(), strict=True
        ):
            new = Correction(first, first + verdict.last - verdict.first, shard.alphabet.reordered(verdict.note.text))
            lines[segment, line] = [
                old for old in lines[segment, line] if old.last < new.first or old.first > new.last
            ] + [new]
        self.corrections = dict(lines)
        """The words whose text readers have settled, by segment and line."""
        self.corrected_readings = np.unique(where.reading)
        self.transcript = lru_cache(CACHED_TRANSCRIPTS)(self._transcript)

    def _transcript(self, segment: int, line: int) -> Transcript:
        shard = self._shard
        return Transcript(shard.arrays[segment], line, shard.alphabet, self.corrections.get((segment, line), ()))

    def page_transcripts(self, slot: Slot) -> list[Transcript]:
        """In reading order."""
        return [self.transcript(slot.segment, line) for line in self._shard.lines(slot)]
