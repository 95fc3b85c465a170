"""Telling METS files and IIIF manifests by their first bytes, and reading them up to a limit."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from inkgrep.errors import ScanError
from inkgrep.sources.access import open_source
from inkgrep.sources.folders import is_scan
from inkgrep.sources.zips import is_zip, member_at

ManifestKind: TypeAlias = Literal["mets", "iiif"]

# In bytes: the largest manifest or METS file that is read, and the start from which its kind is told.
LARGEST_MANIFEST, SNIFFED_BYTES = 100_000_000, 4096
OWN_SUFFIXES = (".mets", ".json")


def kind_of_content(content: bytes) -> ManifestKind | None:
    """Any JSON object counts as IIIF. A METS record may be wrapped, as in an answer of OAI-PMH."""
    start = content[:SNIFFED_BYTES].replace(b"\0", b"")  # In UTF-16, ASCII has a NUL beside each byte.
    if start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{"):
        return "iiif"
    return "mets" if re.search(rb"<(\w+:)?mets[\s>]", start) else None


def is_named_manifest(path: Path) -> bool:
    """Whether a file that the user named is meant as a manifest or a METS file, by its extension or its content."""
    if is_scan(path.name) or is_zip(path) or not (path.is_file() or member_at(path)):
        return False
    return path.suffix.lower() in OWN_SUFFIXES or kind_of_content(_start(path)) is not None


def kind_of_found(path: Path) -> ManifestKind | None:
    """The kind of a file in a folder or a ZIP. It needs a usual extension, and JSON must name IIIF's context."""
    if path.suffix.lower() not in (*OWN_SUFFIXES, ".xml"):
        return None
    kind = kind_of_content(start := _start(path))
    return None if kind == "iiif" and b"api/presentation" not in start.replace(b"\\", b"") else kind


def read_manifest(path: Path) -> bytes:
    with open_source(path) as file:
        if len(content := file.read(LARGEST_MANIFEST + 1)) > LARGEST_MANIFEST:
            raise ScanError(f"it is over the limit of {LARGEST_MANIFEST // 10**6} MB")
    return content


def _start(path: Path) -> bytes:
    with suppress(OSError), open_source(path) as file:
        return file.read(SNIFFED_BYTES)
    return b""
