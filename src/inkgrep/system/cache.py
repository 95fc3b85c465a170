"""Bounded caches of files in the user's cache folder, shared by all indexes and processes."""

import hashlib
import os
import re
import time
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs

from inkgrep.errors import InkgrepError

# Each process measures the cache after writing this share of its limit, and trims it to leave room for as much again.
SLACK = 0.02
# A file's modification time records its last use, to within this many seconds.
USE_RESOLUTION = 600
# Only files that are named as `FileCache` names them are ever deleted.
_OWN_NAME = re.compile(r"[0-9a-f]{32}\.(cached|part)")


class FileCache:
    """A folder of immutable files that evicts the least recently used ones. It may be deleted at any time.

    Files appear by an atomic rename, so no lock is needed. They are not flushed to disk, so readers must
    treat a damaged one as absent.
    """

    def __init__(self, name: str, megabytes: int) -> None:
        self._name, self._megabytes = name, megabytes
        self._room = 0.0

    @property
    def folder(self) -> Path:
        root = os.environ.get("INKGREP_CACHE") or platformdirs.user_cache_dir("inkgrep", appauthor=False)
        return Path(root).expanduser().absolute() / self._name

    @property
    def limit(self) -> int:
        """In bytes."""
        variable = f"INKGREP_{self._name.upper()}_MB"
        if not (megabytes := os.environ.get(variable) or str(self._megabytes)).isdecimal():
            raise InkgrepError(f"{variable} must be a whole number of megabytes, not {megabytes!r}")
        return int(megabytes) * 10**6

    def get(self, key: str) -> Path | None:
        """Another process may still evict the file before it is opened."""
        try:
            used = (path := self._path(key)).stat().st_mtime
        except OSError:
            return None
        if time.time() - used > USE_RESOLUTION:
            with suppress(OSError):
                os.utime(path)
        return path

    def put(self, key: str, content: bytes) -> Path:
        """Raises `OSError` if the folder cannot be written to. The newest file stays even if it exceeds the limit."""
        path = self._path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._room -= len(content)
        if self._room < 0:
            self._room = SLACK * self.limit
            self._trim(self.limit - self._room - len(content))
        unfinished = path.with_name(f"{uuid.uuid4().hex}.part")
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        return path

    def discard(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.cached"

    def _trim(self, size: float) -> None:
        files = []
        for entry in os.scandir(self.folder):
            with suppress(OSError):  # Another process has just deleted it.
                if _OWN_NAME.fullmatch(entry.name):
                    files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        for _, own_size, path in sorted(files, reverse=True):
            if (size := size - own_size) < 0:
                with suppress(OSError):  # On Windows, a reader has it open.
                    Path(path).unlink()
