"""What every kind of scan file offers: upright pages in 8 bits, as a viewer would show them."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.numeric.arrays import Grey

Size: TypeAlias = tuple[int, int]
"""Width and height, in pixels."""

MOST_PIXELS = 1_000_000_000
"""Above what map scanners make. A larger page is refused before it is decoded."""

# Pages are converted in bands of this many pixels, so that a large one is never held twice.
BAND_PIXELS = 2_000_000


class Draft(NamedTuple):
    """A grey page, perhaps at a fraction of its size: decoders can leave out much of their work for that."""

    grey: Grey
    halvings: int
    size: Size
    """The size of the whole page."""


class Scan(ABC):
    """A file of one page or several. Any page costs the same, in whatever order they are read."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def picture(self, number: int, mode: str = "RGB", size: Size | None = None, halvings: int = 0) -> Image.Image:
        """Page `number`, from 1, as `flatten` gives it.

        `size` is the size at which the page was indexed. A page that cannot have it has changed, and is refused.
        """

    def grey(self, number: int, size: Size | None = None) -> Grey:
        return np.asarray(self.picture(number, "L", size))

    @abstractmethod
    def draft(self, number: int, most_pixels: int = 0) -> tuple[Draft, Image.Image | None]:
        """The grey page for reading, and a colour picture of at most `most_pixels` if the same decoding gives one."""


class ChangedError(ScanError):
    def __init__(self, message: str = "it has changed since it was indexed: index it again") -> None:
        super().__init__(message)


def halved(size: Size, halvings: int) -> Size:
    return math.ceil(size[0] / 2**halvings), math.ceil(size[1] / 2**halvings)


def halvings_to(most_pixels: int, size: Size) -> int:
    """How often the sides of `size` must be halved for it to have at most `most_pixels`."""
    return max(math.ceil(math.log(math.prod(size) / most_pixels, 4)), 0)


def refuse_if_huge(size: Size) -> None:
    if math.prod(size) > MOST_PIXELS:
        raise ScanError(f"a page of {size[0]} × {size[1]} pixels is over the limit of {MOST_PIXELS:,}")


def flatten(image: Image.Image, mode: str, halvings: int = 0) -> Image.Image:
    """`image` in 8 bits, with white behind anything transparent: in `mode`, "RGB" or "L", unless it is grey.

    If that changes nothing, the result is `image` itself.
    """
    is_grey = image.mode == "LAB" or (Image.getmodebase(image.mode) == "L" and image.mode not in ("P", "PA"))
    mode, factor = "L" if is_grey else mode, 2**halvings
    if image.mode == mode and not image.has_transparency_data:
        return image.reduce(factor) if halvings else image
    if (image.mode, mode, halvings) in (("RGB", "L", 0), ("YCbCr", "L", 0)) and not image.has_transparency_data:
        return image.convert("L")
    rows = factor * math.ceil(BAND_PIXELS / image.width / factor)
    boxes = [(0, top, image.width, min(top + rows, image.height)) for top in range(0, image.height, rows)]
    # Deep scans often use only part of their range, and `convert` would clip it.
    is_deep = image.mode.startswith(("I", "F"))
    white = max(float(np.asarray(image.crop(box)).max()) for box in boxes) if is_deep else 255
    flat = Image.new(mode, halved(image.size, halvings))
    for box in boxes:
        band = image.crop(box)
        if is_deep:
            levels = np.asarray(band, np.float32).clip(0) * (255 / (white or 1))
            band = Image.fromarray(levels.round().astype(np.uint8))
        elif band.mode == "LAB":
            band = band.getchannel("L")
        elif band.has_transparency_data:
            band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
        flat.paste(band.convert(mode).reduce(factor), (0, box[1] // factor))
    return flat
