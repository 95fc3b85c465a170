"""Exact lines: a tight outline around each line's own ink, and its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.ndimage import find_objects
from scipy.spatial import KDTree

from inkgrep.lines.assignment import Labels, assign_ink, draw_centres, nearest
from inkgrep.lines.line import Line
from inkgrep.lines.maps import binarise
from inkgrep.lines.polygons import area_within, grown, merged
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Flags, Points

# Larger writing is shrunk to this many pixels a letter, at which strokes are still apart.
WORKING_SIZE = 13.0
# In letter widths: the room that an outline leaves around the ink where no other line is nearer.
ROOM = 0.45
# In working pixels: how far a simplified outline may stray.
TOLERANCE = 0.8
# In letter widths below the centre: the usual depth of a baseline, and the range searched, in so many bins.
USUAL_DEPTH, DEPTHS, DEPTH_BINS = 0.4, (-0.1, 1.3), 14
# A baseline is measured if there are this many pixels of ink, and on a sample of at most that many.
FEWEST_PIXELS, MOST_PIXELS = 20, 1500
# Letter widths between the points of a baseline.
BASELINE_SPACING = 4


@dataclass(frozen=True)
class OutlinedLine:
    line: Line
    outline: Points
    """A simple polygon of whole pixels, which holds the baseline."""
    baseline: Points
    ink: float
    """The area of its own ink, in page pixels. 0 if all went to other lines."""


def outline_lines(page: Pyramid, lines: Sequence[Line]) -> list[OutlinedLine]:
    """One for each of `lines`."""
    if not lines:
        return []
    sizes, lengths = [line.size for line in lines], [line.length for line in lines]
    size = float(np.quantile(sizes, 0.5, weights=lengths, method="inverted_cdf"))
    step = np.float32(max(size / WORKING_SIZE, 1))
    small = [Line(line.centre / step, line.size / float(step)) for line in lines]
    ink = binarise(page.shrunk(float(step)))
    owners = assign_ink(ink, small, size / float(step))
    seeds = np.where(owners > 0, owners, draw_centres(ink.shape, small))
    regions = _regions(seeds, ROOM * size / float(step))
    windows = find_objects(regions, len(lines))
    outlined = []
    for number, (line, shrunk, window) in enumerate(zip(lines, small, windows, strict=True), 1):
        if window is None:
            outline, own = (np.vstack([line.evenly(3, -0.5), line.evenly(3, 0.5)[::-1]]), np.empty((0, 2), np.float32))
        else:
            corner = np.array([window[1].start, window[0].start], np.float32) + 0.5
            own = np.argwhere(owners[window] == number)[:, ::-1] + corner
            outline = (_outline(regions[window] == number, shrunk.evenly(0.5) - corner) + corner) * step
        outline, baseline = _with_baseline(outline, line, _baseline_depth(shrunk, own), page.size)
        outlined.append(OutlinedLine(line, outline, baseline, len(own) * float(step) ** 2))
    return outlined


def _with_baseline(outline: Points, line: Line, depth: float, page_size: tuple[int, int]) -> tuple[Points, Points]:
    """The outline, widened to hold the baseline that lies `depth` letter widths below the centre; and that baseline."""
    limit = np.subtract(page_size, 1, dtype=np.float32)
    centre, baseline = (np.rint(line.evenly(BASELINE_SPACING, below)).clip(0, limit) for below in (0, depth))
    # The band from the centre down to the baseline carries the baseline over the gaps between words.
    band = area_within(np.vstack([centre, baseline[::-1]]))
    whole = shapely.GeometryCollection([area_within(outline.clip(0, limit)), band, shapely.LineString(baseline)])
    return merged([grown(whole)], page_size), baseline


def _regions(seeds: Labels, room: float) -> Labels:
    """The labelled pixels, grown by up to `room` pixels."""
    distances, regions = nearest(seeds)
    regions[distances > room] = 0
    return regions


def _outline(region: Flags, centre: Points) -> Points:
    """One polygon around a region. Separate parts, such as dots, are joined to the largest by a thin line."""
    mask = region.astype(np.uint8)
    cv2.polylines(mask, [np.rint(centre).astype(np.int32)], False, (1,), 2)
    contours = sorted(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    if len(contours) > 1:
        largest = KDTree(contours[-1][:, 0])
        for part in contours[:-1]:
            distances, closest = largest.query(part[:, 0])
            start = distances.argmin()
            cv2.line(mask, part[start, 0].tolist(), contours[-1][closest[start], 0].tolist(), (1,), 2)
        contours = [max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)]
    polygon = cv2.approxPolyDP(contours[0], TOLERANCE, True)[:, 0]
    return (polygon if len(polygon) > 2 else cv2.boxPoints(cv2.minAreaRect(contours[0]))).astype(np.float32)


def _baseline_depth(line: Line, ink: Points) -> float:
    """How many letter widths below the centre the line's ink thins out most sharply."""
    if len(ink) < FEWEST_PIXELS:
        return USUAL_DEPTH
    middle = line.evenly(0.5)
    down = (line.evenly(0.5, 1) - middle) / line.size**2
    sample = ink[:: 1 + len(ink) // MOST_PIXELS]
    _, knots = KDTree(middle).query(sample)
    depths = ((sample - middle[knots]) * down[knots]).sum(axis=1)
    counts, edges = np.histogram(depths, DEPTH_BINS, DEPTHS)
    return float(edges[2 + np.argmax(counts[:-3] + counts[1:-2] - counts[2:-1] - counts[3:])])
