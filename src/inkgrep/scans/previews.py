"""Previews: cached copies of pages, just large enough to read, of which any band of rows can be decoded alone.

A preview is encoded as one JPEG with restart markers, which make its bands independent, as in whole-slide imaging.
Its file is a table of each part's end offset and CRC-32, followed by the parts: the JPEG's header, and then the bands.
"""

import io
import math
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

from PIL import Image
from PIL.ImageTransform import AffineTransform
from PIL.JpegImagePlugin import JpegImageFile

from inkgrep.scans.scan import Size, halved, halvings_to
from inkgrep.system.cache import FileCache

Bounds: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom."""

CACHE = FileCache("previews", megabytes=1000)
# A preview's letters are at least this many pixels wide, about as in the strips that the recogniser reads.
LETTER_PIXELS = 10
# A larger preview would evict too many others.
MOST_PIXELS = 12_000_000
# libjpeg's limit, in pixels.
LONGEST_SIDE = 65_500
# In pixels: one row of a colour JPEG's blocks, or two of a grey one's.
BAND_HEIGHT = 16
QUALITY = 80
# Part of each key, so that other versions of inkgrep that share the cache never misread a file.
FORMAT = 2

_TABLE_ROW = struct.Struct("<II")
# JPEG's markers. Restart markers count from 0 to 7, and then start again.
_START_OF_FRAME, _START_OF_SCAN, _END_OF_IMAGE = b"\xff\xc0", b"\xff\xda", b"\xff\xd9"
_RESTARTS = [bytes([0xFF, code]) for code in range(0xD0, 0xD8)]
_ANY_RESTART = re.compile(b"\xff[\xd0-\xd7]")


def discard_previews(hashes: Iterable[str]) -> None:
    """Delete the previews of all pages of the files with these content hashes."""
    CACHE.discard(hashes)


@dataclass(frozen=True)
class Preview:
    """It is named by its file's content, so a changed scan never shows an old one, and equal files share one."""

    hash: str
    number: int
    page_size: Size
    halvings: int

    @classmethod
    def of(cls, hash: str, number: int, page_size: Size, letter_width: float) -> "Preview":
        legible = math.floor(math.log2(max(letter_width / LETTER_PIXELS, 1)))
        encodable = math.ceil(math.log2(max(page_size) / LONGEST_SIDE))
        return cls(hash, number, page_size, max(legible, encodable, halvings_to(MOST_PIXELS, page_size)))

    @property
    def size(self) -> Size:
        return halved(self.page_size, self.halvings)

    @property
    def _key(self) -> str:
        return f"{FORMAT} {self.number} {self.page_size} {self.halvings}"

    def prepare(self, picture: Image.Image | None, read: Callable[[str, Size, int], Image.Image]) -> None:
        """Store it unless it is cached. If `picture` is too small, `read(mode, size, halvings)` decodes the page."""
        if not CACHE.get(self._key, self.hash):
            is_enough = picture is not None and picture.width >= self.size[0]
            self.store(picture if picture and is_enough else read("RGB", self.page_size, self.halvings))

    def store(self, picture: Image.Image) -> None:
        """Make it from the page at its own size or larger. A cache that is off or unwritable is no error."""
        if not CACHE.limit:
            return
        parts = _encode(_shrunk(picture, self.size))
        table = map(_TABLE_ROW.pack, accumulate(map(len, parts)), map(zlib.crc32, parts))
        with suppress(OSError):
            CACHE.put(self._key, b"".join([*table, *parts]), self.hash)

    def region(self, bounds: Bounds) -> Image.Image | None:
        """A part of it, in its own pixels. None if it is not in the cache, or damaged."""
        if (path := CACHE.get(self._key, self.hash)) is None:
            return None
        left, top, right, bottom = bounds
        count = math.ceil(self.size[1] / BAND_HEIGHT)
        wanted = range(max(top // BAND_HEIGHT, 0), min(math.ceil(bottom / BAND_HEIGHT), count))
        if not wanted or not (parts := _read_parts(path, 1 + count, [0, *(1 + band for band in wanted)])):
            return None
        start, end = wanted.start * BAND_HEIGHT, min(wanted.stop * BAND_HEIGHT, self.size[1])
        return _decode(parts[0], parts[1:], end - start).crop((left, top - start, right, bottom - start))


def _shrunk(picture: Image.Image, size: Size) -> Image.Image:
    """`picture` at `size`, which is about a power of two smaller."""
    if (factor := 2 ** round(math.log2(max(picture.size) / max(size)))) > 2:
        # Supersampling: four samples a pixel meet every stroke, and take a third of the time of averaging all.
        double, step = (2 * size[0], 2 * size[1]), factor // 2
        corner = picture.getpixel((picture.width - 1, picture.height - 1))
        picture = picture.transform(double, AffineTransform((step, 0, 0, 0, step, 0)), fillcolor=corner)  # type: ignore[arg-type]
    if factor > 1:
        picture = picture.reduce(2)
    return picture if picture.size == size else picture.resize(size, Image.Resampling.BILINEAR)


def _encode(picture: Image.Image) -> list[bytes]:
    """A JPEG's header, and then the entropy-coded data of each band."""
    file = io.BytesIO()
    subsampling, block_rows = ("4:4:4", 2) if picture.mode == "L" else ("4:2:0", 1)
    picture.save(file, "JPEG", quality=QUALITY, comment=b"", subsampling=subsampling, restart_marker_rows=block_rows)
    jpeg = file.getvalue()
    start = _segment(jpeg, _START_OF_SCAN).stop
    return [jpeg[:start], *_ANY_RESTART.split(jpeg[start : -len(_END_OF_IMAGE)])]


def _decode(header: bytes, bands: Sequence[bytes], height: int) -> Image.Image:
    """Some consecutive bands, as a JPEG of their own."""
    jpeg = bytearray(header)
    # A frame's header has the bit depth, and then the height.
    struct.pack_into(">H", jpeg, _segment(header, _START_OF_FRAME).start + 1, height)
    for number, band in enumerate(bands):
        jpeg += band + (_RESTARTS[number % len(_RESTARTS)] if number < len(bands) - 1 else _END_OF_IMAGE)
    return JpegImageFile(io.BytesIO(jpeg))


def _segment(jpeg: bytes, marker: bytes) -> range:
    """Where the content of a segment of a JPEG's header lies."""
    position = 2
    while True:
        found, length = struct.unpack_from(">2sH", jpeg, position)
        if found == marker:
            return range(position + 4, position + 2 + length)
        position += 2 + length


def _read_parts(path: Path, count: int, wanted: Sequence[int]) -> list[bytes] | None:
    """Some of the `count` parts of a preview's file. None if it has been evicted, or is damaged."""
    with suppress(OSError, struct.error), path.open("rb") as file:
        table = struct.unpack(f"<{2 * count}I", file.read(count * _TABLE_ROW.size))
        offsets, checksums, parts = (0, *table[::2]), table[1::2], []
        size = file.seek(0, io.SEEK_END)
        for number in wanted:
            if not offsets[number] < offsets[number + 1] <= size:
                return None
            file.seek(count * _TABLE_ROW.size + offsets[number])
            parts.append(file.read(offsets[number + 1] - offsets[number]))
            if zlib.crc32(parts[-1]) != checksums[number]:
                return None
        return parts
    return None
