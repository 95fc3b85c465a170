"""Resolving a page's verdicts: from their boxes to frames, and from their texts to corrections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from inkgrep.language.text import words_of
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.corrections import Span, corrections_for
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.selection import frames_under
from inkgrep.recognition.transcript import Correction
from inkgrep.store.notes import Note
from inkgrep.store.resolved import Resolved
from inkgrep.store.shard import Slot
from inkgrep.store.texts import Texts


class LineSpan(NamedTuple):
    line: int
    first: int
    """A frame of that line, like `last`."""
    last: int


@dataclass
class _Placed:
    number: int
    """Among the page's notes."""
    note: Note
    spans: Sequence[LineSpan]
    frames: tuple[int, int]
    is_overruled: bool = False


def resolve(texts: Texts, slot: Slot, notes: Sequence[Note]) -> Resolved:
    """`notes` come oldest first. A later verdict on a place overrules an earlier one."""
    page, standing = texts.shard.page(slot), list[_Placed]()
    for number, note in enumerate(notes):
        if not (spans := spans_under(page, note.boxes, texts.shard.alphabet)):
            continue
        if note.kind == "transcribed":
            spans = [LineSpan(spans[0].line, 0, int(page.lines["frames"][spans[0].line]) - 1)]
        frames = frame_range(page, spans)
        for old in [old for old in standing if are_same_place(*old.frames, *frames)]:
            if _denies(note, old.note):
                standing.remove(old)
            old.is_overruled |= bool(note.text)
        standing.append(_Placed(number, note, spans, frames))
    verdicts = [(each.number, *each.frames, each.is_overruled) for each in standing]
    return Resolved(verdicts, _corrections(texts, slot, [each for each in standing if each.note.text]))


def spans_under(page: PageArrays, boxes: Sequence[Box], alphabet: Alphabet) -> list[LineSpan]:
    """The frames under each box. Empty unless each meets a line."""
    spans = []
    for box in boxes:
        if (under := frames_under(page, box, alphabet)) is None:
            return []
        line, first, last = under
        end = int(page.lines["frames"][line]) - 2  # The closing gap stays a gap.
        spans.append(LineSpan(line, min(first, end), min(last, end)))
    return spans


def frame_range(page: PageArrays, spans: Sequence[LineSpan]) -> tuple[int, int]:
    """The first and last frame of some spans, counted within the page, as far as their lines follow one another."""
    start, end = spans[0], next((a for a, b in pairwise(spans) if b.line != a.line + 1), spans[-1])
    return int(page.first_frames[start.line]) + start.first, int(page.first_frames[end.line]) + end.last


def are_same_place(first: Any, last: Any, other_first: Any, other_last: Any) -> Any:
    """Whether one of two spans holds the middle of the other. It takes frames, or arrays of them."""
    middle, other_middle = (first + last) // 2, (other_first + other_last) // 2
    return ((first <= other_middle) & (other_middle <= last)) | ((other_first <= middle) & (middle <= other_last))


def _denies(new: Note, old: Note) -> bool:
    """Whether `new` rejects words that `old` put there. The text of a whole line is too much to lose for one word."""
    if new.kind != "rejected" or old.kind == "transcribed":
        return False
    rejected = set(words_of(new.query, also="*?/"))
    return bool(rejected) and rejected <= set(words_of(old.text))


def _corrections(texts: Texts, slot: Slot, verdicts: Sequence[_Placed]) -> dict[int, list[Correction]]:
    """For each line, in the order in which they apply. Each is fitted to the text that those before it have left."""
    corrections: dict[int, list[Correction]] = defaultdict(list)
    for verdict in verdicts:
        page, text, spans = texts.page(slot), verdict.note.text, verdict.spans
        if verdict.note.kind == "transcribed":
            corrections[spans[0].line] = [page.line_correction(spans[0].line, text)]
            continue
        read = [Span(page.transcript(line, corrections[line]), first, last) for line, first, last in spans]
        for span, correction in zip(spans, corrections_for(read, text, texts.shard.alphabet), strict=True):
            corrections[span.line].append(correction)
    return dict(corrections)
