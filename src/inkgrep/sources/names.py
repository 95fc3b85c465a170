"""Matching and ordering the names of documents."""

import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path


def matches_glob(path: Path, glob: str) -> bool:
    """Whether `glob` fits the end of the path or of a folder above it, whatever the case. * crosses folders."""
    if glob.startswith((".", "~")):
        glob = str(Path(glob).expanduser().resolve())
    text, pattern = (unicodedata.normalize("NFC", Path(part).as_posix()).casefold() for part in (path, glob))
    # A name that holds [ or ] is found as it stands, too.
    return f"/{pattern}/" in f"/{text}/" or any(
        fnmatchcase(text, f"{above}{pattern}{below}") for above in ("", "*/") for below in ("", "/*")
    )


def counting_order(path: str) -> str:
    """A sort key that puts 2 before 10, and keeps each folder's files together."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.casefold()).replace("/", "\0")
