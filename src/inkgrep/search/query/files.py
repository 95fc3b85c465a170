"""Files of queries."""

import re
from collections.abc import Collection
from pathlib import Path

from inkgrep.errors import QueryError
from inkgrep.search.query.hints import is_plain_text


def read_queries(path: Path) -> dict[int, str]:
    """The queries of a file by their line numbers, be it typed or saved from one column of a spreadsheet."""
    try:
        return queries_in(path.read_text("utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise QueryError(f'{path} is not UTF-8 text: save it as "UTF-8" or "CSV UTF-8"') from None


def queries_in(text: str, name: str = "the list") -> dict[int, str]:
    """The same for the text of such a file, or for a column that was pasted. Errors call it `name`."""
    # Empty columns leave separators behind, and Excel may name its separator in the first line.
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    cells = {n: cell for n, line in lines if (cell := line.rstrip(",; \t").strip()) and (n, cell) != (1, "sep=")}
    is_csv = name.lower().endswith(".csv")
    are_all_quoted = is_csv and _are_all_quoted(cells.values())
    queries = {}
    for number, cell in cells.items():
        if "\t" in cell:
            raise QueryError(f"{name}, line {number}, has several columns: keep only the one with the queries")
        query = cell[1:-1].replace('""', '"').strip() if are_all_quoted or _needed_quotes(cell, is_csv) else cell
        if query:
            queries[number] = query
    return queries


def _are_all_quoted(cells: Collection[str]) -> bool:
    """As R and some databases save text. A typed list of nothing but phrases is told apart by its content."""
    return all(re.fullmatch(r'"([^"]|"")*"', cell) for cell in cells) and any(
        " " not in cell or not is_plain_text(cell[1:-1]) for cell in cells
    )


def _needed_quotes(cell: str, is_csv: bool) -> bool:
    """A spreadsheet quotes a cell that holds separators or quotes, and doubles the quotes inside."""
    return bool(re.fullmatch(r'"(-?like:|/|.*"").*"', cell) or (is_csv and re.fullmatch(r'"[^"]*[,;][^"]*"', cell)))
