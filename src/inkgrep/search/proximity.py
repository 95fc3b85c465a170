"""What NEAR means: one row of a table or, in running text, the same or a neighbouring line."""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from inkgrep.lines.order import axes_of_runs
from inkgrep.numeric.arrays import Flags, Integers, run_starts
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.page_tables import OUTSIDE
from inkgrep.search.matches import Matches
from inkgrep.store.shard import Shard, Slot
from inkgrep.store.texts import Texts

# In letter widths: how far apart the middles of two level lines, and of two neighbouring lines, may be.
LEVEL, NEXT_LINE = 1.1, 8.0
# A shorter line than this, such as a note in the margin, is near the lines beside it. Columns of prose are not.
LONGEST_NOTE = 28


def near_each_other(texts: Texts, found: Sequence[Matches], floor: float, limit: int | None = None) -> Matches:
    """The first term's matches that have each other term near them, and score `floor` or more.

    A score is multiplied by that of each other term's best match nearby, which becomes a partner. Pages are visited by
    falling upper bound, so with a `limit` the tables of most need not be found.
    """
    by_page = [_by_page(texts.shard, matches) for matches in found]
    bounds = {
        slot: math.prod(pages[slot]["score"].max() for pages in by_page)
        for slot in set(by_page[0]).intersection(*by_page[1:])
    }
    results, best_scores = [found[0][:0]], list[float]()
    for slot in sorted(bounds, key=lambda slot: (-bounds[slot], slot)):
        if bounds[slot] < floor:
            break
        results.append(_on_page(texts, slot, [pages[slot] for pages in by_page]))
        if limit is not None:
            best_scores = heapq.nlargest(limit + 1, [*best_scores, *results[-1]["score"].tolist()])
            floor = max([floor, *best_scores[limit:]])
    matches = np.concatenate(results)
    return matches[matches["score"] >= floor]


def _by_page(shard: Shard, matches: Matches) -> dict[Slot, Matches]:
    matches = matches[np.argsort(matches["first"], kind="stable")]
    where = shard.locate(matches["first"])
    starts = np.flatnonzero(run_starts(where.reading))
    slots = map(Slot, where.segment[starts].tolist(), where.page[starts].tolist())
    return dict(zip(slots, np.split(matches, starts)[1:], strict=True))


def _on_page(texts: Texts, slot: Slot, found: Sequence[Matches]) -> Matches:
    page, start = texts.shard.page(slot), texts.shard.first_frame_id(slot.segment, texts.shard.lines(slot).start)
    matches, (here, *theres) = found[0].copy(), (texts.tables(slot).at(each["first"] - start) for each in found)
    spans = [matches[["first", "last"]].tolist()]
    for others, there in zip(found[1:], theres, strict=True):
        near = here["row"][:, None] == there["row"]
        if (in_prose := near & (there["row"] == OUTSIDE)).any():
            near &= ~in_prose | _near_lines(page, here["line"], there["line"])
        # Nothing is near itself.
        near &= (matches["last"][:, None] < others["first"]) | (matches["first"][:, None] > others["last"])
        scores = near * others["score"]
        matches["score"] *= scores.max(axis=1)
        spans.append(others[["first", "last"]][scores.argmax(axis=1)].tolist())
    distinct: dict[frozenset[tuple[int, int]], int] = {}
    for k in np.flatnonzero(matches["score"]).tolist():
        own, *partners = (each[k] for each in spans)
        matches["partners"][k] = tuple(partners)
        distinct.setdefault(frozenset([own, *partners]), k)  # `a NEAR a` finds each pair from both its ends.
    return matches[list(distinct.values())]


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
