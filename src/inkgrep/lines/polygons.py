"""Outlines as other tools need them: simple polygons of whole pixels, within the page."""

from collections.abc import Iterable

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from inkgrep.numeric.arrays import Points

# In pixels. Rounding moves a point by up to √½, so a shape that has grown by more keeps all that it held.
ROUNDING_MARGIN = 0.75
# OCR-D refuses triangles.
FEWEST_CORNERS = 4


def area_within(ring: Points) -> BaseGeometry:
    """What `ring` encloses, even if it crosses itself or collapses to a line."""
    return shapely.make_valid(shapely.Polygon(ring))


def grown(shape: BaseGeometry, margin: float = ROUNDING_MARGIN) -> BaseGeometry:
    """With corners that stay sharp, so that it gains few points. A negative margin shrinks it."""
    return shape.buffer(margin, cap_style="square", join_style="mitre", mitre_limit=2)


def merged(parts: Iterable[BaseGeometry], page_size: tuple[int, int]) -> Points:
    """One outline around `parts`, which must be connected."""
    return overlap(shapely.union_all(list(parts)), shapely.box(0, 0, *page_size))


def overlap(shape: BaseGeometry, container: BaseGeometry) -> Points:
    """The outline of the largest piece of `shape` within `container`. Snap rounding keeps it a simple polygon."""
    pieces = shapely.get_parts(shapely.intersection(shape, container, grid_size=1))
    return corners(pieces[shapely.area(pieces).argmax()])


def corners(polygon: shapely.Polygon) -> Points:
    """Without its holes, and without repeating the first."""
    points = shapely.get_coordinates(polygon.exterior)[:-1]
    if len(points) < FEWEST_CORNERS:
        points = np.vstack([points, points[-1:]])
    return points.astype(np.float32)
