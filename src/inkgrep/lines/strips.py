"""Lines as the encoder sees them: straight strips of one writing size and one contrast."""

import functools
import math

import cv2
import numpy as np

from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Grey, Ink

HEIGHT = 40
WIDEST = 32_000
"""What OpenCV can sample at once: a line of nearly 3,000 letters."""

# Less contrast than this many grey levels is the paper's own grain, and is not stretched to ink.
FAINTEST = 24
# These quantiles of a strip's greys are its ink and its paper. Levels may pass either by OVERSHOOT.
INK_QUANTILE, PAPER_QUANTILE, OVERSHOOT = 0.015, 0.65, 0.25
# Paper shows within this many letter widths of any point. If it has less than SHADOW of its lightest grey there, it
# lies in a shadow; if less than DEEPEST_SHADOW, it is a black border, whose noise must not be amplified further.
PAPER_REACH, SHADOW, DEEPEST_SHADOW = 1.8, 0.7, 0.15
# Shadows are looked for in every so many pixels.
SAMPLING = 4
# The picture of a word or a few is at most this many times as wide as high, and has at most so many pixels.
LONGEST_CROP, LARGEST_CROP = 60, 4_000_000
# With a side of fewer pixels it can show no letter.
THINNEST_CROP = 4


def straighten(page: Pyramid, line: Line, height: int = HEIGHT, letter_width: float = LETTER_WIDTH) -> Grey:
    """The strip of `line`, an even number of frames wide: coarse matching pools them in pairs."""
    unit = 2 * FRAME_WIDTH
    width = min(math.ceil(line.length * letter_width / unit) * unit, WIDEST)
    along = (np.arange(width) + 0.5) / letter_width
    reach = (height - 1) / 2 / letter_width
    top, bottom = line.to_page(along, [[-reach], [reach]])
    return _evenly_lit(page.sample(top, bottom, height, line.size / letter_width), letter_width)


def _evenly_lit(strip: Grey, letter_width: float) -> Grey:
    """Flat-field correction, for a strip that runs into a shadow. The paper is its morphological closing."""
    reach = round(PAPER_REACH * letter_width) // 2 * 2 + 1
    # A quick test on a sample, without the strip's ends, which often touch a border.
    if not (sample := strip[::SAMPLING, reach:-reach:SAMPLING]).size:
        return strip
    darkest, lightest, _, _ = cv2.minMaxLoc(cv2.dilate(sample, np.ones((reach // SAMPLING + 1,) * 2, np.uint8)))
    if darkest >= SHADOW * lightest:
        return strip
    paper = cv2.morphologyEx(strip, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return cv2.divide(strip, cv2.max(paper, DEEPEST_SHADOW * lightest), scale=lightest)


def to_ink(image: Grey, headroom: int = 0) -> Ink:
    """`image` with its own paper at 0 and its own ink at 1, judged without the rows of `headroom`."""
    judged = image[headroom : len(image) - headroom]
    darker = cv2.calcHist([judged], [0], None, [256], [0, 256]).ravel().cumsum()
    ink, paper = darker.searchsorted([INK_QUANTILE * judged.size, PAPER_QUANTILE * judged.size]).tolist()
    return cv2.LUT(image, _levels(ink, paper))


@functools.lru_cache(4096)
def _levels(ink: int, paper: int) -> Ink:
    """The look-up table from greys to ink."""
    return ((paper - np.arange(256)) / max(paper - ink, FAINTEST)).clip(-OVERSHOOT, 1 + OVERSHOOT).astype(np.float32)


def crop_fault(grey: Grey) -> str | None:
    """Why `grey` cannot be the picture of a word or a few."""
    height, width = grey.shape
    if grey.size > LARGEST_CROP or width > LONGEST_CROP * height:
        return f"a picture of {width} × {height} is more than a few words"
    return "the picture shows no writing" if min(grey.shape) < THINNEST_CROP or np.ptp(grey) < FAINTEST else None
