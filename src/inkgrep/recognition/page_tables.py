"""A page's tables: the row and the column in which each of its frames lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.lines.order import axes_of_runs
from inkgrep.lines.tables.detection import find_tables
from inkgrep.lines.tables.tokens import Tokens
from inkgrep.numeric.arrays import Integers, run_starts
from inkgrep.recognition.alphabet import BLANK, Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import best_entries, symbol_of
from inkgrep.recognition.tokens import page_tokens

OUTSIDE = -1
"""The row of writing that lies in no table."""

SPAN = np.dtype([("start", "i4"), ("line", "i4"), ("row", "i4"), ("column", "i4")])
"""The frames of a line that lie in one cell, or in none. They reach from `start` to that of the next span."""

ROW = np.dtype([("table", "i4"), ("columns", "i4"), ("axes", "f4", (2, 2)), ("place", "i4")])
"""Of a row's table: its number, how many columns it has, its upright axes, and the line after which it stands in the
page's text."""

# The smallest table has five joints between cells. Each shows as two level lines, or as a wide space within a line.
FEWEST_JOINTS = 5
# In letter widths, two such lines differ in height by less than this. In frames, such a space is wider than that.
JOINT_HEIGHT, JOINT_FRAMES = 1.5, 10


@dataclass(frozen=True)
class PageTables:
    """Frames, lines and rows are counted within the page. It holds no text, so readers' corrections leave it valid."""

    spans: NDArray[Any]
    rows: NDArray[Any]

    @classmethod
    def of(cls, page: PageArrays, alphabet: Alphabet) -> "PageTables":
        if not len(page.lines) or _joints(page, alphabet) < FEWEST_JOINTS:
            return cls(_whole_lines(page), np.empty(0, ROW))
        tokens, starts = page_tokens(page, alphabet)
        if not (tables := find_tables(tokens)):
            return cls(_whole_lines(page), np.empty(0, ROW))
        spans, rows = np.zeros(len(tokens), SPAN), np.empty(0, ROW)
        spans["start"], spans["line"], spans["row"] = starts, tokens["line"], OUTSIDE
        for number, table in enumerate(tables):
            spans["row"][table.tokens], spans["column"][table.tokens] = len(rows) + table.rows, table.columns
            axes = axes_of_runs(page.runs[np.unique(tokens["line"][table.tokens])])  # Facing pages differ in skew.
            row = np.array((number, table.columns.max() + 1, axes, 0), ROW)
            rows = np.append(rows, row.repeat(table.rows.max() + 1))
        places = [_place(tokens[table.tokens], tokens[spans["row"] == OUTSIDE]) for table in tables]
        rows["place"] = np.maximum.accumulate(places)[rows["table"]]
        return cls(_merged(spans, page), rows)

    def at(self, frames: Integers | int) -> NDArray[Any]:
        """The span in which each frame lies."""
        spans: NDArray[Any] = self.spans[self.spans["start"].searchsorted(frames, "right") - 1]
        return spans


def _joints(page: PageArrays, alphabet: Alphabet) -> int:
    """How many places may part two cells. Counting them rules out most prose in a fraction of the time."""
    y = np.add.reduceat(page.points @ axes_of_runs(page.runs)[1], page.first_points[:-1]) / page.lines["points"]
    y.sort()
    level = np.count_nonzero(y[1:] - y[:-1] < JOINT_HEIGHT * page.lines["size"].mean())
    symbols = symbol_of(best_entries(page.posteriors))
    (written,) = ((symbols != BLANK) & (symbols != alphabet.symbols.index(" "))).nonzero()
    (wide,) = (written[1:] - written[:-1] > JOINT_FRAMES).nonzero()
    lines_before, lines_after = page.first_frames.searchsorted([written[wide], written[wide + 1]], "right")
    return int(level + np.count_nonzero(lines_before == lines_after))


def _whole_lines(page: PageArrays) -> NDArray[Any]:
    spans = np.zeros(len(page.lines), SPAN)
    spans["start"], spans["line"], spans["row"] = page.first_frames[:-1], np.arange(len(spans)), OUTSIDE
    return spans


def _place(table: Tokens, outside: Tokens) -> int:
    """The line after which a table stands in the page's text: its own first, or else its last heading.

    Lines are in order column by column, so a heading over the second column comes after the table's first line.
    """
    is_heading = (outside["y"] < table["y"].min()) & (outside["line"] < table["line"][-1])
    return int(outside["line"][is_heading].max(initial=table["line"][0]))


def _merged(spans: NDArray[Any], page: PageArrays) -> NDArray[Any]:
    """From a span for each token to as few as cover all the page's frames."""
    starts_line = run_starts(spans["line"])
    firsts = _whole_lines(page)
    for name in ("row", "column"):
        firsts[name][spans["line"][starts_line]] = spans[name][starts_line]
    is_new = run_starts(spans["row"]) | run_starts(spans["column"])
    spans = np.concatenate([firsts, spans[is_new & ~starts_line]])
    return spans[np.argsort(spans["start"])]
