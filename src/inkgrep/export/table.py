"""Hits as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TextIO

from inkgrep.hit import Hit
from inkgrep.sources.access import Source

HEADER = "query page page_number score text context x y width height match_x match_y match_width match_height"
MARK = HEADER.replace(" ", ",") + "\r\n"
"""What `OwnFiles` knows a list of hits by."""


class CsvRecord(NamedTuple):
    """A line of a list of hits: the values of its fixed columns, and what the others are made from."""

    values: Sequence[object]
    row: str
    cells: Sequence[str]
    metadata: Mapping[str, str]


def write_row(file: TextIO, cells: Iterable[object]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, and so stays text."""
    formula = ("=", "+", "-", "@", "\t", "\r")
    cells = [f"'{cell}" if isinstance(cell, str) and cell.startswith(formula) else cell for cell in cells]
    # LibreOffice also splits at semicolons and tabs, unless they are quoted.
    needs_quotes = any(isinstance(cell, str) and (";" in cell or "\t" in cell) for cell in cells)
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC if needs_quotes else csv.QUOTE_MINIMAL).writerow(cells)


def csv_lines(
    hits: Iterable[Hit], name: Callable[[Source], str] = str, extra: Mapping[str, Callable[[Hit], object]] | None = None
) -> Iterator[str]:
    """The header, and a line for each hit. `extra` gives further columns."""

    def record(hit: Hit) -> CsvRecord:
        place = (name(hit.page), hit.page_number, hit.score, hit.text, hit.context, *hit.box, *hit.match_box)
        values = (hit.query, *place, hit.form, *(value(hit) for value in (extra or {}).values()))
        return CsvRecord(values, "".join(hit.row_parts()), hit.cells, hit.metadata)

    return lines_of([*HEADER.split(), "form", *(extra or {})], [record(hit) for hit in hits])


def lines_of(header: Sequence[str], records: Sequence[CsvRecord]) -> Iterator[str]:
    """Each cell of a table row, and each field of the catalogue, gets a column by which to sort and filter."""
    width = max((len(record.cells) for record in records), default=0)
    fields = list(dict.fromkeys(field for record in records for field in record.metadata))
    header = [*header, "row", *(f"cell_{k + 1}" for k in range(width))]
    for field in fields:
        while field in header:
            field = f"catalogue_{field}"
        header.append(field)
    yield _line(header)
    for values, row, cells, metadata in records:
        yield _line(
            [*values, row, *cells, *[""] * (width - len(cells)), *(metadata.get(field, "") for field in fields)]
        )


def _line(cells: Iterable[object]) -> str:
    write_row(line := io.StringIO(), cells)
    return line.getvalue()


def spreadsheet(
    hits: Iterable[Hit], name: Callable[[Source], str] = str, extra: Mapping[str, Callable[[Hit], object]] | None = None
) -> bytes:
    return as_file("".join(csv_lines(hits, name, extra)))


def as_file(text: str) -> bytes:
    """Without its byte order mark, Excel would garble accents."""
    return text.encode("utf-8-sig", "backslashreplace")
