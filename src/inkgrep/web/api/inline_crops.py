"""Crops that travel with their hits. A request for each would cost more than cutting it from its preview."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import Query

from inkgrep.errors import ScanError
from inkgrep.hit import Hit
from inkgrep.numeric.boxes import Box
from inkgrep.scans.crops import ScanPage, as_data_url
from inkgrep.system.threads import parallel_map

CropWidth = Annotated[int, Query(ge=0, description="The most pixels at which a crop is shown. 0 asks for no `crops`.")]


def inline_crops(wanted: Sequence[tuple[Hit, Sequence[Box]]], widest: int) -> list[dict[str, str]]:
    """For each hit, upright pictures of some boxes on its page, as data URLs by their boxes.

    They have the preview's scale, or a whole fraction of it if that leaves `widest` pixels. One that would need its
    scan decoded is left out: the Image API gives that one, or says why it cannot.
    """
    # The hits' fields are read here. Decoding their text may use the pool, and would deadlock inside it.
    jobs = [(_scan_page(hit), boxes if widest else (), hit.turns) for hit, boxes in wanted]
    return parallel_map(lambda job: _crops(*job, widest), jobs)


def _scan_page(hit: Hit) -> ScanPage:
    return ScanPage(hit.record.file, hit.page_number, hit.page_size, hit.letter_width)


def _crops(page: ScanPage, boxes: Sequence[Box], turns: int, widest: int) -> dict[str, str]:
    crops = {}
    with suppress(ScanError):
        for box in boxes:
            if piece := page.cached_region(box):
                upright = piece.rotate(90 * turns, expand=True)
                crops[",".join(map(str, box))] = as_data_url(upright.reduce(max(upright.width // widest, 1)))
    return crops
