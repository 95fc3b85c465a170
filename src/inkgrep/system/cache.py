"""Bounded caches of files in the user's cache folder, shared by all indexes and processes."""

import functools
import hashlib
import os
import re
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import platformdirs

from inkgrep.errors import InkgrepError

# Each process measures the cache after writing this share of its limit, and trims it to leave room for as much again.
SLACK = 0.02
# A file's modification time records its last use, to within this many seconds.
USE_RESOLUTION = 600
# Only files that are named as `FileCache` names them are ever deleted.
_OWN_NAME = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{32}\.cached|\.part)")


class FileCache:
    """A folder of immutable files that evicts the least recently used ones. It may be deleted at any time.

    Files appear by an atomic rename, so no lock is needed. They are not flushed to disk, so readers must
    treat a damaged one as absent. A file is named by a key, within a group if several are to be discarded together.
    """

    def __init__(self, name: str, megabytes: int) -> None:
        self._name, self._megabytes = name, megabytes
        self._allowance = 0.0
        """The bytes that this process may still write before it measures the cache again."""

    @property
    def folder(self) -> Path:
        root = os.environ.get("INKGREP_CACHE") or _user_cache_folder()
        return Path(root).expanduser().absolute() / self._name

    @property
    def limit(self) -> int:
        """In bytes."""
        variable = f"INKGREP_{self._name.upper()}_MB"
        if not (megabytes := os.environ.get(variable) or str(self._megabytes)).isdecimal():
            raise InkgrepError(f"{variable} must be a whole number of megabytes, not {megabytes!r}")
        return int(megabytes) * 10**6

    def get(self, key: str, group: str = "") -> Path | None:
        """The key's file, if it is cached. Another process may still evict it before it is opened."""
        try:
            used = (path := self._path(key, group)).stat().st_mtime
        except OSError:
            return None
        if time.time() - used > USE_RESOLUTION:
            with suppress(OSError):
                os.utime(path)
        return path

    def put(self, key: str, content: bytes, group: str = "") -> Path:
        """Raises `OSError` if the folder cannot be written to. The newest file stays even if it exceeds the limit."""
        path = self._path(key, group)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._allowance -= len(content)
        if self._allowance < 0:
            self._allowance = SLACK * self.limit
            self._trim(self.limit - self._allowance - len(content))
        unfinished = path.with_name(f"{uuid.uuid4().hex}.part")
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        return path

    def discard(self, keys_or_groups: Iterable[str]) -> None:
        """Delete the files of these groups, and those with these keys and no group."""
        prefixes = set(map(_digest, keys_or_groups))
        _delete(entry for entry in self._entries() if entry.name.partition("-")[0] in prefixes)

    def _path(self, key: str, group: str) -> Path:
        return self.folder / f"{_digest(group or key)}-{_digest(key)}.cached"

    def _entries(self) -> list[os.DirEntry[str]]:
        try:
            return [entry for entry in os.scandir(self.folder) if _OWN_NAME.fullmatch(entry.name)]
        except OSError:
            return []

    def _trim(self, size: float) -> None:
        """Keep the most recently used files that fit in `size` bytes."""
        entries = []
        for entry in self._entries():
            with suppress(OSError):  # Another process has just deleted it.
                entry.stat()  # The entry keeps the answer.
                entries.append(entry)
        entries.sort(key=lambda entry: -entry.stat().st_mtime_ns)
        totals = accumulate(entry.stat().st_size for entry in entries)
        _delete(entry for entry, total in zip(entries, totals, strict=True) if total > size)


@functools.cache
def _user_cache_folder() -> str:
    return platformdirs.user_cache_dir("inkgrep", appauthor=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _delete(entries: Iterable[os.DirEntry[str]]) -> None:
    for entry in entries:
        with suppress(OSError):  # It is gone already, or on Windows a reader has it open.
            Path(entry).unlink()
