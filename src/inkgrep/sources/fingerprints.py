"""Telling whether a file has changed."""

import errno
import functools
import hashlib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from inkgrep.errors import ScanError
from inkgrep.sources.access import Source, is_there, open_source, stored
from inkgrep.sources.remote import Remote


class Fingerprint(NamedTuple):
    """While it stays the same, a file is taken to have the same content, and is not hashed again."""

    size: int
    modified: int
    """Nanoseconds, like the next."""
    changed: int | None
    """The inode's change time, which tools that keep a file's date cannot set. On Windows, its creation time."""

    @classmethod
    def of(cls, path: Source) -> "Fingerprint":
        """For a member of a ZIP or a page on a server, a checksum stands in for the times."""
        if isinstance(path, Path):
            return cls(*stored(path).status())
        if not is_there(path):
            raise FileNotFoundError(errno.ENOENT, "it is not a page of the index")
        return cls(0, zlib.crc32(path.digest.encode()), 0)

    def fits(self, now: "Fingerprint") -> bool:
        """Whether the file is still as it was. Index format 1 recorded no change time."""
        return self[:2] == now[:2] and self.changed in (None, now.changed)


State: TypeAlias = Literal["present", "changed", "missing"]


@dataclass(frozen=True)
class IndexedFile:
    """A file as it was when it was indexed."""

    path: Source
    hash: str
    fingerprint: Fingerprint | None = None

    def exists(self) -> bool:
        """Quicker than `state`, since it never reads the file."""
        return is_there(self.path)

    def state(self) -> State:
        try:
            is_untouched = self.fingerprint and self.fingerprint.fits(Fingerprint.of(self.path))
            return "present" if is_untouched or recent_hash(self.path) == self.hash else "changed"
        except (OSError, ScanError):
            return "missing"

    def verify(self) -> None:
        """Raise unless the file is as it was read, since boxes hold only for that content."""
        match self.state():
            case "missing":
                raise ScanError(f"the scan {self.path.name} is missing: if it has moved, index its new folder")
            case "changed":
                raise ScanError(f"the scan {self.path.name} has changed since it was indexed: index it again")


def content_hash(path: Source) -> str:
    if isinstance(path, Remote):
        return path.digest
    with open_source(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def recent_hash(path: Source) -> str:
    """`content_hash`, cached for a file that has not changed."""
    try:
        return _cached_hash(path, Fingerprint.of(path))
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}") from error


@functools.lru_cache(maxsize=1024)
def _cached_hash(path: Source, fingerprint: Fingerprint) -> str:
    return content_hash(path)
