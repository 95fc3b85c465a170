"""IIIF Presentation 2.1 and Content Search 1.0, which Mirador and Universal Viewer read."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import quote, unquote, urlencode
from weakref import WeakKeyDictionary

from cachetools import cached
from fastapi import APIRouter, HTTPException, Request, Response

from inkgrep.page import Page
from inkgrep.sources.remote import Remote
from inkgrep.web import images
from inkgrep.web.images import linked_data
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State

router = APIRouter(prefix="/iiif")

PRESENTATION, SEARCH = ("http://iiif.io/api/presentation/2/context.json", "http://iiif.io/api/search/1/context.json")
HITS_A_PAGE = 100
# Content Search cannot say that an answer is partial, so a query with more hits in one volume is refused.
MOST_HITS = 100_000


@cached(WeakKeyDictionary(), key=lambda pages: pages)
def _volumes(pages: PageList) -> dict[str, list[Page]]:
    """Each multi-page file, and each folder with its single pages, by its full name."""
    books = {page.path for page in pages.pages if page.number > 1}
    volumes: dict[str, list[Page]] = {}
    for page in pages.pages:
        name = pages.full_name(page.path)
        volumes.setdefault(name if page.path in books else name.rpartition("/")[0], []).append(page)
    return volumes


@cached(WeakKeyDictionary(), key=lambda pages: pages)
def _archived(pages: PageList) -> dict[str, dict[str, Page]]:
    """The pages that came from IIIF, by their manifest's id and their canvas's, so each canvas has one."""
    manifests: dict[str, dict[str, Page]] = {}
    for page in pages.pages:
        if isinstance(canvas := page.path, Remote) and canvas.manifest:
            manifests.setdefault(_without_scheme(canvas.manifest), {}).setdefault(str(canvas), page)
    return manifests


def _without_scheme(id: str) -> str:
    """An id is the same with either scheme or none, and escaped or not, since proxies rewrite a path that holds one."""
    return re.sub("/+", "/", unquote(id)).removeprefix("http:/").removeprefix("https:/")


def _volume_name(pages: PageList, path: str) -> str:
    """From the end of an address, where "-" stands for the top folder."""
    top, _, below = path.partition("/")
    if top != "-" or (name := pages.resolve(below)) not in _volumes(pages):
        raise HTTPException(404, "there is no such folder or multi-page file in the index")
    return name


def _heading(request: Request, pages: PageList, name: str) -> dict[str, str]:
    """A volume goes by its title, if its first and last pages have the same."""
    first, last = (_volumes(pages)[name][end].metadata.get("title") for end in (0, -1))
    label = (
        first if first and first == last else pages.title if name == pages.root else name.removeprefix(f"{pages.root}/")
    )
    return {"@id": f"{request.base_url}iiif/manifest/-/{quote(name)}", "@type": "sc:Manifest", "label": _plain(label)}


def _plain(text: str) -> str:
    """Viewers take a value that starts with "<" for HTML, and many take any value for it."""
    return f"<span>{escape(text, quote=False)}</span>" if "<" in text else text


def _described(fields: Mapping[str, str]) -> dict[str, Any]:
    """Catalogue data as the properties of a manifest or a canvas."""
    metadata = [{"label": _plain(name.capitalize()), "value": _plain(value)} for name, value in fields.items()]
    is_linked = fields.get("link", "").startswith(("http://", "https://"))
    return ({"metadata": metadata} if metadata else {}) | ({"related": fields["link"]} if is_linked else {})


def _canvas_id(request: Request, page: Page) -> str:
    """A page that came from IIIF keeps the archive's id, so that annotations on it hold in both manifests."""
    is_canvas = isinstance(page.path, Remote) and page.path.manifest
    return str(page.path) if is_canvas else f"{request.base_url}iiif/canvas/{page.key}"


def _canvas(request: Request, page: Page, label: str, fields: Mapping[str, str]) -> dict[str, Any]:
    """The canvas has the page's size, in which boxes are given, and its picture the largest size that is served."""
    id, image = _canvas_id(request, page), images.service_id(request, page.key)
    width, height = images.largest(page.size)
    picture = {
        "@id": f"{image}/full/{'full' if (width, height) == page.size else f'{width},{height}'}/0/default.jpg",
        "@type": "dctypes:Image",
        "format": "image/jpeg",
        "width": width,
        "height": height,
        "service": {"@context": images.CONTEXT, "@id": image, "profile": images.PROFILE},
    }
    return {
        "@id": id,
        "@type": "sc:Canvas",
        "label": _plain(label),
        "width": page.size[0],
        "height": page.size[1],
        **_described(fields),
        "images": [{"@type": "oa:Annotation", "motivation": "sc:painting", "on": id, "resource": picture}],
    }


