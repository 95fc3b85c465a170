"""What a hit says of its match: boxes, text and table row. Each needs decoding, so it is worked out when asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.lines.order import quarter_turns
from inkgrep.numeric.boxes import Box, enclosing
from inkgrep.recognition.hyphenation import joined
from inkgrep.recognition.row import Row
from inkgrep.recognition.transcript import Transcript
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Slot

# A word's picture in its line shows at least this many letters, and this many on each side.
CONTEXT_LETTERS, LEAST_CONTEXT = 34, 3

_GROUPS = (
    ("box", "match_box", "continued", "text", "context"),
    ("text_span",),
    ("context_boxes", "partners", "turns", "letter_width"),
    ("table_row", "column"),
)


class Place(NamedTuple):
    """Where a match lies."""

    slot: Slot
    page_size: tuple[int, int]
    lines: range
    """Counted within the segment."""
    first: int
    last: int
    """A frame of the first line, and one of the last."""
    open_start: bool
    open_end: bool
    """Whether its word may go on beyond each end."""
    partners: Sequence[tuple[int, int]]
    """The first and last frame id of each other term of a NEAR."""


class _Part(NamedTuple):
    """The part of a match that lies in one line."""

    line: Transcript
    matched: tuple[int, int]
    words: tuple[int, int]
    """The first and last frame of the matched letters, and of the whole words in which they stand."""
    ink: tuple[float, float]
    """The edges of those words."""


def describe(place: Place, annotations: Annotations, field: str) -> dict[str, object]:
    """A field of `Hit`, with those that are mostly used along with it. Nothing else is kept, so hits stay small."""
    description = _Description(place, annotations)
    return {name: getattr(description, name) for group in _GROUPS if field in group for name in group}


class _Description:
    """Its public attributes are the fields of `Hit` with the same names."""

    def __init__(self, place: Place, annotations: Annotations) -> None:
        self._place, self._annotations, self._shard = place, annotations, annotations.texts.shard
        self._arrays = self._shard.arrays[place.slot.segment]
        self._page_size = place.page_size

    @cached_property
    def box(self) -> Box:
        return self._parts[0].line.box(*self._parts[0].ink, self._page_size)

    @property
    def match_box(self) -> Box:
        line, matched, words, (start, end) = self._parts[0]
        starts_within, ends_within = self._place.open_start and matched[0] > words[0], matched[1] < words[1]
        if not starts_within and not ends_within:
            return self.box
        left, right = line.letters(*matched)
        return line.box(left if starts_within else start, right if ends_within else end, self._page_size)

    @property
    def continued(self) -> tuple[Box, ...]:
        return tuple(part.line.box(*part.ink, self._page_size) for part in self._parts[1:])

    @property
    def text(self) -> str:
        words = [part.line.spelt(*part.words) for part in self._parts]
        if len(words) == 1:
            return words[0]
        language = self._annotations.texts.page(self._place.slot).language
        return joined([part.line.text for part in self._parts], language, words)

    @property
    def context(self) -> str:
        return " ".join(part.line.text for part in self._parts)

    @property
    def text_span(self) -> tuple[int, int]:
        first, last = self._parts[0], self._parts[-1]
        before, after = first.line.around(*first.words)[0], last.line.around(*last.words)[2]
        return len(before), len(self.context) - len(after)

    @property
    def context_boxes(self) -> tuple[Box, ...]:
        first, *others = (
            part.line.box(*_with_context(*part.ink, len(part.line)), self._page_size) for part in self._parts
        )
        return enclosing([first, *self.partners]), *others

    @cached_property
    def partners(self) -> tuple[Box, ...]:
        return tuple(self._box_of(first, last) for first, last in self._place.partners)

    @property
    def turns(self) -> int:
        centre = self._arrays.line(self._place.lines.start).centre
        return quarter_turns(centre[-1] - centre[0])

    @property
    def letter_width(self) -> float:
        return self._arrays.letter_width(self._place.slot.page)

    @property
    def table_row(self) -> Row | None:
        return self._cell[0]

    @property
    def column(self) -> int:
        return self._cell[1]

    @cached_property
    def _cell(self) -> tuple[Row | None, int]:
        slot, _, lines, first, *_ = self._place
        if not len(self._annotations.texts.tables(slot).rows):
            return None, 0
        line_start, page_start = self._arrays.first_frames[[lines.start, self._shard.lines(slot).start]].tolist()
        return self._annotations.rows(slot).at(line_start + first - page_start)

    @cached_property
    def _parts(self) -> list[_Part]:
        place, parts = self._place, []
        for number in place.lines:
            line = self._annotations.transcript(place.slot.segment, number)
            is_first, is_last = number == place.lines[0], number == place.lines[-1]
            marks = line.marks or [0, len(line) - 1]
            first, last = sorted([place.first if is_first else marks[0], place.last if is_last else marks[-1]])
            start, end = first, last
            if is_first and place.open_start:
                start = line.word(first, last)[0]
            elif is_first and first - 1 in line.marks:
                # A letter that is as likely in either of two frames was matched in the second and read in the first.
                start -= 1
            if is_last and place.open_end:
                end = line.word(first, last)[1]
            parts.append(_Part(line, (first, last), (start, end), line.ink(start, end)))
        return parts

    def _box_of(self, first: int, last: int) -> Box:
        """Of the letters between two frame ids, as far as they lie in one line."""
        where = self._shard.locate(np.array([first]))
        line, start = self._annotations.transcript(int(where.segment[0]), int(where.line[0])), int(where.frame[0])
        return line.box(*line.ink(start, min(start + last - first, len(line) - 1)), self._page_size)


def _with_context(start: float, end: float, length: int) -> tuple[float, float]:
    """Two edges in a line of `length` frames, moved apart. What one side lacks of the room, the other gets."""
    room = max(CONTEXT_LETTERS * FRAMES_A_LETTER - (end - start), 2 * LEAST_CONTEXT * FRAMES_A_LETTER)
    left = min(start, max(0, min(start - room / 2, length - (end - start) - room)))
    return left, max(end, min(left + end - start + room, length))
