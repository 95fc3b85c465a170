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
    from inkgrep.evaluation.evaluate import evaluate
    from inkgrep.export.pages import find_lines
    from inkgrep.hit import Hit
    from inkgrep.hits import Hits
    from inkgrep.index import Index
    from inkgrep.model import Model
    from inkgrep.search.query import Example
    from inkgrep.training.tuning.adapt import adapt as adapt
    from inkgrep.training.tuning.train import train as train
    from inkgrep.training.tuning.words import train_words as train_words

# Training is left out, since `import *` must not need torch.
__all__ = ["Example", "Hit", "Hits", "Index", "InkgrepError", "Model", "Workers", "evaluate", "find_lines"]

# Each name is loaded on first use, so that `inkgrep --help` and the workers start at once.
_HOMES = {
    "Example": "search.query",
    "find_lines": "export.pages",
    "Hit": "hit",
    "Hits": "hits",
    "Index": "index",
    "InkgrepError": "errors",
    "Model": "model",
    "Workers": "crew",
    "evaluate": "evaluation.evaluate",
    "adapt": "training.tuning.adapt",
    "train": "training.tuning.train",
    "train_words": "training.tuning.words",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkgrep' has no attribute {name!r}")
    return getattr(import_module(f"inkgrep.{_HOMES[name]}"), name)
