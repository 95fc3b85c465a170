"""IIIF Presentation 2.1 and Content Search 1.0, which Mirador and Universal Viewer read."""

from html import escape
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request

from inkgrep.index import MIN_SCORE
from inkgrep.page import Page
from inkgrep.web import images
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State

router = APIRouter(prefix="/iiif")

PRESENTATION, SEARCH = ("http://iiif.io/api/presentation/2/context.json", "http://iiif.io/api/search/1/context.json")
HITS_A_PAGE = 100


def _volumes(pages: PageList) -> dict[str, list[Page]]:
    """Each multi-page file, and each folder with its single pages. The top folder is "-"."""
    books = {pages.name(page.path) for page in pages.pages if page.number > 1}
    volumes: dict[str, list[Page]] = {}
    for page in pages.pages:
        volumes.setdefault(
            f"-/{pages.name(page.path) if pages.name(page.path) in books else pages.folder(page)}".rstrip("/"), []
        ).append(page)
    return volumes


def _volume(pages: PageList, name: str) -> dict[str, Page]:
    if (volume := _volumes(pages).get(name)) is None:
        raise HTTPException(404, "there is no such folder or multi-page file in the index")
    return {page.key: page for page in volume}


def _heading(request: Request, pages: PageList, name: str) -> dict[str, str]:
    address = f"{request.base_url}iiif/manifest/{quote(name)}"
    return {"@id": address, "@type": "sc:Manifest", "label": name[2:] or pages.title}


def _canvas_id(request: Request, key: str) -> str:
    return f"{request.base_url}iiif/canvas/{key}"


@router.get("/collection")
def collection(state: State, request: Request) -> dict[str, Any]:
    pages = state.pages
    manifests = [_heading(request, pages, name) for name in _volumes(pages)]
    return {
        "@context": PRESENTATION,
        "@id": str(request.url),
        "@type": "sc:Collection",
        "label": pages.title,
        "manifests": manifests,
    }


@router.get("/manifest/{name:path}")
def manifest(state: State, request: Request, name: str) -> dict[str, Any]:
    def canvas(key: str, page: Page) -> dict[str, Any]:
        id, image, size = (
            _canvas_id(request, key),
            images.service_id(request, key),
            dict(zip(("width", "height"), page.size, strict=True)),
        )
        service = {"@context": images.CONTEXT, "@id": image, "profile": images.PROFILE}
        picture = {
            "@id": f"{image}/full/max/0/default.jpg",
            "@type": "dctypes:Image",
            "format": "image/jpeg",
            "service": service,
            **size,
        }
        painting = {"@type": "oa:Annotation", "motivation": "sc:painting", "on": id, "resource": picture}
        label = str(page.number) if name[2:] == pages.name(page.path) else pages.name(page.path).rpartition("/")[2]
        return {"@id": id, "@type": "sc:Canvas", "label": label, **size, "images": [painting]}

    pages = state.pages
    return {
        "@context": PRESENTATION,
        **_heading(request, pages, name),
        "service": {
            "@context": SEARCH,
            "@id": f"{request.base_url}iiif/search/{quote(name)}",
            "profile": "http://iiif.io/api/search/1/search",
        },
        "sequences": [{"@type": "sc:Sequence", "canvases": [canvas(*item) for item in _volume(pages, name).items()]}],
    }


@router.get("/search/{name:path}")
def search(state: State, request: Request, name: str, q: str = "", page: int = 0) -> dict[str, Any]:
    """Viewers list hits by page and show no scores, so only those above the default threshold are given."""
    volume, page = _volume(state.pages, name), max(page, 0)
    found = []
    if q.strip():
        hits = state.search(q, name[2:])
        found_on = hits.pages
        found = [
            rank for rank in hits.in_page_order() if hits.scores[rank] >= MIN_SCORE and found_on[rank].key in volume
        ]
    annotations, groups = [], []
    for rank in found[page * HITS_A_PAGE :][:HITS_A_PAGE]:
        hit, ids = hits[rank], []
        for box in (hit.match_box, *hit.continued):
            place = ",".join(map(str, box))
            ids.append(f"{request.base_url}iiif/annotation/{hit.page_key}/{place}")
            text = {"@type": "cnt:ContentAsText", "chars": escape(hit.text, quote=False)}
            target = f"{_canvas_id(request, hit.page_key)}#xywh={place}"
            annotations.append(
                {"@id": ids[-1], "@type": "oa:Annotation", "motivation": "sc:painting", "resource": text, "on": target}
            )
        # Viewers put these into their pages as HTML.
        before, match, after = (escape(part, quote=False) for part in hit.context_parts())
        groups.append({"@type": "search:Hit", "annotations": ids, "match": match, "before": before, "after": after})

    def address(number: int) -> str:
        return str(request.url.include_query_params(page=number))

    last = max(len(found) - 1, 0) // HITS_A_PAGE
    layer = {"@type": "sc:Layer", "total": len(found), "first": address(0), "last": address(last)}
    if ignored := [name for name in ("motivation", "date", "user") if name in request.query_params]:
        layer["ignored"] = ignored
    return {
        "@context": [PRESENTATION, SEARCH],
        "@id": str(request.url),
        "@type": "sc:AnnotationList",
        "within": layer,
        "startIndex": page * HITS_A_PAGE,
        **({"next": address(page + 1)} if page < last else {}),
        **({"prev": address(page - 1)} if page else {}),
        "resources": annotations,
        "hits": groups,
    }
