"""From outlines that a person drew to centre curves and sizes."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from inkgrep.language.text import fold
from inkgrep.lines.blobs import KNOT
from inkgrep.lines.line import Line
from inkgrep.lines.strips import to_ink
from inkgrep.numeric.arrays import Floats, Grey, Points
from inkgrep.scans.truth import TrueLine

# An outline is about this many letter widths thick, which sizes a page that has no text.
THICKNESS = 2.7
# A line of few letters says little about its size: the page's median counts as this many more.
PRIOR_LETTERS = 5
# Pixels. No letter can be narrower.
SMALLEST = 3.0
# Samples a letter while tracing, and the smoothing in letters along the line and across it.
SAMPLES, ALONG, ACROSS = 4, 2.5, 0.4
# A line's letter width lies between these multiples of its page's.
SIZE_RANGE = (0.5, 2.5)
# As shares of the page's height: the least distance to another line, the usual one, and the most.
LEAST_SPACING, USUAL_SPACING, MOST_SPACING = 1 / 150, 1 / 30, 1 / 10
# The shares of that distance that a line takes above its baseline and below.
ASCENT, DESCENT = 0.7, 0.2
# An outline whose squared eccentricity of moments is less than this is too round to show a direction.
ROUND = 0.6
# Less than this share of full ink is the paper's grain.
GRAIN = 0.25
# Paper counts as this much ink, so that a line follows the middle of its outline where that is blank.
PAPER_WEIGHT = 1e-3


def trace_lines(page: Grey, truth: Sequence[TrueLine]) -> list[Line]:
    """The centre and size of each true line. Baselines give only the direction: some cut the letters."""
    if not truth:
        return []
    truth = outlined(truth, len(page))
    axes = [_axes(line) for line in truth]
    lengths = np.array([np.ptp(line.outline @ axis[0]) + 1 for line, axis in zip(truth, axes, strict=True)])
    letters = np.array([len(fold(line.text)) for line in truth])
    if letters.any():
        typical = np.median(np.repeat(lengths / np.maximum(letters, 1), letters))
    else:
        typical = np.median([cv2.contourArea(cv2.convexHull(line.outline)) for line in truth] / lengths) / THICKNESS
    sizes = (lengths + PRIOR_LETTERS * typical) / (letters + PRIOR_LETTERS)
    sizes = np.where(letters > 0, sizes.clip(*np.multiply(typical, SIZE_RANGE)), typical).clip(SMALLEST)
    lines = zip(truth, axes, sizes.tolist(), strict=True)
    return [Line(_centre(page, line.outline, axis, size), size) for line, axis, size in lines]


def outlined(truth: Sequence[TrueLine], page_height: int) -> list[TrueLine]:
    """The same lines, of which each now has an outline."""
    return [line if len(line.outline) else _outlined(line, truth, page_height) for line in truth]


def _outlined(line: TrueLine, truth: Sequence[TrueLine], page_height: int) -> TrueLine:
    """A line that has only a baseline, with an outline as high as the way to the next line."""
    down = _axes(line)[1]
    drops = [abs((other.baseline.mean(0) - line.baseline.mean(0)) @ down) for other in truth if len(other.baseline)]
    spacing = min((drop for drop in drops if drop > LEAST_SPACING * page_height), default=USUAL_SPACING * page_height)
    height = np.float32(min(spacing, MOST_SPACING * page_height)) * down
    return replace(line, outline=np.vstack([line.baseline - ASCENT * height, line.baseline[::-1] + DESCENT * height]))


def _axes(line: TrueLine) -> Floats:
    """Unit vectors along the line and down from it."""
    if len(line.baseline) > 1 and (line.baseline[-1] != line.baseline[0]).any():
        dx, dy = line.baseline[-1] - line.baseline[0]
        angle = np.arctan2(dy, dx)
    else:
        moments = cv2.moments(cv2.convexHull(line.outline))  # The hull is valid even if the outline crosses itself.
        xx, xy, yy = moments["mu20"], moments["mu11"], moments["mu02"]
        is_round = (xx - yy) ** 2 + 4 * xy**2 < ROUND * (xx + yy) ** 2
        angle = 0 if is_round else np.arctan2(2 * xy, xx - yy) / 2  # A short word may be higher than wide.
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)


def _centre(page: Grey, outline: Points, axes: Floats, size: float) -> Points:
    """The ridge of the ink's density within `outline`."""
    step = size / SAMPLES
    turned = outline @ axes.T / step
    origin = turned.min(axis=0)
    width, height = np.ceil(np.ptp(turned, axis=0)).astype(int) + 2
    # Sampled twice as finely as the grid and then averaged, so that thin strokes count in full.
    to_grid = np.column_stack([axes / step, -origin]) * 2
    fine = cv2.warpAffine(page, to_grid, (width * 2, height * 2), borderMode=cv2.BORDER_REPLICATE)
    ink = cv2.resize((to_ink(fine) - GRAIN).clip(0), (width, height), interpolation=cv2.INTER_AREA)
    inside = cv2.fillPoly(np.zeros_like(ink), [np.rint(turned - origin).astype(np.int32)], (1,))
    density = gaussian_filter((ink + PAPER_WEIGHT) * inside, (ACROSS * SAMPLES, ALONG * SAMPLES), mode="constant")
    # The cube lets the dense band of small letters outweigh ascenders and descenders.
    weight = density.astype(float) ** 3 + 1e-30
    middle = np.arange(height) @ weight / weight.sum(axis=0)
    middle = gaussian_filter1d(middle, SAMPLES, mode="nearest")
    along = np.linspace(0, width - 2 or 1, max(2, round(width / (KNOT * SAMPLES)) + 1))
    points = np.column_stack([along, np.interp(along, np.arange(width), middle) + 0.25])
    return ((points + origin) * step @ axes).astype(np.float32)
