"""A page as PAGE 2019."""

from datetime import UTC, datetime

import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from inkgrep.export.description import DescribedLine, PageLines
from inkgrep.export.xml.markup import legal, point_list, serialised
from inkgrep.numeric.arrays import Points
from inkgrep.recognition.transcript import Word
from inkgrep.scans.sidecars import with_checksum

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
# In pixels. OCR-D refuses a shorter baseline, and PAGE needs none.
SHORTEST_BASELINE = 2
_P = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})


def page_xml(page: PageLines, image: str) -> bytes:
    """`image` is the path of the page's image from the XML's folder."""
    regions = [
        _P.TextRegion(
            _P.Coords(points=point_list(region.outline)),
            *(_line(line, f"r{r}l{k}") for k, line in enumerate(region.lines, 1)),
            id=f"r{r}",
            **({"readingDirection": "right-to-left"} if page.right_to_left else {}),
        )
        for r, region in enumerate(page.regions, 1)
    ]
    order = [_P.RegionRefIndexed(index=str(k), regionRef=f"r{k + 1}") for k in range(len(regions))]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = _P.PcGts(
        _P.Metadata(_P.Creator("inkgrep"), _P.Created(now), _P.LastChange(now)),
        _P.Page(
            *([_P.ReadingOrder(_P.OrderedGroup(*order, id="order"))] if order else []),
            *regions,
            imageFilename=image,
            imageWidth=str(page.size[0]),
            imageHeight=str(page.size[1]),
        ),
    )
    return with_checksum(serialised(root))


def _line(line: DescribedLine, id: str) -> etree._Element:
    element = _P.TextLine(_P.Coords(points=point_list(line.outline)), id=id)
    if np.ptp(line.baseline, axis=0).max() >= SHORTEST_BASELINE:
        element.append(_P.Baseline(points=point_list(line.baseline)))
    for k, (word, outline) in enumerate(zip(line.words, line.word_outlines, strict=True), 1):
        element.append(_word(word, outline, f"{id}w{k}"))
    if line.words:
        element.append(_text_equiv(line.text, line.confidence))
    return element


def _word(word: Word, outline: Points, id: str) -> etree._Element:
    """The reading with the lowest index is the text, and OCR-D counts from 1."""
    readings = enumerate([(word.text, word.confidence), *word.alternatives], 1)
    texts = (_text_equiv(text, probability, index=str(rank)) for rank, (text, probability) in readings)
    return _P.Word(_P.Coords(points=point_list(outline)), *texts, id=id)


def _text_equiv(text: str, confidence: float, **attributes: str) -> etree._Element:
    return _P.TextEquiv(_P.Unicode(legal(text)), **attributes, conf=f"{confidence:.3f}")
