"""The JSON API for searching and browsing. docs/web.md describes it."""

from collections import Counter
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from inkgrep.export import table
from inkgrep.hit import Hit
from inkgrep.hits import Hits
from inkgrep.index import MIN_SCORE
from inkgrep.search.query.parser import parse
from inkgrep.web.state import Leaf, PageList, State

router = APIRouter(prefix="/api")

BINS, MOST_ROWS = 25, 500
Score = Annotated[float, Query(ge=0, le=1)]
Rows = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Order = Literal["score", "page"]
Offset = Annotated[int, Query(ge=0)]


def hit_json(hit: Hit, shelf: PageList) -> dict[str, Any]:
    more = {name: getattr(hit, name) for name in ("page_key", "context_box", "turns")}
    known = hit.page_key in shelf.places
    return (
        hit.as_record()
        | more
        | {
            "page": shelf.name(hit.page),
            "context_parts": hit.context_parts(),
            "doubtful": known and shelf.leaf(hit.page_key).is_doubtful,
        }
    )


def _ranks(hits: Hits, min_score: float, order: Order) -> list[int]:
    count = int((hits.scores >= min_score).sum())
    return [rank for rank in hits.in_page_order() if rank < count] if order == "page" else list(range(count))


def _leaf_json(leaf: Leaf) -> dict[str, Any]:
    return {
        "key": leaf.page.key,
        "page": leaf.name,
        "page_number": leaf.page.number,
        "page_size": leaf.size,
        "doubtful": leaf.is_doubtful,
    }


def download(content: bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/status")
def status(state: State) -> dict[str, Any]:
    """The collection's size and folders, and how far indexing has come."""
    shelf, run = state.shelf, state.indexing
    return {
        "name": shelf.root.name,
        "pages": len(shelf.leaves),
        "doubtful_pages": sum(leaf.is_doubtful for leaf in shelf.leaves),
        "folders": Counter(leaf.folder for leaf in shelf.leaves),
        "writable": state.policy.is_writable,
        "min_score": MIN_SCORE,
        "indexing": {"files": run.files, "files_done": run.files_done} if run and state.is_indexing else None,
        "skipped": {shelf.name(path.absolute()): cause for path, cause in (run.skipped.copy() if run else {}).items()},
        "failure": state.failure,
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
    hits, shelf = state.search(q, folder), state.shelf
    if page and hits.more and "like:" not in q:
        hits = state.search(q, shelf.leaf(page).name)
    ranks = _ranks(hits, min_score, order)
    if page:
        pages, own = hits.pages, shelf.leaf(page).page
        ranks = [rank for rank in ranks if pages[rank] == own]
    return {
        "total": len(ranks),
        "more": bool(hits.more and hits.scores[-1] >= min_score),
        "histogram": np.histogram(hits.scores, BINS, (0, 1))[0].tolist(),
        "hits": [hit_json(hits[rank], shelf) for rank in ranks[offset : offset + limit]],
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
    hits, shelf = state.search(q, folder), state.shelf
    ranks, pages, own = _ranks(hits, min_score, order), hits.pages, shelf.leaf(page).page
    here = [place for place, rank in enumerate(ranks) if pages[rank] == own]
    now = next((place for place in here if ",".join(map(str, hits[ranks[place]].match_box)) == box), None)
    place = (here or [0])[0] if now is None else now + step
    return {"hit": hit_json(hits[ranks[place % len(ranks)]], shelf) if ranks else None}


@router.get("/search.csv")
def search_csv(state: State, q: str, min_score: Score = MIN_SCORE, folder: str = "") -> Response:
    """The same hits for a spreadsheet."""
    hits = state.search(q, folder)
    content = table.spreadsheet(hits[: int((hits.scores >= min_score).sum())], state.shelf.name)
    return download(content, "text/csv", "hits.csv")


@router.get("/assistant")
def assistant(state: State, q: str) -> dict[str, Any]:
    """For a query of examples: the box that each snaps to, and what their letters may be."""
    readings = state.search(q).readings()
    return {
        "boxes": [state.index.snap(state.open_example(example)) for example in parse(q).like],
        "readings": [{"text": text, "probability": probability} for text, probability in readings],
    }


@router.post("/uploads")
async def upload(state: State, request: Request) -> dict[str, str]:
    """The body is an image file. The answer is a query that searches by it."""
    return {"query": f"like:{await run_in_threadpool(state.upload, await request.body())}"}


@router.get("/pages")
def pages(state: State, folder: str = "", offset: Offset = 0, limit: Rows = 60) -> dict[str, Any]:
    leaves = state.shelf.below(folder)
    return {"total": len(leaves), "pages": [_leaf_json(leaf) for leaf in leaves[offset : offset + limit]]}


@router.get("/pages/{key}")
def page(state: State, key: str) -> dict[str, Any]:
    """One page with its best reading, and the pages around it."""
    shelf, snapshot = state.shelf, state.index.snapshot()
    leaf, place = shelf.leaf(key), shelf.places[key]
    found = snapshot.shard.find(leaf.page.id)
    lines = snapshot.annotations.page_transcripts(found) if found else []
    return _leaf_json(leaf) | {
        "place": place + 1,
        "is_missing": not leaf.page.path.is_file(),
        "before": [_leaf_json(other) for other in shelf.leaves[max(place - 4, 0) : place]],
        "after": [_leaf_json(other) for other in shelf.leaves[place + 1 : place + 5]],
        "lines": [
            [{"text": word.text, "box": word.box, "confidence": word.confidence} for word in line.tokens(leaf.size)]
            for line in lines
        ],
    }