@router.get("/collection")
def collection(state: State, request: Request) -> Response:
    pages = state.pages
    document = {
        "@context": PRESENTATION,
        "@id": str(request.url),
        "@type": "sc:Collection",
        "label": _plain(pages.title or ", ".join(pages.collections)),
        "manifests": [_heading(request, pages, name) for name in _volumes(pages)],
    }
    return linked_data(request, document)


@router.get("/manifest/{name:path}")
def manifest(state: State, request: Request, name: str) -> Response:
    """The catalogue data that all its pages share is the manifest's, and the rest is their canvases'."""
    pages = state.pages
    volume = _volumes(pages)[name := _volume_name(pages, name)]
    shared = {
        field: value
        for field, value in volume[0].metadata.items()
        if field != "label" and all(page.metadata.get(field) == value for page in volume)
    }

    def canvas(page: Page) -> dict[str, Any]:
        own = {field: value for field, value in page.metadata.items() if field not in shared}
        scan = pages.full_name(page.path)
        label = own.pop("label", None) or (str(page.number) if name == scan else scan.rpartition("/")[2])
        return _canvas(request, page, label, own)

    document = {
        "@context": PRESENTATION,
        **_heading(request, pages, name),
        **_described(shared),
        "service": {
            "@context": SEARCH,
            "@id": f"{request.base_url}iiif/search/-/{quote(name)}",
            "profile": "http://iiif.io/api/search/1/search",
        },
        "sequences": [{"@type": "sc:Sequence", "canvases": list(map(canvas, volume))}],
    }
    return linked_data(request, document)


def _searched(pages: PageList, path: str) -> list[Page]:
    """The pages of one of our volumes, or of an archive's manifest, which is named by its own id."""
    if path.partition("/")[0] == "-":
        return _volumes(pages)[_volume_name(pages, path)]
    if (canvases := _archived(pages).get(_without_scheme(path))) is None:
        raise HTTPException(404, "no manifest with that id has been indexed")
    return list(canvases.values())


@router.get("/search/{name:path}")
def search(state: State, request: Request, name: str, q: str = "", page: int = 0) -> Response:
    """Viewers list hits by page and show no scores, so only those above the default threshold are given."""
    volume, page = {each.key: each for each in _searched(state.pages, name)}, max(page, 0)
    found: Sequence[int] = []
    if q.strip():
        hits = state.index.search(q, limit=MOST_HITS, within=volume.values(), open_example=state.open_example)
        if hits.notices:
            raise HTTPException(400, "; ".join(hits.notices))
        if hits.more:
            raise HTTPException(400, f"that query has more than {MOST_HITS:,} hits here: make it more specific")
        found = hits.in_page_order()
    annotations, groups = [], []
    for rank in found[page * HITS_A_PAGE :][:HITS_A_PAGE]:
        hit, ids = hits[rank], []
        for box in (hit.match_box, *hit.continued):
            place = ",".join(map(str, box))
            ids.append(f"{request.base_url}iiif/annotation/{hit.page_key}/{place}")
            text = {"@type": "cnt:ContentAsText", "chars": escape(hit.text, quote=False)}
            target = f"{_canvas_id(request, volume[hit.page_key])}#xywh={place}"
            annotations.append(
                {"@id": ids[-1], "@type": "oa:Annotation", "motivation": "sc:painting", "resource": text, "on": target}
            )
        # Viewers put these into their pages as HTML.
        before, match, after = (escape(part, quote=False) for part in hit.context_parts())
        groups.append({"@type": "search:Hit", "annotations": ids, "match": match, "before": before, "after": after})

    # The request's own URL has its path unescaped, which a name with a space or a question mark would not survive.
    service = f"{request.base_url}iiif/search/{quote(name)}"

    def address(number: int) -> str:
        return f"{service}?{urlencode({**request.query_params, 'page': number})}"

    last = max(len(found) - 1, 0) // HITS_A_PAGE
    layer = {"@type": "sc:Layer", "total": len(found), "first": address(0), "last": address(last)}
    if ignored := [name for name in ("motivation", "date", "user") if name in request.query_params]:
        layer["ignored"] = ignored
    document = {
        "@context": [PRESENTATION, SEARCH],
        "@id": f"{service}?{request.query_params}",
        "@type": "sc:AnnotationList",
        "within": layer,
        "startIndex": page * HITS_A_PAGE,
        **({"next": address(page + 1)} if page < last else {}),
        **({"prev": address(page - 1)} if page else {}),
        "resources": annotations,
        "hits": groups,
    }
    return linked_data(request, document)
