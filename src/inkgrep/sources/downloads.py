"""The pictures of pages on servers, kept in a bounded cache so that crops and the viewer need no network."""

import functools
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from inkgrep.errors import ScanError
from inkgrep.sources.image_api import ImageService, Offer
from inkgrep.sources.json_values import parse_object
from inkgrep.sources.remote import WHOLE, Reach, Remote, RemoteImage, Share
from inkgrep.system.cache import FileCache

if TYPE_CHECKING:
    from inkgrep.sources.http import Client

Piece: TypeAlias = tuple[bytes, Share]
"""An image file, and its place on the page."""

CACHE = FileCache("downloads", 4000)
LARGEST_INFO, LARGEST_PAGE = 1_000_000, 250_000_000
"""In bytes. The latter is for all the pieces of a page together."""
MOST_IMAGES = 64
"""Of a canvas that is pieced together from fragments."""


@dataclass(frozen=True)
class Download:
    pieces: list[Piece] = field(repr=False)
    """Usually one covers the page."""
    size: tuple[int, int] | None
    """That of the server's original, if the server states it."""
    is_best: bool
    """Whether no sharper one can be had."""

    def packed(self) -> bytes:
        """The cache's file: a ZIP, whose checksums tell a damaged copy."""
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("about", json.dumps([[share for _, share in self.pieces], self.size, self.is_best]))
            for number, (content, _) in enumerate(self.pieces):
                archive.writestr(str(number), content)
        return packed.getvalue()


def download(page: Remote, least_pixels: int | None, client: "Client | None" = None) -> Download:
    """Fetch a page's picture and cache it. With no `least_pixels`, it is the sharpest that can be had."""
    if not (images := page.details.images):
        raise ScanError("it is not a page of the index")
    if len(images) > MOST_IMAGES:
        raise ScanError(f"it is pieced together from {len(images):,} images, and the limit is {MOST_IMAGES}")
    client, pieces, is_best = client or _shared_client(), list[Piece](), True
    for image in images:
        one = _fetch(image, least_pixels, client, page.details.reach, LARGEST_PAGE - _size(pieces))
        pieces += [(content, _within(share, image.share)) for content, share in one.pieces]
        is_best &= one.is_best
    fetched = Download(pieces, one.size if [image.share for image in images] == [WHOLE] else None, is_best)
    if CACHE.limit:
        with suppress(OSError):
            CACHE.put(page.digest, fetched.packed())
    return fetched


def cached(page: Remote) -> Download | None:
    """The page's download, if the cache has it undamaged."""
    if path := CACHE.get(page.digest):
        with suppress(OSError, ValueError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            shares, size, is_best = json.loads(archive.read("about"))
            pieces = [(archive.read(str(number)), tuple(share)) for number, share in enumerate(shares)]
            return Download(pieces, size and tuple(size), is_best)
    return None


@functools.cache
def _shared_client() -> "Client":
    from inkgrep.sources.http import Client

    return Client()


def _fetch(image: RemoteImage, least_pixels: int | None, client: "Client", reach: Reach, most_bytes: int) -> Download:
    """Download one image by the first way that the server grants. If it grants none, its first refusal says why."""
    from inkgrep.sources.http import LoginError, RefusedError

    offers: list[Offer] = []
    size, refusals = None, []
    if image.service:
        info = {}
        try:
            answer = client.get(f"{image.service}/info.json", reach, LARGEST_INFO)
            with suppress(ScanError):
                info = parse_object(answer.content)
        except RefusedError as error:
            refusals.append(error)
        service = ImageService(image.service, info)
        size, offers = service.size, list(service.offers(least_pixels))
    if image.url:
        offers.append(Offer([(image.url, WHOLE)], is_best=True))
    if not offers:
        raise ScanError("its manifest gives no address for its picture")
    for number, (requests, is_best) in enumerate(offers):
        if any(requests == earlier.requests for earlier in offers[:number]):
            continue
        try:
            pieces: list[Piece] = []
            for url, share in requests:
                pieces.append((client.get(url, reach, most_bytes - _size(pieces)).content, share))
            return Download(pieces, size, is_best)
        except RefusedError as error:
            refusals.append(error)
    raise next((error for error in refusals if isinstance(error, LoginError)), refusals[0])


def _size(pieces: list[Piece]) -> int:
    return sum(len(content) for content, _ in pieces)


def _within(inner: Share, outer: Share) -> Share:
    left, top, right, bottom = outer
    across, down = right - left, bottom - top
    return left + inner[0] * across, top + inner[1] * down, left + inner[2] * across, top + inner[3] * down
