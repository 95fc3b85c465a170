"""Compiling the inner loops."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled on first use, and kept for later runs. It lets other threads run meanwhile."""
    try:
        return njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's home can be written to.
        return njit(function, nogil=True, **options)


def rough_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """One whose sums may be taken in any order and whose divisions are not checked, so that it runs on vectors."""
    return kernel(function, fastmath=True, error_model="numpy")
