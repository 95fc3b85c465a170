"""Linking the blobs that continue one another into lines. Lengths are in letter widths."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkgrep.lines.neighbours import pairs_within
from inkgrep.numeric.arrays import Flags, Floats, Integers, Points

# A blob shorter than this is a fragment: a flourish, perhaps, and not a word.
FRAGMENT = 3.0
# Blobs are one line if their ends are this close along the line and across it. They may overlap a little.
WIDEST_GAP, MOST_OFFSET, MOST_OVERLAP = 2.0, 0.6, 0.6
# Within a column they may be this far apart, as at a drawn-out letter or a blank in a form.
WIDEST_HOLE, HIGHEST_STEP = 25.0, 1.8
# The logarithm of the ratio of their sizes may be this large, across a gap and across a hole.
GAP_SIZE_CHANGE, HOLE_SIZE_CHANGE = 0.4, 0.6
# The cosine of the widest angle between them.
LEAST_COSINE = 0.9
# The nearest link wins. A step across the line counts this many times a gap, and a fragment as this much further.
STEP_COST, FRAGMENT_COST = 2.0, 4.0
# Neighbouring lines lie this far above and below, and are looked for from this far before and after a hole.
NEIGHBOURS, HOLE_MARGIN = (1.8, 5.5), 3.0
# They are looked for at so many points along the hole, and at so many distances on either side: less than a band apart.
PROBES_ALONG, PROBES_ACROSS = 9, 16
# A column's edge is where at least EDGE_LINES blobs of LONG_LINE or more begin or end, within EDGE_REACH above and
# below, and out of line by no more than EDGE_SLACK, plus EDGE_LEAN of their distance.
EDGE_LINES, LONG_LINE, EDGE_REACH, EDGE_SLACK, EDGE_LEAN = 5, 12.0, 20.0, 0.7, 0.07


def chains(
    curves: Sequence[Points], axes: Points, sizes: Floats, inside: Flags, widest_gap: float
) -> Iterator[list[int]]:
    """Runs of blobs, each from left to right. `inside` is the map of the bands, in the curves' coordinates."""
    starts, ends, inner_starts, inner_ends = (np.array([curve[k] for curve in curves]) for k in (0, -1, 1, -2))
    lengths = np.hypot(*(ends - starts).T) / sizes
    ahead = WIDEST_HOLE / 2 * sizes
    left, right = pairs_within(ends + axes * ahead[:, None], ahead + FRAGMENT * sizes, starts)

    gap, offset = _along_and_across(starts[right] - ends[left], axes[left], sizes[left])
    # The very ends of a band often curl.
    step = np.minimum(offset, _along_and_across(inner_starts[right] - inner_ends[left], axes[left], sizes[left])[1])
    size_change = abs(np.log(sizes[right] / sizes[left]))
    could = (gap > -MOST_OVERLAP) & (_dot(axes[left], axes[right]) > LEAST_COSINE) & (size_change < HOLE_SIZE_CHANGE)
    # Each link must lead to the right, so that the chains have no cycles.
    onward = starts[right] - starts[left]
    could &= (_dot(onward, axes[left]) > 0) & (_dot(onward, axes[right]) > 0)
    # No link crosses from one column of text to the next, however narrow a book's gutter makes the gap.
    is_long = lengths >= LONG_LINE
    if (could & (is_long[left] | is_long[right])).any():
        could &= ~(is_long[left] & _is_at_edge(starts, axes, sizes, is_long)[right])
        could &= ~(is_long[right] & _is_at_edge(ends, axes, sizes, is_long)[left])
    fits = could & (gap < widest_gap) & (offset < MOST_OFFSET) & (size_change < GAP_SIZE_CHANGE)
    for k in np.flatnonzero(could & ~fits & (gap < WIDEST_HOLE) & (step < HIGHEST_STEP)):
        fits[k] = _is_within_text(inside, ends[left[k]], starts[right[k]], axes[left[k]] * sizes[left[k]])

    is_fragment = lengths < FRAGMENT
    cost = gap + STEP_COST * step + FRAGMENT_COST * (is_fragment[left] | is_fragment[right])
    links = np.flatnonzero(fits)[np.argsort(cost[fits], kind="stable")]
    return _follow(left[links], right[links], len(curves))


def _follow(left: Integers, right: Integers, count: int) -> Iterator[list[int]]:
    """Greedy matching, of links that come best first."""
    following: dict[int, int] = {}
    followers: set[int] = set()
    for leader, follower in zip(left.tolist(), right.tolist(), strict=True):
        if leader not in following and follower not in followers:
            following[leader] = follower
            followers.add(follower)
    for first in range(count):
        if first not in followers:
            chain = [first]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield chain


def _dot(a: Points, b: Points) -> Floats:
    return (a * b).sum(axis=1)


def _along_and_across(vectors: Points, axes: Points, sizes: Floats) -> tuple[Floats, Floats]:
    return _dot(vectors, axes) / sizes, abs(vectors[:, 1] * axes[:, 0] - vectors[:, 0] * axes[:, 1]) / sizes


def _is_at_edge(tips: Points, axes: Points, sizes: Floats, is_long: Flags) -> Flags:
    """Whether each of the blobs' starts, or ends, is in line with those of many long blobs."""
    own, other = pairs_within(tips, EDGE_REACH * sizes, tips[is_long])
    along, across = _along_and_across(tips[is_long][other] - tips[own], axes[own], sizes[own])
    return np.bincount(own[abs(along) < EDGE_SLACK + EDGE_LEAN * across], minlength=len(tips)) >= EDGE_LINES


def _is_within_text(inside: Flags, start: Floats, end: Floats, letter: Floats) -> bool:
    """Whether other lines run past a hole, as they do not past a gutter: on both sides, or on the only one."""
    before, after = start - HOLE_MARGIN * letter, end + HOLE_MARGIN * letter
    across = np.array([before, *np.linspace(start, end, PROBES_ALONG), after])[:, None, None]
    reach = np.outer([1, -1], np.linspace(*NEIGHBOURS, PROBES_ACROSS))[..., None] * [-letter[1], letter[0]]
    x, y = np.moveaxis((across + reach).astype(int).clip(0, np.subtract(inside.shape[::-1], 1)), -1, 0)
    written = inside[y, x].any(axis=2)
    is_spanned = written[1:-1].all(axis=0)
    return bool(is_spanned.any() and (is_spanned | ~written.any(axis=0)).all())
