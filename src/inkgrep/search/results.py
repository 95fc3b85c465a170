"""From matches to hits: ranked at once, but each described only when someone looks at it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from inkgrep.hit import Hit
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.lines.order import quarter_turns
from inkgrep.numeric.arrays import spans
from inkgrep.numeric.boxes import enclosing
from inkgrep.recognition.hyphenation import joined
from inkgrep.recognition.transcript import Box, Transcript
from inkgrep.search.matches import Matches
from inkgrep.store.metadata import fields_of
from inkgrep.store.shard import Slot
from inkgrep.store.snapshot import Scope, Snapshot

# A word's picture in its line shows at least this many letters, and this many on each side.
CONTEXT_LETTERS, LEAST_CONTEXT = 34, 3


class Results:
    """The hits of one query, best first."""

    def __init__(
        self, query: str, matches: Matches, limit: int | None, snapshot: Snapshot, scope: Scope | None
    ) -> None:
        self._query, self.snapshot, self.scope = query, snapshot, scope
        if limit is not None and len(matches) > limit + 1:
            matches = matches[matches["score"] >= -np.partition(-matches["score"], limit)[limit]]
        self._matches = matches
        self._firsts, self._lasts = snapshot.shard.locate(matches["first"]), snapshot.shard.locate(matches["last"])
        self.pages = snapshot.pages_of(self._firsts.reading, scope)
        # Equal files share one reading, and each gets its own hit.
        readings = np.array([page.reading for page in self.pages], np.int64)
        by_reading = np.argsort(readings, kind="stable")
        start, end = (readings[by_reading].searchsorted(self._firsts.reading, side) for side in ("left", "right"))
        match = np.repeat(np.arange(len(matches)), end - start)
        page = by_reading[spans(start, end - start)]
        order = np.lexsort((matches["first"][match], page, -matches["score"][match]))
        self.more = limit is not None and len(order) > limit
        self._match, self.page_of = match[order[:limit]], page[order[:limit]]
        self.scores = matches["score"][self._match]

    @cached_property
    def _metadata(self) -> dict[int, dict[str, str]]:
        return fields_of(self.snapshot.catalogue, (page.id for page in self.pages))

    def in_page_order(self) -> Sequence[int]:
        """The ranks of the hits as one would meet them on leafing through the scans."""
        return np.lexsort((self._matches["first"][self._match], self.page_of)).tolist()

    def votes(self, rank: int) -> tuple[str, list[tuple[str, float]]]:
        """The word around a hit, and what just its matched letters may say, with probabilities."""
        k = self._match[rank]
        segment, line = int(self._firsts.segment[k]), int(self._firsts.line[k])
        # A match runs from about its first letter's frame to about its last one's.
        first = max(int(self._firsts.frame[k]) - 1, 0)
        last = first + int(self._matches["last"][k] - self._matches["first"][k]) + 2
        page, number = self.snapshot.texts.page_of_line(segment, line)
        return page.span_readings(number, self.snapshot.annotations.transcript(segment, line), first, last)

    def hit(self, rank: int) -> Hit:
        k, page = self._match[rank], self.pages[self.page_of[rank]]
        match, shard, annotations = self._matches[k], self.snapshot.shard, self.snapshot.annotations
        slot = Slot(int(self._firsts.segment[k]), int(self._firsts.page[k]))
        size = shard.arrays[slot.segment].size(slot.page)
        lines = [annotations.transcript(slot.segment, n) for n in range(self._firsts.line[k], self._lasts.line[k] + 1)]
        ends = int(self._firsts.frame[k]), int(self._lasts.frame[k])
        words, edges, letters = _extents(lines, *ends, match["open_start"], match["open_end"])
        boxes = [line.box(*span, size) for line, span in zip(lines, edges, strict=True)]
        partners = tuple(self._box_of(first, last, size) for first, last in match["partners"] or ())
        around = [_context_box(line, *span, size) for line, span in zip(lines, edges, strict=True)]

        texts, language = [line.text for line in lines], self.snapshot.texts.page(slot).language
        context = " ".join(texts)
        before, after = lines[0].around(*words[0])[0], lines[-1].around(*words[-1])[2]
        page_start = shard.first_frame_id(slot.segment, shard.lines(slot).start)
        row, column = annotations.rows(slot).at(int(match["first"]) - page_start)
        return Hit(
            query=self._query,
            page=page.path,
            page_number=page.number,
            page_size=size,
            box=boxes[0],
            match_box=boxes[0] if letters == edges[0] else lines[0].box(*letters, size),
            continued=tuple(boxes[1:]),
            text=joined(texts, language, [line.spelt(*span) for line, span in zip(lines, words, strict=True)]),
            context=context,
            score=float(match["score"]),
            text_span=(len(before), len(context) - len(after)),
            context_boxes=(enclosing([around[0], *partners]), *around[1:]),
            turns=quarter_turns(lines[0].line.centre[-1] - lines[0].line.centre[0]),
            record=page,
            letter_width=shard.arrays[slot.segment].letter_width(slot.page),
            table_row=row,
            column=column,
            partners=partners,
            form=match["form"],
            metadata=dict(self._metadata[page.id]),
        )

    def _box_of(self, first: int, last: int, page_size: tuple[int, int]) -> Box:
        """Of the letters between two frame ids, as far as they lie in one line."""
        where = self.snapshot.shard.locate(np.array([first]))
        line, start = (
            self.snapshot.annotations.transcript(int(where.segment[0]), int(where.line[0])),
            int(where.frame[0]),
        )
        return line.box(*line.ink(start, min(start + last - first, len(line) - 1)), page_size)


def _extents(
    lines: Sequence[Transcript], first: int, last: int, open_start: bool, open_end: bool
) -> tuple[list[list[int]], list[tuple[float, float]], tuple[float, float]]:
    """In each line of a match, the span of its words and the edges of their ink; and the edges of its letters in the
    first. `first` is a frame of the first line, and `last` one of the last."""
    matched = [[line.marks[0], line.marks[-1]] if line.marks else [0, len(line) - 1] for line in lines]
    matched[0][0], matched[-1][1] = first, last
    matched = [sorted(span) for span in matched]
    words = [list(span) for span in matched]
    # A letter that is as likely in either of two frames may have been matched in the second and read in the first.
    words[0][0] -= words[0][0] - 1 in lines[0].marks
    if open_start:
        words[0][0] = lines[0].word(*matched[0])[0]
    if open_end:
        words[-1][1] = lines[-1].word(*matched[-1])[1]
    edges = [line.ink(*span) for line, span in zip(lines, words, strict=True)]
    inner = lines[0].letters(*matched[0])
    start = inner[0] if open_start and matched[0][0] > words[0][0] else edges[0][0]
    return words, edges, (start, inner[1] if matched[0][1] < words[0][1] else edges[0][1])


def _context_box(line: Transcript, start: float, end: float, page_size: tuple[int, int]) -> Box:
    room = max(CONTEXT_LETTERS * FRAMES_A_LETTER - (end - start), 2 * LEAST_CONTEXT * FRAMES_A_LETTER)
    left = min(start, max(0, min(start - room / 2, len(line) - (end - start) - room)))
    return line.box(left, max(end, min(left + end - start + room, len(line))), page_size)
