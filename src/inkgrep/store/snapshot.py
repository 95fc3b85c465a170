"""The readings of an index at one moment, mapped into memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from inkgrep.arrays import Flags, Integers
from inkgrep.errors import StoreError
from inkgrep.model import Model
from inkgrep.reading.alphabet import Alphabet
from inkgrep.reading.readings import Readings
from inkgrep.reading.transcript import Transcript
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.segments import Segment, damaged

SEGMENT_SHIFT = 32
"""A frame's address is its number within its segment, plus the segment's place shifted by this."""


@dataclass(frozen=True)
class Places:
    """Where some frames lie. Each array has a value for each frame."""

    segment: Integers
    page: Integers
    """Counted within the segment, like the line."""
    line: Integers
    frame: Integers
    """Counted within the line."""
    page_id: Integers


@dataclass(frozen=True, eq=False)
class Snapshot:
    model: Model
    segments: dict[str, Segment]
    live: list[Flags]
    """For each segment, which of its pages count. The others were removed, or are left out of a search."""
    state: object
    """Equal for equal snapshots of one index."""

    @classmethod
    def take(cls, catalogue: Catalogue, last: "Snapshot | None" = None) -> "Snapshot":
        """What has been committed by now. Whatever has not changed since `last` is reused."""
        with catalogue.transaction() as database:
            # No writer can commit while this reads, so no listed segment can be merged away under it.
            row = database.execute("SELECT value FROM settings WHERE name = 'model'").fetchone()
            if row is None:
                raise StoreError(f"{catalogue.folder} is still empty: add scans with `inkgrep index FOLDER`")
            listed = database.execute(
                "SELECT name, live, bytes FROM segments WHERE model = ? AND live", row
            ).fetchall()
            if last and last.state == (row, listed):
                return last
            segments, live = {}, []
            for name, count, size in listed:
                path = catalogue.segments / name
                if not path.is_file() or path.stat().st_size != size:
                    raise damaged(path)
                segment = segments[name] = (last and last.segments.get(name)) or Segment.open(path)
                live.append(np.ones(count, bool))
                if count < len(segment.page_ids):
                    ids = database.execute("SELECT id FROM pages WHERE segment = ?", (name,)).fetchall()
                    live[-1] = np.isin(segment.page_ids, ids)
        return cls(catalogue.model(row[0]), segments, live, (row, listed))

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.model.facts["symbols"])

    @cached_property
    def readings(self) -> list[Readings]:
        return [segment.readings for segment in self.segments.values()]

    @cached_property
    def transcript(self) -> Callable[[int, int], Transcript]:
        """Of a segment's line. Recent ones are kept, since hits crowd on the same lines."""
        readings, alphabet = self.readings, self.alphabet
        return lru_cache(4096)(lambda segment, line: Transcript(readings[segment], line, alphabet))

    def __len__(self) -> int:
        return sum(int(live.sum()) for live in self.live)

    def only(self, page_ids: Integers) -> "Snapshot":
        """The same snapshot with no other pages than these."""
        wanted = (np.isin(segment.page_ids, page_ids) for segment in self.segments.values())
        return replace(self, live=[live & w for live, w in zip(self.live, wanted, strict=True)], state=None)

    def each_page(self) -> Iterator[tuple[int, int, int]]:
        """The id, the segment and the place in it of every live page."""
        for number, (segment, live) in enumerate(zip(self.segments.values(), self.live, strict=True)):
            for page in np.flatnonzero(live).tolist():
                yield int(segment.page_ids[page]), number, page

    def find_page(self, page_id: int) -> tuple[int, int] | None:
        """The segment of a page and its place in it."""
        for number, segment in enumerate(self.segments.values()):
            if len(found := np.flatnonzero(segment.page_ids == page_id)):
                return number, int(found[0])
        return None

    def locate(self, addresses: Integers) -> Places:
        segments, frames = np.divmod(addresses, 1 << SEGMENT_SHIFT)
        pages, lines, ids = (np.zeros_like(frames) for _ in range(3))
        for number, segment in enumerate(self.segments.values()):
            if len(own := np.flatnonzero(segments == number)):
                lines[own] = segment.readings.first_frames.searchsorted(frames[own], "right") - 1
                pages[own] = segment.readings.first_lines.searchsorted(lines[own], "right") - 1
                frames[own] -= segment.readings.first_frames[lines[own]]
                ids[own] = segment.page_ids[pages[own]]
        return Places(segments, pages, lines, frames, ids)
