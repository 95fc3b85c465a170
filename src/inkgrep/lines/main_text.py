"""Telling the main text from glosses and marginal notes."""

from collections.abc import Sequence

import numpy as np

from inkgrep.lines.line import MARGIN
from inkgrep.lines.order import upright_axes
from inkgrep.lines.outlines import OutlinedLine

# Main lines have at least these shares of the usual letter width, and of the usual ink to a length of line.
LEAST_SIZE, LEAST_WEIGHT = 0.75, 0.55
# The cosine of the steepest angle between a main line and the page's writing.
LEAST_COSINE = 0.94
# Of the long lines in a column, the share that a main line must lie above or below.
LEAST_IN_COLUMN = 0.4
# A long line has this share of the usual length, and a strong one also this share of the usual ink to a letter.
LONG, STRONG = 0.6, 0.85
# A line is above or below another if they share this much of its length.
LEAST_OVERLAP = 0.5
# A line that is nearer than this share of the usual spacing to a heavier one is an interlinear gloss.
CROWDED = 0.68


def main_lines(lines: Sequence[OutlinedLine]) -> list[OutlinedLine]:
    """The lines in the page's chief hand, size and direction that keep to its columns and its spacing."""
    if not lines:
        return []
    axes = upright_axes([each.line for each in lines])
    ink, size, letters = np.array([(each.ink + 1, each.line.size, each.line.length - 2 * MARGIN) for each in lines]).T
    start, end = np.array([each.line.centre[[0, -1]] for each in lines]).transpose(1, 0, 2) @ axes.T
    weight = ink / (letters * size)

    def usual(values: np.ndarray, among: np.ndarray) -> float:
        """A weighted median. Lines with much ink count most, so that many small glosses do not shift it."""
        return float(np.quantile(values[among], 0.5, weights=(ink * weight**2)[among], method="inverted_cdf"))

    is_main = (end - start)[:, 0] >= LEAST_COSINE * np.hypot(*(end - start).T)
    if not is_main.any():
        return list(lines)
    is_main &= (size >= LEAST_SIZE * usual(size, is_main)) & (weight >= LEAST_WEIGHT * usual(weight, is_main))
    if not is_main.any():
        return list(lines)
    left, right = start[:, 0], end[:, 0]
    shared = (np.minimum(right, right[:, None]) - np.maximum(left, left[:, None])) / (right - left).clip(1)[:, None]
    # A column is where long main lines are; a marginal note has none above or below most of it.
    is_long = is_main & (right - left >= LONG * usual(right - left, is_main))
    in_column = (shared[:, is_long] > LEAST_OVERLAP).sum(axis=1)
    is_main &= in_column >= LEAST_IN_COLUMN * usual(in_column, is_long)

    curves = [each.line.evenly(2) @ axes.T for each in lines]
    middles = np.array([curve[len(curve) // 2] for curve in curves])
    apart = abs(np.array([np.interp(middles[:, 0], *curve.T) for curve in curves]).T - middles[:, 1:])
    apart[(shared < LEAST_OVERLAP) | ~is_main | np.eye(len(lines), dtype=bool)] = np.inf
    is_strong = is_long & (weight * size >= STRONG * usual(weight * size, is_long))
    if (spacing := usual(apart[:, is_strong].min(axis=1), is_strong)) < np.inf:
        is_main &= ~((apart < CROWDED * spacing) & (ink > ink[:, None])).any(axis=1)
    return [each for each, kept in zip(lines, is_main, strict=True) if kept]
