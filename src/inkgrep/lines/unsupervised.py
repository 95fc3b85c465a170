"""Unsupervised line segmentation (UTLS, Kurar Barakat et al.): from a siamese branch's features to blob lines."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from inkgrep.lines.blobs import blob_lines
from inkgrep.lines.line import Line
from inkgrep.lines.maps import BEST_SIZE, STRIDE, Maps, binarise
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Bytes, Flags, Floats
from inkgrep.numeric.runtime import Network

PATCH = 16
"""The side of a patch in the network's pixels. Each page is scaled to suit."""
# A patch is three small letters high, and those are about this share of the distance between lines.
LETTER_HEIGHT = 0.24
SPACING = PATCH / (3 * LETTER_HEIGHT)
# A letter is taken to be this many of the network's pixels wide.
LETTER_PIXELS = SPACING / 3
# In letter widths: how far blob lines are smoothed along the page, and the widest gap that is bridged.
SMOOTHING, WIDEST_GAP = 2.0, 5.0
# In the network's pixels, across the lines: the two blurs whose difference leaves their ridges, and that of the ink.
FINE_BLUR, COARSE_BLUR, INK_BLUR = 0.8, SPACING / 2, SPACING / 8
# A page is binarised at up to this many pixels, and then enlarged at most so many times.
WORKING_PIXELS, MOST_ZOOM = 1.5e6, 2.0
# Line spacing is measured in this many columns, without variations slower than this share of the page's height. It is
# the first peak of the autocorrelation that has this share of the greatest prominence.
COLUMNS, TREND, STRONG_PEAK = 12, 1 / 20, 0.7
# A neighbourhood with less than this share of ink is background.
BACKGROUND = 0.01
# Principal components are fitted to at most this many pixels.
SAMPLED = 50_000
# A blob line is where the response exceeds THRESHOLD of its PEAK quantile. GAIN turns the excess into a logit.
THRESHOLD, PEAK, GAIN = 0.55, 0.9, 5
# The method finds level lines, so a steeper one is false.
STEEPEST = 0.5
# Grey levels to a standard deviation, in the pseudo-RGB image.
CONTRAST = 50


@dataclass(frozen=True)
class Segmentation:
    lines: list[Line]
    pseudo_rgb: Bytes
    """(row, column, 3): the first three principal components of the features, over the whole page."""


def scaled_ink(page: Pyramid) -> tuple[Floats, float]:
    """The page's ink at the scale at which a patch is PATCH pixels, and the page pixels to one of those."""
    step = max(np.sqrt(page.page.size / WORKING_PIXELS), 1)
    ink = binarise(page.shrunk(step))
    zoom = min(SPACING / _line_spacing(ink), MOST_ZOOM)
    size = [max(PATCH + 1, round(side * zoom)) for side in ink.shape[::-1]]
    return cv2.resize(ink.astype(np.float32), size, interpolation=cv2.INTER_AREA), step / zoom


def _line_spacing(ink: Flags) -> float:
    """The period of the ink from top to bottom, in narrow columns, so that skew does not blur it."""
    profiles = cv2.resize(ink.astype(np.float32), (COLUMNS, len(ink)), interpolation=cv2.INTER_AREA)
    profiles -= gaussian_filter1d(profiles, TREND * len(ink), axis=0)
    power = (abs(np.fft.rfft(profiles, 2 * len(ink), axis=0)) ** 2).sum(axis=1)
    correlation = gaussian_filter1d(np.fft.irfft(power)[: len(ink) // 3 + 3], 1)
    peaks = np.flatnonzero((correlation[1:-1] > correlation[:-2]) & (correlation[1:-1] >= correlation[2:])) + 1
    prominences = correlation[peaks] - np.minimum.accumulate(correlation)[peaks]
    return float(peaks[np.argmax(prominences >= STRONG_PEAK * prominences.max())]) if len(peaks) else len(ink) / 3


def segment(page: Pyramid, network: bytes) -> Segmentation:
    ink, step = scaled_ink(page)
    (features,) = _loaded(network)(np.pad(ink, (PATCH // 2 - 1, PATCH // 2)))
    is_near_ink = cv2.blur(ink, (2 * PATCH, 2 * PATCH)) > BACKGROUND
    if is_near_ink.sum() < (2 * PATCH) ** 2:
        return Segmentation([], np.zeros((*ink.shape, 3), np.uint8))
    components = _principal_components(features, is_near_ink)
    band = _band(components, ink, is_near_ink)
    log_size = np.full_like(band, np.log(LETTER_PIXELS * STRIDE / BEST_SIZE))
    rightwards = np.stack([np.ones_like(band), np.zeros_like(band)])
    lines = list(filter(_is_level, blob_lines(Maps(band, log_size, rightwards, step), WIDEST_GAP)))
    return Segmentation(lines, (128 + CONTRAST * components).clip(0, 255).astype(np.uint8))


def _principal_components(features: Floats, is_near_ink: Flags) -> Floats:
    """From (feature, row, column) to (row, column, 3), whitened."""
    sample = features[:, is_near_ink][:, :: 1 + is_near_ink.sum() // SAMPLED]
    variances, axes = np.linalg.eigh(np.cov(sample))
    largest_three = (axes / np.sqrt(variances.clip(1e-12)))[:, :-4:-1].astype(np.float32)
    return (features.transpose(1, 2, 0) - sample.mean(axis=1)) @ largest_three


def _band(components: Floats, ink: Floats, is_near_ink: Flags) -> Floats:
    """The logit of lying on a blob line.

    The lines' colour differs from one training to the next, so it is regressed on the density of ink.
    """
    colours, density = _ridges(components), _ridges(gaussian_filter1d(ink, INK_BLUR, axis=0))
    response = colours @ np.linalg.lstsq(colours[is_near_ink], density[is_near_ink])[0]
    band = GAIN * (response / max(np.quantile(response[is_near_ink], PEAK), 1e-6) - THRESHOLD)
    band[cv2.blur(ink, (PATCH // 2, PATCH // 2)) + cv2.blur(ink, (PATCH, PATCH // 4)) < BACKGROUND] = -GAIN
    return band


def _ridges(image: Floats) -> Floats:
    """A difference of Gaussians across the lines, smoothed along them."""
    along = gaussian_filter(image, (FINE_BLUR, SMOOTHING * LETTER_PIXELS), axes=(0, 1))
    return along - gaussian_filter1d(along, COARSE_BLUR, axis=0)


def _is_level(line: Line) -> bool:
    width, height = np.ptp(line.centre, axis=0)
    return bool(height < STEEPEST * width)


@functools.lru_cache(maxsize=1)
def _loaded(network: bytes) -> Network:
    return Network(network)
