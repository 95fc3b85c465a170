"""The JSON API for the page viewer and the assistant."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from inkgrep.search.query.parser import parse
from inkgrep.web.api import hit_json, page_json
from inkgrep.web.searches import Asked
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

NEIGHBOURS = 4


@router.get("/search/neighbour")
def neighbour(state: State, asked: Asked, page: str, box: str = "", step: int = 1) -> dict[str, Any]:
    """The hit `step` places on from the one whose `match_box` is `box`; or else the page's own first."""
    hits, ranks, pages = asked.hits, asked.ranks, state.pages
    found_on, own = hits.pages, pages.page(page)
    here = [place for place, rank in enumerate(ranks) if found_on[rank] == own]
    now = next((place for place in here if ",".join(map(str, hits[ranks[place]].match_box)) == box), None)
    place = (here or [0])[0] if now is None else now + step
    return {"hit": hit_json(hits[ranks[place % len(ranks)]], pages) if ranks else None}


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


@router.get("/pages/{key}")
def page(state: State, key: str) -> dict[str, Any]:
    """One page with its best reading, and the pages around it."""
    pages = state.pages
    own = state.index.page(pages.page(key).key)
    place, scan = pages.places[key], own.state()
    return page_json(own, pages) | {
        "place": place + 1,
        "is_missing": scan == "missing",
        "is_changed": scan == "changed",
        "before": [page_json(other, pages) for other in pages.pages[max(place - NEIGHBOURS, 0) : place]],
        "after": [page_json(other, pages) for other in pages.pages[place + 1 : place + 1 + NEIGHBOURS]],
        "lines": [
            [{"text": word.text, "box": word.box, "confidence": word.confidence} for word in line.words]
            for line in own.lines
        ],
    }
