"""A scan as TEI P5: a facsimile of surfaces and zones, and a text whose page and line beginnings point into it."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from lxml import etree
from lxml.builder import ElementMaker

from inkgrep.export.description import PageLines, Region
from inkgrep.export.xml.markup import legal, point_list, serialised
from inkgrep.numeric.arrays import Points
from inkgrep.recognition.hyphenation import line_ends

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID, _LANGUAGE = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))
_T = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})


def tei_xml(name: str, pages: Sequence[tuple[PageLines, str]], metadata: Mapping[str, str] | None = None) -> bytes:
    """Each page comes with the path of its image from the XML's folder. `metadata` is the scan's catalogue data."""
    metadata = metadata or {}
    title = metadata.get("title", name)
    header = _T.teiHeader(
        _T.fileDesc(
            _T.titleStmt(_T.title(legal(title)), _T.respStmt(_T.resp("Automatic transcription"), _T.name("inkgrep"))),
            _T.publicationStmt(_T.p("Unpublished.")),
            _T.sourceDesc(_source(name, metadata)),
        )
    )
    facsimile, text = _T.facsimile(), _T.div()
    for page, image in pages:
        id = f"p{page.number}"
        facsimile.append(_surface(page, image, id))
        text.append(_T.pb(n=str(page.number), facs=f"#{id}"))
        text.extend([_block(region, page.language, f"{id}r{r}") for r, region in enumerate(page.regions, 1)])
    return serialised(_T.TEI(header, facsimile, _T.text(_T.body(text))))


def _source(name: str, metadata: Mapping[str, str]) -> etree._Element:
    tags = {"title": _T.title, "date": _T.date, "shelfmark": partial(_T.idno, type="shelfmark")}
    known = [tag(legal(metadata[field])) for field, tag in tags.items() if field in metadata]
    scan = f"The scan {legal(name)}."
    return _T.bibl(*known, _T.note(scan)) if known else _T.p(scan)


def _surface(page: PageLines, image: str, id: str) -> etree._Element:
    width, height = page.size
    url = Path(image).as_uri() if Path(image).is_absolute() else quote(os.fsencode(image))
    surface = _T.surface({_ID: id}, n=str(page.number), ulx="0", uly="0", lrx=str(width), lry=str(height))
    surface.append(_T.graphic(url=url, width=f"{width}px", height=f"{height}px"))
    for r, region in enumerate(page.regions, 1):
        zone = _zone(region.outline, "region", f"{id}r{r}")
        zone.extend([_zone(line.outline, "line", f"{id}r{r}l{k}") for k, line in enumerate(region.lines, 1)])
        surface.append(zone)
    return surface


def _zone(outline: Points, type: str, id: str) -> etree._Element:
    """With its bounding box too, which is all that many viewers read."""
    bounds = (f"{value:.0f}" for value in (*outline.min(axis=0), *outline.max(axis=0)))
    box = dict(zip(("ulx", "uly", "lrx", "lry"), bounds, strict=True))
    return _T.zone({_ID: id}, type=type, **box, points=point_list(outline))


def _block(region: Region, language: str | None, id: str) -> etree._Element:
    """A broken word has no white space in it, and its hyphens are marked as not dividing it."""
    parts: list[etree._Element | str] = []
    texts = [legal(line.text) for line in region.lines]
    for k, (text, ends) in enumerate(zip(texts, line_ends(texts, language), strict=True), 1):
        beginning = _T.lb(n=str(k), facs=f"#{id}l{k}")
        if ends.continued:
            beginning.set("break", "no")
        parts += [beginning] if ends.continued else ["\n", beginning]
        parts += [_T.pc(ends.repeated_hyphen, force="weak")] if ends.repeated_hyphen else []
        parts.append(text.removeprefix(ends.repeated_hyphen).removesuffix(ends.hyphen))
        parts += [_T.pc(ends.hyphen, force="weak")] if ends.hyphen else []
    return _T.ab({_LANGUAGE: language} if language else {}, *parts, "\n", facs=f"#{id}")
