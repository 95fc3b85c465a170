"""Finding the scans among a user's files, and telling when they change."""

import functools
import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from inkgrep.errors import ScanError

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".jp2", ".j2k", ".jpx", ".jpf", ".pdf"}
)
# Pictures that inkgrep has no decoder for. They are named as skipped, never passed over in silence.
FOREIGN_SUFFIXES = frozenset({".heic", ".heif", ".avif", ".bmp", ".gif", ".djvu", ".jxl"})
BOOK_SUFFIXES = frozenset({".pdf", ".tif", ".tiff"})
"""Of files that may hold many pages."""
NONE_FOUND = "found no JPEG, PNG, TIFF, WebP, JPEG 2000 or PDF files there"


def find_scans(paths: Iterable[Path]) -> tuple[list[Path], dict[Path, str]]:
    """The files among `paths` and the scans below its folders, once each, sorted as people count.

    Also the folders that could not be listed, each with the cause.
    """
    found: dict[Path, None] = {}
    visited: set[Path] = set()
    errors: list[OSError] = []
    for path in paths:
        if not path.exists():
            raise ScanError(f"there is no such file or folder: {path}")
        found.update(dict.fromkeys(_walk(path, visited, errors.append) if path.is_dir() else [path]))
    closed = {Path(error.filename): str(error.strerror) for error in errors}
    return sorted(found, key=lambda path: counting_order(path.as_posix())), closed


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


def content_hash(path: Path) -> str:
    """With a page number, this is a page's identity."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recent_hash(path: Path) -> str:
    """The same, kept for a while for a file that has not changed."""
    try:
        return _kept_hash(path, path.stat().st_size, path.stat().st_mtime_ns)
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}") from error


@functools.lru_cache(maxsize=64)
def _kept_hash(path: Path, size: int, modified: int) -> str:
    return content_hash(path)
