"""The JSON API for the page viewer, the assistant and uploaded pictures."""

import io
from bisect import bisect_left
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from PIL.Image import Image

from inkgrep.numeric.boxes import SAME_PLACE, overlap
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example
from inkgrep.web.api import hit_json, page_json
from inkgrep.web.page_text import text_json
from inkgrep.web.searches import Asked, Search
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

NEIGHBOURS = 4


@router.get("/search/neighbour")
def neighbour(
    state: State,
    asked: Asked,
    page: str,
    box: Annotated[str, Query(pattern=r"^(-?\d{1,9}(,-?\d{1,9}){3})?$")] = "",
    step: int = 1,
    after: Annotated[int | None, Query(ge=1, description="The `number` of the hit that was seen last.")] = None,
) -> dict[str, Any]:
    """The hit `step` places on from the one in `box`, with its `number` in the list, from 1.

    With no hit in `box`, steps go on from hit number `after`; or, in page order, from the page.
    """
    own, total = state.pages.page(page), len(asked.ranks)
    more = bool(asked.hits.more and asked.hits.scores[-1] >= asked.min_score)
    answer = {"hit": None, "number": None, "total": total, "more": more, "has_wrapped": False}
    found_on = asked.hits.pages
    here = [place for place, rank in enumerate(asked.ranks) if found_on[rank] == own]
    now = _place_in(box, here, asked)
    if not total or (now is None and not step):
        return answer
    if now is None and after and (asked.order == "score" or after - 1 in here):
        now = after - 1
    if now is not None:
        place = now + step
    elif asked.order == "score":
        place = here[0] if here else 0
    elif here:
        place = here[0 if step > 0 else -1]
    else:
        places = state.pages.places
        place = bisect_left(asked.ranks, places[page], key=lambda rank: places.get(found_on[rank].key, 0)) - (step < 0)
    hit = hit_json(asked.hits[asked.ranks[place % total]], state.pages)
    return answer | {"hit": hit, "number": place % total + 1, "has_wrapped": not 0 <= place < total}


def _place_in(box: str, places: Sequence[int], asked: Search) -> int | None:
    """Which of some places of the list has its hit in `box`. A hit's boxes move a little once it is corrected."""
    if not box:
        return None
    x, y, width, height = map(int, box.split(","))
    hits = {place: asked.hits[asked.ranks[place]] for place in places}
    fits = {
        place: max(overlap((x, y, width, height), own) for own in (hit.match_box, hit.box))
        for place, hit in hits.items()
    }
    return max((place for place in places if fits[place] >= SAME_PLACE), key=fits.__getitem__, default=None)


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


@router.get("/uploads/{name}")
def uploaded(state: State, name: str) -> Response:
    """An uploaded picture as the search sees it."""
    if not isinstance(picture := state.open_example(Example(name)).image, Image):
        raise HTTPException(404, "there is no such picture")
    picture.save(file := io.BytesIO(), "PNG")
    return Response(file.getvalue(), media_type="image/png")


@router.get("/pages/{key}")
def page(state: State, key: str) -> dict[str, Any]:
    """One page with its text, and the pages around it."""
    pages = state.pages
    own = state.index.page(pages.page(key).key)
    place, scan = pages.places[key], own.state()
    return (
        page_json(own, pages)
        | text_json(own)
        | {
            "place": place + 1,
            "citation": own.citation,
            "is_missing": scan == "missing",
            "is_changed": scan == "changed",
            "before": [page_json(other, pages) for other in pages.pages[max(place - NEIGHBOURS, 0) : place]],
            "after": [page_json(other, pages) for other in pages.pages[place + 1 : place + 1 + NEIGHBOURS]],
        }
    )
