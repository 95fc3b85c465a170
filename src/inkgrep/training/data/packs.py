"""Many grey images of any size in one memory-mapped file, each with a JSON record."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from inkgrep.numeric.arrays import Grey
from inkgrep.system.saving import write_safely

Record: TypeAlias = dict[str, Any]
"""What is known of an image. A strip has its "set" and its "symbols", and a page its "set" and its "lines"."""


class ImagePack:
    def __init__(self, stem: Path) -> None:
        self._stem = stem
        self.records: list[Record] = json.loads(stem.with_suffix(".json").read_text("utf-8"))
        self._pixels = np.asarray(np.memmap(stem.with_suffix(".pixels"), np.uint8, "r"))

    def __reduce__(self) -> tuple[type["ImagePack"], tuple[Path]]:
        """Another process maps the file itself, and is not sent a copy."""
        return ImagePack, (self._stem,)

    @staticmethod
    def exists(stem: Path) -> bool:
        return stem.with_suffix(".json").exists()

    @staticmethod
    def write(stem: Path, items: Iterable[tuple[Grey, Record]]) -> None:
        """The records are written last, so a pack that was interrupted does not exist. Nor does an empty one."""
        records = []
        stem.parent.mkdir(parents=True, exist_ok=True)
        with stem.with_suffix(".pixels").open("wb") as file:
            for image, record in items:
                records.append({**record, "start": file.tell(), "shape": image.shape})
                file.write(image.tobytes())
        if records:
            with write_safely(stem.with_suffix(".json")) as file:
                file.write(json.dumps(records).encode())

    def image(self, record: Record) -> Grey:
        height, width = record["shape"]
        return self._pixels[record["start"] :][: height * width].reshape(height, width)
