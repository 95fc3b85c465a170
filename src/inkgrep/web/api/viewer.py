"""The JSON API for the page viewer, the assistant and uploaded pictures."""

import io
from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from PIL.Image import Image

from inkgrep.hit import Hit
from inkgrep.numeric.boxes import SAME_PLACE, overlap
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example
from inkgrep.web.api.inline_crops import CropWidth, inline_crops
from inkgrep.web.api.page_text import text_json
from inkgrep.web.api.parameters import Limit, Offset, Search
from inkgrep.web.api.serialisers import histogram_json, hit_json, match_json, page_json
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

# So many pages before a page, and after it, are shown beside it.
NEIGHBOURS = 4


@router.get("/search/neighbour")
def neighbour(
    state: State,
    search: Search,
    page: str,
    box: Annotated[str, Query(pattern=r"^(-?\d{1,9}(,-?\d{1,9}){3})?$")] = "",
    step: int = 1,
    after: Annotated[int | None, Query(ge=1, description="The `number` of the hit that was seen last.")] = None,
) -> dict[str, Any]:
    """The hit `step` positions on from the one in `box`, with its `number` in the list, from 1.

    With no hit in `box`, steps go on from hit number `after`; or, in page order, from the page.
    """
    pages, ranks, found_on = state.pages, search.ordered().ranks, search.hits.pages
    total = len(ranks)
    answer = {"hit": None, "number": None, "total": total, "more": search.is_cut_short, "has_wrapped": False}
    shown = pages.page(page)
    on_page = [position for position, rank in enumerate(ranks) if found_on[rank] == shown]
    current = _position_at(box, {position: search.hits[ranks[position]] for position in on_page}) if box else None
    if not total or (current is None and not step):
        return answer
    if current is None and after and (search.order == "score" or after - 1 in on_page):
        current = after - 1
    if current is not None:
        position = current + step
    elif search.order == "score":
        position = on_page[0] if on_page else 0
    elif on_page:
        position = on_page[0 if step > 0 else -1]
    else:
        page_positions = [pages.positions.get(found_on[rank].key, 0) for rank in ranks]
        position = bisect_left(page_positions, pages.positions[page]) - (step < 0)
    hit = hit_json(search.hits[ranks[position % total]], pages)
    return answer | {"hit": hit, "number": position % total + 1, "has_wrapped": not 0 <= position < total}


def _position_at(box: str, hits: Mapping[int, Hit]) -> int | None:
    """Which of some hits, by their positions, lies at `box`. A hit's boxes move a little once it is corrected."""
    x, y, width, height = map(int, box.split(","))
    wanted = x, y, width, height
    fits = {position: max(overlap(wanted, hit.match_box), overlap(wanted, hit.box)) for position, hit in hits.items()}
    return max((position for position in fits if fits[position] >= SAME_PLACE), key=fits.__getitem__, default=None)


@router.get("/assistant")
def assistant(state: State, q: str) -> dict[str, Any]:
    """For a query of examples: the box that each snaps to, and what their letters may be."""
    readings = state.search(q).readings()
    return {
        "boxes": [state.library.snap(state.open_example(example)) for example in parse(q).like],
        "readings": [{"text": text, "probability": probability} for text, probability in readings],
    }


@router.get("/assistant/matches")
def matches(
    state: State, search: Search, offset: Offset = 0, limit: Limit = 20, crop_width: CropWidth = 0
) -> dict[str, Any]:
    """The hits as the assistant shows them: with their words' crops, and none on missing scans."""
    hits, pages = search.hits, state.pages
    strong = (hits[rank] for rank in range(int((hits.scores >= search.min_score).sum())))
    present = (hit for hit in strong if hit.record.file.exists())
    shown = list(islice(present, min(offset + limit, len(hits))))[offset:]
    crops = inline_crops([(hit, [hit.box]) for hit in shown], crop_width)
    listed = [match_json(hit, pages) | {"crops": own} for hit, own in zip(shown, crops, strict=True)]
    return {"histogram": histogram_json(hits), "hits": listed}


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
    own = state.library.page(pages.page(key).key)
    position, scan = pages.positions[key], own.state()
    return (
        page_json(own, pages)
        | text_json(own)
        | {
            "place": position + 1,
            "citation": own.citation,
            "is_missing": scan == "missing",
            "is_changed": scan == "changed",
            "before": [page_json(other, pages) for other in pages.pages[max(position - NEIGHBOURS, 0) : position]],
            "after": [page_json(other, pages) for other in pages.pages[position + 1 : position + 1 + NEIGHBOURS]],
        }
    )
