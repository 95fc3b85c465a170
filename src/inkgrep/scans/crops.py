"""Pieces of scans, to show to people."""

import functools
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from cachetools import LRUCache
from PIL import Image, ImageChops

from inkgrep.errors import ScanError
from inkgrep.scans.pages import read_picture
from inkgrep.scans.scan import ChangedError, Size, halved
from inkgrep.sources.fingerprints import Fingerprint

HIGHLIGHTER = (255, 222, 110)
KEPT_PIXELS = 60_000_000
"""Of decoded pages that stay in memory, at up to four bytes each, since hits and tiles come in runs."""
# A larger page counts as this share of the cache. So it stays, beside its reductions but not beside its like.
LARGEST_SHARE = 0.7
# So many pages are decoded at a time, but only one that has more than LARGE_PIXELS.
DECODERS, LARGE_PIXELS = 3, 16_000_000


@dataclass
class _Entry:
    """It enters the cache before its page is decoded, so that older pages have made room by then."""

    pixels: int
    picture: Image.Image | None = None
    lock: Lock = field(default_factory=Lock)


_recent: LRUCache[tuple[Path, Fingerprint, int, Size, int], _Entry] = LRUCache(
    KEPT_PIXELS, lambda entry: min(entry.pixels, LARGEST_SHARE * KEPT_PIXELS)
)
_recent_lock = Lock()


def recent_picture(path: Path, number: int, size: Size, halvings: int = 0) -> Image.Image:
    """A page that was indexed at `size`, halved so many times. It is shared, so it must not be changed."""
    try:
        fingerprint = Fingerprint.of(path)
    except OSError as error:
        raise ScanError(f"the scan {path.name} is missing: if it has moved, index its new folder") from error
    with _recent_lock:
        if (entry := _recent.get((path, fingerprint, number, size, halvings))) and entry.picture:
            return entry.picture
    decoders = _decoders(1 if math.prod(size) > LARGE_PIXELS else DECODERS, os.getpid())
    return decoders.submit(_decode, path, fingerprint, number, size, halvings).result()


@functools.cache
def _decoders(count: int, process: int) -> ThreadPoolExecutor:
    """Few threads decode, since glibc keeps freed memory for each thread apart. A forked process needs its own."""
    return ThreadPoolExecutor(count, "inkgrep-decoder")


def _decode(path: Path, fingerprint: Fingerprint, number: int, size: Size, halvings: int) -> Image.Image:
    page = (path, fingerprint, number, size)
    with _recent_lock:
        finer = [(kept.picture, n) for n in range(halvings) if (kept := _recent.get((*page, n))) and kept.picture]
        entry = _recent.setdefault((*page, halvings), _Entry(math.prod(halved(size, halvings))))
    with entry.lock:
        if entry.picture is None and finer:
            entry.picture = finer[-1][0].reduce(2 ** (halvings - finer[-1][1]))
        elif entry.picture is None:
            try:
                entry.picture = read_picture(path, number, "RGB", size, halvings)
            except ChangedError as error:
                raise ScanError(f"the scan {path.name} has changed since it was indexed: index it again") from error
        return entry.picture


def cut(
    page: Image.Image, box: tuple[int, ...], turns: int = 0, highlight: tuple[int, ...] | None = None
) -> Image.Image:
    """`box` of `page`, turned left by quarters. Boxes are (x, y, width, height) on the page."""
    left, top, width, height = box
    piece = page.crop((left, top, left + width, top + height)).convert("RGB")
    if highlight:
        x, y = highlight[0] - left, highlight[1] - top
        marker = Image.new("RGB", piece.size, "white")
        marker.paste(HIGHLIGHTER, (x, y, x + highlight[2], y + highlight[3]))
        piece = ImageChops.multiply(piece, marker)
    return piece.rotate(90 * turns, expand=True)
