"""The answer to a search."""

from collections import Counter
from collections.abc import Sequence
from typing import overload

from inkgrep.hit import Hit
from inkgrep.language.text import fold
from inkgrep.search.results import Results
from inkgrep.store.catalogue import Page

SHOWN_IN_NOTEBOOKS = 20
# The hits that vote on a reading, and the weight that is kept back for a reading that none of them has.
VOTERS, UNSEEN = 30, 0.25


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
        return [self._results.pages[number] for number in self._results.page_of.tolist()]

    def readings(self) -> list[tuple[str, float]]:
        """What the matched ink may say, with probabilities: a vote of the best hits, each by how legible it is."""
        votes: Counter[str] = Counter()
        for rank, score in enumerate(self.scores[:VOTERS].tolist()):
            text, legibility = self._results.letters(rank)
            if letters := "".join(filter(str.isalnum, fold(text))):
                votes[letters] += score * legibility
        return [(letters, weight / (votes.total() + UNSEEN)) for letters, weight in votes.most_common(5)]

    def in_page_order(self) -> Sequence[int]:
        """The hits' ranks, in the order in which one would meet them on leafing through the scans."""
        return self._results.in_page_order()

    def __repr__(self) -> str:
        return f"<{len(self)}{'+' * self.more} hits>"

    def _repr_html_(self) -> str:
        from inkgrep.export.sheet import figures

        rest = len(self) - SHOWN_IN_NOTEBOOKS
        return figures(self[:SHOWN_IN_NOTEBOOKS]) + (f"<p>and {rest} more</p>" if rest > 0 else "")
