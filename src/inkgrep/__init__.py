"""Ctrl-F for handwriting.

>>> index = inkgrep.Index("letters.inkgrep")
>>> index.add("scans/")
>>> for hit in index.search("*burg"):
...     hit.crop().save(...)
"""

import os

import lazy_loader

# ONNX Runtime's only full switch for its telemetry, read when it is loaded. Worker processes come through here too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# The names in __init__.pyi are loaded on first use, so that `inkgrep --help` and the workers start at once.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# Training is left out, since `import *` must not need torch.
__all__ = [name for name in _names if name not in ("adapt", "train", "train_words")]
