"""A page as ALTO 4."""

import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from inkgrep.export.description import DescribedLine, PageLines, Region
from inkgrep.export.xml.markup import legal, point_list, serialised
from inkgrep.numeric.arrays import Points
from inkgrep.recognition.hyphenation import LineEnds, line_ends
from inkgrep.recognition.transcript import Word
from inkgrep.scans.sidecars import with_checksum

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_A = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})


def alto_xml(page: PageLines, image: str) -> bytes:
    """`image` is the path of the page's image from the XML's folder."""
    size = {"WIDTH": str(page.size[0]), "HEIGHT": str(page.size[1])}
    blocks = (_block(page, region, f"r{r}") for r, region in enumerate(page.regions, 1))
    space = _A.PrintSpace(*blocks, HPOS="0", VPOS="0", **size)
    root = _A.alto(
        _A.Description(
            _A.MeasurementUnit("pixel"),
            _A.sourceImageInformation(_A.fileName(image)),
            _A.Processing(_A.processingSoftware(_A.softwareName("inkgrep")), ID="inkgrep"),
        ),
        _A.Layout(_A.Page(space, ID="page", PHYSICAL_IMG_NR=str(page.number), **size)),
    )
    return with_checksum(serialised(root))


def _block(page: PageLines, region: Region, id: str) -> etree._Element:
    ends = line_ends([line.text for line in region.lines], page.language)
    lines = (_line(line, own, f"{id}l{k}") for k, (line, own) in enumerate(zip(region.lines, ends, strict=True), 1))
    direction = {"BASEDIRECTION": "rtl"} if page.right_to_left else {}
    return _A.TextBlock(_shape(region.outline), *lines, ID=id, **direction, **_bounds(region.outline))


def _line(line: DescribedLine, ends: LineEnds, id: str) -> etree._Element:
    hyphens = [ends.hyphen if k == len(line.words) else "" for k in range(1, len(line.words) + 1)]
    strings = [_string(*each) for each in zip(line.words, line.word_outlines, hyphens, strict=True)]
    if ends.begun:
        strings[-1].attrib.update({"SUBS_TYPE": "HypPart1", "SUBS_CONTENT": legal(ends.begun)})
    if ends.continued:
        strings[0].attrib.update({"SUBS_TYPE": "HypPart2", "SUBS_CONTENT": legal(ends.continued)})
    spaced = [part for string in strings for part in (_A.SP(), string)][1:]
    return _A.TextLine(
        _shape(line.outline),
        *(spaced or [_A.String(CONTENT="", **_bounds(line.outline))]),  # ALTO has no line without a string.
        *([_A.HYP(CONTENT=ends.hyphen)] if ends.hyphen else []),
        ID=id,
        BASELINE=point_list(line.baseline, " "),
        **_bounds(line.outline),
    )


def _string(word: Word, outline: Points, hyphen: str) -> etree._Element:
    others = (_A.ALTERNATIVE(legal(text.removesuffix(hyphen))) for text, _ in word.alternatives)
    content = legal(word.text.removesuffix(hyphen))
    return _A.String(_shape(outline), *others, CONTENT=content, WC=f"{word.confidence:.3f}", **_bounds(outline))


def _shape(outline: Points) -> etree._Element:
    return _A.Shape(_A.Polygon(POINTS=point_list(outline, " ")))


def _bounds(points: Points) -> dict[str, str]:
    low, high = np.rint([points.min(axis=0), points.max(axis=0)]).astype(int)
    return dict(zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(str, (*low, *(high - low))), strict=True))
