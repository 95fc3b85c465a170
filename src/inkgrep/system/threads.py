"""A parallel map on one shared pool of threads, for kernels that release the GIL."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[int, int], None]
"""Is told how many items are done, and how many there are. It may raise, to stop the work."""

Item = TypeVar("Item")
Result = TypeVar("Result")


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "inkgrep")


# A forked child inherits the pool but none of its threads, and would wait for them for ever. Windows cannot fork.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], on_progress: Progress | None = None
) -> list[Result]:
    futures = [_pool().submit(work, item) for item in items]
    try:
        results = []
        for future in futures:
            results.append(future.result())
            if on_progress:
                on_progress(len(results), len(futures))
        return results
    finally:
        for future in futures:
            future.cancel()
