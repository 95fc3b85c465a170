"""Pieces of pages, to show to people: from a page's preview where that has enough detail, and else from its scan."""

import functools
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import accumulate
from threading import Lock
from typing import TypeAlias

from cachetools import LRUCache
from PIL import Image, ImageChops

from inkgrep.errors import ScanError
from inkgrep.scans.pages import read_picture
from inkgrep.scans.previews import Bounds, Preview
from inkgrep.scans.scan import ChangedError, Size, halved
from inkgrep.sources.fingerprints import IndexedFile

Box: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height, in pixels of the page."""

HIGHLIGHTER = (255, 222, 110)
# Writing that would be fewer pixels high than this in a preview is much smaller than the rest of its page.
LEAST_LEGIBLE = 20
KEPT_PIXELS = 60_000_000
"""Of decoded pages that stay in memory, at up to four bytes each, since hits and tiles come in runs."""
# A larger page counts as this share of the cache, so that it fits, with its reductions but no second such page.
LARGEST_SHARE = 0.7
# So many pages are decoded at a time, but only one that has more than LARGE_PIXELS.
DECODERS, LARGE_PIXELS = 3, 16_000_000


@dataclass(frozen=True)
class ScanPage:
    """A page as it was indexed. Its methods raise `ScanError` if the scan is missing, changed or unreadable."""

    file: IndexedFile
    number: int
    size: Size
    letter_width: float
    """Of its small writing, in pixels. It decides the size of the preview."""

    @property
    def preview(self) -> Preview:
        return Preview.of(self.file.hash, self.number, self.size, self.letter_width)

    def picture(self) -> Image.Image:
        """The whole page in full detail."""
        self.file.verify()
        return _decoded(self, 0).picture.copy()

    def region(self, box: Box, size: Size, quick: bool = False) -> Image.Image:
        """`box`, scaled to `size`. If `quick`, it may have no more detail than the preview."""
        self.file.verify()
        x, y, width, height = box
        halvings, preview = max(0, int(math.log2(min(width / size[0], height / size[1])))), self.preview
        if quick and self._is_legible_in_preview(box):
            piece, halvings = self._preview_piece(box), preview.halvings
        # JPEG's artefacts vanish when a preview is halved again, so it then serves as well as the scan.
        elif halvings > preview.halvings and (cached := preview.region(_bounds(box, preview.halvings))):
            piece, halvings = cached, preview.halvings
        else:
            piece = self._scan_piece(box, halvings)
        span = 2**halvings
        within = (x % span / span, y % span / span, (x % span + width) / span, (y % span + height) / span)
        smoothing = Image.Resampling.BICUBIC if size[0] > piece.width else Image.Resampling.BILINEAR
        return piece.resize(size, smoothing, within, reducing_gap=2)

    def cut(self, boxes: Sequence[Box], marks: Sequence[Box], turns: int, quick: bool = False) -> Image.Image:
        """The boxes below one another, each turned left by quarters, and highlighted wherever a mark overlaps it.

        If `quick`, the result has the preview's scale.
        """
        self.file.verify()
        quick = quick and all(map(self._is_legible_in_preview, boxes))
        halvings, parts = self.preview.halvings if quick else 0, []
        for box in boxes:
            part = (self._preview_piece(box) if quick else self._scan_piece(box)).convert("RGB")
            if marks:
                marker, (left, top, _, _) = Image.new("RGB", part.size, "white"), _bounds(box, halvings)
                for x, y, right, bottom in (_bounds(mark, halvings) for mark in marks):
                    marker.paste(HIGHLIGHTER, (x - left, y - top, right - left, bottom - top))
                part = ImageChops.multiply(part, marker)
            parts.append(part.rotate(90 * turns, expand=True))
        return _stacked(parts)

    def _is_legible_in_preview(self, box: Box) -> bool:
        return not self.preview.halvings or min(box[2:]) >> self.preview.halvings >= LEAST_LEGIBLE

    def _scan_piece(self, box: Box, halvings: int = 0) -> Image.Image:
        return _decoded(self, halvings).picture.crop(_bounds(box, halvings))

    def _preview_piece(self, box: Box) -> Image.Image:
        """A preview that the cache lacks is made on the way."""
        preview = self.preview
        if piece := preview.region(bounds := _bounds(box, preview.halvings)):
            return piece
        if not (decoded := _decoded(self, preview.halvings)).is_stored:
            decoded.is_stored = True
            preview.store(decoded.picture)
        return decoded.picture.crop(bounds)


def _bounds(box: Box, halvings: int) -> Bounds:
    """The pixels that `box` touches when its page is halved so often."""
    x, y, width, height = box
    return x >> halvings, y >> halvings, *halved((x + width, y + height), halvings)


def _stacked(parts: Sequence[Image.Image]) -> Image.Image:
    whole = Image.new("RGB", (max(part.width for part in parts), sum(part.height for part in parts)), "white")
    for part, top in zip(parts, accumulate((part.height for part in parts), initial=0), strict=False):
        whole.paste(part, (0, top))
    return whole


@dataclass
class _Decoded:
    picture: Image.Image
    """It is shared, so it must not be changed."""
    is_stored: bool = False
    """Whether a preview has been made of it."""


@dataclass
class _Entry:
    """It enters the cache before its page is decoded, so that older pages have made room by then."""

    pixels: int
    decoded: _Decoded | None = None
    lock: Lock = field(default_factory=Lock)


_recent: LRUCache[tuple[ScanPage, int], _Entry] = LRUCache(
    KEPT_PIXELS, lambda entry: min(entry.pixels, LARGEST_SHARE * KEPT_PIXELS)
)
_recent_lock = Lock()


def _decoded(page: ScanPage, halvings: int) -> _Decoded:
    with _recent_lock:
        if (entry := _recent.get((page, halvings))) and entry.decoded:
            return entry.decoded
    decoders = _decoders(1 if math.prod(page.size) > LARGE_PIXELS else DECODERS, os.getpid())
    return decoders.submit(_decode, page, halvings).result()


@functools.cache
def _decoders(count: int, process: int) -> ThreadPoolExecutor:
    """Few threads decode, since glibc keeps freed memory for each thread apart. A forked process needs its own."""
    return ThreadPoolExecutor(count, "inkgrep-decoder")


def _decode(page: ScanPage, halvings: int) -> _Decoded:
    with _recent_lock:
        finer = [(kept.decoded, n) for n in range(halvings) if (kept := _recent.get((page, n))) and kept.decoded]
        entry = _recent.setdefault((page, halvings), _Entry(math.prod(halved(page.size, halvings))))
    with entry.lock:
        if entry.decoded is None and finer:
            nearest, its_halvings = finer[-1]
            entry.decoded = _Decoded(nearest.picture.reduce(2 ** (halvings - its_halvings)))
        elif entry.decoded is None:
            entry.decoded = _Decoded(_read(page, halvings))
        return entry.decoded


def _read(page: ScanPage, halvings: int) -> Image.Image:
    try:
        picture = read_picture(page.file.path, page.number, "RGB", page.size, halvings)
    except ChangedError as error:
        raise ScanError(f"the scan {page.file.path.name} has changed since it was indexed: index it again") from error
    page.file.verify()  # Had it changed meanwhile, the new pixels would be cached under the old content's hash.
    return picture
