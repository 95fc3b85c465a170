"""Several arrays in one .npy file, as the fields of one record, so that all can be memory-mapped at once."""

import ctypes
import mmap
import os
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

# NumPy parses a header with `ast`, which fails now and then in Python 3.11 if two threads use it at once.
PARSING_HEADERS = Lock()


def write_arrays(file: BinaryIO, arrays: Mapping[str, NDArray[Any]]) -> None:
    # With the widest items first, every array is aligned without padding.
    names = sorted(arrays, key=lambda name: -arrays[name].itemsize)
    record = np.dtype([(name, arrays[name].dtype, arrays[name].shape) for name in names])
    np.lib.format.write_array_header_1_0(file, {"descr": record.descr, "fortran_order": False, "shape": ()})
    for name in names:
        file.write(np.ascontiguousarray(arrays[name]).ravel().view(np.uint8).data)


def map_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with path.open("rb") as file, PARSING_HEADERS:
        np.lib.format.read_magic(file)
        dtype, start = np.lib.format.read_array_header_1_0(file)[2], file.tell()  # On Windows, mapping seeks.
        record = np.ndarray((), dtype, _mapped(file), start)
    return {name: record[name] for name in record.dtype.names or ()}


def _mapped(file: BinaryIO) -> memoryview:
    """Python's `mmap` keeps a descriptor open for each map, and macOS allows only 256. A map itself needs none."""
    if sys.platform == "win32":
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    libc, size = ctypes.CDLL(None, use_errno=True), os.fstat(file.fileno()).st_size
    libc.mmap.restype = ctypes.c_void_p
    address = libc.mmap(None, ctypes.c_size_t(size), mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), ctypes.c_int64(0))
    if address == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), file.name)
    memory = (ctypes.c_char * size).from_address(address)
    weakref.finalize(memory, libc.munmap, ctypes.c_void_p(address), ctypes.c_size_t(size)).atexit = False
    return memoryview(memory).toreadonly()
