"""The answer to a search."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import overload

import numpy as np

from inkgrep.coverage import Coverage
from inkgrep.hit import Hit
from inkgrep.numeric.arrays import offsets
from inkgrep.numeric.boxes import SAME_PLACE, overlap
from inkgrep.page import Page
from inkgrep.search.results import Results

SHOWN_IN_NOTEBOOKS = 20
# With no more hits than this, people start to conclude that there is nothing else to find.
FEW = 3


class Hits(Sequence[Hit]):
    """A list of hits, best first. In Jupyter it shows as a contact sheet."""

    def __init__(self, parts: Sequence[Results], limit: int | None = None, notices: Sequence[str] = ()) -> None:
        """From the results of each index."""
        self._parts = parts
        self.notices = list(notices)
        """Sentences that say what was not searched, and why."""
        scores, starts = np.concatenate([part.scores for part in parts]), offsets([len(p.scores) for p in parts])
        order = np.argsort(-scores, kind="stable")
        order = order[~np.isin(order, [starts[part] + rank for part, rank in _repeated(parts)])]
        self.more = any(part.more for part in parts) or len(order) > len(order[:limit])
        """Whether the limit left out further hits above the threshold."""
        self.scores = scores[order[:limit]]
        """Of all the hits, as an array."""
        self._part = starts.searchsorted(order[:limit], "right") - 1
        self._rank = order[:limit] - starts[self._part]

    def __len__(self) -> int:
        return len(self.scores)

    @overload
    def __getitem__(self, rank: int) -> Hit: ...
    @overload
    def __getitem__(self, rank: slice) -> list[Hit]: ...
    def __getitem__(self, rank: int | slice) -> Hit | list[Hit]:
        ranks = range(len(self))[rank]
        if isinstance(ranks, int):
            return self._parts[self._part[ranks]].hit(int(self._rank[ranks]))
        return [self[each] for each in ranks]

    def _places(self) -> Iterator[tuple[int, int]]:
        """For each hit, the part that it is from and its rank there."""
        return zip(self._part.tolist(), self._rank.tolist(), strict=True)

    @property
    def pages(self) -> list[Page]:
        """The page of each hit. None of them is decoded for that."""
        pages = [[Page(record, part.snapshot) for record in part.pages] for part in self._parts]
        return [pages[part][self._parts[part].page_of[rank]] for part, rank in self._places()]

    @cached_property
    def coverage(self) -> Coverage:
        """How much of the writing that was searched could be read. It says what few hits or none are worth."""
        return Coverage.of([(part.snapshot, part.scope) for part in self._parts])

    @property
    def are_few(self) -> bool:
        return len(self) <= FEW and not self.more

    def readings(self) -> list[tuple[str, float]]:
        """What the matched ink may say, with probabilities: a vote of the words in which the best hits stand."""
        from inkgrep.search.assistant import readings

        return readings((self._parts[part], rank) for part, rank in self._places())

    def in_page_order(self) -> Sequence[int]:
        """The hits' ranks, in the order in which one would meet them on leafing through the scans."""
        ranks = {place: rank for rank, place in enumerate(self._places())}
        places = ((number, rank) for number, part in enumerate(self._parts) for rank in part.in_page_order())
        return [ranks[place] for place in places if place in ranks]

    def __repr__(self) -> str:
        count = f"{len(self)}+ hits" if self.more else f"{len(self)} hits"
        return f"<{count}. {' '.join(remarks)}>" if (remarks := self._remarks()) else f"<{count}>"

    def _repr_html_(self) -> str:
        from html import escape

        from inkgrep.export.sheet import figures

        rest = len(self) - SHOWN_IN_NOTEBOOKS
        remarks = [f"and {rest} more"] * (rest > 0) + self._remarks()
        return figures(self[:SHOWN_IN_NOTEBOOKS]) + "".join(f"<p>{escape(remark)}</p>" for remark in remarks)

    def _remarks(self) -> list[str]:
        return [*self.notices, str(self.coverage)] if self.are_few else self.notices


def _repeated(parts: Sequence[Results]) -> Iterator[tuple[int, int]]:
    """Where several indexes hold one page, the part and the rank of each hit that another has found with more score."""
    holders: dict[str, list[tuple[int, int]]] = {}
    for number, part in enumerate(parts if len(parts) > 1 else ()):
        for place, page in enumerate(part.pages):
            holders.setdefault(page.key, []).append((number, place))
    for own in (own for own in holders.values() if len(own) > 1):
        ranks = [(n, int(rank)) for n, place in own for rank in np.flatnonzero(parts[n].page_of == place)]
        ranks.sort(key=lambda each: -parts[each[0]].scores[each[1]])
        boxes = {(n, rank): parts[n].hit(rank).match_box for n, rank in ranks}
        for better, worse in combinations(ranks, 2):
            if better[0] != worse[0] and overlap(boxes[better], boxes[worse]) >= SAME_PLACE:
                yield worse
