"""The answer to a search."""

from collections.abc import Sequence
from functools import cached_property
from typing import overload

from inkgrep.coverage import Coverage
from inkgrep.hit import Hit
from inkgrep.page import Page
from inkgrep.search.assistant import readings
from inkgrep.search.results import Results

SHOWN_IN_NOTEBOOKS = 20
# With no more hits than this, people start to conclude that there is nothing else to find.
FEW = 3


class Hits(Sequence[Hit]):
    """A list of hits, best first. In Jupyter it shows as a contact sheet."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.more = results.more
        """Whether the limit left out further hits above the threshold."""
        self.scores = results.scores
        """Of all the hits, as an array."""

    def __len__(self) -> int:
        return len(self.scores)

    @overload
    def __getitem__(self, rank: int) -> Hit: ...
    @overload
    def __getitem__(self, rank: slice) -> list[Hit]: ...
    def __getitem__(self, rank: int | slice) -> Hit | list[Hit]:
        ranks = range(len(self))[rank]
        return self._results.hit(ranks) if isinstance(ranks, int) else [self._results.hit(k) for k in ranks]

    @property
    def pages(self) -> list[Page]:
        """The page of each hit. Unlike the hits themselves, these cost nothing to make."""
        pages = [Page(record, self._results.snapshot) for record in self._results.pages]
        return [pages[number] for number in self._results.page_of.tolist()]

    @cached_property
    def coverage(self) -> Coverage:
        """How much of the writing that was searched could be read. It says what few hits or none are worth."""
        return Coverage(self._results.snapshot, self._results.within)

    @property
    def are_few(self) -> bool:
        return len(self) <= FEW and not self.more

    def readings(self) -> list[tuple[str, float]]:
        """What the matched ink may say, with probabilities: a vote of the words in which the best hits stand."""
        return readings(self._results)

    def in_page_order(self) -> Sequence[int]:
        """The hits' ranks, in the order in which one would meet them on leafing through the scans."""
        return self._results.in_page_order()

    def __repr__(self) -> str:
        return f"<{len(self)}{'+' * self.more} hits{f'. {self.coverage}' if self.are_few else ''}>"

    def _repr_html_(self) -> str:
        from inkgrep.export.sheet import figures

        rest = len(self) - SHOWN_IN_NOTEBOOKS
        remark = f"and {rest} more" if rest > 0 else str(self.coverage) if self.are_few else ""
        return figures(self[:SHOWN_IN_NOTEBOOKS]) + (remark and f"<p>{remark}</p>")
