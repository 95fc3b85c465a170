"""The IIIF Presentation API 2.1: a manifest for each volume, which Mirador and Universal Viewer read."""

from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from inkgrep.page import Page
from inkgrep.sources.remote import Remote
from inkgrep.web.iiif import images
from inkgrep.web.iiif.images import linked_data
from inkgrep.web.iiif.volumes import volume_name, volumes
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State

router = APIRouter(prefix="/iiif")

PRESENTATION = "http://iiif.io/api/presentation/2/context.json"
SEARCH = "http://iiif.io/api/search/1/context.json"


def _manifest_reference(request: Request, pages: PageList, name: str) -> dict[str, str]:
    """The id, type and label of a volume's manifest. The label is its title, if its first and last pages agree."""
    first, last = (volumes(pages)[name][end].metadata.get("title") for end in (0, -1))
    if first and first == last:
        label = first
    else:
        label = pages.title if name == pages.root else name.removeprefix(f"{pages.root}/")
    return {"@id": f"{request.base_url}iiif/manifest/-/{quote(name)}", "@type": "sc:Manifest", "label": _escaped(label)}


def _escaped(text: str) -> str:
    """Viewers take a value that starts with "<" for HTML, and many take any value for it."""
    return f"<span>{escape(text, quote=False)}</span>" if "<" in text else text


def _described(fields: Mapping[str, str]) -> dict[str, Any]:
    """Catalogue data as the properties of a manifest or a canvas."""
    metadata = [{"label": _escaped(name.capitalize()), "value": _escaped(value)} for name, value in fields.items()]
    is_linked = fields.get("link", "").startswith(("http://", "https://"))
    return ({"metadata": metadata} if metadata else {}) | ({"related": fields["link"]} if is_linked else {})


def canvas_id(request: Request, page: Page) -> str:
    """A page that came from IIIF keeps the archive's id, so that annotations on it hold in both manifests."""
    is_canvas = isinstance(page.path, Remote) and page.path.manifest
    return str(page.path) if is_canvas else f"{request.base_url}iiif/canvas/{page.key}"


def _canvas(request: Request, page: Page, label: str, fields: Mapping[str, str]) -> dict[str, Any]:
    """The canvas has the page's size, in which boxes are given, and its picture the largest size that is served."""
    id, image = canvas_id(request, page), images.service_id(request, page.key)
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
        "label": _escaped(label),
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
        "label": _escaped(pages.title or ", ".join(pages.collections)),
        "manifests": [_manifest_reference(request, pages, name) for name in volumes(pages)],
    }
    return linked_data(request, document)


@router.get("/manifest/{name:path}")
def manifest(state: State, request: Request, name: str) -> Response:
    """The catalogue data that all its pages share is the manifest's, and the rest is their canvases'."""
    pages = state.pages
    name = volume_name(pages, name)
    volume = volumes(pages)[name]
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
        **_manifest_reference(request, pages, name),
        **_described(shared),
        "service": {
            "@context": SEARCH,
            "@id": f"{request.base_url}iiif/search/-/{quote(name)}",
            "profile": "http://iiif.io/api/search/1/search",
        },
        "sequences": [{"@type": "sc:Sequence", "canvases": list(map(canvas, volume))}],
    }
    return linked_data(request, document)
