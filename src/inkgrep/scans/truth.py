"""Ground truth: the outlines and text of a page's lines, from PAGE (2010 to 2019) or ALTO (2 to 4)."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lxml import etree

from inkgrep.errors import ScanError
from inkgrep.numeric.arrays import Points
from inkgrep.sources.access import read_source
from inkgrep.sources.xml import Element, parse_xml

# A stated page size may differ from the image's shape by this share, as when either was rounded.
SHAPE_TOLERANCE = 0.02


@dataclass(frozen=True)
class TrueLine:
    """A line as a person marked it, in pixels of the image. It has an outline, a baseline, or both."""

    outline: Points
    baseline: Points
    text: str
    row: int = 0
    """Its line number in its file, for messages."""


def read_truth(
    path: Path, image_size: tuple[int, int], complain: Callable[[str], None] = lambda problem: None
) -> list[TrueLine]:
    """The lines of a file in its reading order, scaled to the image and kept within it.

    `complain` is called for each line that has text and no usable place.
    """
    try:
        root = parse_xml(read_source(path))
        pages = root.findall(".//{*}Page")
        if etree.QName(root).localname not in ("alto", "PcGts") or not pages:
            raise ValueError("it is neither PAGE nor ALTO")
        if len(pages) > 1:
            raise ValueError(f"it describes {len(pages)} pages, and there must be a file for each")
        is_alto = etree.QName(root).localname == "alto"
        scale = _scale(root, pages[0], is_alto, image_size)
        lines = [(_alto_line(line) if is_alto else _page_line(line), line.sourceline) for line in _in_order(root)]
    except etree.XMLSyntaxError as error:
        raise ScanError(f"{path}, line {error.lineno}: {error.msg.rsplit(', line ', 1)[0]}") from error
    except (OSError, ValueError) as error:
        raise ScanError(f"{path}: {getattr(error, 'strerror', None) or error}") from error

    def placed(points: Points, fewest: int) -> Points:
        """In the image, or empty if too little is left: an outline needs three points, and a baseline two."""
        inside: Points = (points * scale).clip(0, image_size).astype(np.float32)
        is_shape = len(inside) >= fewest and (np.ptp(inside, axis=0) >= 1).sum() >= fewest - 1
        return inside if is_shape else inside[:0]

    kept = []
    for (outline, baseline, text), row in lines:
        line = TrueLine(placed(outline, 3), placed(baseline, 2), " ".join(text.split()), row)
        if len(line.outline) or len(line.baseline):
            kept.append(line)
        elif line.text:
            complain(f"{path}, line {row}: it has no outline or baseline within the page")
    return kept


def _scale(root: Element, page: Element, is_alto: bool, image_size: tuple[int, int]) -> Points:
    """How many of the image's pixels one of the file's units is, in x and y. The stated page size tells that."""
    width, height = (
        float(page.get(name) or 0) for name in (("WIDTH", "HEIGHT") if is_alto else ("imageWidth", "imageHeight"))
    )
    if not (width > 0 and height > 0):
        unit = (root.findtext(".//{*}MeasurementUnit") or "pixel").strip()
        if unit != "pixel":
            raise ValueError(f"it measures in {unit} and states no page size, so its lines cannot be placed")
        return np.ones(2, np.float32)
    scale: Points = np.divide(image_size, (width, height), dtype=np.float32)
    if abs(scale[0] / scale[1] - 1) > SHAPE_TOLERANCE:
        raise ValueError(
            f"its page is {width:g} × {height:g}, and the image {image_size[0]} × {image_size[1]}:"
            " one of them has been cropped or turned"
        )
    return scale


def _in_order(root: Element) -> list[Element]:
    """The lines in the file's ReadingOrder, which may differ from the order of its regions."""
    named = (name for order in root.iter("{*}ReadingOrder") for name in _references(order))
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(named))}

    def rank(line: Element) -> int:
        names = (element.get("id") or element.get("ID") for element in (line, *line.iterancestors()))
        return next((ranks[name] for name in names if name in ranks), len(ranks))

    return sorted(root.iter("{*}TextLine"), key=rank)


def _references(group: Element) -> Iterator[str]:
    """The ids in a reading-order group, depth first: each nested group numbers its members afresh."""
    yield from (group.get("regionRef") or group.get("REF") or "").split()
    for member in sorted(group.iterfind("{*}*"), key=_index):
        yield from _references(member)


def _index(element: Element) -> float:
    return float(element.get("index") or math.inf)


def _text(element: Element) -> str:
    """Of several alternatives, PAGE takes the one with the lowest index for the main text."""
    main = min(element.iterfind("{*}TextEquiv"), key=_index, default=None)
    return "" if main is None else main.findtext("{*}Unicode") or ""


def _numbers(text: str | None) -> list[str]:
    return re.findall(r"-?\d*\.?\d+(?:[eE][-+]?\d+)?", text or "")


def _points(text: str | None) -> Points:
    numbers = _numbers(text)
    return np.array(numbers[: len(numbers) // 2 * 2], np.float32).reshape(-1, 2)


def _page_line(line: Element) -> tuple[Points, Points, str]:
    def points(name: str) -> Points:
        # PAGE 2010 has an element for each point, and later versions one attribute for all.
        old = " ".join(f"{point.get('x')},{point.get('y')}" for point in line.iterfind(f"{{*}}{name}/{{*}}Point"))
        return _points(next((element.get("points") for element in line.iterfind(f"{{*}}{name}")), None) or old)

    return points("Coords"), points("Baseline"), _text(line) or " ".join(map(_text, line.iterfind("{*}Word")))


def _alto_line(line: Element) -> tuple[Points, Points, str]:
    outline = _points(next((polygon.get("POINTS") for polygon in line.iterfind("{*}Shape/{*}Polygon")), None))
    if len(outline) < 3:
        x, y, width, height = (float(line.get(name) or 0) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        outline = np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], np.float32)
    text = " ".join(word.get("CONTENT", "") for word in line.iterfind("{*}String"))
    # Before ALTO 4.2 a baseline is one height, which gives no (x, y) pair and is passed over.
    baseline = _points(line.get("BASELINE"))
    return outline, baseline, text if line.find("{*}HYP") is None else f"{text}-"
