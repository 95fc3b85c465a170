"""METS files: the pages of a work in order, each with its images from best to worst, and its MODS record."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from lxml import etree

from inkgrep.errors import ScanError
from inkgrep.sources.entries import fields_from, plain
from inkgrep.sources.folders import SUFFIXES
from inkgrep.sources.json_values import positive
from inkgrep.sources.remote import web_address

HREF = "{http://www.w3.org/1999/xlink}href"
# A file group's rank is that of the first pattern found in its USE. The names are the DFG Viewer's and OCR-D's.
RANKS = (
    (r"thumb|preview|teaser|icon", 6),
    (r"\bmin\b|small|low", 5),
    (r"\b(bin|crop|deskew|despeck|dewarp|denoise|seg)|bitonal", 4),
    (r"master|original|archiv|preserv|\bocr d img$", 0),
    (r"max|high|large|full", 1),
    (r"default|medium|reference|access", 3),
    ("", 2),
)
USABLE_RANK = 4
"""Images of a worse rank are too small to read."""
_MODS_FIELDS = {
    "title": "titleInfo/title",
    "subtitle": "titleInfo/subTitle",
    "shelfmark": "location//shelfLocator",
    "repository": "location/physicalLocation",
    "place": "originInfo/place/placeTerm",
    "publisher": "originInfo/publisher",
    "language": "language/languageTerm",
    "genre": "genre",
    "subject": "subject/*",
    "classification": "classification",
    "extent": "physicalDescription/extent",
    "abstract": "abstract",
    "part": "part/detail/number",
    "identifier": "identifier",
    "rights": "accessCondition",
}


class MetsImage(NamedTuple):
    rank: int
    href: str


@dataclass(frozen=True)
class MetsPage:
    images: list[MetsImage]
    """The best first."""
    fields: dict[str, str]


def looks_like_mets(start: bytes) -> bool:
    """By the first bytes of a file. The record may be wrapped, as in an answer of OAI-PMH."""
    return bool(re.search(rb"<(\w+:)?mets[\s>]", start.replace(b"\0", b"")))


def read_mets(content: bytes) -> list[MetsPage]:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ScanError(f"it is not valid XML: {error.msg}") from error
    images = {file.get("ID"): own for file in root.iter("{*}file") if (own := list(_images(file)))}
    # The physical map comes first, and a logical one serves only if there is none.
    maps = sorted(root.iter("{*}structMap"), key=lambda each: (each.get("TYPE") or "").lower() != "physical")
    common = _record(root)
    for structure in maps:
        divisions = [each for each in structure.iter("{*}div") if _files(each) & images.keys()]
        # Some give the whole work a picture of its own.
        pages = [each for each in divisions if (each.get("TYPE") or "").lower() == "page"] or divisions
        orders = [positive(each.get("ORDER", "")) or (0 if each.get("ORDER") == "0" else None) for each in pages]
        if None not in orders and len(set(orders)) == len(orders):
            pages.sort(key=lambda each: positive(each.get("ORDER")))
        if pages:
            return [
                MetsPage(
                    sorted(image for id in _files(page) & images.keys() for image in images[id]),
                    common | _page_fields(page, position),
                )
                for position, page in enumerate(pages, 1)
            ]
    best = min((image.rank for own in images.values() for image in own), default=0)
    unmapped = [own for own in images.values() if own[0].rank == best]
    return [MetsPage(own, common | {"label": str(position)}) for position, own in enumerate(unmapped, 1)]


def _images(file: Any) -> Iterator[MetsImage]:
    use = " ".join(filter(None, (each.get("USE") for each in (file, *file.iterancestors("{*}fileGrp")))))
    rank = next(rank for pattern, rank in RANKS if re.search(pattern, re.sub(r"[\W_]", " ", use.lower())))
    media_type = (file.get("MIMETYPE") or "").lower()
    for href in filter(None, (place.get(HREF) or place.get("href") for place in file.iterfind("{*}FLocat"))):
        if media_type.startswith("image/") or href.lower().strip().endswith(tuple(SUFFIXES - {".pdf"})):
            yield MetsImage(rank, href.strip())


def _files(division: Any) -> set[str]:
    return {each.get("FILEID") for pointer in division.iterfind("{*}fptr") for each in pointer.iter("{*}*")}


def _page_fields(page: Any, position: int) -> dict[str, str]:
    labels = (plain(page.get(name) or "").strip("- ") for name in ("ORDERLABEL", "LABEL"))
    link = next(filter(None, map(web_address, (page.get("CONTENTIDS") or "").split())), "")
    return fields_from([("label", next(filter(None, labels), str(position))), ("link", link)])


def _record(root: Any) -> dict[str, str]:
    """The MODS of the whole work, which is the first that a map refers to."""
    records = {each.get("ID"): mods for each in root.iter("{*}dmdSec") for mods in list(each.iter("{*}mods"))[:1]}
    logical = sorted(root.iter("{*}structMap"), key=lambda each: (each.get("TYPE") or "").lower() != "logical")
    ids = (id for structure in logical for each in structure.iter("{*}div") for id in each.get("DMDID", "").split())
    mods = next((records[id] for id in (*ids, *records) if id in records), None)
    labels = [each.get("LABEL") for each in (*root.iter("{*}mets"), *root.iterfind(".//{*}structMap/{*}div"))]
    links = [each.text or "" for each in root.iter("{*}presentation")]
    fields = fields_from([("title", plain(next(filter(None, labels), "")))])
    if mods is not None:
        # What is said of the scanning, and other titles, would pass for the work's own date, place and title.
        for each in mods.findall("{*}originInfo") + mods.findall("{*}titleInfo[@type]"):
            is_scanning = each.get("eventType") == "digitization" or "[Electronic ed.]" in _all(each, "edition")
            if is_scanning or (each.get("type") and len(mods.findall("{*}titleInfo")) > 1):
                mods.remove(each)
        fields |= fields_from(_mods_fields(mods))
        links = [*_all(mods, "identifier[@type='purl']"), *_all(mods, "location/url"), *links]
    return fields | fields_from([("link", next(filter(None, map(web_address, links)), ""))])


def _mods_fields(mods: Any) -> Iterator[tuple[str, str]]:
    yield from ((name, text) for name, path in _MODS_FIELDS.items() for text in _all(mods, path))
    if not _all(mods, "titleInfo/title"):
        yield from (("title", text) for text in _all(mods, "relatedItem[@type='host']/titleInfo/title"))
    for name in mods.iterfind("{*}name"):
        yield "name", ", ".join(_all(name, "displayForm") or _all(name, "namePart"))
    for kind in ("dateCreated", "dateIssued", "dateOther"):
        if dates := _all(mods, f"originInfo/{kind}"):
            start, end = (_all(mods, f"originInfo/{kind}[@point='{point}']") for point in ("start", "end"))
            yield "date", f"{start[0]}/{end[0]}" if start and end else dates[0]
            break


def _all(element: Any, path: str) -> list[str]:
    """The texts at a path whose names may be in any namespace."""
    found = element.iterfind(re.sub(r"(^|/)(?=[\w*])", r"\1{*}", path))
    return [text for each in found if (text := plain(" ".join(each.itertext())))]
