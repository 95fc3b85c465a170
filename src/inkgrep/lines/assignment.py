"""Giving each piece of ink to a line, as in Kurar Barakat et al. All in the pixels of one image."""

from collections.abc import Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from inkgrep.lines.energy import Energy
from inkgrep.lines.line import Line
from inkgrep.numeric.arrays import Flags, Floats, Integers, Points

Labels: TypeAlias = NDArray[np.int32]
"""An image whose pixels are numbers from 1, or 0 for none."""

# All in letter widths. A component touches a line if it comes this near to its centre.
TOUCH = 0.2
# Belonging to no line costs as much as being this far from one.
FARTHEST = 3.2
# A component that touches no line and is longer than this is ruling.
LONGEST_MARK = 6.5
# Giving two neighbours to different lines costs SMOOTHNESS if they touch, and falls off over FALLOFF.
SMOOTHNESS, FALLOFF = 0.8, 0.3
# The label cost of a line with no ink on its centre. It falls exponentially with that ink.
LABEL_COST = 2.0
# Ink is considered up to INK_REACH from a line, and components are neighbours up to WIDEST_GAP apart.
INK_REACH, WIDEST_GAP = FARTHEST + 0.5, 4 * FALLOFF
# Distances to a line are measured to points this far apart.
SPACING = 0.2


def nearest(labels: Labels) -> tuple[Floats, Labels]:
    """For each pixel, the distance to the nearest labelled one, and its label."""
    empty = labels == 0
    distances, seeds = cv2.distanceTransformWithLabels(
        empty.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return distances, np.concatenate([[0], labels[~empty]], dtype=np.int32).take(seeds)


def draw_centres(shape: tuple[int, ...], lines: Sequence[Line]) -> Labels:
    centres = np.zeros(shape, np.int32)
    for number, line in enumerate(lines, 1):
        cv2.polylines(centres, [line.centre.astype(np.int32)], False, (number,))
    return centres


def assign_ink(ink: Flags, lines: Sequence[Line], size: float) -> Labels:
    """The number of the line that owns each pixel of `ink`. `size` is the page's letter width."""
    distances, closest = nearest(draw_centres(ink.shape, lines))
    # Cutting off what is far from all lines also frees letters from borders and ruling that they touch.
    ink = ink & (distances < INK_REACH * size)
    if not ink.any():
        return np.zeros(ink.shape, np.int32)
    rows, columns = np.nonzero(ink)
    pixels = np.column_stack([columns, rows]).astype(np.float32) + 0.5
    trees = [KDTree(line.evenly(SPACING)) for line in lines]
    components = cv2.connectedComponents(ink.view(np.uint8))[1][ink] - 1
    touched = np.where(distances[ink] <= max(TOUCH * size, 1), closest[ink], 0)
    element = _split(components, touched, pixels, trees)

    areas = np.bincount(element)
    centroids = np.column_stack([np.bincount(element, axis) for axis in pixels.T]) / areas[:, None]
    data = np.full((len(areas), len(lines) + 1), FARTHEST, np.float32)
    for number, tree in enumerate(trees, 1):
        data[:, number] = tree.query(centroids, distance_upper_bound=FARTHEST * size)[0] / size
    boxes = np.array([cv2.boundingRect(part) for part in np.split(pixels[np.argsort(element)], areas.cumsum()[:-1])])
    data[boxes[:, 2:].max(axis=1) > LONGEST_MARK * size, 1:] = np.inf
    data[element[touched > 0], touched[touched > 0]] = 0  # Free on a line that it touches, wherever its centroid is.
    image = np.zeros(ink.shape, np.int32)
    image[ink] = element + 1
    pairs, gaps = _neighbours(image, WIDEST_GAP * size)
    cover = np.bincount(touched, minlength=len(lines) + 1) / size**2
    label_costs = np.concatenate([[0], LABEL_COST * np.exp(-cover[1:])]).astype(np.float32)
    image[ink] = Energy(data, pairs, SMOOTHNESS * np.exp(-gaps / (FALLOFF * size)), label_costs).minimise()[element]
    return image


def _split(components: Integers, touched: Integers, pixels: Points, trees: Sequence[KDTree]) -> Integers:
    """Elements: the components, with each that touches several lines cut where it is nearer to another."""
    width = len(trees) + 1
    component, line = np.divmod(np.unique((components.astype(np.int64) * width + touched)[touched > 0]), width)
    elements, count = components.astype(np.int64), components.max() + 1
    shared = np.flatnonzero(np.bincount(component, minlength=count) > 1)
    within = np.flatnonzero(np.isin(components, shared))
    within = within[np.argsort(components[within], kind="stable")]
    for number, own in zip(shared, np.split(within, components[within].searchsorted(shared[1:])), strict=False):
        distances = [trees[label - 1].query(pixels[own])[0] for label in line[component == number]]
        elements[own], count = count + np.argmin(distances, axis=0), count + len(distances)
    return (np.bincount(elements) > 0).cumsum()[elements] - 1


def _neighbours(elements: Labels, widest: float) -> tuple[Integers, Floats]:
    """The pairs of elements with nothing between them, and the narrowest gap of each."""
    distances, cells = nearest(elements)
    keys, gaps, count = [], [], int(elements.max())
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = (cells[here] != cells[there]) & (distances[here] < widest / 2)
        one, other = cells[here][meet] - np.int64(1), cells[there][meet] - np.int64(1)
        keys.append(np.minimum(one, other) * count + np.maximum(one, other))
        gaps.append(distances[here][meet] + distances[there][meet])
    order = np.argsort(np.concatenate(gaps))
    unique, first = np.unique(np.concatenate(keys)[order], return_index=True)
    return np.column_stack(np.divmod(unique, count)), np.concatenate(gaps)[order[first]]
