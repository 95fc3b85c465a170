"""From the finder's bands to centre curves: part blobs that hold two lines, and join those of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkgrep.lines.line import MARGIN, Line
from inkgrep.lines.maps import BEST_SIZE, STRIDE, Maps
from inkgrep.numeric.arrays import Flags, Floats, Integers

# Band logits. A blob is cut at the first; one that holds two lines is cut again at the next.
LEVELS = (-0.7, 0.2, 1.0, 1.8, 2.6)
# A blob that never rises to this logit is a stain.
LOWEST_PEAK = 0.0
# The rest is in letter widths. A centre curve has a point about every KNOT of them.
KNOT = 3.0
SHORTEST = 0.6
# A blob shorter than SPLINTER is no line if it is this near to a longer one.
SPLINTER, SPLINTER_REACH = 3.0, 1.6
# A single band's pixels stray from its centre by a quarter of a letter, those of two by a whole one.
MOST_STRAY = 0.6
# Blobs are one line if their ends are this close along the line and across it.
WIDEST_GAP, MOST_OFFSET = 2.0, 0.6
# Within a column they may be this far apart, as at a drawn-out letter or a blank in a form.
WIDEST_HOLE, HIGHEST_STEP = 25.0, 1.8
# How far the page's direction overrules that of a line, whose own counts 1 when the network is sure.
CONFORMITY = 0.75


@dataclass(frozen=True)
class _Blob:
    """In map pixels."""

    points: Floats
    weights: Floats
    size: float
    axis: Floats
    """The unit vector from left to right."""

    @cached_property
    def centre(self) -> tuple[Floats, float]:
        """Its curve, and how many letter widths the pixels stray from that at worst."""
        axes = np.array([self.axis, [-self.axis[1], self.axis[0]]])
        along, across = axes @ self.points.T
        start, end = along.min() - 0.5, along.max() + 0.5
        knots = np.linspace(start, end, max(1, round((end - start) / self.size / KNOT)) + 1, dtype=np.float32)
        nearness = np.exp(-np.minimum(((along - knots[:, None]) / (0.7 * KNOT * self.size)) ** 2, 50))
        totals = nearness @ self.weights
        middle = nearness @ (self.weights * across) / totals
        offsets = across - np.interp(along, knots, middle).astype(np.float32)
        stray = np.sqrt((nearness @ (self.weights * offsets**2) / totals).max()) / self.size
        return np.column_stack([knots, middle]) @ axes, float(stray)


def blob_lines(maps: Maps, widest_gap: float = WIDEST_GAP) -> list[Line]:
    inside = maps.band > LEVELS[0]
    if not inside.any():
        return []
    usual = maps.direction[:, inside].mean(axis=1)
    usual = _usual_direction(usual)
    blobs = list(_blobs(maps, inside, (0, 0), 0, usual))
    lines = []
    for chain in _chains(blobs, inside, widest_gap):
        whole = blobs[chain[0]] if len(chain) == 1 else _joined([blobs[i] for i in chain])
        centre = whole.centre[0]
        if np.hypot(*(centre[-1] - centre[0])) >= SHORTEST * whole.size:
            lines.append(Line(centre * np.float32(maps.step), whole.size * maps.step))
    return [line for line in lines if not _is_splinter(line, lines)]


def _is_splinter(line: Line, lines: list[Line]) -> bool:
    """Whether it is just a flourish of a longer line."""
    if line.length - 2 * MARGIN > SPLINTER:
        return False
    middle = line.centre.mean(axis=0)
    longer = (other for other in lines if other.length > 2 * line.length)
    nearby = (other for other in longer if np.hypot(*(other.centre - middle).T).min() < 2 * KNOT * other.size)
    return any(np.hypot(*(other.evenly(0.5) - middle).T).min() < SPLINTER_REACH * other.size for other in nearby)


def _usual_direction(mean: Floats) -> Floats:
    """The page's direction: upright, unless the network is clear that it is not."""
    leaning = mean + np.array([0.25, 0], np.float32)
    return leaning / max(float(np.hypot(*leaning)), 1e-6)


def _blobs(maps: Maps, inside: Flags, origin: tuple[int, int], level: int, usual: Floats) -> Iterator[_Blob]:
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
    for label in range(1, count):
        left, top, width, height, _ = boxes[label].tolist()
        own = labels[top : top + height, left : left + width] == label
        top, left = top + origin[0], left + origin[1]
        rows, columns = np.nonzero(own)
        if maps.band[rows + top, columns + left].max() < LOWEST_PEAK:
            continue
        blob = _measured(maps, rows + top, columns + left, usual)
        if level + 1 < len(LEVELS) and blob.centre[1] > MOST_STRAY:
            core = own & (maps.band[top : top + height, left : left + width] > LEVELS[level + 1])
            if parts := list(_blobs(maps, core, (top, left), level + 1, usual)):
                yield from parts
                continue
        yield blob


