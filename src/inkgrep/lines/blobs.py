"""From the line detector's bands to centre curves: split blobs that hold two lines, and join those of one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from inkgrep.lines.chains import FRAGMENT, WIDEST_GAP, chains
from inkgrep.lines.line import MARGIN, Line
from inkgrep.lines.maps import BEST_SIZE, STRIDE, SURE, Maps
from inkgrep.lines.neighbours import pairs_within
from inkgrep.numeric.arrays import Flags, Floats, Integers, Points, offsets

# Band logits. A blob is cut at the first; one that holds two lines is cut again at the next.
LEVELS = (-0.7, 0.2, 1.0, 1.8, 2.6)
# A blob that never rises to this logit is a stain.
LOWEST_PEAK = 0.0
# Specks and grain give faint bands all over. An area of bands, with gaps of up to TEXTURE_GAP map pixels, is such a
# texture if it has far more blobs than even a faint page has lines, and less than LEAST_SURE of their pixels are sure.
TEXTURE_BLOBS, TEXTURE_GAP, LEAST_SURE = 200, 25, 0.02
# The rest is in letter widths. A centre curve has a point about every KNOT of them, smoothed over SMOOTHING knots.
KNOT, SMOOTHING = 3.0, 0.7
# Anything shorter is no line.
SHORTEST = 0.6
# Nor is a fragment that is this near to a line of twice its length.
FLOURISH_REACH = 1.6
# A single band's pixels stray from its centre by a quarter of a letter, those of two by a whole one.
MOST_STRAY = 0.6
# A blob shows its own axis if its variance along that is greater than across by this many square letters.
ELONGATION = 0.5
# The weights, beside the network's direction of up to 1, of the page's direction for a line and of upright for a page.
PAGE_PRIOR, UPRIGHT_PRIOR = 0.75, 0.25

# In squared bandwidths. Beyond it a Gaussian weight would be a denormal number, with which CPUs are slow.
_FARTHEST = 50


class _Centre(NamedTuple):
    curve: Points
    stray: float
    """How many letter widths its blob's pixels lie from it: the root mean square at the worst knot."""


@dataclass(frozen=True)
class _Blob:
    """In map pixels."""

    points: Floats
    weights: Floats
    size: float
    axis: Floats
    """The unit vector from left to right."""

    @cached_property
    def centre(self) -> _Centre:
        """By kernel regression of the pixels' places across its axis on those along it."""
        axes = np.array([self.axis, [-self.axis[1], self.axis[0]]])
        along, across = axes @ self.points.T
        start, end = along.min() - 0.5, along.max() + 0.5
        knots = np.linspace(start, end, max(1, round((end - start) / self.size / KNOT)) + 1, dtype=np.float32)
        nearness = np.exp(-np.minimum(((along - knots[:, None]) / (SMOOTHING * KNOT * self.size)) ** 2, _FARTHEST))
        totals = nearness @ self.weights
        middle = nearness @ (self.weights * across) / totals
        residuals = across - np.interp(along, knots, middle).astype(np.float32)
        variances = nearness @ (self.weights * residuals**2) / totals
        return _Centre(np.column_stack([knots, middle]) @ axes, math.sqrt(variances.max()) / self.size)


def blob_lines(maps: Maps, widest_gap: float = WIDEST_GAP) -> list[Line]:
    inside = _without_texture(maps.band > LEVELS[0], maps.band > SURE)
    if not inside.any():
        return []
    usual = _usual_direction(maps, inside)
    if not (blobs := list(_blobs(maps, inside, np.zeros(2, int), 0, usual))):
        return []
    axes, sizes = np.array([blob.axis for blob in blobs]), np.array([blob.size for blob in blobs])
    lines = []
    for chain in chains([blob.centre.curve for blob in blobs], axes, sizes, inside, widest_gap):
        whole = blobs[chain[0]] if len(chain) == 1 else _joined([blobs[i] for i in chain])
        centre = whole.centre.curve
        if np.hypot(*(centre[-1] - centre[0])) >= SHORTEST * whole.size:
            lines.append(
                Line(centre * np.float32(maps.step) + np.array(maps.origin, np.float32), whole.size * maps.step)
            )
    return _without_flourishes(lines)


def _without_texture(inside: Flags, sure: Flags) -> Flags:
    count, blobs = cv2.connectedComponents(inside.view(np.uint8))
    if count <= TEXTURE_BLOBS:
        return inside
    _, areas = cv2.connectedComponents(cv2.dilate(inside.view(np.uint8), np.ones((TEXTURE_GAP,) * 2, np.uint8)))
    area_of = np.zeros(count, np.intp)
    area_of[blobs[inside]] = areas[inside]
    is_unsure = np.bincount(areas[inside], sure[inside]) < LEAST_SURE * np.bincount(areas[inside])
    return inside & ~((np.bincount(area_of) >= TEXTURE_BLOBS) & is_unsure)[areas]


