"""Answers that a browser saves as files."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from fastapi import Response

from inkgrep.export import table
from inkgrep.hit import Hit
from inkgrep.web.page_list import PageList

# Characters of a download's name, which leaves room below a file system's 255 bytes in any script.
LONGEST_NAME = 60
# ASCII letters and digits, and all other characters but spaces: unlike \w, this keeps combining marks.
_WORD = re.compile(r"(?:[0-9A-Za-z]|[^\s\x00-\x7f])+")


def download(content: bytes, media_type: str, name: str) -> Response:
    parameter = f'filename="{name}"' if quote(name) == name else f"filename*=utf-8''{quote(name)}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": f"attachment; {parameter}"})


def csv_download(content: bytes, title: Sequence[str]) -> Response:
    """The file is named after the words of `title`."""
    name = "-".join(_WORD.findall(" ".join(title)))
    return download(content, "text/csv", f"{name[:LONGEST_NAME]}.csv")


def hits_download(hits: Iterable[Hit], pages: PageList, title: Sequence[str]) -> Response:
    extra = {"scan": lambda hit: "" if hit.record.file.exists() else "missing"}
    return csv_download(table.spreadsheet(hits, pages.name, extra), title)
