"""A page's text as the viewer shows it: words with their alternatives, lines' outlines, and tables."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from inkgrep.lines.line import Line
from inkgrep.page import Page
from inkgrep.recognition.row import Row
from inkgrep.recognition.transcript import ASCENT, Word

# In letter widths: between the points of a line's outline, and how far that reaches below the line's middle.
OUTLINE_STEP, DESCENT = 8, 1.0

LineOrTable: TypeAlias = int | list[list[int]]
"""A line's number, or a table: for each row, the numbers of its lines."""


def text_json(page: Page) -> dict[str, Any]:
    lines, rows = page.lines, page.rows
    columns = {place: column for row in rows for column, cell in enumerate(row.cells) for place in cell.words}
    return {
        "lines": [
            [_word_json(word) | {"column": columns.get((number, k))} for k, word in enumerate(line.words)]
            for number, line in enumerate(lines)
        ],
        "line_boxes": [line.box for line in lines],
        "line_outlines": [_outline(line.geometry) for line in lines],
        "blocks": _blocks(len(lines), rows),
    }


def _word_json(word: Word) -> dict[str, Any]:
    alternatives = [{"text": text, "probability": probability} for text, probability in word.alternatives]
    return {"text": word.text, "box": word.box, "confidence": word.confidence, "alternatives": alternatives}


def _outline(line: Line) -> list[list[int]]:
    top, bottom = (line.evenly(OUTLINE_STEP, below) for below in (-ASCENT, DESCENT))
    return np.concatenate([top, bottom[::-1]]).round().astype(int).tolist()


def _blocks(line_count: int, rows: Sequence[Row]) -> list[LineOrTable]:
    """The page's lines and tables in order. Each line is there once, since it is edited as a whole.

    A table stands where its first line does.
    """
    unplaced = set(range(line_count))
    tables: dict[int, list[list[int]]] = {}
    for row in rows:
        if lines := list(dict.fromkeys(line for cell in row.cells for line, _ in cell.words if line in unplaced)):
            tables.setdefault(row.table, []).append(lines)
            unplaced -= set(lines)
    blocks: dict[int, LineOrTable] = {line: line for line in unplaced}
    blocks |= {table[0][0]: table for table in tables.values()}
    return [blocks[line] for line in sorted(blocks)]
