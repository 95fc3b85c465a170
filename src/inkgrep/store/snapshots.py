"""Reading an index consistently while it changes, by optimistic concurrency control."""

import gc
from collections.abc import Callable, Sequence
from typing import TypeVar

from inkgrep.errors import ModelError
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.snapshot import Snapshot, StaleSnapshotError

T = TypeVar("T")


class Snapshots:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._last: Snapshot | None = None

    def latest(self) -> Snapshot:
        snapshot = self._last = Snapshot.take(self.catalogue, self._last)
        return snapshot

    def release(self) -> None:
        """Unmap the segments, unless hits or pages still use them: Windows cannot delete a mapped file."""
        self._last = None
        gc.collect()  # A snapshot's caches refer back to it.

    def read(self, reader: Callable[[Snapshot], T]) -> T:
        return read_together([self], lambda snapshots: reader(snapshots[0]))


def read_together(indexes: Sequence[Snapshots], reader: Callable[[Sequence[Snapshot]], T]) -> T:
    """An answer from one snapshot of each. If a writer takes a model or pages away meanwhile, newer ones are read."""
    # Usually there is one index. A connection to each of a hundred could use up the process's file descriptors.
    with indexes[0].catalogue.kept_open():
        snapshots = [each.latest() for each in indexes]
        while True:
            try:
                return reader(snapshots)
            except (StaleSnapshotError, ModelError):
                stale, snapshots = snapshots, [each.latest() for each in indexes]
                if [each.contents for each in snapshots] == [each.contents for each in stale]:
                    raise
