"""Ctrl-F for handwriting.

>>> index = inkgrep.Index("letters.inkgrep")
>>> index.add("scans/")
>>> for hit in index.search("*burg"):
...     hit.crop().save(...)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkgrep.crew import Workers
    from inkgrep.errors import InkgrepError
    from inkgrep.export.pages import find_lines
    from inkgrep.hit import Hit
    from inkgrep.hits import Hits
    from inkgrep.index import Index
    from inkgrep.search.query import Example

__all__ = ["Example", "Hit", "Hits", "Index", "InkgrepError", "Workers", "find_lines"]

# Each name is loaded on first use, so that `inkgrep --help` and the workers start at once.
_HOMES = {
    "Example": "search.query",
    "find_lines": "export.pages",
    "Hit": "hit",
    "Hits": "hits",
    "Index": "index",
    "InkgrepError": "errors",
    "Workers": "crew",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkgrep' has no attribute {name!r}")
    return getattr(import_module(f"inkgrep.{_HOMES[name]}"), name)
