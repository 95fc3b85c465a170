"""Finding the scans among a user's files."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from inkgrep.errors import ScanError
from inkgrep.sources.names import counting_order

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".jp2", ".j2k", ".jpx", ".jpf", ".pdf"}
)
# Pictures that inkgrep has no decoder for. They are named as skipped, never passed over in silence.
FOREIGN_SUFFIXES = frozenset({".heic", ".heif", ".avif", ".bmp", ".gif", ".djvu", ".jxl"})
BOOK_SUFFIXES = frozenset({".pdf", ".tif", ".tiff"})
"""Of files that may hold many pages."""
NONE_FOUND = "found no JPEG, PNG, TIFF, WebP, JPEG 2000 or PDF files there"


@dataclass(frozen=True)
class Listing:
    scans: list[Path]
    """Once each, in natural order."""
    unreadable: dict[Path, str]
    """The folders that could not be listed, each with the cause."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """The number of other files, by extension."""


def find_scans(paths: Iterable[Path]) -> Listing:
    """The files among `paths`, and the scans below its folders."""
    found: dict[Path, None] = {}
    visited: set[Path] = set()
    errors: list[OSError] = []
    for path in paths:
        if not path.exists():
            raise ScanError(f"there is no such file or folder: {path}")
        found.update(dict.fromkeys(_walk(path, visited, errors.append) if path.is_dir() else [path]))
    closed = {Path(error.filename): str(error.strerror) for error in errors}
    return Listing(sorted(found, key=lambda path: counting_order(path.as_posix())), closed)


def _walk(root: Path, visited: set[Path], on_error: Callable[[OSError], None]) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        real = Path(folder).resolve()
        if real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in names:
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES | FOREIGN_SUFFIXES:
                yield Path(folder, name)
