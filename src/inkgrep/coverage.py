"""How much of a collection a search could see, which is what a "no hits" is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkgrep.numeric.arrays import Integers
from inkgrep.page import HARD, Page
from inkgrep.store.snapshot import Scope, Snapshot


@dataclass(frozen=True, eq=False, repr=False)
class Coverage:
    searchable: float
    """The estimated share of the words on the pages that a search finds at the default threshold."""
    is_empty: bool
    """Whether there was no page to search."""
    _hard: Sequence[tuple[Snapshot, Scope | None, Integers]]
    """For each index, the readings that were hard to read."""

    @classmethod
    def of(cls, searched: Sequence[tuple[Snapshot, Scope | None]]) -> "Coverage":
        """Of some pages in each index, or of all."""
        found, written, pages, hard = 0.0, 0, 0, []
        for snapshot, scope in searched:
            shard = snapshot.shard_of(scope)
            own: list[Integers] = [np.empty(0, np.int64)]
            for segment, recalls, live in zip(shard.segments, snapshot.shard.recalls, shard.live, strict=True):
                frames = np.diff(segment.arrays.first_frames[segment.arrays.first_lines]) * live
                found, written = found + float(recalls @ frames), written + int(frames.sum())
                own.append(segment.readings[(frames > 0) & (recalls < HARD)])
            pages += len(shard)
            hard.append((snapshot, scope, np.concatenate(own)))
        return cls(found / (written or 1), not pages, hard)

    @cached_property
    def hard(self) -> list[Page]:
        """The pages on which it misses a quarter of the words or more, worst first."""
        pages = (Page(record, now) for now, scope, readings in self._hard for record in now.pages_of(readings, scope))
        return sorted(pages, key=lambda page: page.searchable)

    @cached_property
    def hard_count(self) -> int:
        """The same as `len(hard)`, but quick for any number."""
        return sum(snapshot.count_pages(readings, scope) for snapshot, scope, readings in self._hard)

    @property
    def unread_files(self) -> int:
        """In the whole of each index, the files of which pages are missing."""
        return sum(snapshot.unread_files for snapshot, _, _ in self._hard)

    def __str__(self) -> str:
        hard, unread = self.hard_count, self.unread_files
        pages = f"{hard:,} pages were" if hard > 1 else f"{hard or 'no'} page was"
        text = f"About {self.searchable:.0%} of the words were searchable, and {pages} hard to read."
        if self.is_empty:
            text = "There was no page to search."
        if unread:
            text += f" {unread:,} {'file was' if unread == 1 else 'files were'} not read, or not whole."
        return text
