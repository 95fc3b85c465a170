"""The pages that were decoded last, kept in memory, since crops and tiles of one page come in runs."""

import functools
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.scans.pages import read_picture
from inkgrep.scans.scan import ChangedError, Size, halved
from inkgrep.sources.fingerprints import IndexedFile

# The cache's size, at up to four bytes a pixel.
KEPT_PIXELS = 60_000_000
# A larger page counts as this share of the cache, so that it fits, with its reductions but no second such page.
LARGEST_SHARE = 0.7
# So many pages are decoded at a time, but only one that has more than LARGE_PIXELS.
DECODERS, LARGE_PIXELS = 3, 16_000_000


@dataclass
class Decoded:
    picture: Image.Image
    """It is shared, so it must not be changed."""
    has_preview: bool = False
    """Whether a preview has been made of it. `lock` guards this."""
    lock: Lock = field(default_factory=Lock)


class _Key(NamedTuple):
    file: IndexedFile
    number: int
    size: Size
    halvings: int


@dataclass
class _CacheEntry:
    """It enters the cache before its page is decoded, so that older pages have been evicted by then."""

    pixels: int
    decoded: Decoded | None = None
    lock: Lock = field(default_factory=Lock)


_cache: LRUCache[_Key, _CacheEntry] = LRUCache(
    KEPT_PIXELS, lambda entry: min(entry.pixels, LARGEST_SHARE * KEPT_PIXELS)
)
_cache_lock = Lock()


def decoded_page(file: IndexedFile, number: int, size: Size, halvings: int) -> Decoded:
    """A page of a file, which was indexed at `size`, halved so often."""
    key = _Key(file, number, size, halvings)
    decoders = _decoders(1 if math.prod(size) > LARGE_PIXELS else DECODERS, os.getpid())
    return _cached(key) or decoders.submit(_decode, key).result()


@functools.cache
def _decoders(count: int, process: int) -> ThreadPoolExecutor:
    """Few threads decode, since glibc keeps freed memory for each thread apart. A forked process needs its own."""
    return ThreadPoolExecutor(count, "inkgrep-decoder")


def _cached(key: _Key) -> Decoded | None:
    with _cache_lock:
        return entry.decoded if (entry := _cache.get(key)) else None


def _decode(key: _Key) -> Decoded:
    # A larger copy is looked for first, since the new entry may evict it.
    larger = {n: found for n in range(key.halvings) if (found := _cached(key._replace(halvings=n)))}
    with _cache_lock:
        entry = _cache.setdefault(key, _CacheEntry(math.prod(halved(key.size, key.halvings))))
    with entry.lock:
        if entry.decoded is None and larger:
            nearest = max(larger)
            entry.decoded = Decoded(larger[nearest].picture.reduce(2 ** (key.halvings - nearest)))
        elif entry.decoded is None:
            entry.decoded = Decoded(_read(key))
        return entry.decoded


def _read(key: _Key) -> Image.Image:
    try:
        picture = read_picture(key.file.path, key.number, "RGB", key.size, key.halvings)
    except ChangedError as error:
        raise ScanError(f"the scan {key.file.path.name} has changed since it was indexed: index it again") from error
    key.file.verify()  # Had it changed meanwhile, the new pixels would be cached under the old content's hash.
    return picture
