"""Several arrays in one .npy file, as the fields of one record, so that all can be memory-mapped at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray


def write_arrays(file: BinaryIO, arrays: Mapping[str, NDArray[Any]]) -> None:
    # With the widest items first, every array is aligned without padding.
    names = sorted(arrays, key=lambda name: -arrays[name].itemsize)
    record = np.dtype([(name, arrays[name].dtype, arrays[name].shape) for name in names])
    np.lib.format.write_array_header_1_0(file, {"descr": record.descr, "fortran_order": False, "shape": ()})
    for name in names:
        file.write(np.ascontiguousarray(arrays[name]).ravel().view(np.uint8).data)


def map_arrays(path: Path) -> dict[str, NDArray[Any]]:
    record = np.asarray(np.load(path, mmap_mode="r"))
    return {name: record[name] for name in record.dtype.names or ()}
