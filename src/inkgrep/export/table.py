"""Hits as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

from inkgrep.hit import Hit

HEADER = "query page page_number score text context x y width height match_x match_y match_width match_height"
MARK = HEADER.replace(" ", ",") + "\r\n"
"""What `OwnFiles` knows a list of hits by."""


def write_row(file: TextIO, cells: Iterable[object]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, and so stays text."""
    formula = ("=", "+", "-", "@", "\t", "\r")
    csv.writer(file).writerow(f"'{c}" if isinstance(c, str) and c.startswith(formula) else c for c in cells)


def write_header(file: TextIO) -> None:
    write_row(file, HEADER.split())


def write_hits(file: TextIO, hits: Iterable[Hit], name: Callable[[Path], str] = str) -> None:
    for hit in hits:
        write_row(
            file,
            (hit.query, name(hit.page), hit.page_number, hit.score, hit.text, hit.context, *hit.box, *hit.match_box),
        )


def csv_lines(
    hits: Iterable[Hit], name: Callable[[Path], str] = str, extra: Mapping[str, Callable[[Hit], object]] | None = None
) -> Iterator[str]:
    """The header, and a line for each hit. `extra` gives further columns.

    Each cell of a hit's table row has a column of its own, so that a spreadsheet can sort and filter by it.
    """
    extra, records, most_cells = extra or {}, [], 0
    for hit in hits:
        place = (name(hit.page), hit.page_number, hit.score, hit.text, hit.context, *hit.box, *hit.match_box)
        row = " | ".join(filter(None, hit.cells)) or hit.context
        records.append((hit.query, *place, hit.form, *(value(hit) for value in extra.values()), row, *hit.cells))
        most_cells = max(most_cells, len(hit.cells))
    header = (*HEADER.split(), "form", *extra, "row", *(f"cell_{k + 1}" for k in range(most_cells)))
    for record in (header, *records):
        write_row(line := io.StringIO(), (*record, *[""] * (len(header) - len(record))))
        yield line.getvalue()


def spreadsheet(
    hits: Iterable[Hit], name: Callable[[Path], str] = str, extra: Mapping[str, Callable[[Hit], object]] | None = None
) -> bytes:
    """A whole file. Without its byte order mark, Excel would garble accents."""
    return "".join(csv_lines(hits, name, extra)).encode("utf-8-sig", "backslashreplace")
