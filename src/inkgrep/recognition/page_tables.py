"""A page's tables: the row and the column in which each of its frames lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.lines.tables.detection import find_tables
from inkgrep.lines.tables.tokens import Tokens
from inkgrep.numeric.arrays import Integers, run_starts
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.tokens import page_tokens

OUTSIDE = -1
"""The row of writing that lies in no table."""

SPAN = np.dtype([("start", "i4"), ("line", "i4"), ("row", "i4"), ("column", "i4")])
"""The frames of a line that lie in one cell, or in none. They reach from `start` to that of the next span."""

ROW = np.dtype([("table", "i4"), ("columns", "i4"), ("place", "i4")])
"""The number of a row's table, how many columns that has, and the line after which it stands in the page's text."""


@dataclass(frozen=True)
class PageTables:
    """Frames, lines and rows are counted within the page. It holds no text, so readers' corrections leave it valid."""

    spans: NDArray[Any]
    rows: NDArray[Any]

    @classmethod
    def of(cls, page: PageArrays, alphabet: Alphabet) -> "PageTables":
        tokens, starts = page_tokens(page, alphabet)
        spans, rows = np.zeros(len(tokens), SPAN), np.empty(0, ROW)
        spans["start"], spans["line"], spans["row"] = starts, tokens["line"], OUTSIDE
        tables = find_tables(tokens)
        for number, table in enumerate(tables):
            spans["row"][table.tokens], spans["column"][table.tokens] = len(rows) + table.rows, table.columns
            rows = np.append(rows, np.full(table.rows.max() + 1, np.array((number, table.columns.max() + 1, 0), ROW)))
        places = [_place(tokens[table.tokens], tokens[spans["row"] == OUTSIDE]) for table in tables]
        rows["place"] = np.maximum.accumulate(places)[rows["table"]]
        return cls(_merged(spans, page), rows)

    def at(self, frames: Integers | int) -> NDArray[Any]:
        """The span in which each frame lies."""
        spans: NDArray[Any] = self.spans[self.spans["start"].searchsorted(frames, "right") - 1]
        return spans


def _place(table: Tokens, outside: Tokens) -> int:
    """Lines are in order column by column, so a heading over the second column comes after the table's first line."""
    is_heading = (outside["y"] < table["y"].min()) & (outside["line"] < table["line"][-1])
    return int(outside["line"][is_heading].max(initial=table["line"][0]))


def _merged(spans: NDArray[Any], page: PageArrays) -> NDArray[Any]:
    """From a span for each token to as few as cover all the page's frames."""
    is_first = run_starts(spans["line"])
    firsts = np.zeros(len(page.lines), SPAN)
    firsts["row"] = OUTSIDE
    firsts[spans["line"][is_first]] = spans[is_first]
    firsts["start"], firsts["line"] = page.first_frames[:-1], range(len(page.lines))
    is_new = run_starts(spans["row"]) | run_starts(spans["column"])
    spans = np.concatenate([firsts, spans[is_new & ~is_first]])
    return spans[np.argsort(spans["start"])]
