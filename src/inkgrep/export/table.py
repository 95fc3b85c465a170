"""Hits as CSV."""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from inkgrep.hit import Hit

HEADER = "query page page_number score text context x y width height match_x match_y match_width match_height"
MARK = HEADER.replace(" ", ",") + "\r\n"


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


def spreadsheet(hits: Iterable[Hit], name: Callable[[Path], str] = str) -> bytes:
    """A whole file. Without its byte order mark, Excel would garble accents."""
    write_header(file := io.StringIO())
    write_hits(file, hits, name)
    return file.getvalue().encode("utf-8-sig", "backslashreplace")
