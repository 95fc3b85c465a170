"""The JSON API for searching."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from fastapi import APIRouter, Depends, Query, Response

from inkgrep.coverage import Coverage
from inkgrep.export import table
from inkgrep.hit import Hit
from inkgrep.hits import Hits
from inkgrep.library import MIN_SCORE
from inkgrep.search.query.parser import parse
from inkgrep.web.advice import finished, widened
from inkgrep.web.api import Offset, Rows, Where, download, hit_json
from inkgrep.web.page_list import PageList
from inkgrep.web.state import FAINTEST, State

router = APIRouter(prefix="/api")

BINS = 25
# Characters of a download's name, which leaves room below a file system's 255 bytes in any script.
LONGEST_NAME = 60

Order: TypeAlias = Literal["score", "page"]


@dataclass(frozen=True)
class Listing:
    """The hits above a threshold, in the order in which they are listed. Those on missing scans come last."""

    ranks: list[int]
    missing: set[int]

    @classmethod
    def of(cls, hits: Hits, min_score: float, order: Order) -> "Listing":
        count = int((hits.scores >= min_score).sum())
        ranks = [rank for rank in hits.in_page_order() if rank < count] if order == "page" else range(count)
        files = [page.record.file for page in hits.pages[:count]]
        gone = {file for file in set(files) if not file.exists()}
        missing = {rank for rank, file in enumerate(files) if file in gone} if gone else set()
        return cls(sorted(ranks, key=lambda rank: rank in missing), missing)


@dataclass
class Search:
    """The parameters that decide a list of hits."""

    state: State
    q: str
    min_score: Annotated[float, Query(ge=0, le=1)] = MIN_SCORE
    order: Order = "score"
    folder: str = ""
    where: Where = ()
    ranking: str = ""
    """Any token. Requests that share one see the same hits in the same order, whatever verdicts come between."""
    partial: bool = False
    """Whether the query may be half typed."""

    def __post_init__(self) -> None:
        self.q = finished(self.q) if self.partial else self.q

    @cached_property
    def hits(self) -> Hits:
        """Also those below `min_score`."""
        return self.state.search(self.q, self.folder, self.ranking, self.where)

    @cached_property
    def listing(self) -> Listing:
        return Listing.of(self.hits, self.min_score, self.order)

    @property
    def ranks(self) -> list[int]:
        return self.listing.ranks

    @property
    def is_cut_short(self) -> bool:
        return bool(self.hits.more and self.hits.scores[-1] >= self.min_score)


Asked: TypeAlias = Annotated[Search, Depends()]


def _coverage_json(coverage: Coverage) -> dict[str, Any]:
    return {
        "searchable": coverage.searchable,
        "is_empty": coverage.is_empty,
        "hard_pages": coverage.hard_count,
        "unread_files": coverage.unread_files,
    }


def _advice_json(asked: Search, is_needed: bool) -> dict[str, Any]:
    """What to try after a search with no hits."""
    is_filtered = is_needed and (asked.folder or asked.where)
    return {
        "outside": len(replace(asked, folder="", where=()).ranks) if is_filtered else None,
        "similar": [each.word for each in asked.state.index.similar_words(asked.q)] if is_needed else [],
        "wider": [{"query": query, "finds": finds} for query, finds in widened(asked.q)],
    }


@router.get("/search")
def search(state: State, asked: Asked, page: str = "", offset: Offset = 0, limit: Rows = 20) -> dict[str, Any]:
    """Hits for a query, in a folder or on one page, with a histogram of the scores."""
    pages, is_by_picture = state.pages, parse(asked.q).is_by_picture
    if page and asked.hits.more and not is_by_picture:
        asked = replace(asked, folder=pages.full_name(pages.page(page).path))
    hits, ranks = asked.hits, asked.ranks
    if page:
        found_on, own = hits.pages, pages.page(page)
        ranks = [rank for rank in ranks if found_on[rank] == own]
    return {
        "query": asked.q,
        "is_by_picture": is_by_picture,
        "total": len(ranks),
        "missing": len(asked.listing.missing.intersection(ranks)),
        "more": asked.is_cut_short,
        "histogram": np.histogram(hits.scores, BINS, (0, 1))[0].tolist(),
        "coverage": _coverage_json(hits.coverage),
        "notices": [pages.cleaned(notice) for notice in hits.notices],
        **_advice_json(asked, is_needed=not ranks and not page),
        "hits": [hit_json(hits[rank], pages) for rank in ranks[offset : offset + limit]],
    }


@router.get("/search/best")
def best(state: State, asked: Asked, limit: Rows = 20) -> dict[str, Any]:
    """The first screen of hits. A top-k search with a small k prunes far more than the one that counts them all."""
    options, pages = state.options(asked.folder, asked.where), state.pages
    hits = state.index.search(asked.q, limit=limit, min_score=max(asked.min_score, FAINTEST), **options)
    return {"hits": [hit_json(hit, pages) for hit in hits if hit.record.file.exists()]}


@router.get("/search.csv")
def search_csv(state: State, asked: Asked) -> Response:
    """All the hits above the threshold, in the list's order, for a spreadsheet."""
    hits, options = asked.hits, state.options(asked.folder, asked.where)
    if asked.is_cut_short:
        hits = state.index.search(asked.q, min_score=max(asked.min_score, FAINTEST), **options)
    listed = (hits[rank] for rank in Listing.of(hits, asked.min_score, asked.order).ranks)
    title = "picture" if parse(asked.q).is_by_picture else asked.q
    return hits_download(listed, state.pages, ["hits", title, asked.folder, *asked.where])


def hits_download(hits: Iterable[Hit], pages: PageList, title: Sequence[str]) -> Response:
    extra = {"scan": lambda hit: "" if hit.record.file.exists() else "missing"}
    return csv_download(table.spreadsheet(hits, pages.name, extra), title)


def csv_download(content: bytes, title: Sequence[str]) -> Response:
    """Named after the words of `title`."""
    name = "-".join(re.findall(r"[^\s!-/:-@\[-`{-~\x00-\x1f]+", " ".join(title)))
    return download(content, "text/csv", f"{name[:LONGEST_NAME]}.csv")
