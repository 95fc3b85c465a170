"""The order in which the web page lists hits."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from inkgrep.hits import Hits

Order: TypeAlias = Literal["score", "page"]


@dataclass(frozen=True)
class OrderedHits:
    ranks: list[int]
    """Of the hits above a threshold, in the order in which they are listed."""
    missing: set[int]
    """The ranks of those on missing scans, which come last."""

    @classmethod
    def of(cls, hits: Hits, min_score: float, order: Order) -> "OrderedHits":
        count = int((hits.scores >= min_score).sum())
        ranks = [rank for rank in hits.in_page_order() if rank < count] if order == "page" else range(count)
        files = [page.record.file for page in hits.pages[:count]]
        gone = {file for file in set(files) if not file.exists()}
        missing = {rank for rank, file in enumerate(files) if file in gone} if gone else set()
        return cls(sorted(ranks, key=lambda rank: rank in missing), missing)
