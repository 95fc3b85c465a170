"""Loading cached kernels without numba's compiler, whose start would be a third of a search command."""

import importlib
import sys
from collections.abc import Callable

from numba.core import event
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys


def postpone_compiler(on_compile: Callable[[], None]) -> None:
    """Until a kernel is missing from the cache, and then call `on_compile` once.

    This changes numba for the whole process, so only commands call it.
    """
    context = cpu_target.target_context
    if "refresh" not in vars(context):
        # Before each load, numba imports and registers all that it can compile. Machine code needs only the runtime.
        context.refresh = lambda: rtsys.initialize(context)
        event.register("numba:compile", _StartCompiler(on_compile))
    if "scipy.linalg" not in sys.modules:
        # Cached kernels name this module, which would import SciPy just to see whether np.convolve can use BLAS.
        sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]


class _StartCompiler(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce

    def on_start(self, _: event.Event) -> None:
        if vars(cpu_target.target_context).pop("refresh", None):
            self._announce()

    def on_end(self, _: event.Event) -> None:
        pass
