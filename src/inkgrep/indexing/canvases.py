"""From the pixels of a server's image, in which a page is read, to the coordinates of its canvas."""

from dataclasses import replace

import numpy as np

from inkgrep.recognition.page_arrays import LARGEST_EXTENT, PageArrays


def on_canvas(arrays: PageArrays, canvas: tuple[int, int]) -> PageArrays:
    """One page's reading in the canvas's coordinates. If their shapes differ, the image is stretched over it."""
    scale, pages, lines = np.divide(canvas, arrays.size(0)), arrays.pages.copy(), arrays.lines.copy()
    pages["width"], pages["height"] = canvas
    # Frames are placed by letter widths along their line, and extents by letter widths across it.
    steps = [np.diff(arrays.line(k).centre, axis=0) for k in range(len(lines))]
    along = np.array([(_length(each * scale) / _length(each)) if each.any() else scale[0] for each in steps])
    lines["size"] *= along
    across = np.repeat(scale.prod() / along**2, lines["frames"])
    up, down = (
        np.where(half, (half * across).round().clip(1, LARGEST_EXTENT), 0).astype(np.uint8)
        for half in divmod(arrays.extents, LARGEST_EXTENT + 1)
    )
    points = (arrays.points * scale).astype(arrays.points.dtype)
    return replace(arrays, pages=pages, lines=lines, points=points, extents=(up << 4 | down).astype(np.uint8))


def _length(steps: np.ndarray) -> float:
    return float(np.linalg.norm(steps, axis=1).sum())
