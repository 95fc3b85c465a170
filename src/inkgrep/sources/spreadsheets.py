"""Catalogue data in a CSV file, as spreadsheets save it."""

import csv
import io
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from inkgrep.errors import ScanError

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


def field_name(typed: str) -> str:
    """Fields are the same whatever their case and spacing."""
    return unicodedata.normalize("NFC", " ".join(typed.lower().split()))


def read_spreadsheet(path: Path) -> Spreadsheet:
    """The header is the first row that has a cell "path". Whatever stands above it is a title."""
    try:
        text = path.read_text("utf-8-sig")
        table = max((_from_header(text, each) for each in DELIMITERS), key=lambda rows: len(rows[0][1]) if rows else 0)
    except UnicodeDecodeError:
        raise ScanError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from None
    except (OSError, csv.Error) as error:
        raise ScanError(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from error
    if not table:
        raise ScanError(f"{path} has no column named {PATH}, which says what file, folder or manifest a row is about")
    if text.count('"') % 2 and "\n" in (last := "".join(table[-1][1][-1:])):
        raise ScanError(f"{path} has a quote that is never closed, before {last.splitlines()[0]!r}")
    names = [field_name(cell) for cell in table[0][1]]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise ScanError(f"{path} has two columns named {twice}: rename one")
    rows = []
    for line, cells in table[1:]:
        if stray := next((cell for k, cell in enumerate(cells) if cell and not any(names[k : k + 1])), None):
            raise ScanError(f"{path}, line {line}: {stray!r} stands in a column that has no name")
        fields = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
        if fields and field_name(fields.get(PATH, "")) != PATH:  # A header may be repeated.
            rows.append(Row(line, fields.pop(PATH, ""), fields))
    return Spreadsheet(path, rows)


def _from_header(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """The header and the rows below it, each with its line's number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [unicodedata.normalize("NFC", cell.strip()) for cell in cells]) for cells in reader]
    return next((rows[k:] for k, (_, cells) in enumerate(rows) if PATH in map(field_name, cells)), [])
