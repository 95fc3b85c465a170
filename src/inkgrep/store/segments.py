"""Segments: files of readings that are written once and then only mapped.

A segment is a .npy file of one record, whose fields are the arrays.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Integers
from inkgrep.errors import StoreError
from inkgrep.reading.readings import Readings
from inkgrep.saving import write_safely


@dataclass(frozen=True)
class Segment:
    page_ids: Integers
    """The catalogue's number for each page of the readings."""
    readings: Readings

    def write(self, folder: Path) -> Path:
        """Store it under a new name, safely on the disk before the catalogue can refer to it."""
        arrays = {"page_ids": self.page_ids} | {
            f.name: getattr(self.readings, f.name) for f in fields(Readings)
        }
        path = folder / f"{uuid.uuid4().hex}.npy"
        _write_record(path, arrays)
        return path

    @classmethod
    def open(cls, path: Path) -> "Segment":
        try:
            record = np.asarray(np.load(path, mmap_mode="r"))
            return cls(record["page_ids"], Readings(*(record[field.name] for field in fields(Readings))))
        except (ValueError, IndexError, EOFError, SyntaxError) as error:
            raise damaged(path) from error


def damaged(path: Path) -> StoreError:
    return StoreError(f"{path} is damaged or missing: run `inkgrep check --repair` to read its pages again")


def _write_record(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    record = np.zeros((), np.dtype([(name, a.dtype, a.shape) for name, a in arrays.items()], align=True))
    for name, array in arrays.items():
        record[name] = array
    with write_safely(path) as file:
        np.save(file, record)
