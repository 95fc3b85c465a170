"""Files of queries."""

import re
from pathlib import Path

from inkgrep.errors import QueryError


def read_queries(path: Path) -> dict[int, str]:
    """The queries of a file by their line numbers, be it typed or saved from one column of a spreadsheet."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise QueryError(f'{path} is not UTF-8 text: save it as "UTF-8" or "CSV UTF-8"') from None
    # Empty columns leave separators behind, and Excel may name its separator in the first line.
    cells = {number: line.rstrip(",; \t").strip() for number, line in enumerate(lines, 1)}
    queries = {n: _unquoted(cell, path) for n, cell in cells.items() if cell and (n, cell) != (1, "sep=")}
    for number, query in queries.items():
        if "\t" in query:
            raise QueryError(f"{path}, line {number}, has several columns: keep only the one with the queries")
    return queries


def _unquoted(cell: str, path: Path) -> str:
    """A spreadsheet quotes a cell that holds separators or quotes, and doubles the quotes inside."""
    is_quoted = re.fullmatch(r'"(-?like:|/|.*"").*"', cell) or (
        path.suffix.lower() == ".csv" and re.fullmatch(r'"[^"]*[,;][^"]*"', cell)
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell
