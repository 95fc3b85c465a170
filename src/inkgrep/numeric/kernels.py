"""Compiling the inner loops."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled by numba on first use, and cached on disk. It releases the GIL."""
    try:
        return njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's home can be written to.
        return njit(function, nogil=True, no_cfunc_wrapper=True, **options)


def fastmath_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel with fastmath and no check for division by zero, so that its loops over floats vectorise."""
    return kernel(function, fastmath=True, error_model="numpy")


def inner_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """One that only kernels call, and that allocates nothing. It counts no references, and compiles quickly."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(function, forceinline=True, **options)
