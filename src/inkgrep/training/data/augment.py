"""Data augmentation: another slant, pen and scanner, and the errors of the line detector.

The numbers in this module are the ranges of the random distortions, set by eye so that lines stay legible.
"""

import cv2
import numpy as np
from numpy.random import Generator

from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.numeric.arrays import Floats, Grey, Ink
from inkgrep.training.data.noise import random_ratio, smooth_noise

OVERSIZED_HEIGHT, OVERSIZED_LETTER_WIDTH = 76, 14.0
"""Training strips are stored taller and finer than the encoder takes them, so that they can be warped first."""
OVERSAMPLING = OVERSIZED_LETTER_WIDTH / LETTER_WIDTH


def oversized_strip(page: Pyramid, line: Line) -> Grey:
    return straighten(page, line, OVERSIZED_HEIGHT, OVERSIZED_LETTER_WIDTH)


def natural_width(oversized_width: int, stretch: float = 1.0) -> int:
    """The width of the strip that is cut from an oversized one, in pixels. It is a whole number of frames."""
    return max(2, round(oversized_width / OVERSAMPLING * stretch / FRAME_WIDTH)) * FRAME_WIDTH


def _grid(oversized: Grey, width: int, zoom: float = 1.0) -> tuple[Floats, Floats]:
    """For each pixel of the output, its column in `oversized` and its distance below the middle row."""
    x = (np.arange(width, dtype=np.float32) + 0.5) * (oversized.shape[1] / width) - 0.5
    return x, (np.arange(HEIGHT, dtype=np.float32)[:, None] + 0.5 - HEIGHT / 2) * (OVERSAMPLING / zoom)


def _resampled(oversized: Grey, x: Floats, y: Floats) -> Grey:
    x, y = np.broadcast_arrays(x, y + (OVERSIZED_HEIGHT - 1) / 2)
    return cv2.remap(oversized, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def undistorted(oversized: Grey) -> Ink:
    """The strip as indexing would cut it."""
    return to_ink(_resampled(oversized, *_grid(oversized, natural_width(oversized.shape[1]))))


def distorted(rng: Generator, oversized: Grey, width: int) -> Ink:
    """A strip `width` pixels wide. The middle of each column stays within a frame of its place."""
    shape = (HEIGHT, width)
    # An error in size changes width and height together; the rest is another hand's proportions.
    zoom = (width * OVERSAMPLING / oversized.shape[1]) ** 0.5 * random_ratio(rng, 1.35)
    x, y = _grid(oversized, width, zoom)
    unsteady = rng.uniform(0, 1.3)
    slant = rng.triangular(-0.6, 0, 0.6) + 0.08 * unsteady * smooth_noise(rng, (1, width), 25)
    drift = rng.normal(0, 1.6) + rng.uniform(0, 2.2) * smooth_noise(rng, (1, width), 110)
    swell = 1 + 0.08 * unsteady * smooth_noise(rng, (1, width), 20)
    sway, bob = (unsteady * smooth_noise(rng, shape, 11) for _ in "xy")
    warped = _resampled(_with_other_pen(rng, oversized), x + slant * y + sway, y * swell + drift + bob * 0.8)
    return _with_other_scanner(rng, warped)


def _with_other_pen(rng: Generator, oversized: Grey) -> Grey:
    """Thicker or thinner strokes."""
    chance = rng.random()
    if chance > 0.4:
        return oversized
    if chance < 0.1:  # Ink is dark, so dilation thins it.
        changed, share = cv2.dilate(oversized, np.ones((2, 2), np.uint8)), rng.uniform(0.3, 0.7)
    else:
        changed, share = cv2.erode(oversized, np.ones(rng.integers(1, 4, 2), np.uint8)), rng.uniform(0.3, 1)
    return cv2.addWeighted(changed, share, oversized, 1 - share, 0)


def _with_other_scanner(rng: Generator, strip: Grey) -> Ink:
    if rng.random() < 0.2:
        strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.4, 1.0))
    if rng.random() < 0.08:
        _add_page_edge(rng, strip)
    ink = to_ink(strip)
    if rng.random() < 0.25:  # Cleaned or thresholded scans.
        ink = ((ink - rng.uniform(0.05, 0.25)) * rng.uniform(1.2, 2.5)).clip(0, 1)
    ink *= random_ratio(rng, 1.35)
    if rng.random() < 0.4:
        ink *= 1 + 0.2 * smooth_noise(rng, ink.shape, 25)
        ink += rng.uniform(0, 0.1) * smooth_noise(rng, ink.shape, 40, 80)
    if rng.random() < 0.3:
        ink += rng.uniform(0, 0.07) * smooth_noise(rng, ink.shape, 2)
    for _ in range(rng.poisson(ink.shape[1] / 400)):  # Flaked ink and blots.
        top, left = rng.integers(HEIGHT - 8), rng.integers(ink.shape[1])
        ink[top : top + rng.integers(4, 20), left : left + rng.integers(2, 8)] = rng.choice([0, 0, 0, 0.8])
    if rng.random() < 0.12:
        _add_ruling(rng, ink)
    return ink.clip(-0.25, 1.25)


def _add_page_edge(rng: Generator, strip: Grey) -> None:
    """A black rule or page edge in one margin, and perhaps a blot or stamp. Beside them the writing turns faint."""
    inward, black = rng.integers(10), (int(strip.min() * rng.uniform(0, 0.8)),)
    x = int(inward if rng.random() < 0.4 else strip.shape[1] - 1 - inward)
    cv2.line(strip, (x, 0), (x + int(rng.integers(-2, 3)), HEIGHT), black, int(rng.integers(1, 7)))
    if rng.random() < 0.6:
        corners = rng.normal((x, HEIGHT / 2), rng.uniform(3, 6), (7, 2))
        cv2.fillPoly(strip, [corners.astype(np.int32)], (int(rng.uniform(black[0], strip.mean())),))


def _add_ruling(rng: Generator, ink: Ink) -> None:
    """The lines of a form or a table: one under the writing, whole or dotted, and a few across it."""
    ruling, width = np.zeros_like(ink), ink.shape[1]
    left, right = (HEIGHT // 2 + rng.integers(2, 12) + rng.integers(-2, 3, 2)).tolist()
    cv2.line(ruling, (0, left), (width, right), (1,), int(rng.integers(1, 3)))
    if rng.random() < 0.4:
        ruling *= np.arange(width) % rng.integers(4, 9) < 2
    ruling[:, rng.integers(width, size=rng.poisson(width / 300))] = 1
    np.maximum(ink, cv2.blur(ruling, (2, 2)) * rng.uniform(0.3, 1.2), out=ink)
