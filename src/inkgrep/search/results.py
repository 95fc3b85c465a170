"""From matches to ranked hits, each of which is made only when it is asked for."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from inkgrep.hit import Hit
from inkgrep.numeric.arrays import spans
from inkgrep.search.description import Place, describe
from inkgrep.search.matches import Matches
from inkgrep.store.metadata import fields_of
from inkgrep.store.shard import Slot
from inkgrep.store.snapshot import Scope, Snapshot


class Results:
    """The hits of one query, best first."""

    def __init__(
        self, query: str, matches: Matches, limit: int | None, snapshot: Snapshot, scope: Scope | None
    ) -> None:
        self._query, self.snapshot, self.scope = query, snapshot, scope
        if limit is not None and len(matches) > limit + 1:
            matches = matches[matches["score"] >= -np.partition(-matches["score"], limit)[limit]]
        self._matches = matches
        self._firsts, self._lasts = snapshot.shard.locate(matches["first"]), snapshot.shard.locate(matches["last"])
        self.pages = snapshot.pages_of(self._firsts.reading, scope)
        # Equal files share one reading, and each gets its own hit.
        readings = np.array([page.reading for page in self.pages], np.int64)
        by_reading = np.argsort(readings, kind="stable")
        start, end = (readings[by_reading].searchsorted(self._firsts.reading, side) for side in ("left", "right"))
        match = np.repeat(np.arange(len(matches)), end - start)
        page = by_reading[spans(start, end - start)]
        order = np.lexsort((matches["first"][match], page, -matches["score"][match]))
        self.more = limit is not None and len(order) > limit
        self._match, self.page_of = match[order[:limit]], page[order[:limit]]
        self.scores = matches["score"][self._match]

    @cached_property
    def _metadata(self) -> dict[int, dict[str, str]]:
        return fields_of(self.snapshot.catalogue, (page.id for page in self.pages))

    def in_page_order(self) -> Sequence[int]:
        """The ranks of the hits as one would meet them on leafing through the scans."""
        return np.lexsort((self._matches["first"][self._match], self.page_of)).tolist()

    def votes(self, rank: int) -> tuple[str, list[tuple[str, float]]]:
        """The word around a hit, and what just its matched letters may say, with probabilities."""
        k = self._match[rank]
        segment, line = int(self._firsts.segment[k]), int(self._firsts.line[k])
        # A match runs from about its first letter's frame to about its last one's.
        first = max(int(self._firsts.frame[k]) - 1, 0)
        last = first + int(self._matches["last"][k] - self._matches["first"][k]) + 2
        page, number = self.snapshot.texts.page_of_line(segment, line)
        return page.span_readings(number, self.snapshot.annotations.transcript(segment, line), first, last)

    def hit(self, rank: int) -> Hit:
        k, page, firsts, lasts = self._match[rank], self.pages[self.page_of[rank]], self._firsts, self._lasts
        match, slot = self._matches[k], Slot(firsts.segment.item(k), firsts.page.item(k))
        place = Place(
            slot=slot,
            page_size=self.snapshot.shard.arrays[slot.segment].size(slot.page),
            lines=range(firsts.line[k], lasts.line[k] + 1),
            first=firsts.frame.item(k),
            last=lasts.frame.item(k),
            open_start=bool(match["open_start"]),
            open_end=bool(match["open_end"]),
            partners=match["partners"] or (),
        )
        return Hit.deferred(
            partial(describe, place, self.snapshot.annotations),
            query=self._query,
            page=page.path,
            page_number=page.number,
            page_size=place.page_size,
            score=float(match["score"]),
            record=page,
            form=match["form"],
            metadata=dict(self._metadata[page.id]),
        )
