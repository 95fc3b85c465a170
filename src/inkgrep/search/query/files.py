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
    cells = (re.sub(r"[\s,;]+$", "", line).strip() for line in lines)
    # A spreadsheet quotes a cell that holds commas or quotes, and doubles the quotes inside.
    unquoted = (c[1:-1].replace('""', '"') if re.fullmatch(r'"(-?like:|.*"").*"', c) else c for c in cells)
    return {number: query for number, query in enumerate(unquoted, 1) if query}
