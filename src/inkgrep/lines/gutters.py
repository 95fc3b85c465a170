"""Cutting the bands at a book's gutter, which they bridge where both pages have their lines at the same heights."""

from dataclasses import replace

import cv2
import numpy as np

from inkgrep.lines.maps import BEST_SIZE, FAINT, STRIDE, SURE, Maps
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Bytes, Floats

# In letter widths: the height over which profiles are taken, and more than the widths of a gutter and of its shadow.
PROFILE_HEIGHT, GUTTER_WIDTH, SHADOW_WIDTH = 30, 7, 20
# In a gutter, the profile of the band's logits falls to this share of that on both sides, which is at least DENSE.
VALLEY, DENSE = 0.8, 0.4
# And the paper has at most this share of its brightness on both sides. A table's columns have no such shadow.
GUTTER_SHADE = 0.88
# In map pixels. A dilation by this much wipes strokes and rules off the paper.
WIDEST_RULE = 3


def with_gutters_cut(maps: Maps, page: Pyramid) -> Maps:
    """A gutter is a valley in the vertical projection profiles of both the bands and the paper's brightness."""
    if not (sure := maps.band > SURE).any():
        return maps
    letter = BEST_SIZE / STRIDE * float(np.exp(maps.log_size[sure].mean()))
    is_sideways = abs(maps.direction[1][sure]).sum() > abs(maps.direction[0][sure]).sum()

    def row(letters: float) -> Bytes:
        return np.ones((1, round(letters * letter) | 1), np.uint8)

    def profiles(image: Floats, width: float) -> tuple[Floats, Floats]:
        """The profile, and the same with its valleys filled. The margin at the page's edge is no valley."""
        profile = cv2.blur(cv2.transpose(image) if is_sideways else image, (1, round(PROFILE_HEIGHT * letter) | 1))
        return profile, cv2.morphologyEx(profile, cv2.MORPH_CLOSE, row(width), borderValue=(0,))

    bands, sides = profiles(cv2.max(maps.band, 0), GUTTER_WIDTH)
    gutter = (bands < VALLEY * sides) & (sides > DENSE) & (bands <= cv2.erode(bands, row(GUTTER_WIDTH)))
    if not gutter.any():
        return maps
    grey = cv2.resize(page.shrunk(maps.step), maps.band.shape[::-1])
    paper, sides = profiles(cv2.dilate(grey, np.ones((WIDEST_RULE, WIDEST_RULE), np.uint8)), SHADOW_WIDTH)
    gutter &= cv2.erode(paper, row(1)) < GUTTER_SHADE * sides
    # Widened, so that no band slips through diagonally where the gutter leans.
    gutter = cv2.dilate(gutter.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    return replace(maps, band=np.where(gutter.T if is_sideways else gutter, np.minimum(maps.band, FAINT), maps.band))
