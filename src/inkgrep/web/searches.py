"""The JSON API for searching."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from fastapi import APIRouter, Depends, Query, Response

from inkgrep.coverage import Coverage
from inkgrep.export import table
from inkgrep.hits import Hits
from inkgrep.index import MIN_SCORE
from inkgrep.search.query.parser import parse
from inkgrep.web.api import Offset, Rows, download, hit_json
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

BINS = 25


@dataclass
class Search:
    """The parameters that decide a list of hits."""

    state: State
    q: str
    min_score: Annotated[float, Query(ge=0, le=1)] = MIN_SCORE
    order: Literal["score", "page"] = "score"
    folder: str = ""
    ranking: str = ""
    """Any token. Requests that share one see the same hits in the same order, whatever verdicts come between."""

    @cached_property
    def hits(self) -> Hits:
        """Also those below `min_score`."""
        return self.state.search(self.q, self.folder, self.ranking)

    @cached_property
    def ranks(self) -> list[int]:
        """Of the hits that are listed, in the list's order."""
        count = int((self.hits.scores >= self.min_score).sum())
        return [rank for rank in self.hits.in_page_order() if rank < count] if self.order == "page" else [*range(count)]


Asked: TypeAlias = Annotated[Search, Depends()]


def _coverage_json(coverage: Coverage) -> dict[str, Any]:
    return {"searchable": coverage.searchable, "hard_pages": coverage.hard_count, "unread_files": coverage.unread_files}


@router.get("/search")
def search(state: State, asked: Asked, page: str = "", offset: Offset = 0, limit: Rows = 20) -> dict[str, Any]:
    """Hits for a query, in a folder or on one page, with a histogram of the scores."""
    pages = state.pages
    if page and asked.hits.more and not parse(asked.q).is_by_picture:
        asked = Search(state, asked.q, asked.min_score, asked.order, pages.name(pages.page(page).path), asked.ranking)
    hits, ranks = asked.hits, asked.ranks
    if page:
        found_on, own = hits.pages, pages.page(page)
        ranks = [rank for rank in ranks if found_on[rank] == own]
    return {
        "total": len(ranks),
        "more": bool(hits.more and hits.scores[-1] >= asked.min_score),
        "histogram": np.histogram(hits.scores, BINS, (0, 1))[0].tolist(),
        "coverage": _coverage_json(hits.coverage),
        "similar": [] if ranks or page else [each.word for each in state.index.similar_words(asked.q)],
        "hits": [hit_json(hits[rank], pages) for rank in ranks[offset : offset + limit]],
    }


@router.get("/search.csv")
def search_csv(state: State, asked: Asked) -> Response:
    """The same hits for a spreadsheet."""
    content = table.spreadsheet((asked.hits[rank] for rank in asked.ranks), state.pages.name)
    return download(content, "text/csv", "hits.csv")
