"""Telling whether a file has changed."""

import functools
import hashlib
from pathlib import Path
from typing import NamedTuple

from inkgrep.errors import ScanError


class Fingerprint(NamedTuple):
    """While it stays the same, a file is taken to have the same content, and is not hashed again."""

    size: int
    modified: int
    """Nanoseconds, like the next."""
    changed: int
    """The inode's change time, which tools that keep a file's date cannot set. On Windows, its creation time."""

    @classmethod
    def of(cls, path: Path) -> "Fingerprint":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recent_hash(path: Path) -> str:
    """The same, cached for a file that has not changed."""
    try:
        return _cached_hash(path, Fingerprint.of(path))
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}") from error


@functools.lru_cache(maxsize=1024)
def _cached_hash(path: Path, fingerprint: Fingerprint) -> str:
    return content_hash(path)
