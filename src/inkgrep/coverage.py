"""How much of a collection a search could see, which is what a "no hits" is worth."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from inkgrep.numeric.arrays import Integers
from inkgrep.page import HARD, Page
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot


class Coverage:
    def __init__(self, snapshot: Snapshot, pages: Collection[PageRecord] | None = None) -> None:
        """Of some pages, or of all."""
        self._snapshot, self._pages = snapshot, pages
        shard = snapshot.shard if pages is None else snapshot.shard.only(np.array([page.reading for page in pages]))
        found, written = 0.0, 0
        hard: list[Integers] = [np.empty(0, np.int64)]
        for segment, recalls, live in zip(shard.segments, snapshot.shard.recalls, shard.live, strict=True):
            frames = np.diff(segment.arrays.first_frames[segment.arrays.first_lines]) * live
            found, written = found + float(recalls @ frames), written + int(frames.sum())
            hard.append(segment.readings[(frames > 0) & (recalls < HARD)])
        self._hard = np.concatenate(hard)
        self.searchable = found / (written or 1)
        """The estimated share of the words on the pages that a search finds at the default threshold."""

    @cached_property
    def hard(self) -> list[Page]:
        """The pages on which it misses a quarter of the words or more, worst first."""
        readings = set(self._hard.tolist())
        records = self._snapshot.pages_of(self._hard) if self._pages is None else self._pages
        pages = (Page(record, self._snapshot) for record in records if record.reading in readings)
        return sorted(pages, key=lambda page: page.searchable)

    @cached_property
    def hard_count(self) -> int:
        """The same as `len(hard)`, but quick for any number."""
        return self._snapshot.count_pages(self._hard) if self._pages is None else len(self.hard)

    @property
    def unread_files(self) -> int:
        """In the whole index, the files of which pages are missing."""
        return self._snapshot.unread_files

    def __str__(self) -> str:
        hard, unread = self.hard_count, self.unread_files
        return (
            f"About {self.searchable:.0%} of the words were searchable, and"
            f" {hard or 'no'} {'page was' if hard <= 1 else 'pages were'} hard to read."
            + (f" {unread} {'file was' if unread == 1 else 'files were'} not read, or not whole." if unread else "")
        )
