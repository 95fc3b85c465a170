"""Segments: files of page arrays that are written once and then only mapped.

A segment is a .npy file of one record, whose fields are the arrays.
"""

import os
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from inkgrep.errors import StoreError
from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.records import map_arrays, write_arrays
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.inverted_index import InvertedIndex
from inkgrep.system.saving import write_safely

# Released segments have these names for some arrays.
_STORED_NAMES = {"posteriors": "entries", "extents": "reaches", "embeddings": "codes", "hashes": "signatures"}


class SegmentInfo(NamedTuple):
    """The catalogue's metadata of a segment's file, by which damage is detected."""

    name: str
    bytes: int
    checksum: int
    modified: int
    """Seconds."""

    def is_intact(self, folder: Path, thorough: bool = False) -> bool:
        """Unless `thorough`, a file that still has its size and date is taken on trust."""
        path = folder / self.name
        if not path.is_file() or (status := path.stat()).st_size != self.bytes:
            return False
        if status.st_mtime == self.modified and not thorough:
            return True
        if _checksum(path) != self.checksum:
            return False
        with suppress(OSError):  # It was only copied. With its old date back, it need not be read again.
            os.utime(path, (self.modified, self.modified))
        return True


@dataclass(frozen=True, eq=False)
class Segment:
    readings: Integers
    """The catalogue's id for the reading of each page."""
    arrays: PageArrays
    inverted_index: InvertedIndex | None = None

    def write(self, folder: Path) -> SegmentInfo:
        """Store it under a new name, safely on the disk before the catalogue can refer to it."""
        arrays = {"page_ids": self.readings}
        for part in (self.arrays, self.inverted_index):
            arrays |= {_stored(field.name): getattr(part, field.name) for field in fields(part)} if part else {}
        path = folder / f"{uuid.uuid4().hex}.npy"
        with write_safely(path) as file:
            write_arrays(file, arrays)
        # In the past, so that any write shows; and even, since FAT knows no odd seconds.
        modified = int(time.time()) // 2 * 2 - 2
        with suppress(OSError):
            os.utime(path, (modified, modified))
        return SegmentInfo(path.name, path.stat().st_size, _checksum(path), modified)

    @classmethod
    def open(cls, folder: Path, info: SegmentInfo, thorough: bool = False) -> "Segment":
        path = folder / info.name
        if not info.is_intact(folder, thorough):
            raise StoreError(f"{path} is damaged or missing: `inkgrep check --repair` reads its pages again")
        record = map_arrays(path)
        arrays = PageArrays(
            *(record[_stored(field.name)] for field in fields(PageArrays) if _stored(field.name) in record)
        )
        if "postings" not in record:
            return cls(record["page_ids"], arrays)
        return cls(
            record["page_ids"], arrays, InvertedIndex(*(record[_stored(field.name)] for field in fields(InvertedIndex)))
        )


def _stored(name: str) -> str:
    return _STORED_NAMES.get(name, name)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
