"""Going through a snapshot on all cores, a batch of pages at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Integers
from inkgrep.reading.readings import Readings
from inkgrep.store.snapshot import SEGMENT_SHIFT, Snapshot

Progress: TypeAlias = Callable[[int, int], None]
"""Is told the batches done and the batches in all. It may raise, to stop the search."""

# Some milliseconds of work: enough to hide the cost of a call, and little enough to share out among cores.
PAGES_A_BATCH = 48
_THREADS = ThreadPoolExecutor(os.cpu_count(), "inkgrep-search")
Piece = TypeVar("Piece")
T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    readings: Readings
    base: int
    """The address of the readings' first frame."""
    runs: Integers
    """(run, 2): ranges of lines, each within one page."""
    true_frames: Integers | None = None
    """If the readings were made up for this search, the stored frame that each of theirs stands for."""

    def placed(self, records: NDArray[Any]) -> NDArray[Any]:
        """`records`, with their "first" and "last" frames turned into addresses."""
        for frames in (records["first"], records["last"]):
            if self.true_frames is not None:
                frames[:] = self.true_frames[frames]
            frames += self.base
        return records


def whole_pages(snapshot: Snapshot, segment: int) -> Iterator[Batch]:
    """Every live page of a segment as one run."""
    readings = snapshot.readings[segment]
    pages = np.flatnonzero(snapshot.live[segment] & (readings.pages["lines"] > 0))
    for start in range(0, len(pages), PAGES_A_BATCH):
        own = pages[start : start + PAGES_A_BATCH]
        runs = np.column_stack([readings.first_lines[own], readings.first_lines[own + 1]])
        yield Batch(readings, segment << SEGMENT_SHIFT, runs)


def everything(snapshot: Snapshot) -> list[Batch]:
    return [batch for segment in range(len(snapshot.readings)) for batch in whole_pages(snapshot, segment)]


def around(snapshot: Snapshot, addresses: Integers) -> list[Batch]:
    """The lines that hold some frames, each line a run."""
    places = snapshot.locate(addresses)
    return [
        Batch(snapshot.readings[segment], segment << SEGMENT_SHIFT, lines[:, None] + [0, 1])
        for segment in np.unique(places.segment).tolist()
        for lines in np.array_split(np.unique(places.line[places.segment == segment]), 2)
    ]


def sweep(work: Callable[[Piece], T], batches: Sequence[Piece], on_progress: Progress | None = None) -> list[T]:
    futures = [_THREADS.submit(work, batch) for batch in batches]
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