def _measured(maps: Maps, rows: Integers, columns: Integers, usual: Floats) -> _Blob:
    points = np.column_stack([columns, rows]).astype(np.float32) + 0.5
    weights = 1 / (1 + np.exp(-maps.band[rows, columns]))
    shares = weights / weights.sum()
    size = BEST_SIZE / STRIDE * float(np.exp(maps.log_size[rows, columns] @ shares))
    direction = maps.direction[:, rows, columns] @ shares + CONFORMITY * usual
    offsets = points - shares @ points
    (xx, xy), (_, yy) = (offsets.T * shares) @ offsets
    # A long blob shows its own axis; a short one is too round, and takes the network's word.
    is_long = np.hypot(xx - yy, 2 * xy) > 0.5 * size**2
    angle = np.arctan2(2 * xy, xx - yy) / 2 if is_long else np.arctan2(direction[1], direction[0])
    axis = np.array([np.cos(angle), np.sin(angle)], np.float32)
    return _Blob(points, weights, size, axis if axis @ direction >= 0 else -axis)


def _chains(blobs: list[_Blob], inside: Flags, widest_gap: float) -> Iterator[list[int]]:
    """Runs of blobs that continue one another, each from left to right."""
    if not blobs:
        return
    axes, sizes = np.array([blob.axis for blob in blobs]), np.array([blob.size for blob in blobs])

    def leaps(inward: int) -> tuple[Floats, Floats, Floats, Floats]:
        """Each blob's start and end, `inward` knots in; and from each end to each start, along and across."""
        starts, ends = (np.array([blob.centre[0][end] for blob in blobs]) for end in (inward, -1 - inward))
        dx, dy = ((starts[None] - ends[:, None]) / sizes[:, None, None]).transpose(2, 0, 1)
        return starts, ends, dx * axes[:, :1] + dy * axes[:, 1:], abs(dy * axes[:, :1] - dx * axes[:, 1:])

    starts, ends, gap, offset = leaps(0)
    step = np.minimum(offset, leaps(1)[3])  # The very ends of a band often curl.
    unlike = abs(np.log(sizes / sizes[:, None]))
    could = (gap > -SHORTEST) & (axes @ axes.T > 0.9) & (unlike < 0.6)
    fits = could & (gap < widest_gap) & (offset < MOST_OFFSET) & (unlike < 0.4)
    for left, right in np.argwhere(could & ~fits & (gap < WIDEST_HOLE) & (step < HIGHEST_STEP)).tolist():
        fits[left, right] = _is_within_text(inside, ends[left], starts[right], axes[left] * sizes[left])
    # Each link must lead onward, so that no chain can close on itself.
    heading = starts @ axes.T
    fits &= (heading.diagonal()[:, None] < heading.T) & (heading < heading.diagonal())
    # A splinter near a break must not take the place of the line's true other half.
    is_splinter = np.hypot(*(ends - starts).T) < SPLINTER * sizes
    distance = gap + 2 * step + WIDEST_GAP * 2 * (is_splinter | is_splinter[:, None])
    following: dict[int, int] = {}
    followers: set[int] = set()
    for left, right in sorted(np.argwhere(fits).tolist(), key=lambda pair: distance[*pair]):
        if left not in following and right not in followers:
            following[left] = right
            followers.add(right)
    for first in range(len(blobs)):
        if first not in followers:
            chain = [first]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield chain


def _is_within_text(inside: Flags, start: Floats, end: Floats, letter: Floats) -> bool:
    """Whether other lines run past a gap, as they do not past a gutter: on both sides, or on the only one."""
    across = np.array([start - 3 * letter, *np.linspace(start, end, 9), end + 3 * letter])[:, None, None]
    reach = np.outer([1, -1], np.linspace(1.8, 5.5, 16))[..., None] * [-letter[1], letter[0]]
    x, y = np.moveaxis((across + reach).astype(int).clip(0, np.subtract(inside.shape[::-1], 1)), -1, 0)
    written = inside[y, x].any(axis=2)
    is_spanned = written[1:-1].all(axis=0)
    return bool(is_spanned.any() and (is_spanned | ~written.any(axis=0)).all())


def _joined(blobs: list[_Blob]) -> _Blob:
    masses = [len(blob.points) for blob in blobs]
    axis = np.average([blob.axis for blob in blobs], axis=0, weights=masses).astype(np.float32)
    return _Blob(
        np.concatenate([blob.points for blob in blobs]),
        np.concatenate([blob.weights for blob in blobs]),
        float(np.average([blob.size for blob in blobs], weights=masses)),
        axis / np.hypot(*axis),
    )
