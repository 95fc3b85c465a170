"""The arrays that pass between the packages, with their axes and coordinate spaces."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Grey: TypeAlias = NDArray[np.uint8]
"""An image, (row, column), from 0 for black to 255 for white."""

Ink: TypeAlias = NDArray[np.float32]
"""An image, (row, column), with its paper near 0 and its ink near 1."""

Points: TypeAlias = NDArray[np.floating]
"""(..., 2): x and y in pixels of the upright page. The first pixel spans 0 to 1."""

Floats: TypeAlias = NDArray[np.floating]
Integers: TypeAlias = NDArray[np.integer]
Bytes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]


def offsets(counts: ArrayLike) -> Integers:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def spans(starts: Integers, lengths: NDArray[np.integer]) -> Integers:
    """The numbers of many ranges, one after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def run_starts(values: NDArray[Any]) -> Flags:
    """Which values differ from the one before them. The first does."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def run_lengths(starts: Integers, total: int) -> Integers:
    """Of consecutive runs that fill `total` places."""
    return np.concatenate([starts[1:], [total]]) - starts


def concatenate(parts: Iterable[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    """Of flat arrays, of which there may be none. Naming the type also spares NumPy comparing that of records."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype)
