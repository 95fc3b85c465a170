"""Readers' verdicts laid on the frames of a shard, and the transcripts that follow from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from inkgrep.language.text import words_of
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.corrections import Span, corrections_for
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.selection import frames_under
from inkgrep.recognition.transcript import Box, Correction, Transcript, Word
from inkgrep.store.notes import Note
from inkgrep.store.resolved import Resolved, key_of, load_resolved, save_resolved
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

        With `contents`, which must change whenever the shard's readings or model do, other processes share that work.
        """
        shard = self._shard = texts.shard
        self.texts, by_reading = texts, defaultdict(list)
        for note in notes:
            by_reading[note.page.reading].append(note)
        is_shared = contents is not None and len(notes) >= WORTH_SHARING
        known = earlier._pages if earlier else load_resolved(contents) if is_shared else {}
        self._pages: dict[str, Resolved] = {}
        self.verdicts: list[Verdict] = []
        """Of each page, oldest first."""
        self.corrections: dict[tuple[int, int], list[Correction]] = {}
        """By segment and line, in the order in which they apply."""
        fresh = 0
        for reading, own in by_reading.items():
            if slot := shard.find(reading):
                key = key_of(own)
                page = self._pages[key] = known.get(key) or _resolve(texts, slot, own)
                fresh += len(own) * (key not in known)
                line = shard.lines(slot).start
                start = shard.first_frame_id(slot.segment, line)
                self.verdicts += [Verdict(own[k], start + a, start + b, flag) for k, a, b, flag in page.verdicts]
                self.corrections |= {(slot.segment, line + n): each for n, each in page.corrections.items()}
        if is_shared and fresh >= WORTH_SHARING:
            save_resolved(contents, self._pages)
        self.corrected_readings = np.unique([v.note.page.reading or 0 for v in self.verdicts if v.note.text])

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


def spans_under(page: PageArrays, boxes: Sequence[Box], alphabet: Alphabet) -> list[tuple[int, int, int]]:
    """The line, first frame and last frame under each box. Empty unless each meets a line."""
    spans = [frames_under(page, box, alphabet) for box in boxes]
    if None in spans:
        return []
    ends = page.lines["frames"] - 2  # The closing gap stays a gap.
    return [(line, min(a, int(ends[line])), min(b, int(ends[line]))) for line, a, b in filter(None, spans)]


def extent(page: PageArrays, spans: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
    """The first and last frame of some spans, counted within the page, as far as their lines follow one another."""
    last = next((a for a, b in pairwise(spans) if b[0] != a[0] + 1), spans[-1])
    return int(page.first_frames[spans[0][0]]) + spans[0][1], int(page.first_frames[last[0]]) + last[2]


def _resolve(texts: Texts, slot: Slot, notes: Sequence[Note]) -> Resolved:
    """A later verdict on a place overrules an earlier one."""
    page, alphabet = texts.shard.page(slot), texts.shard.alphabet
    spans = {note.id: spans_under(page, note.boxes, alphabet) for note in notes}
    for note in notes:
        if note.kind == "transcribed":
            spans[note.id] = [(line, 0, int(page.lines["frames"][line]) - 1) for line, *_ in spans[note.id][:1]]
    verdicts: list[Verdict] = []
    for new in (Verdict(note, *extent(page, spans[note.id])) for note in notes if spans[note.id]):
        verdicts = [old for old in verdicts if not (_same_place(old, new) and _denies(new.note, old.note))]
        if new.note.text:
            verdicts = [replace(old, is_overruled=True) if _same_place(old, new) else old for old in verdicts]
        verdicts.append(new)
    corrections: dict[int, list[Correction]] = defaultdict(list)
    for note in (verdict.note for verdict in verdicts if verdict.note.text):
        if note.kind == "transcribed":
            line = spans[note.id][0][0]
            corrections[line] = [texts.page(slot).line_correction(line, note.text)]
            continue
        own = [Span(texts.page(slot).transcript(n, corrections[n]), a, b) for n, a, b in spans[note.id]]
        for (line, *_), correction in zip(spans[note.id], corrections_for(own, note.text, alphabet), strict=True):
            corrections[line].append(correction)
    numbers = {note.id: number for number, note in enumerate(notes)}
    return Resolved([(numbers[v.note.id], v.first, v.last, v.is_overruled) for v in verdicts], dict(corrections))


def _same_place(a: Verdict, b: Verdict) -> bool:
    return any(one.first <= (other.first + other.last) // 2 <= one.last for one, other in ((a, b), (b, a)))


def _denies(new: Note, old: Note) -> bool:
    """Whether `new` rejects words that `old` put there. The text of a whole line is too much to lose for one word."""
    asked = words_of(new.query, also="*?/")
    return (
        new.kind == "rejected" and old.kind != "transcribed" and bool(asked) and set(asked) <= set(words_of(old.text))
    )
