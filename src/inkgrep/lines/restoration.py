"""Undoing what hides the writing on a page: a microfilm's reversed tones, and the grid of squared paper.

Each is diagnosed on a thumbnail, so that an ordinary page pays next to nothing, and repaired at any resolution.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inkgrep.numeric.arrays import Bytes, Grey

# Strokes are what stands out from the median of this many pixels of the halved thumbnail.
GROUND_REACH = 5
# A thumbnail with a shorter side is the picture of a word or a line, and is judged whole.
SMALLEST_PAGE = 100
# A negative has this many times more energy in its light strokes than in its dark ones.
NEGATIVE = 2.5
# A part of a page has its own tones if it is this share of it, and its strokes have this mean square in grey levels.
SMALLEST_PART, FAINTEST_PART = 0.04, 15.0
# A sheet keeps this share of its area without its rim. The bold strokes of a close-up keep less.
COMPACT = 0.75

# A rule is straight for this many pixels of the thumbnail, thinner than RULE_WIDTH, and darker than its paper by
# FAINTEST_RULE grey levels. On squared paper, they cover 0.16 of the page and more each way; on dense writing, 0.11.
RULE_LENGTH, RULE_WIDTH, FAINTEST_RULE, GRID_COVER = 21, 5, 5, 0.125
# The slopes at which rules are looked for, in degrees: a few on the thumbnail, and all on the page.
ROUGH_SLOPES, SLOPES = (0, -3, 3), tuple(np.linspace(-5, 5, 11))
# On the page, the length of a rule that no letter has, and more than its width, as shares of the page's mean side.
PAGE_RULE_LENGTH, PAGE_RULE_WIDTH = 1 / 25, 1 / 350
# A rule is lightened by this many times its depth, which was measured on a smaller, blurred page.
LIGHTENING = 1.5


@dataclass(frozen=True)
class Reversal:
    """The parts of a page that are negatives."""

    mask: Bytes | None
    """255 in those parts, over the whole page at any resolution. None if it is all a negative."""

    @classmethod
    def of(cls, thumbnail: Grey) -> "Reversal | None":
        """None if no part is a negative. Strokes are thin, so they are what differs from a median filter."""
        is_page = min(thumbnail.shape) >= SMALLEST_PAGE
        coarse = cv2.resize(thumbnail, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if is_page else thumbnail
        ground = cv2.resize(cv2.medianBlur(coarse, GROUND_REACH), thumbnail.shape[::-1])
        lighter, darker = cv2.subtract(thumbnail, ground), cv2.subtract(ground, thumbnail)
        is_negative = _energy(lighter) > NEGATIVE * _energy(darker) + thumbnail.size
        parts = None
        if is_page:
            # The parts that differ from the whole: negatives on a dark ground, or positives on a light one.
            parts = _parts(255 - ground, darker, lighter) if is_negative else _parts(ground, lighter, darker)
        if parts is None:
            return cls(None) if is_negative else None
        return cls(255 - parts if is_negative else parts)

    def __call__(self, grey: Grey) -> Grey:
        if self.mask is None:
            return 255 - grey
        return grey ^ cv2.resize(self.mask, grey.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _energy(strokes: Grey, mask: Bytes | None = None) -> float:
    return float(cv2.norm(strokes, cv2.NORM_L2SQR, mask))


def _parts(ground: Grey, lighter: Grey, darker: Grey) -> Bytes | None:
    """The large dark areas, by Otsu's threshold on the `ground`, whose strokes are light."""
    _, dark = cv2.threshold(ground, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    inner = _without_rim(dark)
    if _energy(lighter, inner) < FAINTEST_PART * SMALLEST_PART * ground.size:
        return None
    parts = np.zeros_like(dark)
    for outline in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(outline) < SMALLEST_PART * ground.size:
            continue
        part = _without_large_holes(cv2.drawContours(np.zeros_like(dark), [outline], 0, (255,), cv2.FILLED) & dark)
        area, own = cv2.countNonZero(part), part & inner
        is_sheet = cv2.countNonZero(_without_rim(part)) >= max(COMPACT * area, SMALLEST_PART * ground.size)
        if is_sheet and _energy(lighter, own) > NEGATIVE * _energy(darker, own) + FAINTEST_PART * area:
            parts |= part
    return parts if parts.any() else None


def _without_rim(area: Bytes) -> Bytes:
    """The step at an area's edge would count as strokes."""
    return cv2.erode(area, np.ones((2 * GROUND_REACH + 1,) * 2, np.uint8))


def _without_large_holes(area: Bytes) -> Bytes:
    """Bold strokes make small holes in an area. A large one is another page, which it surrounds."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(255 - area)
    is_filled = statistics[:, cv2.CC_STAT_AREA] < SMALLEST_PART * area.size
    is_filled[0] = True
    return (is_filled.astype(np.uint8) * 255)[labels]


def is_squared(thumbnail: Grey) -> bool:
    """Whether thin straight rules cover much of the page both ways."""

    def cover(grey: Grey) -> float:
        depth = _rule_depth(grey, RULE_LENGTH, RULE_WIDTH, ROUGH_SLOPES)
        return np.count_nonzero(depth >= FAINTEST_RULE) / grey.size

    return (
        min(thumbnail.shape) >= SMALLEST_PAGE
        and cover(thumbnail) > GRID_COVER
        and cover(cv2.transpose(thumbnail)) > GRID_COVER
    )


@dataclass(frozen=True)
class Grid:
    """The rules of squared paper: how much darker than the paper they are, down the page and across it."""

    down: Grey
    across: Grey

    @classmethod
    def of(cls, grey: Grey) -> "Grid":
        length, width = _odd(PAGE_RULE_LENGTH, grey), _odd(PAGE_RULE_WIDTH, grey)
        down, across = (_rule_depth(each, length, width, SLOPES) for each in (grey, cv2.transpose(grey)))
        spread = np.ones((3, 3), np.uint8)  # A rule's edges are ragged.
        return cls(cv2.dilate(down, spread), cv2.dilate(cv2.transpose(across), spread))

    def __call__(self, grey: Grey) -> Grey:
        """Each rule is lightened, up to the grey on both its sides, so that a stroke which crosses it stays whole."""
        width = _odd(PAGE_RULE_WIDTH, grey)
        for depth, sides in ((self.down, (1, width)), (self.across, (width, 1))):
            closed = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones(sides, np.uint8))
            depth = cv2.resize(depth, grey.shape[::-1])
            grey = cv2.min(cv2.scaleAdd(depth, LIGHTENING, grey), closed)
        return grey


def _odd(share: float, grey: Grey) -> int:
    """A share of the page's mean side, as an odd number of pixels."""
    return max(round(share * math.sqrt(grey.size) / 2), 1) * 2 + 1


def _rule_depth(grey: Grey, length: int, width: int, slopes: tuple[float, ...]) -> Grey:
    """How far thin, nearly vertical rules lie below the paper: a black top-hat across a closing along them."""
    closed = np.full_like(grey, 255)
    for slope in slopes:
        lean = round(length // 2 * math.tan(math.radians(slope)))
        line = np.zeros((length, 2 * abs(lean) + 1), np.uint8)
        cv2.line(line, (abs(lean) - lean, 0), (abs(lean) + lean, length - 1), (1,))
        closed = cv2.min(closed, cv2.morphologyEx(grey, cv2.MORPH_CLOSE, line))
    return cv2.morphologyEx(closed, cv2.MORPH_BLACKHAT, np.ones((1, width), np.uint8))
