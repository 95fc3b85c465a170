"""The IIIF Content Search API 1.0."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import APIRouter, HTTPException, Request, Response

from inkgrep.hit import Hit
from inkgrep.page import Page
from inkgrep.web.iiif.images import linked_data
from inkgrep.web.iiif.presentation import PRESENTATION, SEARCH, canvas_id
from inkgrep.web.iiif.volumes import pages_of
from inkgrep.web.state import AppState, State

router = APIRouter(prefix="/iiif")

HITS_A_PAGE = 100
# Content Search cannot say that an answer is partial, so a query with more hits in one volume is refused.
MOST_HITS = 100_000


@router.get("/search/{name:path}")
def search(state: State, request: Request, name: str, q: str = "", page: int = 0) -> Response:
    """Viewers list hits by page and show no scores, so only those above the default threshold are given."""
    volume, page = {each.key: each for each in pages_of(state.pages, name)}, max(page, 0)
    hits, total = _find(state, q, volume.values(), page * HITS_A_PAGE) if q.strip() else ([], 0)
    annotations = [_annotations(request, hit, volume[hit.page_key]) for hit in hits]
    # The request's own URL has its path unescaped, which a name with a space or a question mark would not survive.
    service = f"{request.base_url}iiif/search/{quote(name)}"

    def address(number: int) -> str:
        return f"{service}?{urlencode({**request.query_params, 'page': number})}"

    last = max(total - 1, 0) // HITS_A_PAGE
    layer = {"@type": "sc:Layer", "total": total, "first": address(0), "last": address(last)}
    if ignored := [parameter for parameter in ("motivation", "date", "user") if parameter in request.query_params]:
        layer["ignored"] = ignored
    document = {
        "@context": [PRESENTATION, SEARCH],
        "@id": f"{service}?{request.query_params}",
        "@type": "sc:AnnotationList",
        "within": layer,
        "startIndex": page * HITS_A_PAGE,
        **({"next": address(page + 1)} if page < last else {}),
        **({"prev": address(page - 1)} if page else {}),
        "resources": [annotation for group in annotations for annotation in group],
        "hits": list(map(_search_hit, hits, annotations)),
    }
    return linked_data(request, document)


def _find(state: AppState, query: str, within: Iterable[Page], start: int) -> tuple[list[Hit], int]:
    """One answer's hits in page order, from number `start` on, and the number of all."""
    hits = state.library.search(query, limit=MOST_HITS, within=within, open_example=state.open_example)
    if hits.notices:
        raise HTTPException(400, "; ".join(hits.notices))
    if hits.more:
        raise HTTPException(400, f"that query has more than {MOST_HITS:,} hits here: make it more specific")
    return [hits[rank] for rank in hits.in_page_order()[start : start + HITS_A_PAGE]], len(hits)


def _annotations(request: Request, hit: Hit, page: Page) -> list[dict[str, Any]]:
    """One for each line that the hit lies on."""
    regions = (",".join(map(str, box)) for box in (hit.match_box, *hit.continued))
    return [
        {
            "@id": f"{request.base_url}iiif/annotation/{hit.page_key}/{region}",
            "@type": "oa:Annotation",
            "motivation": "sc:painting",
            "resource": {"@type": "cnt:ContentAsText", "chars": escape(hit.text, quote=False)},
            "on": f"{canvas_id(request, page)}#xywh={region}",
        }
        for region in regions
    ]


def _search_hit(hit: Hit, annotations: Sequence[dict[str, Any]]) -> dict[str, Any]:
    # Viewers put these into their pages as HTML.
    before, match, after = (escape(part, quote=False) for part in hit.context_parts())
    ids = [annotation["@id"] for annotation in annotations]
    return {"@type": "search:Hit", "annotations": ids, "match": match, "before": before, "after": after}
