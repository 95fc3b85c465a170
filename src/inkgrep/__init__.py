"""Ctrl-F for handwriting.

>>> index = inkgrep.Index("letters.inkgrep")
>>> index.add("scans/")
>>> for hit in index.search("*burg"):
...     hit.crop().save(...)
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkgrep.errors import InkgrepError
    from inkgrep.evaluation.evaluate import evaluate
    from inkgrep.export.pages import find_lines
    from inkgrep.hit import Hit
    from inkgrep.hits import Hits
    from inkgrep.index import Index
    from inkgrep.model import Model
    from inkgrep.search.query.terms import Example
    from inkgrep.system.workers import Workers
    from inkgrep.training.finetuning.adapt import adapt as adapt
    from inkgrep.training.finetuning.train import train as train
    from inkgrep.training.finetuning.words import train_words as train_words

# ONNX Runtime's only full switch for its telemetry, read when it is loaded. Worker processes come through here too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Training is left out, since `import *` must not need torch.
__all__ = ["Example", "Hit", "Hits", "Index", "InkgrepError", "Model", "Workers", "evaluate", "find_lines"]

# Each name is loaded on first use, so that `inkgrep --help` and the workers start at once.
_HOMES = {
    "Example": "search.query.terms",
    "find_lines": "export.pages",
    "Hit": "hit",
    "Hits": "hits",
    "Index": "index",
    "InkgrepError": "errors",
    "Model": "model",
    "Workers": "system.workers",
    "evaluate": "evaluation.evaluate",
    "adapt": "training.finetuning.adapt",
    "train": "training.finetuning.train",
    "train_words": "training.finetuning.words",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkgrep' has no attribute {name!r}")
    return getattr(import_module(f"inkgrep.{_HOMES[name]}"), name)
