"""What NEAR means: one row of a table or, in running text, the same or a neighbouring line."""

from collections.abc import Sequence

import numpy as np

from inkgrep.lines.order import axes_of_runs
from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.page_tables import OUTSIDE
from inkgrep.search.matches import Matches, scaled
from inkgrep.store.shard import Slot
from inkgrep.store.texts import Texts

# In letter widths: how far apart the middles of two level lines, and of two neighbouring lines, may be.
LEVEL, NEXT_LINE = 1.1, 8.0
# A shorter line than this, such as a note in the margin, is near the lines beside it. Columns of prose are not.
LONGEST_NOTE = 28


def near_each_other(texts: Texts, found: Sequence[Matches], floor: float) -> Matches:
    """A match for each of the first term's that has every other term near it. Those under `floor` may be missing.

    Its score is multiplied by that of the best match of each other term, which becomes one of its partners.
    """
    matches, partners = found[0], list[Matches]()
    for others in found[1:]:
        best = _best_nearby(texts, matches, others, floor)
        kept = best >= 0
        partners = [*(each[kept] for each in partners), others[best[kept]]]
        matches = scaled(matches[kept], partners[-1]["score"])
    groups: dict[frozenset[tuple[int, int]], int] = {}
    for k, (own, *rest) in enumerate(
        zip(*(each[["first", "last"]].tolist() for each in (matches, *partners)), strict=True)
    ):
        matches["partners"][k] = tuple(rest)
        groups.setdefault(frozenset([own, *rest]), k)  # `a NEAR a` finds each pair from both its ends.
    return matches[list(groups.values())]


def _best_nearby(texts: Texts, matches: Matches, others: Matches, floor: float) -> Integers:
    """For each match, the number of the best of the `others` near it, or -1. Nothing is near itself."""
    here, there = texts.shard.locate(matches["first"]), texts.shard.locate(others["first"])
    mine, theirs, best = _by_page(here.reading), _by_page(there.reading), np.full(len(matches), -1)
    for reading in mine.keys() & theirs.keys():
        own, other = mine[reading], theirs[reading]
        if matches["score"][own].max() * others["score"][other].max() < floor:
            continue
        slot = Slot(int(here.segment[own[0]]), int(here.page[own[0]]))
        start = texts.shard.lines(slot).start
        first_frame, tables = texts.shard.first_frame_id(slot.segment, start), texts.tables(slot)
        first, last = matches["first"][own, None], matches["last"][own, None]
        other_first, other_last = others["first"][other], others["last"][other]
        rows = tables.at(first - first_frame)["row"]
        near = rows == tables.at(other_first - first_frame)["row"]
        if (near & (rows == OUTSIDE)).any():
            lines = _near_lines(texts.shard.page(slot), here.line[own] - start, there.line[other] - start)
            near &= lines | (rows != OUTSIDE)
        scores: Floats = (near & ((last < other_first) | (first > other_last))) * others["score"][other]
        best[own] = np.where(scores.max(axis=1) > 0, other[scores.argmax(axis=1)], -1)
    return best


def _by_page(readings: Integers) -> dict[int, Integers]:
    order = np.argsort(readings, kind="stable")
    distinct, starts = np.unique(readings[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))


def _near_lines(page: PageArrays, some: Integers, others: Integers) -> Flags:
    """(some, others): which lines of a page are near which."""
    curves = page.points @ axes_of_runs(page.runs).T / np.median(page.lines["size"])
    starts = page.first_points[:-1]
    left, right = np.minimum.reduceat(curves[:, 0], starts), np.maximum.reduceat(curves[:, 0], starts)
    y = np.add.reduceat(curves[:, 1], starts) / page.lines["points"]
    drop = y - y[some, None]
    stacked = np.minimum(right, right[some, None]) > np.maximum(left, left[some, None])
    is_note = right - left < LONGEST_NOTE
    near = (abs(drop) < LEVEL) & (stacked | is_note | is_note[some, None])
    for distance in (drop, -drop):
        nearest = np.where(stacked & (distance >= LEVEL), distance, NEXT_LINE).min(axis=1, keepdims=True)
        near |= stacked & (distance > 0) & (distance < nearest + LEVEL)
    return near[:, others]
