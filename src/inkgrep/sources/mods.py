"""Catalogue data from a MODS record."""

import re
from collections.abc import Iterator

from inkgrep.sources.entries import fields_from, without_markup
from inkgrep.sources.xml import Element

_FIELDS = {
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


def mods_fields(mods: Element) -> dict[str, str]:
    """The fields of the work itself. The elements about its scanning and its other titles are removed from `mods`."""
    for each in mods.findall("{*}originInfo"):
        if each.get("eventType") == "digitization" or "[Electronic ed.]" in _texts(each, "edition"):
            mods.remove(each)
    for each in mods.findall("{*}titleInfo[@type]"):
        if each.get("type") and len(mods.findall("{*}titleInfo")) > 1:
            mods.remove(each)
    return fields_from(_pairs(mods))


def mods_links(mods: Element) -> list[str]:
    """The work's addresses, the most lasting first."""
    return [*_texts(mods, "identifier[@type='purl']"), *_texts(mods, "location/url")]


def _pairs(mods: Element) -> Iterator[tuple[str, str]]:
    yield from ((name, text) for name, path in _FIELDS.items() for text in _texts(mods, path))
    if not _texts(mods, "titleInfo/title"):
        yield from (("title", text) for text in _texts(mods, "relatedItem[@type='host']/titleInfo/title"))
    for name in mods.iterfind("{*}name"):
        yield "name", ", ".join(_texts(name, "displayForm") or _texts(name, "namePart"))
    for kind in ("dateCreated", "dateIssued", "dateOther"):
        if dates := _texts(mods, f"originInfo/{kind}"):
            start, end = (_texts(mods, f"originInfo/{kind}[@point='{point}']") for point in ("start", "end"))
            yield "date", f"{start[0]}/{end[0]}" if start and end else dates[0]
            break


def _texts(element: Element, path: str) -> list[str]:
    """The texts at a path whose names may be in any namespace."""
    found = element.iterfind(re.sub(r"(^|/)(?=[\w*])", r"\1{*}", path))
    return [text for each in found if (text := without_markup(" ".join(each.itertext())))]
