"""The text and the boxes of a page's table rows."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from inkgrep.numeric.arrays import Points
from inkgrep.recognition.hyphenation import joined
from inkgrep.recognition.page_tables import OUTSIDE, PageTables
from inkgrep.recognition.page_text import PageText
from inkgrep.recognition.row import Cell, Row
from inkgrep.recognition.transcript import Transcript, box_around

# In letter widths, the room around a row's ink in its box.
MARGIN = 0.4


class PageRows:
    """Frames and lines are counted within the page. Only the lines of the rows that are asked for are decoded."""

    def __init__(self, tables: PageTables, text: PageText, transcript: Callable[[int], Transcript]) -> None:
        """`transcript` gives that of a line, with readers' corrections."""
        self._tables, self._spans, self._transcript = tables, tables.spans, transcript
        self._page, self._language = text.page, text.language

    def all(self) -> list[Row]:
        return [self._row(number) for number in range(len(self._tables.rows))]

    def at(self, frame: int) -> tuple[Row | None, int]:
        """The row in which a frame lies, if any, and its column."""
        *_, row, column = self._tables.at(frame).tolist()
        return None if row == OUTSIDE else self._row(row), column

    def page_text(self) -> str:
        """A line of text for each row, with tabs between its cells, and one for each other line of writing."""
        outside = np.flatnonzero(self._spans["row"] == OUTSIDE)
        texts = [self._words(span)[1] for span in outside.tolist()] + [row.text for row in self.all()]
        order = np.argsort(np.append(self._spans["line"][outside], self._tables.rows["place"]), kind="stable")
        return "\n".join(texts[k] for k in order if texts[k].strip())

    def _row(self, number: int) -> Row:
        table, columns, axes, _ = self._tables.rows[number].tolist()
        spans = np.flatnonzero(self._spans["row"] == number)
        cells, ink = [], []
        for column in range(columns):
            cell, corners = self._cell(spans[self._spans["column"][spans] == column].tolist())
            cells.append(cell)
            ink += corners
        # If the decoder has read nothing in the row, its lines show where it is.
        ink = ink or [self._page.line(line).centre for line in self._spans["line"][spans]]
        level, margin = np.vstack(ink) @ axes.T, MARGIN * self._page.letter_width(0)
        (left, top), (right, bottom) = level.min(axis=0) - margin, level.max(axis=0) + margin
        box = box_around(
            np.array([[left, top], [right, top], [left, bottom], [right, bottom]]) @ axes, self._page.size(0)
        )
        skew = (math.degrees(math.atan2(axes[0, 1], axes[0, 0])) + 45) % 90 - 45
        return Row(tuple(cells), box, table, skew, float(bottom - top))

    def _cell(self, spans: Sequence[int]) -> tuple[Cell, list[Points]]:
        """The cell that some spans make up, and points that enclose its ink."""
        texts, words, ink = [], [], []
        for span in spans:
            numbers, text = self._words(span)
            if numbers:
                transcript = self._transcript(line := int(self._spans["line"][span]))
                first, last = transcript.spaced[numbers[0]][1][0], transcript.spaced[numbers[-1]][1][-1]
                ink.append(transcript.corners(*transcript.ink(first, last)))
                words += [(line, number) for number in numbers]
                texts.append(text)
        box = box_around(np.vstack(ink), self._page.size(0)) if ink else None
        return Cell(joined(texts, self._language), box, tuple(words)), ink

    def _words(self, span: int) -> tuple[list[int], str]:
        """The numbers of those words of its line whose middles lie in a span, and their text."""
        line = int(self._spans["line"][span])
        offset, line_end = self._page.first_frames[line : line + 2].tolist()
        start, end = [*self._spans["start"][span : span + 2].tolist(), line_end][:2]
        spaced = self._transcript(line).spaced
        numbers = [k for k, (_, frames) in enumerate(spaced) if start <= offset + (frames[0] + frames[-1]) // 2 < end]
        return numbers, " ".join(spaced[k][0] for k in numbers)
