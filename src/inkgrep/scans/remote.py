"""A page on a server, from its download. Its pixels need not match the canvas, whose size is the page's."""

import io
import math

import numpy as np
from PIL import Image

from inkgrep.scans.images import DRAFT_PIXELS, open_image, upright
from inkgrep.scans.scan import Draft, Scan, Size, halved, halvings_to, refuse_if_huge
from inkgrep.sources.downloads import Download, cached, download
from inkgrep.sources.image_api import MOST_PIXELS
from inkgrep.sources.remote import WHOLE, Remote, Share

# A download counts as halved so often even if it is larger by this share of a halving.
HALVING_TOLERANCE = 0.1


class RemoteScan(Scan):
    def __init__(self, page: Remote, fetched: Download | None = None) -> None:
        self._page, self._download = page, fetched or cached(page)

    def __len__(self) -> int:
        return 1

    def picture(self, number: int, mode: str = "RGB", size: Size | None = None, halvings: int = 0) -> Image.Image:
        """A cached download is enlarged if need be. Only without one is the server asked."""
        fetched = self._fetched(DRAFT_PIXELS if halvings else None)
        picture = _composed(fetched, mode)
        refuse_if_huge(size := size or self._page.details.size or fetched.size or picture.size)
        return picture.resize(halved(size, halvings), Image.Resampling.BICUBIC)

    def draft(self, number: int, most_pixels: int = 0) -> tuple[Draft, None]:
        """In the pixels of the server's image, not the canvas's. It is halved only if a sharper one can be had."""
        fetched = self._fetched(DRAFT_PIXELS)
        grey, halvings = _composed(fetched, "L"), 0
        size = grey.size
        if not fetched.is_best:
            size = fetched.size or (2 * grey.width, 2 * grey.height)
            halvings = max(math.floor(math.log2(size[0] / grey.width) + HALVING_TOLERANCE), 0)
            refuse_if_huge(halved(size, halvings))
        return Draft(np.asarray(grey.resize(halved(size, halvings), Image.Resampling.BICUBIC)), halvings, size), None

    def _fetched(self, least_pixels: int | None) -> Download:
        self._download = self._download or download(self._page, least_pixels)
        return self._download


def _composed(fetched: Download, mode: str) -> Image.Image:
    """The pieces on white, at the resolution of the one that covers most."""
    if [share for _, share in fetched.pieces] == [WHOLE]:
        return _decoded(fetched.pieces[0][0], mode)
    content, (left, top, right, bottom) = max(fetched.pieces, key=lambda piece: _area(piece[1]))
    width, height = _decoded(content, "L").size
    size = max(round(width / (right - left)), 1), max(round(height / (bottom - top)), 1)
    page = Image.new(mode, halved(size, halvings_to(MOST_PIXELS, size)), "white")
    for content, share in fetched.pieces:
        left, top, right, bottom = (round(edge * side) for edge, side in zip(share, 2 * page.size, strict=True))
        if right > left and bottom > top:
            page.paste(_decoded(content, mode).resize((right - left, bottom - top)), (left, top))
    return page


def _area(share: Share) -> float:
    left, top, right, bottom = share
    return (right - left) * (bottom - top)


def _decoded(content: bytes, mode: str) -> Image.Image:
    with open_image(io.BytesIO(content)) as image:
        return upright(image, mode)
