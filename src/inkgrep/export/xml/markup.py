"""What the XML formats share."""

import re

import numpy as np
from lxml import etree

from inkgrep.numeric.arrays import Points


def serialised(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def legal(text: str) -> str:
    """XML cannot hold control characters, not even escaped."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def point_list(points: Points, comma: str = ",") -> str:
    return " ".join(f"{x}{comma}{y}" for x, y in np.rint(points).astype(int).tolist())
