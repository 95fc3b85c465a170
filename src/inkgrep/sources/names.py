"""Showing, comparing and ordering the names of documents."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from inkgrep.sources.access import Source


def common_folder(paths: Iterable[Source]) -> Path:
    """The deepest one that holds all the files, or "." if there is none, as across Windows drives."""
    try:
        return Path(os.path.commonpath({path.parent for path in paths if isinstance(path, Path)}))
    except ValueError:
        return Path()


def shown_name(path: Source, root: Path) -> str:
    """The path from `root`, so that a shared file does not reveal the user's folders."""
    if not isinstance(path, Path):
        return str(path)
    if path.is_relative_to(root) and root.anchor:
        return as_text(path.relative_to(root).as_posix())
    return as_text(path.name if root.anchor else path.as_posix().removeprefix(path.drive).lstrip("/"))


def as_text(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 are written out, so that different names stay different."""
    return re.sub("[\ud800-\udfff]", lambda half: rf"\x{ord(half[0]) & 0xFF:02x}", name)


def one_line(text: str) -> str:
    """`text` with single spaces for all white space and control characters, so that it is safe in XML or a terminal."""
    return as_text(" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()))


def caseless(name: str) -> str:
    """The form in which names are compared: the same whatever their case and Unicode normalisation."""
    return unicodedata.normalize("NFC", name).casefold()


def counting_order(path: str) -> str:
    """A sort key that puts 2 before 10, and keeps each folder's files together."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.casefold()).replace("/", "\0")
