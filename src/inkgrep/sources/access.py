"""The one way to a document's bytes, be it a file or a member of a ZIP. A page on a server has `downloads` instead."""

import errno
import os
from pathlib import Path
from typing import BinaryIO, Protocol, TypeAlias

from inkgrep.sources.remote import Remote, web_address
from inkgrep.sources.zips import Status, file_status, member_at

Source: TypeAlias = Path | Remote
"""What names a document. A member of a ZIP has the archive's path, followed by its own."""


class Stored(Protocol):
    """A file or a folder, wherever it is kept. Every method raises `OSError` if it is not there."""

    def open(self) -> BinaryIO: ...

    def status(self) -> Status: ...

    def names(self) -> list[str]:
        """The names of what a folder holds."""


class _OnDisk:
    def __init__(self, path: Path) -> None:
        self._path = path

    def open(self) -> BinaryIO:
        return self._path.open("rb")

    def status(self) -> Status:
        return file_status(self._path)

    def names(self) -> list[str]:
        return [path.name for path in self._path.iterdir()]


def stored(path: Path, as_folder: bool = False) -> Stored:
    """A ZIP itself is a file, unless it is wanted `as_folder`."""
    return member_at(path, as_folder) or _OnDisk(path)


def open_source(source: Source) -> BinaryIO:
    if isinstance(source, Remote):
        raise OSError(errno.ENOENT, "it is a page on a server, and no file")
    return stored(source).open()


def read_source(source: Source) -> bytes:
    with open_source(source) as file:
        return file.read()


def is_there(source: Source) -> bool:
    """Whether it exists, without reading it. A page on a server does for as long as its manifest lists it."""
    if isinstance(source, Remote):
        return source.json is not None
    try:
        return bool(stored(source).status())
    except OSError:
        return False


def is_local_file(source: Source) -> bool:
    """Whether other programs can open it by this name."""
    return isinstance(source, Path) and source.is_file()


def as_source(name: str | os.PathLike[str]) -> Source:
    """What a user means by `name`: an address, or a path."""
    if isinstance(name, Remote):
        return name
    return Remote(address) if (address := web_address(os.fspath(name))) else as_path(name)


def as_path(name: str | os.PathLike[str]) -> Path:
    """With a leading ~ expanded. `Path.expanduser` would raise for a file named like Word's ~$notes.docx."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
