"""Asking a IIIF image service for a picture, in whichever way its version and level allow."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from inkgrep.sources.json_values import as_list, dicts, positive
from inkgrep.sources.remote import WHOLE, Share

# No more than so many pixels are asked for at once, nor a picture that takes more tiles than this.
MOST_PIXELS, MOST_TILES = 60_000_000, 256

Requests: TypeAlias = list[tuple[str, Share]]
"""The addresses of the pieces of one picture, each with its place in that."""


class Offer(NamedTuple):
    """One way to get a picture."""

    requests: Requests
    is_best: bool
    """Whether no sharper one can be had."""


@dataclass(frozen=True)
class ImageService:
    base: str
    info: dict[str, Any]
    """Its info.json."""

    @property
    def size(self) -> tuple[int, int] | None:
        width, height = positive(self.info.get("width")), positive(self.info.get("height"))
        return (width, height) if width and height else None

    def offers(self, least_pixels: int | None) -> Iterator[Offer]:
        """The ways to get the picture, cheapest first. With no `least_pixels`, they are for the sharpest.

        The picture is halved while it keeps `least_pixels`, since servers hold those sizes ready.
        """
        if not self.size:
            yield Offer(self._whole(self._full), True)
            return
        width, height = self.size
        fewest = max(math.ceil(math.log(width * height / MOST_PIXELS, 4)), 0)
        halvings = max(int(math.log(width * height / least_pixels, 4)), fewest) if least_pixels else fewest
        wanted, widest, is_best = math.ceil(width / 2**halvings), self._widest(width, height), halvings == fewest
        if wanted <= widest and (wanted == width or self._can_scale):
            yield Offer(self._whole(self._full if wanted == width else f"{wanted},"), is_best)
        sizes = sorted(
            (positive(each.get("width")), positive(each.get("height"))) for each in dicts(self.info, "sizes")
        )
        # Servers round halved sizes either way.
        if listed := next((size for size in sizes if wanted - 1 <= size[0] < width), None):
            yield Offer(self._whole(self._listed(*listed)), is_best)
        if tiles := self._tiles(width, height, 2**halvings):
            yield Offer(tiles, is_best)
        if widest < width and self._can_scale:
            yield Offer(self._whole(f"{widest},"), True)
        yield Offer(self._whole(self._full), True)
        if sizes:
            yield Offer(self._whole(self._listed(*sizes[-1])), True)

    @property
    def _version(self) -> int:
        context = str(self.info.get("@context"))
        if "/image/3" in context or self.info.get("type") == "ImageService3":
            return 3
        return 1 if "image-api/1" in context or "/image/1" in context else 2

    @property
    def _full(self) -> str:
        return "max" if self._version == 3 else "full"

    @property
    def _can_scale(self) -> bool:
        return bool(re.search(r"level[12]|sizeByW\b", str([self.info.get("profile"), self.info.get("extraFeatures")])))

    def _widest(self, width: int, height: int) -> int:
        """The greatest width that the server allows. Version 2 states its limits in the profile, and 3 at the top."""
        limits = {name: value for part in [*dicts(self.info, "profile"), self.info] for name, value in part.items()}
        across, down, area = (positive(limits.get(name)) for name in ("maxWidth", "maxHeight", "maxArea"))
        # The server rounds the height, perhaps up, which must not pass the limit on the area.
        by_area = math.sqrt(area * width / height) - width / height - 1 if 0 < area < width * height else width
        return max(int(min(width, across or width, (down or across or height) * width / height, by_area)), 1)

    def _listed(self, width: int, height: int) -> str:
        """A size in its canonical form, which is the only one that a server of static files has."""
        return f"{width},{height}" if self._version == 3 else f"{width},"

    def _whole(self, size: str) -> Requests:
        return [(self._url("full", size), WHOLE)]

    def _url(self, region: str, size: str) -> str:
        return f"{self.base}/{region}/{size}/0/{'native' if self._version == 1 else 'default'}.jpg"

    def _tiles(self, width: int, height: int, most_factor: int) -> Requests:
        """The tiles of the coarsest grid that is shrunk by at most `most_factor`, unless they are one or too many."""
        grids = [
            (factor, positive(grid.get("width")), positive(grid.get("height") or grid.get("width")))
            for grid in dicts(self.info, "tiles")
            for factor in map(positive, as_list(grid.get("scaleFactors")))
            if factor <= most_factor
        ]
        factor, *sides = max(filter(all, grids), default=(0, 0, 0))
        across, down = (factor * side for side in sides)
        if not factor or not 1 < math.ceil(width / across) * math.ceil(height / down) <= MOST_TILES:
            return []
        requests: Requests = []
        for y, x in product(range(0, height, down), range(0, width, across)):
            wide, high = min(across, width - x), min(down, height - y)
            size = self._listed(math.ceil(wide / factor), math.ceil(high / factor))
            share = x / width, y / height, (x + wide) / width, (y + high) / height
            requests.append((self._url(f"{x},{y},{wide},{high}", size), share))
        return requests
