"""Previews: cached copies of pages, just large enough to read, in JPEG tiles that are decoded one by one.

A preview's file is a table with each tile's end offset and CRC-32, row by row, followed by the tiles.
"""

import io
import math
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from PIL import Image
from PIL.ImageTransform import AffineTransform
from PIL.JpegImagePlugin import JpegImageFile

from inkgrep.scans.scan import Size, halved, halvings_to
from inkgrep.system.cache import FileCache

Bounds: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom."""

CACHE = FileCache("previews", 1000)
# A preview's letters are at least this many pixels wide, about as in the strips that the recogniser reads.
LETTER_PIXELS = 10
# A larger preview would take the room of too many others.
MOST_PIXELS = 12_000_000
# A word in its line lies on about three tiles of this shape.
TILE_WIDTH, TILE_HEIGHT = 512, 128
QUALITY = 80
# Part of each key, so that other versions of inkgrep that share the cache never misread a file.
FORMAT = 1
_TABLE_ROW = struct.Struct("<II")
# In bytes: its pixels uncompressed. A table that states more is damaged.
_LONGEST_TILE = 3 * TILE_WIDTH * TILE_HEIGHT


def discard_previews(hashes: Iterable[str]) -> None:
    """Of all the pages of the files with these content hashes."""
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
        return cls(hash, number, page_size, max(legible, halvings_to(MOST_PIXELS, page_size)))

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
        if (factor := 2 ** round(math.log2(max(picture.size) / max(self.size)))) > 2:
            # Supersampling: four samples a pixel meet every stroke, and take a third of the time of averaging all.
            double, step = (2 * self.size[0], 2 * self.size[1]), factor // 2
            beyond = picture.getpixel((picture.width - 1, picture.height - 1))
            picture = picture.transform(double, AffineTransform((step, 0, 0, 0, step, 0)), fillcolor=beyond)  # type: ignore[arg-type]
        if factor > 1:
            picture = picture.reduce(2)
        if picture.size != self.size:
            picture = picture.resize(self.size, Image.Resampling.BILINEAR)
        table, tiles = bytearray(), bytearray()
        for _, bounds in self._tiles((0, 0, *self.size)):
            picture.crop(bounds).save(tile := io.BytesIO(), "JPEG", quality=QUALITY, comment=b"")
            tiles += tile.getbuffer()
            table += _TABLE_ROW.pack(len(tiles), zlib.crc32(tile.getbuffer()))
        with suppress(OSError):
            CACHE.put(self._key, bytes(table + tiles), self.hash)

    def region(self, bounds: Bounds) -> Image.Image | None:
        """A part of it, in its own pixels. None if it is not in the cache, or damaged."""
        if (path := CACHE.get(self._key, self.hash)) is None:
            return None
        left, top, right, bottom = bounds
        piece, count = None, math.ceil(self.size[0] / TILE_WIDTH) * math.ceil(self.size[1] / TILE_HEIGHT)
        with suppress(OSError, struct.error), path.open("rb") as file:
            table = struct.unpack(f"<{2 * count}I", file.read(count * _TABLE_ROW.size))
            ends, checksums = (0, *table[::2]), table[1::2]
            for number, (x, y, _, _) in self._tiles(bounds):
                file.seek(count * _TABLE_ROW.size + ends[number])
                length = ends[number + 1] - ends[number]
                if not 0 < length < _LONGEST_TILE or zlib.crc32(data := file.read(length)) != checksums[number]:
                    return None
                tile = JpegImageFile(io.BytesIO(data))
                piece = piece or Image.new(tile.mode, (right - left, bottom - top))
                piece.paste(tile, (x - left, y - top))
            return piece
        return None

    def _tiles(self, bounds: Bounds) -> Iterator[tuple[int, Bounds]]:
        """The number and the bounds of each tile that meets `bounds`."""
        (left, top, right, bottom), (width, height) = bounds, self.size
        for row in range(top // TILE_HEIGHT, math.ceil(bottom / TILE_HEIGHT)):
            for column in range(left // TILE_WIDTH, math.ceil(right / TILE_WIDTH)):
                x, y = column * TILE_WIDTH, row * TILE_HEIGHT
                number = row * math.ceil(width / TILE_WIDTH) + column
                yield number, (x, y, min(x + TILE_WIDTH, width), min(y + TILE_HEIGHT, height))
