"""Outlines as other tools need them: simple polygons of whole pixels, within the page."""

from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from inkgrep.numeric.arrays import Points, run_starts

# In pixels. Rounding moves a point by up to √½, so a shape that has grown by more keeps all that it held.
ROUNDING_MARGIN = 0.75
# OCR-D refuses triangles.
FEWEST_CORNERS = 4

Shapes: TypeAlias = NDArray[Any]
"""An array of geometries, which Shapely handles in one call."""
OneOrMany = TypeVar("OneOrMany", BaseGeometry, Shapes)


def area_within(ring: Points) -> BaseGeometry:
    """What `ring` encloses, even if it crosses itself or collapses to a line."""
    return shapely.make_valid(shapely.Polygon(ring))


def grown(shape: OneOrMany, margin: float = ROUNDING_MARGIN) -> OneOrMany:
    """With corners that stay sharp, so that it gains few points. A negative margin shrinks it."""
    result: OneOrMany = shapely.buffer(shape, margin, cap_style="square", join_style="mitre", mitre_limit=2)
    return result


def merged(parts: Iterable[BaseGeometry], page_size: tuple[int, int]) -> Points:
    """One outline around `parts`, which must be connected."""
    return intersections(np.array([shapely.union_all(list(parts))]), shapely.box(0, 0, *page_size))[0]


def intersections(shapes: Shapes, container: BaseGeometry) -> list[Points]:
    """For each shape, the outline of its largest piece within `container`. Snap rounding keeps it a simple polygon."""
    pieces, owners = shapely.get_parts(shapely.intersection(shapes, container, grid_size=1), return_index=True)
    order = np.lexsort((-shapely.area(pieces), owners))
    return corners(pieces[order[run_starts(owners[order])]])


def corners(polygons: Shapes) -> list[Points]:
    """Of each, without its holes, and without repeating the first."""
    rings = shapely.get_exterior_ring(polygons)
    closed = np.split(shapely.get_coordinates(rings).astype(np.float32), shapely.get_num_coordinates(rings).cumsum())
    return [ring[:-1] if len(ring) > FEWEST_CORNERS else np.vstack([ring[:-1], ring[-2]]) for ring in closed[:-1]]
