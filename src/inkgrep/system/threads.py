"""A parallel map on one shared pool of threads, for kernels that release the GIL."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[int, int], None]
"""Is told how many items are done, and how many there are. It may raise, to stop the work."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class _ThreadState(threading.local):
    is_in_pool = False


_thread = _ThreadState()


def thread_pool() -> ThreadPoolExecutor:
    """A thread for each core. Its tasks are what runs in parallel, so `parallel_map` is serial inside them."""
    return ThreadPoolExecutor(os.cpu_count(), "inkgrep", setattr, (_thread, "is_in_pool", True))


_pool = functools.cache(thread_pool)


# A forked child inherits the pool but none of its threads, and would wait for them for ever. Windows cannot fork.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], on_progress: Progress | None = None
) -> list[Result]:
    """The results, in order. On a thread of a `thread_pool` it runs serially, since waiting there could deadlock."""
    if _thread.is_in_pool:
        return _gathered(map(work, items), len(items), on_progress)
    futures = [_pool().submit(work, item) for item in items]
    try:
        return _gathered((future.result() for future in futures), len(items), on_progress)
    finally:
        for future in futures:
            future.cancel()


def _gathered(coming: Iterable[Result], count: int, on_progress: Progress | None) -> list[Result]:
    results = []
    for result in coming:
        results.append(result)
        if on_progress:
            on_progress(len(results), count)
    return results
