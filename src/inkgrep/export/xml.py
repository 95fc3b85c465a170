"""Pages as PAGE 2019 and as ALTO 4."""

import re
from datetime import UTC, datetime

import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from inkgrep.export.description import PageLines, TextLine
from inkgrep.numeric.arrays import Points
from inkgrep.scans.sidecars import sealed

PAGE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
ALTO = "http://www.loc.gov/standards/alto/ns-v4#"
_P, _A = (ElementMaker(namespace=name, nsmap={None: name}) for name in (PAGE, ALTO))


def page_xml(page: PageLines) -> bytes:
    def text_equiv(text: str, confidence: float) -> etree._Element:
        return _P.TextEquiv(_P.Unicode(_legal(text)), conf=f"{confidence:.3f}")

    def line(own: TextLine, id: str) -> etree._Element:
        words = (
            _P.Word(
                _P.Coords(points=_points(_corners(word.box))), text_equiv(word.text, word.confidence), id=f"{id}w{k}"
            )
            for k, word in enumerate(own.words, 1)
        )
        shape = (_P.Coords(points=_points(own.outline)), _P.Baseline(points=_points(own.baseline)))
        return _P.TextLine(*shape, *words, *([text_equiv(own.text, own.confidence)] if own.words else []), id=id)

    regions = [
        _P.TextRegion(
            _P.Coords(points=_points(region.outline)),
            *(line(own, f"r{r}l{k}") for k, own in enumerate(region.lines, 1)),
            id=f"r{r}",
            **({"readingDirection": "right-to-left"} if page.right_to_left else {}),
        )
        for r, region in enumerate(page.regions, 1)
    ]
    order = [_P.RegionRefIndexed(index=str(k), regionRef=f"r{k + 1}") for k in range(len(regions))]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return _serialised(
        _P.PcGts(
            _P.Metadata(_P.Creator("inkgrep"), _P.Created(now), _P.LastChange(now)),
            _P.Page(
                *([_P.ReadingOrder(_P.OrderedGroup(*order, id="order"))] if order else []),
                *regions,
                imageFilename=_legal(page.scan.name),
                imageWidth=str(page.size[0]),
                imageHeight=str(page.size[1]),
            ),
        )
    )


def alto_xml(page: PageLines) -> bytes:
    def line(own: TextLine, id: str) -> etree._Element:
        parts = []
        for word in own.words:
            place = _bounds(_corners(word.box))
            parts += [_A.SP(), _A.String(CONTENT=_legal(word.text), WC=f"{word.confidence:.3f}", **place)]
        # ALTO has no line without a string.
        strings = parts[1:] or [_A.String(CONTENT="", **_bounds(own.outline))]
        return _A.TextLine(
            shape(own.outline), *strings, ID=id, BASELINE=_points(own.baseline, " "), **_bounds(own.outline)
        )

    def shape(outline: Points) -> etree._Element:
        return _A.Shape(_A.Polygon(POINTS=_points(outline, " ")))

    blocks = (
        _A.TextBlock(
            shape(region.outline),
            *(line(own, f"r{r}l{k}") for k, own in enumerate(region.lines, 1)),
            ID=f"r{r}",
            **({"BASEDIRECTION": "rtl"} if page.right_to_left else {}),
            **_bounds(region.outline),
        )
        for r, region in enumerate(page.regions, 1)
    )
    size = {"WIDTH": str(page.size[0]), "HEIGHT": str(page.size[1])}
    return _serialised(
        _A.alto(
            _A.Description(
                _A.MeasurementUnit("pixel"),
                _A.sourceImageInformation(_A.fileName(_legal(page.scan.name))),
                _A.Processing(_A.processingSoftware(_A.softwareName("inkgrep")), ID="inkgrep"),
            ),
            _A.Layout(
                _A.Page(
                    _A.PrintSpace(*blocks, HPOS="0", VPOS="0", **size),
                    ID="page",
                    PHYSICAL_IMG_NR=str(page.number),
                    **size,
                )
            ),
        )
    )


def _serialised(root: etree._Element) -> bytes:
    return sealed(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _legal(text: str) -> str:
    """XML cannot hold control characters, not even escaped."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def _points(points: Points, comma: str = ",") -> str:
    return " ".join(f"{x}{comma}{y}" for x, y in np.rint(points).astype(int).tolist())


def _corners(box: tuple[int, int, int, int]) -> Points:
    x, y, width, height = box
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], np.float32)


def _bounds(points: Points) -> dict[str, str]:
    low, high = np.rint([points.min(axis=0), points.max(axis=0)]).astype(int)
    return dict(zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(str, (*low, *(high - low))), strict=True))
