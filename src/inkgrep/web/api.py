"""The JSON API for searching and browsing. docs/web.md describes it."""

from collections import Counter
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from inkgrep.coverage import Coverage
from inkgrep.export import table
from inkgrep.hit import Hit
from inkgrep.hits import Hits
from inkgrep.index import MIN_SCORE
from inkgrep.page import Page
from inkgrep.search.query.parser import parse
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

BINS, MOST_ROWS, NEIGHBOURS = 25, 500, 4
Score = Annotated[float, Query(ge=0, le=1)]
Rows = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Order = Literal["score", "page"]
Offset = Annotated[int, Query(ge=0)]


def hit_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    return hit.as_record() | {
        "page": pages.name(hit.page),
        "page_key": hit.page_key,
        "page_version": str(hit.record.version),
        "context_box": hit.context_boxes[0],
        "context_boxes": hit.context_boxes,
        "context_parts": hit.context_parts(),
        "turns": hit.turns,
        "doubtful": hit.page_key in pages.places and pages.page(hit.page_key).is_hard,
    }


def _ranks(hits: Hits, min_score: float, order: Order) -> list[int]:
    count = int((hits.scores >= min_score).sum())
    return [rank for rank in hits.in_page_order() if rank < count] if order == "page" else list(range(count))


def _page_json(page: Page, pages: PageList) -> dict[str, Any]:
    return {
        "key": page.key,
        "page_version": page.version,
        "page": pages.name(page.path),
        "page_number": page.number,
        "page_size": page.size,
        "doubtful": page.is_hard,
        "searchable": page.searchable,
    }


def _coverage_json(coverage: Coverage) -> dict[str, Any]:
    return {"searchable": coverage.searchable, "hard_pages": coverage.hard_count, "unread_files": coverage.unread_files}


def download(content: bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/status")
def status(state: State) -> dict[str, Any]:
    """The collection's size and folders, and how far indexing has come."""
    pages, run = state.pages, state.indexing
    return {
        "name": pages.title,
        "pages": len(pages.pages),
        "doubtful_pages": pages.hard_count,
        "folders": Counter(map(pages.folder, pages.pages)),
        "writable": state.policy.is_writable,
        "min_score": MIN_SCORE,
        "indexing": {"files": run.files, "files_done": run.files_done} if run and state.is_indexing else None,
        "skipped": {
            pages.name(path.absolute()): pages.cleaned(cause)
            for path, cause in (run.skipped.copy() if run else {}).items()
        },
        "failure": pages.cleaned(state.failure),
    }


@router.get("/search")
def search(
    state: State,
    q: str,
    min_score: Score = MIN_SCORE,
    order: Order = "score",
    folder: str = "",
    page: str = "",
    offset: Offset = 0,
    limit: Rows = 20,
) -> dict[str, Any]:
    """Hits for a query, in a folder or on one page, with a histogram of the scores."""
    hits, pages = state.search(q, folder), state.pages
    if page and hits.more and not parse(q).is_by_picture:
        hits = state.search(q, pages.name(pages.page(page).path))
    ranks = _ranks(hits, min_score, order)
    if page:
        found_on, own = hits.pages, pages.page(page)
        ranks = [rank for rank in ranks if found_on[rank] == own]
    return {
        "total": len(ranks),
        "more": bool(hits.more and hits.scores[-1] >= min_score),
        "histogram": np.histogram(hits.scores, BINS, (0, 1))[0].tolist(),
        "coverage": _coverage_json(hits.coverage),
        "similar": [] if ranks or page else [each.word for each in state.index.similar_words(q)],
        "hits": [hit_json(hits[rank], pages) for rank in ranks[offset : offset + limit]],
    }


@router.get("/search/neighbour")
def neighbour(
    state: State,
    q: str,
    page: str,
    box: str = "",
    step: int = 1,
    min_score: Score = MIN_SCORE,
    order: Order = "score",
    folder: str = "",
) -> dict[str, Any]:
    """The hit `step` places on from the one whose `match_box` is `box`; or else the page's own first."""
    hits, pages = state.search(q, folder), state.pages
    ranks, found_on, own = _ranks(hits, min_score, order), hits.pages, pages.page(page)
    here = [place for place, rank in enumerate(ranks) if found_on[rank] == own]
    now = next((place for place in here if ",".join(map(str, hits[ranks[place]].match_box)) == box), None)
    place = (here or [0])[0] if now is None else now + step
    return {"hit": hit_json(hits[ranks[place % len(ranks)]], pages) if ranks else None}


@router.get("/search.csv")
def search_csv(state: State, q: str, min_score: Score = MIN_SCORE, folder: str = "") -> Response:
    """The same hits for a spreadsheet."""
    hits = state.search(q, folder)
    content = table.spreadsheet(hits[: int((hits.scores >= min_score).sum())], state.pages.name)
    return download(content, "text/csv", "hits.csv")


@router.get("/assistant")
def assistant(state: State, q: str) -> dict[str, Any]:
    """For a query of examples: the box that each snaps to, and what their letters may be."""
    readings = state.search(q).readings()
    return {
        "boxes": [state.index.snap(state.open_example(example)) for example in parse(q).like],
        "readings": [{"text": text, "probability": probability} for text, probability in readings],
    }


@router.get("/words")
def words(state: State, prefix: str = "", names: bool = False, limit: Rows = 50) -> list[dict[str, Any]]:
    """The collection's words, or its likely names and places, commonest first."""
    return [each.as_record() for each in state.index.words(prefix, names=names, limit=limit)]


@router.post("/uploads")
async def upload(state: State, request: Request) -> dict[str, str]:
    """The body is an image file. The answer is a query that searches by it."""
    return {"query": f"like:{await run_in_threadpool(state.upload, await request.body())}"}


@router.get("/pages")
def page_listing(
    state: State, folder: str = "", hard: bool = False, offset: Offset = 0, limit: Rows = 60
) -> dict[str, Any]:
    """In order; or only those that were hard to read, worst first."""
    pages = state.pages
    listed = pages.below(folder)
    if hard:
        listed = sorted((page for page in listed if page.is_hard), key=lambda page: page.searchable)
    return {"total": len(listed), "pages": [_page_json(page, pages) for page in listed[offset : offset + limit]]}


@router.get("/pages/{key}")
def page(state: State, key: str) -> dict[str, Any]:
    """One page with its best reading, and the pages around it."""
    pages = state.pages
    own = state.index.page(pages.page(key).key)
    place, scan = pages.places[key], own.state()
    return _page_json(own, pages) | {
        "place": place + 1,
        "is_missing": scan == "missing",
        "is_changed": scan == "changed",
        "before": [_page_json(other, pages) for other in pages.pages[max(place - NEIGHBOURS, 0) : place]],
        "after": [_page_json(other, pages) for other in pages.pages[place + 1 : place + 1 + NEIGHBOURS]],
        "lines": [
            [{"text": word.text, "box": word.box, "confidence": word.confidence} for word in line.words]
            for line in own.lines
        ],
    }
