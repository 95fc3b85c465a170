"""IIIF manifests and collections, in Presentation API 2 or 3. This module only parses."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias
from urllib.parse import urljoin

from inkgrep.sources.access import Source
from inkgrep.sources.entries import Entry, fields_from, page_file_name, scope_of, without_markup
from inkgrep.sources.json_values import as_list, dicts, positive
from inkgrep.sources.remote import WHOLE, Details, Reach, Remote, RemoteImage, Share, web_address

Node: TypeAlias = dict[str, Any]

# A canvas with a shorter side is a placeholder, on which no word could be told from the next.
SMALLEST_CANVAS = 100
OTHER_MEDIA = ("Sound", "Video", "MovingImage", "Text", "TextualBody", "ContentAsText", "Dataset", "Model")
# What libraries call the standard fields, in the languages of the shipped word lists.
SHELFMARK = re.compile(
    r"shelf ?(mark|locator|number)s?|class ?mark|call ?(number|no\.?)|reference (code|number)|cote|signatu+r"
    r"|signatura|segnatura|collocazione|cota"
)
DATE = re.compile(
    r"(dates?|datum|datierung|datering|datation|data|fecha|year|jahr)"
    r"( (statement|created|issued|of (origin|creation)))?"
    r"|(creation|publication|origin) date|created( published)?|entstehungszeit|erscheinungsjahr"
)
LINK = re.compile(r"(?i)link|homepage|permalink|purl|(item|persistent) (url|link)|available online")


def kind_of(node: Node) -> str:
    """Such as "Manifest" or "Collection", in either version."""
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]


def title_of(node: Node) -> str:
    return _text(node.get("label"))


def address_of(node: Any, base: str) -> str | None:
    """Its id, if that is a web address or is relative to `base`."""
    with suppress(ValueError):
        return web_address(urljoin(base, _id(node))) if _id(node) else None
    return None


def members_of(collection: Node) -> list[Node]:
    """Its manifests and collections, which may be there in full or only as references."""
    return _resources(collection, "items", "members", "collections", "manifests")


def is_embedded(member: Node) -> bool:
    """Whether a collection holds this member in full."""
    return bool(members_of(member) or dicts(member, "sequences"))


def further_parts(collection: Node, base: str) -> list[str]:
    """The addresses at which a collection goes on. Version 2 may split a long one into a linked list."""
    return [address for key in ("first", "next") if (address := address_of(collection.get(key), base))]


def canvases_of(manifest: Node, source: Source, base: str, reach: Reach) -> list[Entry]:
    """The canvases that have an image. `base` is the address that the manifest came from, or empty for a file."""
    # Further sequences show the same pages again, in another order or cut otherwise.
    sequences = dicts(manifest, "sequences")
    canvases = dicts(sequences[0], "canvases") if sequences else dicts(manifest, "items")
    own_id = address_of(manifest, base) or base or f"urn:manifest:{source.name}"
    common, entries, seen = _fields(manifest, base, own_id), [], Counter[str]()
    for position, canvas in enumerate(canvases, 1):
        width, height = positive(canvas.get("width")), positive(canvas.get("height"))
        if not (images := tuple(_images(canvas, base, width, height))):
            continue
        # What is laid over a picture of the whole page, such as an ultraviolet detail, would hide its writing.
        whole = [image for image in images if image.share == WHOLE and (image.url or image.service)]
        images = tuple(whole[:1]) or images
        size = (width, height) if min(width, height) >= SMALLEST_CANVAS else None
        id, label = _canvas_id(canvas, base) or f"{own_id}#canvas-{position}", title_of(canvas)
        seen[id] += 1
        details = Details(page_file_name(position, label), images, size, own_id, reach)
        page = Remote(id, scope_of(str(source) if base else (source.name, own_id), seen[id]), details.as_json())
        own = _described(canvas) | _link(canvas, base)
        own.pop("title", None)
        entries.append(Entry(page, source, position, common | own | {"label": label or str(position)}))
    return entries


def _resources(node: Node, *keys: str) -> list[Node]:
    """The objects under some keys. JSON-LD lets a bare id stand for one."""
    values = (value for key in keys for value in as_list(node.get(key)) if value != "rdf:nil")
    return [{"id": value} if isinstance(value, str) else value for value in values if isinstance(value, str | dict)]


def _id(node: Any) -> str:
    id = node.get("id") or node.get("@id") if isinstance(node, dict) else node
    return id.strip() if isinstance(id, str) and id.strip().isprintable() else ""


def _canvas_id(canvas: Node, base: str) -> str | None:
    """Its id if that is a URI, but never one that a program could take for a path."""
    return _id(canvas) if re.match(r"(?i)(?!file:)[a-z][a-z\d+-]+:", _id(canvas)) else address_of(canvas, base)


def _images(canvas: Node, base: str, width: int, height: int) -> Iterator[RemoteImage]:
    annotations = dicts(canvas, "images") or [each for page in dicts(canvas, "items") for each in dicts(page, "items")]
    for annotation in annotations:
        if "painting" in str(annotation.get("motivation") or "painting"):
            share = _share(annotation.get("target") or annotation.get("on"), width, height)
            bodies = (_image(body, base) for body in _resources(annotation, "body", "resource"))
            if share and (image := next(filter(None, bodies), None)):
                yield image._replace(share=share)


def _image(body: Node, base: str) -> RemoteImage | None:
    """The image that an annotation paints, or None for other media. Of a choice, such as of lightings, the default."""
    for keys in (("default", "items", "item"), ("source", "full")):
        body = next(iter(_resources(body, *keys)), body)
    if kind_of(body) in OTHER_MEDIA:
        return None
    services = (each for each in dicts(body, "service") if _is_image_service(each))
    service = next(filter(None, (address_of(each, base) for each in services)), None)
    # An image without a web address is kept too, so that its page is reported when it cannot be downloaded.
    url = address_of(body, base) or _id(body) or None
    return RemoteImage(url, service and service.removesuffix("/info.json").rstrip("/"))


def _is_image_service(service: Node) -> bool:
    about = " ".join(str(service.get(key, "")) for key in ("type", "@type", "profile", "@context")).strip()
    return not about or bool(re.search(r"ImageService|/image[/-]|level\d", about))


def _share(target: Any, width: int, height: int) -> Share | None:
    """The part of the canvas that a media fragment names; None if it lies outside."""
    box = re.search(r"xywh=(pixel:|percent:)?" + ",".join([r"(\d{1,9}(?:\.\d+)?)"] * 4), str(target))
    if not box or not (width and height):
        return WHOLE
    width, height = (100, 100) if box[1] == "percent:" else (width, height)
    x, y, across, down = map(float, box.groups()[1:])
    share = x / width, y / height, min((x + across) / width, 1), min((y + down) / height, 1)
    return share if share[0] < share[2] and share[1] < share[3] else None


def _fields(manifest: Node, base: str, own_id: str) -> dict[str, str]:
    general = [
        ("date", _text(manifest.get("navDate"))[: len("yyyy-mm-dd")]),
        ("description", _text(manifest.get("summary") or manifest.get("description"))),
        ("attribution", _text(manifest.get("attribution"))),
        ("rights", _text(manifest.get("rights") or manifest.get("license"))),
        ("link", web_address(own_id) or ""),
    ]
    described = _described(manifest)
    # The manifest's label is what viewers show as its title.
    titles = [("title", title_of(manifest) or described.get("title", ""))]
    if described.get("title") not in (None, titles[0][1]):
        titles.append(("other title", described["title"]))
    return fields_from(general) | described | fields_from(titles) | _link(manifest, base)


def _described(node: Node) -> dict[str, str]:
    """Its labelled values. The first that is a shelfmark, and the first that is a date, take those names."""
    pairs = dicts(node, "metadata", "requiredStatement")
    fields = fields_from((_text(pair.get("label")), _text(pair.get("value"))) for pair in pairs)
    for standard, names in (("shelfmark", SHELFMARK), ("date", DATE)):
        found = (name for name in fields if names.fullmatch(re.sub(r" ?\(.*\)", "", name)))
        if standard not in fields and (name := next(found, None)):
            fields[standard] = fields[name]
    if not web_address(fields.get("link", "")):
        fields.pop("link", None)
    return fields


def _link(node: Node, base: str) -> dict[str, str]:
    """Its page for people, as the field "link". Version 2 has no homepage, so many give it as a labelled value."""
    values = (str(each.get("value")) for each in dicts(node, "metadata") if LINK.fullmatch(_text(each.get("label"))))
    stated = [link[0] for value in values if (link := re.search(r"""https?://[^\s"'<>\\]+""", html.unescape(value)))]
    pages = [*as_list(node.get("homepage")), *stated, *as_list(node.get("related"))]
    return fields_from([("link", next(filter(None, (address_of(page, base) for page in pages)), ""))])


def _text(value: Any) -> str:
    """The text of a label or a value: in English if there is a choice of languages, or else in the first."""
    languages: dict[str, list[Any]] = {}
    for part in as_list(value):
        if not isinstance(part, dict):
            languages.setdefault("none", []).append(part)
        elif "@value" in part:
            languages.setdefault(str(part.get("@language", "none")), []).append(part["@value"])
        else:
            languages |= {language: as_list(texts) for language, texts in part.items() if language != "@type"}
    chosen = min(languages, key=lambda language: (language.partition("-")[0] != "en", language != "none"), default="")
    texts = (without_markup(str(text)) for text in languages.get(chosen, ()) if isinstance(text, str | int | float))
    return "; ".join(filter(None, texts))
