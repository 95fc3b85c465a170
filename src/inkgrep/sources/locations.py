"""Between a file's path and its location, which is the name that an index stores for it."""

import functools
import os
from contextlib import suppress
from pathlib import Path

from inkgrep.sources.access import Source
from inkgrep.sources.remote import Remote

REMOTE = "remote://"
"""The location of a page on a server is this, its id, a space and its scope. That of a manifest is its address."""
# Making a `Path` costs more than reading a page's row does, and each search lists many pages.
KEPT_PATHS = 20_000


def is_remote(location: bytes) -> bool:
    """Whether it is an address. A path's location is normalised, so it never has two slashes in a row."""
    return b"://" in location


def remote_locations(address: str) -> tuple[bytes, bytes]:
    """The bounds between which lie the locations of the pages with this id."""
    return _encoded(f"{REMOTE}{address} "), _encoded(f"{REMOTE}{address}!")


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@functools.lru_cache(KEPT_PATHS)
def _resolved(base: str, location: bytes) -> Path:
    return Path(os.path.normpath(os.path.join(base, os.fsdecode(location))))  # noqa: PTH118  It parses only once.


class Locator:
    """A location is relative to the index where it can be, so that the two can move together.

    Links stay unresolved, so that a linked subfolder remains below the folder in which the user sees it.
    What it learns about folders is cached, so each task makes its own.
    """

    def __init__(self, base: Path) -> None:
        self.base = base
        self._cached_name = functools.cache(self._name_folder)
        self._real_folder = functools.cache(Path.resolve)

    def location(self, path: Source) -> bytes:
        if isinstance(path, Remote):
            return _encoded(f"{REMOTE}{path} {path.scope}" if path.scope else path)
        return self._relative(self.named(path))

    def folder_location(self, folder: Path) -> bytes:
        return self._relative(self.named_folder(folder))

    def _relative(self, named: Path) -> bytes:
        with suppress(ValueError):  # On another Windows drive.
            named = Path(os.path.relpath(named, self.base))
        return os.fsencode(named.as_posix())

    def source(self, location: bytes, details: str | None = None) -> Source:
        if not is_remote(location):
            return self.path(location)
        text = location.decode(errors="replace")
        if not text.startswith(REMOTE):
            return Remote(text)
        address, _, scope = text.removeprefix(REMOTE).rpartition(" ")
        return Remote(address, scope, details)

    def path(self, location: bytes) -> Path:
        return _resolved(str(self.base), location)

    def named(self, path: Path) -> Path:
        """The absolute path by which the index knows `path`."""
        path = path.absolute()
        return self._cached_name(path) if path.name == ".." else self._cached_name(path.parent) / path.name

    def named_folder(self, folder: Path) -> Path:
        """The absolute path below which the index knows the files of `folder`."""
        return self._cached_name(folder.absolute())

    def real(self, path: Path) -> Path:
        """With the links among its folders resolved."""
        return self._real_folder(path.parent) / path.name

    def _name_folder(self, folder: Path) -> Path:
        """`folder`, with links resolved only in the part of its path that it shares with the index."""
        real = folder.resolve()
        if folder.name in ("", "..") or self.base.is_relative_to(real):
            return real
        return self._cached_name(folder.parent) / folder.name
