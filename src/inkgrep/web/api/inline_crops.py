"""Crops that travel with their hits. A request for each would cost more than cutting it from its preview."""

from contextlib import suppress

from inkgrep.errors import ScanError
from inkgrep.hit import Hit
from inkgrep.scans.crops import ScanPage, as_data_url


def inline_crops(hit: Hit, widest: int) -> dict[str, str]:
    """The upright pictures of a hit's table row or lines, as data URLs by their boxes.

    They have the preview's scale, or a whole fraction of it if they would be shown at `widest` pixels anyway.
    One that would need its scan decoded is left out. The Image API gives that one, or says why it cannot.
    """
    page, crops = ScanPage(hit.record.file, hit.page_number, hit.page_size, hit.letter_width), {}
    with suppress(ScanError):
        for box in hit.row_boxes or hit.context_boxes:
            if piece := page.cached_region(box):
                upright = piece.rotate(90 * hit.turns, expand=True)
                crops[",".join(map(str, box))] = as_data_url(upright.reduce(max(upright.width // widest, 1)))
    return crops
