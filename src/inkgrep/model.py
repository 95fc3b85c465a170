"""A model: the two networks and what searching needs to know about them, in a folder or in one ZIP file."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inkgrep.errors import ModelError
from inkgrep.sources.access import as_path
from inkgrep.system.saving import write_safely

SHIPPED = Path(__file__).with_name("weights")
FORMAT = 3
CONFIG, DETECTOR, ENCODER = RUNNING_FILES = ("model.json", "finder.onnx", "encoder.onnx")
"""All that indexing and searching need."""
TRUNK, APPEARANCE = LEARNING_FILES = ("encoder.safetensors", "appearance.safetensors")
"""What the encoder needs to learn further."""
LARGEST_FILE = 200_000_000

_NEEDED = {"format", "symbols", "code_size", "widths", "phoc", "calibration"}
_NOT_FOR_READING = {
    "format",
    "trained_symbols",
    "widths",
    "phoc",
    "calibration",
    "example_method",
    "uv_cost",
    "bigrams",
}
_ADDED_IN_FORMAT_2 = {"right_to_left": False, "zoom": 1.0, "foreign_zoom": 1.0, "example_method": None}
_ADDED_IN_FORMAT_3 = {"uv_cost": 1.0, "bigrams": {}, "foreign_confidence": 0.77, "rereads": False}
# Before format 3, a regression was a list of weights. These are their features, by the last word of its kind.
_TEXT = "bias cost cost_per_letter log_cost brevity greedy_cost_per_letter page_error page_error_by_log_cost"
_LISTED_FEATURES = {
    "word": _TEXT,
    "part": _TEXT,
    "string": "bias cost brevity cost_by_brevity",
    "picture": "bias similarity brevity similarity_by_brevity end_cost stretch first_similarity confidence agreement"
    " agreement_by_confidence agreement_by_brevity",
}
# Nor was recall estimated. This regression was fitted to the last shipped model of format 2, on held-out pages.
_EARLIER_RECALL = {"bias": -2.529, "confidence_logit": 2.062}


@dataclass(frozen=True, init=False)
class Model:
    path: Path

    def __init__(self, path: Path | str = SHIPPED) -> None:
        object.__setattr__(self, "path", as_path(path))

    def read(self, name: str) -> bytes:
        """One of the model's files. They are only ever parsed, so a model cannot run code."""
        try:
            if not self.path.is_file():
                return (self.path / name).read_bytes()
            with zipfile.ZipFile(self.path) as archive:
                if archive.getinfo(name).file_size > LARGEST_FILE:
                    raise ModelError(f"{self.path} is not an inkgrep model: its {name} is far too large")
                return archive.read(name)
        except (FileNotFoundError, KeyError) as error:
            cause = f"it has no {name}" if self.path.exists() else "there is no such file or folder"
            raise ModelError(f"{self.path} is not an inkgrep model: {cause}") from error
        except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise ModelError(f"{self.path} is not an inkgrep model, or is damaged: {error}") from error

    def has(self, name: str) -> bool:
        return ((zipfile.Path(self.path) if self.path.is_file() else self.path) / name).exists()

    @cached_property
    def _stated(self) -> dict[str, Any]:
        try:
            config: dict[str, Any] = json.loads(self.read(CONFIG))
            if config["format"] > FORMAT:
                raise ModelError(f"{self.path} was made by a later inkgrep: upgrade inkgrep to use it")
        except (ValueError, TypeError, KeyError) as error:
            raise ModelError(f"{self.path} is not an inkgrep model: its {CONFIG} is damaged") from error
        if missing := _NEEDED - config.keys():
            raise ModelError(f"{self.path} is not an inkgrep model: its {CONFIG} lacks {min(missing)}")
        return config

    @cached_property
    def config(self) -> dict[str, Any]:
        """The contents of model.json in the present format, which docs/index-format.md describes."""
        config: dict[str, Any] = _ADDED_IN_FORMAT_2 | _ADDED_IN_FORMAT_3 | self._stated
        try:
            regressions = config["calibration"] if config["format"] >= 3 else _named(config["calibration"])
            calibration = {kind: {name: float(own[name]) for name in own} for kind, own in regressions.items()}
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{self.path} is damaged: its {CONFIG} has a broken calibration") from error
        return config | {"format": FORMAT, "calibration": calibration}

    @cached_property
    def name(self) -> str:
        """A hash that differs between any two models that could read a page differently. Scoring is no part of it."""
        settings = {key: value for key, value in self.config.items() if key not in _NOT_FOR_READING}
        contents = json.dumps(settings, sort_keys=True).encode() + self.read(DETECTOR) + self.read(ENCODER)
        return hashlib.sha256(contents).hexdigest()[:16]


def _named(listed: Mapping[str, list[float]]) -> dict[str, dict[str, float]]:
    """A calibration of format 1 or 2, which scored numbers and phrases as words."""
    named = {
        kind: dict(zip(_LISTED_FEATURES[kind.split()[-1]].split(), weights, strict=False))
        for kind, weights in listed.items()
    }
    return named | {"number": named["word"], "phrase": named["word"], "recall": _EARLIER_RECALL}


def config_file(config: Mapping[str, Any]) -> bytes:
    """model.json, with a line for each key."""
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in config.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def write_model(path: Path, files: Mapping[str, bytes]) -> Model:
    """Save a model as one ZIP file."""
    with write_safely(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Model(path)
