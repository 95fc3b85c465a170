"""Catalogue data in a CSV file, as spreadsheets save it."""

import csv
import unicodedata
from dataclasses import dataclass
from itertools import dropwhile, zip_longest
from pathlib import Path
from typing import NamedTuple

from inkgrep.errors import ScanError
from inkgrep.sources.names import one_line

PATH = "path"
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Row:
    line: int
    path: str
    """As it was typed."""
    fields: dict[str, str]


@dataclass(frozen=True)
class Spreadsheet:
    path: Path
    rows: list[Row]


class _Cells(NamedTuple):
    line: int
    cells: list[str]
    is_run_on: bool
    """Whether a quote that was never closed has made it swallow the lines below."""


def field_name(typed: str) -> str:
    """A field's name as it is stored, which is the same whatever its case and spacing."""
    return unicodedata.normalize("NFC", one_line(typed).lower())


def read_spreadsheet(path: Path) -> Spreadsheet:
    """The header is the first row that has a cell "path". Whatever stands above it is a title."""
    table = _table(path)
    if run_on := next((row for row in table if row.is_run_on), None):
        raise ScanError(f"{path}, line {run_on.line}: it has a quote that is never closed")
    names = [field_name(cell) for cell in table[0].cells]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise ScanError(f"{path} has two columns named {twice}: rename one")
    rows = []
    for line, cells, _ in table[1:]:
        named = [(name, cell) for name, cell in zip_longest(names, cells, fillvalue="") if one_line(cell)]
        if stray := next((cell for name, cell in named if not name), None):
            raise ScanError(f"{path}, line {line}: {stray!r} stands in a column that has no name")
        typed_path = dict(named).get(PATH, "")
        if named and field_name(typed_path) != PATH:  # A header may be repeated.
            rows.append(Row(line, typed_path, {name: one_line(cell) for name, cell in named if name != PATH}))
    return Spreadsheet(path, rows)


def _table(path: Path) -> list[_Cells]:
    """The header and the rows below it, by the delimiter that gives the header the most columns."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(file)
        tables = [table for delimiter in DELIMITERS if (table := _from_header(lines, delimiter))]
    except UnicodeDecodeError:
        raise ScanError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from None
    except (OSError, csv.Error) as error:
        raise ScanError(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from error
    if not tables:
        raise ScanError(f"{path} has no column named {PATH}, which says what file, folder or manifest a row is about")
    return max(tables, key=lambda table: len(table[0].cells))


def _from_header(lines: list[str], delimiter: str) -> list[_Cells]:
    reader, start, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0, []
    for cells in reader:
        # A cell may hold line breaks, but only a spreadsheet program writes such cells, and it quotes strictly.
        is_run_on = reader.line_num > start + 1 and not _is_strict(lines[start : reader.line_num], delimiter)
        rows.append(_Cells(start + 1, [unicodedata.normalize("NFC", cell.strip()) for cell in cells], is_run_on))
        start = reader.line_num
    return list(dropwhile(lambda row: PATH not in map(field_name, row.cells), rows))


def _is_strict(lines: list[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
