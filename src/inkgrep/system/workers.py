"""Running jobs on an executor, so that a file which kills its worker costs only that file."""

import faulthandler
import gc
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, TypeVar

import loky

from inkgrep.errors import InkgrepError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# A job's few pages take under a second, and the largest maps a minute.
TIMEOUT = 300.0
# How many workers to plan for on a cluster, where most may still be waiting in its queue.
CLUSTER_WORKERS = 256
# Jobs submitted for each worker, so that none is idle while the caller stores an outcome.
BACKLOG = 3
CRASH = "it crashed or hung the decoder"
# Each worker has one core, and libraries that start threads for all cores would fight over them.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
# glibc would hand each page's buffers back to the system, and faulting them in again takes a tenth of the time.
# Huge pages spare the networks many misses of the TLB. Other C libraries ignore these settings.
MALLOC_TUNABLES = "glibc.malloc.mmap_threshold=32000000:glibc.malloc.trim_threshold=128000000:glibc.malloc.hugetlb=1"
# Allocations between searches for reference cycles. At Python's 700, a worker would keep searching its new modules.
GC_THRESHOLD = 50_000


@dataclass(frozen=True)
class Workers:
    """Who reads the pages. By default, a local process for each core."""

    count: int | None = None
    executor: Executor | None = None
    """Any executor whose workers see the scans and the index at the same paths."""
    timeout: float | None = None
    """Seconds after which a job ends its own process. Give it only if `executor` replaces such workers."""
    deaths: tuple[type[Exception], ...] = ()
    """What `executor` raises for a job that keeps killing its workers."""


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """The workers of a Dask scheduler. It needs the `cluster` extra."""
    from distributed import Client, KilledWorker

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InkgrepError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        count = max(sum(client.nthreads().values()), CLUSTER_WORKERS)
        yield Workers(count, client.get_executor(pure=False), TIMEOUT, (KilledWorker,))


class WorkerPool(Generic[Job, Outcome]):
    """It applies `work` to jobs. Local processes are started with the first job, and ended by `close`."""

    def __init__(self, workers: Workers, work: Callable[[Job], Outcome]) -> None:
        self._workers, self._work = workers, work
        self._count = workers.count or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None
        self._lifeline: tuple[Connection, ...] = ()
        self._running: dict[Future[Outcome], Job] = {}
        self.urgent: deque[Job] = deque()
        """Jobs to start before any further ones are taken on."""

    def run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Outcome | None]]:
        """Each job with its outcome, as they finish; None if it killed its worker. Few run at a time."""
        while True:
            while len(self._running) < BACKLOG * self._count and (
                job := self.urgent.popleft() if self.urgent else next(jobs, None)
            ):
                self._running[self._submit(job)] = job
            if not self._running:
                return
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                if self._pool and isinstance(future.exception(), BrokenExecutor):
                    yield from self._rerun_singly()
                    break
                job = self._running.pop(future)
                died = isinstance(future.exception(), self._workers.deaths)
                yield job, None if died else future.result()

    def _submit(self, job: Job) -> Future[Outcome]:
        if self._workers.executor:
            return self._workers.executor.submit(_with_timeout, self._work, job, self._workers.timeout)
        self._pool = self._pool or self._start()
        try:
            future: Future[Outcome] = self._pool.submit(
                _with_timeout, self._work, job, self._workers.timeout or TIMEOUT
            )
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def _start(self) -> loky.ProcessPoolExecutor:
        """Unlike the standard pool, loky does not import the caller's script again in each worker."""
        self._lifeline = multiprocessing.Pipe(duplex=False)
        # Of two settings of one tunable the later counts, so the user's own prevail.
        tunables = ":".join(filter(None, [MALLOC_TUNABLES, os.environ.get("GLIBC_TUNABLES")]))
        environment = ONE_THREAD | {"GLIBC_TUNABLES": tunables}
        return loky.ProcessPoolExecutor(self._count, initializer=_set_up, initargs=self._lifeline[:1], env=environment)

    def _rerun_singly(self) -> Iterator[tuple[Job, Outcome | None]]:
        """A worker's crash fails every job under way, so each is run again alone to find the one that caused it."""
        jobs = list(self._running.values())
        self.close()
        for job in jobs:
            try:
                yield job, self._submit(job).result()
            except BrokenExecutor:
                self.close()
                yield job, None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
            for end in self._lifeline:
                end.close()
        else:
            for future in self._running:
                future.cancel()
        self._running.clear()


def _set_up(lifeline: Connection) -> None:
    """A worker ends with its parent. Only that holds the pipe's other end, which closes however the parent ends."""
    gc.set_threshold(GC_THRESHOLD)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _with_timeout(work: Callable[[Job], Outcome], job: Job, timeout: float | None) -> Outcome:
    """After `timeout` seconds the process ends itself, which is the only way out of a hung decoder."""
    if timeout is None:
        return work(job)
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(timeout, file=nowhere, exit=True)
        try:
            return work(job)
        finally:
            faulthandler.cancel_dump_traceback_later()
