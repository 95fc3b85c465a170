"""Running jobs on an executor, so that a file which kills its worker costs only that file."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass

import loky

from inkgrep.indexing.jobs import Job, Outcome, run_job

# A job's few pages take under a second, and the largest maps a minute.
PATIENCE = 300.0
CRASH = "it crashed or hung the decoder"
# Each worker has one core, and libraries that start threads for all cores would fight over them.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


@dataclass(frozen=True)
class Workers:
    """Who reads the pages. By default, a local process for each core."""

    count: int | None = None
    executor: Executor | None = None
    """Any executor whose workers see the scans and the index at the same paths."""
    patience: float | None = None
    """Seconds after which a job ends its own process. Give it only if `executor` replaces such workers."""
    deaths: tuple[type[Exception], ...] = ()
    """What `executor` raises for a job that keeps killing its workers."""


class Crew:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._count = workers.count or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None
        self._running: dict[Future[Outcome], Job] = {}
        self.urgent: deque[Job] = deque()
        """Jobs to start before any further ones are taken on."""

    def run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Outcome]]:
        """Each job with its outcome, as they finish. Only a few are under way at a time."""
        while True:
            while len(self._running) < 3 * self._count and (
                job := self.urgent.popleft() if self.urgent else next(jobs, None)
            ):
                self._running[self._submit(job)] = job
            if not self._running:
                return
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                if self._pool and isinstance(future.exception(), BrokenExecutor):
                    yield from self._find_culprit()
                    break
                job = self._running.pop(future)
                died = isinstance(future.exception(), self._workers.deaths)
                yield job, Outcome(errors=[CRASH]) if died else future.result()

    def _submit(self, job: Job) -> Future[Outcome]:
        if self._workers.executor:
            return self._workers.executor.submit(run_job, job, self._workers.patience)
        # Unlike the standard pool, loky does not import the caller's script again in each worker.
        # Workers that are left idle, as when this process is killed, end by themselves.
        self._pool = self._pool or loky.ProcessPoolExecutor(self._count, timeout=10, env=ONE_THREAD)
        future: Future[Outcome] = Future()
        try:
            future = self._pool.submit(run_job, job, self._workers.patience or PATIENCE)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future

    def _find_culprit(self) -> Iterator[tuple[Job, Outcome]]:
        """One death fails every job under way, so each is run again alone."""
        suspects = list(self._running.values())
        self.close()
        for job in suspects:
            try:
                yield job, self._submit(job).result()
            except BrokenExecutor:
                self.close()
                yield job, Outcome(errors=[CRASH])

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
        else:
            for future in self._running:
                future.cancel()
        self._running.clear()
