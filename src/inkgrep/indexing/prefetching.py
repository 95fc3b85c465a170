"""Downloading pages ahead of the workers, so that they need no network and cannot crowd a server."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING

from inkgrep.errors import ScanError
from inkgrep.indexing.jobs import Job
from inkgrep.scans.previews import discard_previews
from inkgrep.sources.downloads import Download, cached, download
from inkgrep.sources.remote import Remote

if TYPE_CHECKING:
    from inkgrep.sources.http import Client

# So many pages are downloaded or waiting at a time. The client limits the requests to each server.
AHEAD = 4
# How often a wait for a download looks whether the run has been stopped.
POLL_SECONDS = 0.2


class Prefetcher(Iterator[Job]):
    """An iterator over `jobs`, each with its download if it needs one. After `add` it goes on, even if it had ended."""

    def __init__(self, jobs: Iterator[Job], on_failure: Callable[[Job, Exception], None], stop: Event) -> None:
        self._jobs, self._on_failure, self._stop = jobs, on_failure, stop
        self._ending, self._threads = Event(), ThreadPoolExecutor(AHEAD, "inkgrep-download")
        self._under_way: deque[tuple[Job, Future[Download]]] = deque()

    @cached_property
    def _client(self) -> "Client":
        from inkgrep.sources.http import Client

        return Client(self._ending)

    def add(self, job: Job, sharpest: bool = False) -> None:
        self._under_way.append((job, self._threads.submit(_fetch, job, sharpest, self._client)))

    def __next__(self) -> Job:
        while True:
            while len(self._under_way) < AHEAD and (job := next(self._jobs, None)):
                if not isinstance(job.path, Remote):
                    return job
                self.add(job)
            if not self._under_way:
                raise StopIteration
            job, future = self._under_way.popleft()
            try:
                return replace(job, download=self._result(future))
            except Exception as error:  # No failure on one page may stop the others.
                self._on_failure(job, error)

    def _result(self, future: Future[Download]) -> Download:
        while not wait([future], POLL_SECONDS).done:
            if self._stop.is_set():
                raise ScanError("the run was stopped")
        return future.result()

    def close(self) -> None:
        self._ending.set()
        self._threads.shutdown(wait=False, cancel_futures=True)


def _fetch(job: Job, sharpest: bool, client: "Client") -> Download:
    """The cache serves only pages that are read again. What another index left there may be out of date."""
    from inkgrep.scans.images import DRAFT_PIXELS

    assert isinstance(job.path, Remote)
    if (kept := cached(job.path)) and not job.is_new and not sharpest:
        return kept
    fetched = download(job.path, None if sharpest else DRAFT_PIXELS, client)
    if kept and kept != fetched and not sharpest:
        discard_previews([job.hash])
    return fetched