def _without_flourishes(lines: list[Line]) -> list[Line]:
    lengths = np.array([line.length for line in lines])
    if not (fragments := np.flatnonzero(lengths - 2 * MARGIN <= FRAGMENT)).size:
        return lines
    middles = np.array([lines[k].centre.mean(axis=0) for k in fragments])
    owners = np.repeat(np.arange(len(lines)), [len(line.centre) for line in lines])
    reach = KNOT * np.array([line.size for line in lines])[owners]
    knots, near = pairs_within(np.concatenate([line.centre for line in lines]), reach, middles)
    flourishes = {
        fragments[k]
        for owner, k in set(zip(owners[knots].tolist(), near.tolist(), strict=True))
        if lengths[owner] > 2 * lengths[fragments[k]]
        and np.hypot(*(lines[owner].evenly(0.5) - middles[k]).T).min() < FLOURISH_REACH * lines[owner].size
    }
    return [line for k, line in enumerate(lines) if k not in flourishes]


def _usual_direction(maps: Maps, inside: Flags) -> Floats:
    """The page's direction: upright, unless the network is clear that it is not."""
    mean = np.column_stack([each[inside] for each in maps.direction]).mean(axis=0)
    leaning = mean + np.array([UPRIGHT_PRIOR, 0], np.float32)
    return leaning / max(float(np.hypot(*leaning)), 1e-6)


def _blobs(maps: Maps, inside: Flags, corner: Integers, level: int, usual: Floats) -> Iterator[_Blob]:
    """The blobs of a window, whose top left `corner` is given as x and y. Those of two lines are cut higher up."""
    for blob in _components(maps, inside, corner, usual):
        parts = []
        if level + 1 < len(LEVELS) and blob.centre.stray > MOST_STRAY:
            pixels = blob.points.T.astype(int)
            x, y = pixels - pixels.min(axis=1, keepdims=True)
            core = np.zeros((y.max() + 1, x.max() + 1), bool)
            core[y, x] = maps.band[pixels[1], pixels[0]] > LEVELS[level + 1]
            parts = list(_blobs(maps, core, pixels.min(axis=1), level + 1, usual))
        yield from parts or [blob]


def _components(maps: Maps, inside: Flags, corner: Integers, usual: Floats) -> Iterator[_Blob]:
    """A window's connected components, but no stains. The maps are read for all at once, as there may be hundreds."""
    labels = cv2.connectedComponents(inside.view(np.uint8))[1].ravel()
    pixels = np.flatnonzero(inside)
    pixels = pixels[labels[pixels].argsort(kind="stable")]
    rows = pixels // inside.shape[1]
    x, y = pixels - rows * inside.shape[1] + corner[0], rows + corner[1]
    places = y * maps.band.shape[1] + x
    band, log_sizes = maps.band.take(places), maps.log_size.take(places)
    directions = np.column_stack([each.take(places) for each in maps.direction])
    points, weights = np.column_stack([x, y]).astype(np.float32) + 0.5, 1 / (1 + np.exp(-band))
    for start, end in pairwise(offsets(np.bincount(labels[pixels])[1:]).tolist()):
        if band[own := slice(start, end)].max() >= LOWEST_PEAK:
            yield _measured(points[own], weights[own], log_sizes[own], directions[own], usual)


def _measured(points: Points, weights: Floats, log_sizes: Floats, directions: Points, usual: Floats) -> _Blob:
    shares = weights / weights.sum()
    size = BEST_SIZE / STRIDE * float(np.exp(log_sizes @ shares))
    direction = directions.T @ shares + PAGE_PRIOR * usual
    centred = points - shares @ points
    (xx, xy), (_, yy) = (centred.T * shares) @ centred
    # A long blob shows its own principal axis; a short one is too round, and takes the network's direction.
    is_long = np.hypot(xx - yy, 2 * xy) > ELONGATION * size**2
    angle = np.arctan2(2 * xy, xx - yy) / 2 if is_long else np.arctan2(direction[1], direction[0])
    axis = np.array([np.cos(angle), np.sin(angle)], np.float32)
    return _Blob(points, weights, size, axis if axis @ direction >= 0 else -axis)


def _joined(blobs: list[_Blob]) -> _Blob:
    masses = [len(blob.points) for blob in blobs]
    axis = np.average([blob.axis for blob in blobs], axis=0, weights=masses).astype(np.float32)
    return _Blob(
        np.concatenate([blob.points for blob in blobs]),
        np.concatenate([blob.weights for blob in blobs]),
        float(np.average([blob.size for blob in blobs], weights=masses)),
        axis / np.hypot(*axis),
    )
