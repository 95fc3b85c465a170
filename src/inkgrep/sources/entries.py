"""What a manifest or a METS file says of its pages."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser

from inkgrep.sources.access import Source
from inkgrep.sources.names import one_line

LONGEST_VALUE, LONGEST_NAME = 2000, 80
"""In characters. Some manifests hold a whole transcription as one value."""


@dataclass(frozen=True)
class Entry:
    """A page as its manifest or METS file lists it."""

    document: Source
    source: Source
    """The manifest or METS file."""
    position: int
    """From 1."""
    fields: dict[str, str]


def fields_from(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Names are in small letters, and the values of one name are joined."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for name, value in pairs:
        if name and value:
            values[name.lower().rstrip(": ")][value] = None
    return {name: _shortened("; ".join(own), LONGEST_VALUE) for name, own in values.items() if name}


def without_markup(text: str) -> str:
    """The text of a value that may be HTML, on one line."""
    if re.search(r"</\w+>|<(br|img|p)\b[^>]*>|&#?\w+;", text):
        parser = _TextParser()
        parser.feed(text.replace("<![", "&lt;!["))  # The parser fails on a marked section that it does not know.
        parser.close()
        text = "".join(parser.pieces)
    return one_line(text)


def file_name(text: str) -> str:
    """A title or a label, fit to be one part of a path on any system."""
    return _shortened(" ".join(re.sub(r'[/\\:*?"<>|]', " ", text).split()), LONGEST_NAME).strip(". ")


def page_file_name(position: int, label: str) -> str:
    return f"{position:04} {file_name(label) if label != str(position) else ''}".rstrip() + ".jpg"


def scope_of(*names: object) -> str:
    """A short hash of whatever identifies a manifest, for `Remote.scope`."""
    return hashlib.sha256(ascii(names).encode()).hexdigest()[:12]


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_code = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_code = tag in ("script", "style")
        self.pieces.append(" " * (tag in ("br", "p", "div", "li")))

    def handle_endtag(self, tag: str) -> None:
        self._is_code = False
        self.pieces.append(" " * (tag in ("p", "div", "li")))

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._is_code else data)
