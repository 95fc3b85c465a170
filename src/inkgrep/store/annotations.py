"""Readers' verdicts laid on the frames of a shard, and the transcripts that follow from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from inkgrep.numeric.arrays import Integers
from inkgrep.recognition.transcript import Correction, Transcript, Word
from inkgrep.store.notes import Note
from inkgrep.store.resolved import Resolved, key_of, load_resolved, save_resolved
from inkgrep.store.resolving import resolve
from inkgrep.store.shard import Slot
from inkgrep.store.texts import Texts

if TYPE_CHECKING:
    from inkgrep.recognition.page_rows import PageRows

# Resolving a verdict takes about a millisecond, so fewer than this are not worth a file.
WORTH_SHARING = 50


@dataclass(frozen=True)
class Verdict:
    note: Note
    first: int
    """The id of the first frame under its boxes."""
    last: int
    is_overruled: bool = False
    """Whether a later verdict has settled what stands there."""


class Annotations:
    def __init__(
        self, texts: Texts, notes: Sequence[Note] = (), earlier: "Annotations | None" = None, contents: object = None
    ) -> None:
        """`notes` are verdicts, oldest first. Pages whose verdicts are as in `earlier` are not resolved again.

        `contents` is a cache key that changes with the shard's readings and model. With it, processes share that work.
        """
        self.texts, self._shard = texts, texts.shard
        self.verdicts: list[Verdict] = []
        """Of each page, oldest first."""
        self.corrections: dict[tuple[int, int], list[Correction]] = {}
        """By segment and line, in the order in which they apply."""
        self._pages: dict[str, Resolved] = {}
        by_reading = defaultdict(list)
        for note in notes:
            by_reading[note.page.reading].append(note)
        is_shared = contents is not None and len(notes) >= WORTH_SHARING
        known = earlier._pages if earlier else (load_resolved(contents) if is_shared else {})
        newly_resolved = 0
        for reading, own in by_reading.items():
            if slot := self._shard.find(reading):
                key = key_of(own)
                self._pages[key] = known.get(key) or resolve(texts, slot, own)
                newly_resolved += 0 if key in known else len(own)
                self._add_page(slot, own, self._pages[key])
        if is_shared and newly_resolved >= WORTH_SHARING:
            save_resolved(contents, self._pages)

    def _add_page(self, slot: Slot, notes: Sequence[Note], page: Resolved) -> None:
        first_line = self._shard.lines(slot).start
        start = self._shard.first_frame_id(slot.segment, first_line)
        for number, first, last, is_overruled in page.verdicts:
            self.verdicts.append(Verdict(notes[number], start + first, start + last, is_overruled))
        self.corrections |= {(slot.segment, first_line + line): own for line, own in page.corrections.items()}

    @property
    def corrected_readings(self) -> Integers:
        """The ids of the readings in which a verdict has settled some text."""
        return np.unique([verdict.note.page.reading or 0 for verdict in self.verdicts if verdict.note.text])

    def transcript(self, segment: int, line: int) -> Transcript:
        """Of a segment's line."""
        if corrections := self.corrections.get((segment, line)):
            page, own = self.texts.page_of_line(segment, line)
            return page.transcript(own, corrections)
        return self.texts.transcript(segment, line)

    def page_lines(self, slot: Slot) -> list[tuple[Transcript, list[Word]]]:
        """In reading order."""
        transcripts = [self.transcript(slot.segment, line) for line in self._shard.lines(slot)]
        return [(each, self.texts.page(slot).words(line, each)) for line, each in enumerate(transcripts)]

    def rows(self, slot: Slot) -> "PageRows":
        """A page's table rows, and its text row by row."""
        from inkgrep.recognition.page_rows import PageRows  # It loads numba.

        start = self._shard.lines(slot).start
        return PageRows(
            self.texts.tables(slot), self.texts.page(slot), lambda line: self.transcript(slot.segment, start + line)
        )
