"""ZIP files, read in place. Nothing is unpacked under a name, so a member's name can do no harm."""

import errno
import io
import mmap
import shutil
import tempfile
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO, TypeAlias

from cachetools.func import lru_cache

Status: TypeAlias = tuple[int, int, int]
"""A file's size, and two numbers of which one changes when its content does."""

ZIP_SUFFIXES = (".zip", ".cbz")
LARGEST_MEMBER = 4_000_000_000
# A larger member is unpacked to a nameless temporary file, and only if it grows by less than MOST_GROWTH.
LARGEST_IN_MEMORY, MOST_GROWTH = 128_000_000, 200
# Against ZIP bombs: zipfile limits the output of deflate only. A CHUNK of LZMA unpacks to at most about 100 MB,
# but one of bzip2 to any amount, so that method is refused.
METHODS, CHUNK = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA), 16_384
ENCRYPTED_FLAG, UTF_8_FLAG = 0x1, 0x800


def is_zip(path: Path) -> bool:
    return path.suffix.lower() in ZIP_SUFFIXES and path.is_file()


class Archive:
    """A ZIP's directory. Its file is open only during a call, since Windows cannot move an open file."""

    def __init__(self, path: Path) -> None:
        self._path, self._file, self._lock = path, _Reopened(), Lock()
        with path.open("rb") as self._file.file:
            try:
                self._zip = zipfile.ZipFile(self._file)
            except Exception as error:  # It raises errors of many classes on a damaged directory.
                raise _unreadable("it is no ZIP file, or is damaged or incomplete: copy it again") from error
        if sum(info.compress_size for info in self._zip.infolist()) > path.stat().st_size:
            raise _unreadable("its members overlap, as in a ZIP bomb, or it is one part of a split archive")
        self.members = {_parts(info): info for info in self._zip.infolist() if not info.filename.endswith(("/", "\\"))}
        self.members.pop((), None)
        self.folders: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for parts in self.members:
            for depth, name in enumerate(parts):
                self.folders[parts[:depth]].add(name)

    def unpack(self, info: zipfile.ZipInfo) -> bytes | mmap.mmap:
        _check(info)
        is_small = info.file_size <= LARGEST_IN_MEMORY
        with (
            self._lock,
            self._path.open("rb") as self._file.file,
            io.BytesIO() if is_small else tempfile.TemporaryFile() as copy,
        ):
            try:
                with self._zip.open(info) as member:
                    shutil.copyfileobj(member, copy, CHUNK)
            except Exception as error:  # Each decompressor has its own.
                raise _unreadable(
                    getattr(error, "strerror", None) or "the ZIP is damaged here: copy it again"
                ) from error
            copy.flush()
            if isinstance(copy, io.BytesIO):
                return copy.getvalue()
            return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)


@dataclass(frozen=True)
class Member:
    """A file or a folder in a ZIP."""

    archive: Path
    parts: tuple[str, ...]

    def open(self) -> BinaryIO:
        archive = open_archive(self.archive)
        content = _unpacked(archive, self._info(archive))
        return io.BytesIO(content) if isinstance(content, bytes) else io.BufferedReader(_Mapped(content))

    def status(self) -> Status:
        """For a file, its checksum stands in for the times, so that adding to the archive changes no other member."""
        if self.parts in (archive := open_archive(self.archive)).folders:
            return file_status(self.archive)
        info = self._info(archive)
        return info.file_size, info.CRC, 0

    def names(self) -> list[str]:
        return list(open_archive(self.archive).folders.get(self.parts, ()))

    def _info(self, archive: Archive) -> zipfile.ZipInfo:
        if self.parts not in archive.members:
            raise FileNotFoundError(errno.ENOENT, f"{self.archive.name} holds no such file")
        return archive.members[self.parts]


def member_at(path: Path, as_folder: bool = False) -> Member | None:
    """None unless `path` leads into a ZIP."""
    for depth, part in enumerate(path.parts if as_folder else path.parts[:-1], 1):
        if part.lower().endswith(ZIP_SUFFIXES) and is_zip(archive := Path(*path.parts[:depth])):
            return Member(archive, path.parts[depth:])
    return None


def list_members(path: Path) -> list[Path]:
    """The paths of a ZIP's files, without hidden ones such as the resource forks that macOS adds."""
    members = open_archive(path).members
    return [path.joinpath(*parts) for parts in members if not any(part[0] == "." for part in parts)]


def open_archive(path: Path) -> Archive:
    return _cached_archive(path.absolute(), file_status(path))


@lru_cache(maxsize=8)
def _cached_archive(path: Path, status: Status) -> Archive:
    return Archive(path)


@lru_cache(maxsize=2)
def _unpacked(archive: Archive, info: zipfile.ZipInfo) -> bytes | mmap.mmap:
    """Cached, since a scan is opened several times while it is decoded."""
    return archive.unpack(info)


def file_status(path: Path) -> Status:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _parts(info: zipfile.ZipInfo) -> tuple[str, ...]:
    """The parts of a member's name, changed so that they cannot lead out of the archive on any system."""
    name = info.filename
    if not info.flag_bits & UTF_8_FLAG:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    parts = name.replace("\\", "/").replace(":", "_").split("/")
    return tuple("__" if part == ".." else part for part in parts if part not in ("", "."))


def _check(info: zipfile.ZipInfo) -> None:
    if info.flag_bits & ENCRYPTED_FLAG:
        raise _unreadable("it is encrypted: unpack the ZIP with its password, and index the folder")
    if info.compress_type not in METHODS:
        raise _unreadable("it is compressed by a rare method: unpack the ZIP, and index the folder")
    if info.file_size > min(max(LARGEST_IN_MEMORY, MOST_GROWTH * info.compress_size), LARGEST_MEMBER):
        raise _unreadable(
            f"it would unpack to {info.file_size / 1e6:,.0f} MB, which is over the limit for a ZIP's member"
        )


def _unreadable(cause: str) -> OSError:
    """An `OSError`, so that callers treat an unreadable member as they treat an unreadable file."""
    return OSError(errno.EIO, cause)


class _Reopened(io.RawIOBase):
    """A proxy for whichever `file` is open at the time, so that a `ZipFile` can outlive its handle."""

    file: BinaryIO

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self.file.seek(offset, whence)

    def read(self, size: int = -1, /) -> bytes:
        return self.file.read(size)


class _Mapped(io.RawIOBase):
    """A reader with a position of its own in a shared map."""

    def __init__(self, content: mmap.mmap) -> None:
        self._content, self._position = content, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, len(self._content))[whence]
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        data = self._content[self._position : self._position + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
