"""A model: a folder with the two networks and what searching needs to know about them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inkgrep.errors import ModelError

SHIPPED = Path(__file__).with_name("weights")
FORMAT = 1
RUNNING_FILES = ("model.json", "finder.onnx", "encoder.onnx")
"""All that indexing and searching need, and so all that an index keeps a copy of."""


@dataclass(frozen=True)
class Model:
    folder: Path = SHIPPED

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The contents of model.json, which docs/index-format.md describes."""
        try:
            facts: dict[str, Any] = json.loads((self.folder / "model.json").read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.folder} is not an inkgrep model: {error}") from error
        if facts["format"] > FORMAT:
            raise ModelError(f"{self.folder} was made by a later inkgrep: upgrade inkgrep to use it")
        return facts

    @cached_property
    def name(self) -> str:
        """Differs between any two models that could read or score differently."""
        contents = json.dumps(self.facts).encode() + self.finder.read_bytes() + self.encoder.read_bytes()
        return hashlib.sha256(contents).hexdigest()[:16]

    @property
    def finder(self) -> Path:
        return self.folder / "finder.onnx"

    @property
    def encoder(self) -> Path:
        return self.folder / "encoder.onnx"
