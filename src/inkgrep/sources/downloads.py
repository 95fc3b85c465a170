"""The pictures of pages on servers, kept in a bounded cache so that crops and the viewer need no network."""

import functools
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from inkgrep.errors import ScanError
from inkgrep.sources.image_api import ImageService, Requests
from inkgrep.sources.json_values import parse_object
from inkgrep.sources.remote import WHOLE, Reach, Remote, RemoteImage, Share
from inkgrep.system.cache import FileCache

if TYPE_CHECKING:
    from inkgrep.sources.http import Client

CACHE = FileCache("downloads", 4000)
LARGEST_INFO, LARGEST_PAGE = 1_000_000, 250_000_000
"""In bytes. The latter is for all the pieces of a page together."""


@dataclass(frozen=True)
class Download:
    pieces: list[tuple[bytes, Share]] = field(repr=False)
    """Image files, each with its place on the page. Usually one covers it."""
    size: tuple[int, int] | None
    """Of the server's original, if it says."""
    is_best: bool
    """Whether no sharper one can be had."""

    def packed(self) -> bytes:
        """As a ZIP, whose checksums tell a damaged copy."""
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("about", json.dumps([[share for _, share in self.pieces], self.size, self.is_best]))
            for number, (content, _) in enumerate(self.pieces):
                archive.writestr(str(number), content)
        return packed.getvalue()


def download(page: Remote, least_pixels: int | None, client: "Client | None" = None) -> Download:
    """From the server, and into the cache. With no `least_pixels`, the sharpest that can be had."""
    if not (images := page.details.images):
        raise ScanError("it is not a page of the index")
    client, pieces, room, is_best = client or _shared_client(), [], LARGEST_PAGE, True
    for image in images:
        one = _fetch(image, least_pixels, client, page.details.reach, room)
        pieces += [(content, _within(share, image.share)) for content, share in one.pieces]
        room, is_best = room - sum(len(content) for content, _ in one.pieces), is_best and one.is_best
    fetched = Download(pieces, one.size if [image.share for image in images] == [WHOLE] else None, is_best)
    if CACHE.limit:
        with suppress(OSError):
            CACHE.put(page.digest, fetched.packed())
    return fetched


def cached(page: Remote) -> Download | None:
    """A damaged one counts as absent."""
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


def _fetch(image: RemoteImage, least_pixels: int | None, client: "Client", reach: Reach, room: int) -> Download:
    """By the first way that the server grants. If it grants none, its first refusal says why."""
    from inkgrep.sources.http import LoginError, RefusedError

    offers: list[tuple[Requests, bool]] = []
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
    offers += [([(image.url, WHOLE)], True)] if image.url else []
    for number, (requests, is_best) in enumerate(offers):
        if any(requests == earlier for earlier, _ in offers[:number]):
            continue
        try:
            pieces: list[tuple[bytes, Share]] = []
            for url, share in requests:
                pieces.append((client.get(url, reach, room - sum(len(each) for each, _ in pieces)).content, share))
            return Download(pieces, size, is_best)
        except RefusedError as error:
            refusals.append(error)
    raise next((error for error in refusals if isinstance(error, LoginError)), refusals[0])


def _within(inner: Share, outer: Share) -> Share:
    left, top, right, bottom = outer
    across, down = right - left, bottom - top
    return left + inner[0] * across, top + inner[1] * down, left + inner[2] * across, top + inner[3] * down
