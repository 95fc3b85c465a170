"""Crops that travel with their hits. A request for each would cost more than cutting it from its preview."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import Query

from inkgrep.errors import ScanError
from inkgrep.hit import Hit
from inkgrep.numeric.boxes import Box
from inkgrep.scans.crops import ScanPage, as_data_url

CropWidth = Annotated[int, Query(ge=0, description="The most pixels at which a crop is shown. 0 asks for no `crops`.")]


def inline_crops(hit: Hit, boxes: Sequence[Box], widest: int) -> dict[str, str]:
    """Upright pictures of some boxes on a hit's page, as data URLs by their boxes.

    They have the preview's scale, or a whole fraction of it if that leaves `widest` pixels. One that would need its
    scan decoded is left out: the Image API gives that one, or says why it cannot.
    """
    page, crops = ScanPage(hit.record.file, hit.page_number, hit.page_size, hit.letter_width), {}
    with suppress(ScanError):
        for box in boxes if widest else ():
            if piece := page.cached_region(box):
                upright = piece.rotate(90 * hit.turns, expand=True)
                crops[",".join(map(str, box))] = as_data_url(upright.reduce(max(upright.width // widest, 1)))
    return crops
