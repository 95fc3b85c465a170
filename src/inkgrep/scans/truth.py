"""Ground truth: the outlines and text of a page's lines, from PAGE or ALTO."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lxml import etree

from inkgrep.arrays import Points
from inkgrep.errors import ScanError


@dataclass(frozen=True)
class TrueLine:
    """A line as a person marked it. The baseline and the text may be empty."""

    outline: Points
    baseline: Points
    text: str


def read_truth(path: Path) -> list[TrueLine]:
    """The outlined lines of a PAGE file, in its order."""
    try:
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False))
    except (OSError, etree.XMLSyntaxError) as error:
        raise ScanError(f"{path}: {error}") from error
    lines = (
        TrueLine(
            _points(line.find("{*}Coords")),
            _points(line.find("{*}Baseline")),
            " ".join((line.findtext("{*}TextEquiv/{*}Unicode") or "").split()),
        )
        for line in root.iter("{*}TextLine")
    )
    return [line for line in lines if len(line.outline) > 2]


def _points(element: etree._Element | None) -> Points:
    numbers = re.findall(r"-?[\d.]+", "" if element is None else element.get("points", ""))
    return np.array(numbers, np.float32).reshape(-1, 2)
