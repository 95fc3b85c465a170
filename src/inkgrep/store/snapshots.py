"""Reading an index consistently while it changes, by optimistic concurrency control."""

from collections.abc import Callable
from typing import TypeVar

from inkgrep.errors import ModelError
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.snapshot import Snapshot, StaleSnapshotError

Answer = TypeVar("Answer")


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

    def read(self, reader: Callable[[Snapshot], Answer]) -> Answer:
        """An answer from one snapshot. If a writer takes its model or pages away meanwhile, a newer one is read."""
        snapshot = self.latest()
        while True:
            try:
                return reader(snapshot)
            except (StaleSnapshotError, ModelError):
                stale, snapshot = snapshot, self.latest()
                if snapshot.contents == stale.contents:
                    raise
