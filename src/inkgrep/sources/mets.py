"""Parsing METS files: the pages of a work in order, each with its images from best to worst and its catalogue data."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from inkgrep.errors import ScanError
from inkgrep.sources.entries import fields_from, without_markup
from inkgrep.sources.folders import SUFFIXES
from inkgrep.sources.mods import mods_fields, mods_links
from inkgrep.sources.remote import web_address
from inkgrep.sources.xml import Element, parse_xml

HREF = "{http://www.w3.org/1999/xlink}href"
IMAGE_SUFFIXES = tuple(SUFFIXES - {".pdf"})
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


class MetsImage(NamedTuple):
    rank: int
    href: str


@dataclass(frozen=True)
class MetsPage:
    images: list[MetsImage]
    """The best first."""
    fields: dict[str, str]


class _Series(NamedTuple):
    """Two files of one series show different pages. Two of different series may be versions of one page."""

    rank: int
    use: str
    format: str


class _File(NamedTuple):
    series: _Series
    hrefs: list[str]


def read_mets(content: bytes) -> list[MetsPage]:
    try:
        root = parse_xml(content)
    except etree.XMLSyntaxError as error:
        raise ScanError(f"it is not valid XML: {error.msg}") from error
    if (count := len(list(root.iter("{*}fileSec")))) > 1:
        raise ScanError(f"it holds the records of {count} works: give each its own METS file")
    files, common, pages = _image_files(root), _work_fields(root), []
    # The physical map comes first, and a logical one serves only if there is none.
    divisions = next(filter(None, (_page_divisions(each, files) for each in _maps(root, first="physical"))), [])
    for division in divisions:
        own = _pages_among(_files_of(division, files))
        fields = _page_fields(division) if len(own) == 1 or _type(division) == "page" else {}
        pages += [(_images(versions), fields) for versions in own]
    if not divisions:
        pages = [(_images([file]), {}) for file in _best(list(files.values()))]
    return [MetsPage(images, common | {"label": str(k)} | fields) for k, (images, fields) in enumerate(pages, 1)]


def _image_files(root: Element) -> dict[str, _File]:
    """By their ids."""
    files = {}
    for file in root.iter("{*}file"):
        media_type = (file.get("MIMETYPE") or "").lower()
        hrefs = [(place.get(HREF) or place.get("href") or "").strip() for place in file.iterfind("{*}FLocat")]
        hrefs = [h for h in hrefs if h and (media_type.startswith("image/") or h.lower().endswith(IMAGE_SUFFIXES))]
        if hrefs:
            use = " ".join(filter(None, (each.get("USE") for each in (file, *file.iterancestors("{*}fileGrp")))))
            rank = next(rank for pattern, rank in RANKS if re.search(pattern, re.sub(r"[\W_]", " ", use.lower())))
            format = media_type or posixpath.splitext(hrefs[0])[1].lower()
            files[file.get("ID")] = _File(_Series(rank, use, format), hrefs)
    return files


def _maps(root: Element, first: str) -> list[Element]:
    return sorted(root.iter("{*}structMap"), key=lambda each: _type(each) != first)


def _type(element: Element) -> str:
    return (element.get("TYPE") or "").lower()


def _page_divisions(structure: Element, files: Mapping[str, _File]) -> list[Element]:
    """The divisions with images, covers and plates too, in order.

    One that holds pages only has a picture of the whole work, and one within a page only has a detail.
    """

    def is_page(division: Element) -> bool:
        relatives = (*division.iterancestors("{*}div"), *division.iterdescendants("{*}div"))
        return _type(division) == "page" or not any(_type(each) == "page" and each in pictured for each in relatives)

    pictured = dict.fromkeys(each for each in structure.iter("{*}div") if _files_of(each, files))
    return _in_order(list(filter(is_page, pictured)))


def _in_order(pages: list[Element]) -> list[Element]:
    """Sorted by their ORDER, unless two have the same. Those without one keep their places."""
    orders = {each: int(order) for each in pages if re.fullmatch(r"\d{1,12}", order := each.get("ORDER", "").strip())}
    if len(set(orders.values())) < len(orders):
        return pages
    numbered = iter(sorted(orders, key=orders.__getitem__))
    return [next(numbered) if each in orders else each for each in pages]


def _files_of(division: Element, files: Mapping[str, _File]) -> list[_File]:
    ids = (each.get("FILEID") for pointer in division.iterfind("{*}fptr") for each in pointer.iter("{*}*"))
    return [files[id] for id in dict.fromkeys(ids) if id and id in files]


def _pages_among(files: Sequence[_File]) -> Sequence[Sequence[_File]]:
    """The versions of each page that one division's files show. That is usually one page, but may be a whole book.

    The longest series of the best rank gives the pages, and any other as long gives further versions of them.
    """
    series = defaultdict(list)
    for file in files:
        series[file.series].append(file)
    count = max(len(series[file.series]) for file in _best(files))
    if count == 1:
        return [files]
    pages = zip(*(own for own in series.values() if len(own) == count), strict=True)
    return [*pages, *([file] for file in _best(files) if len(series[file.series]) < count)]


def _best(files: Sequence[_File]) -> list[_File]:
    rank = min((file.series.rank for file in files), default=0)
    return [file for file in files if file.series.rank == rank]


def _images(versions: Sequence[_File]) -> list[MetsImage]:
    return sorted(MetsImage(file.series.rank, href) for file in versions for href in file.hrefs)


def _page_fields(page: Element) -> dict[str, str]:
    labels = (without_markup(page.get(name) or "").strip("- ") for name in ("ORDERLABEL", "LABEL"))
    link = next(filter(None, map(web_address, (page.get("CONTENTIDS") or "").split())), "")
    return fields_from([("label", next(filter(None, labels), "")), ("link", link)])


def _work_fields(root: Element) -> dict[str, str]:
    labels = [each.get("LABEL") for each in (*root.iter("{*}mets"), *root.iterfind(".//{*}structMap/{*}div"))]
    fields = fields_from([("title", without_markup(next(filter(None, labels), "")))])
    links = [each.text or "" for each in root.iter("{*}presentation")]
    if (mods := _work_mods(root)) is not None:
        fields, links = fields | mods_fields(mods), mods_links(mods) + links
    return fields | fields_from([("link", next(filter(None, map(web_address, links)), ""))])


def _work_mods(root: Element) -> Element | None:
    """The MODS record of the whole work, which is the first that a map refers to."""
    records = {each.get("ID"): mods for each in root.iter("{*}dmdSec") if (mods := each.find(".//{*}mods")) is not None}
    divisions = (each for structure in _maps(root, first="logical") for each in structure.iter("{*}div"))
    ids = (id for each in divisions for id in each.get("DMDID", "").split())
    return next((records[id] for id in (*ids, *records) if id in records), None)
