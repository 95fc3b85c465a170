"""Parsing other people's XML."""

from typing import Any, TypeAlias

from lxml import etree

Element: TypeAlias = Any
"""One of lxml's, whose stubs do not know that its texts are strings."""


def parse_xml(content: bytes) -> Element:
    """The root element. No entity or DTD is loaded, so a file cannot lead to another or to a request."""
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True))
