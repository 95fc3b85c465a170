"""The readings of an index at one moment, mapped into memory, with readers' verdicts laid on them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from inkgrep.arrays import Flags, Integers
from inkgrep.errors import StoreError
from inkgrep.model import Model
from inkgrep.reading.alphabet import Alphabet
from inkgrep.reading.readings import Readings
from inkgrep.reading.selection import frames_under
from inkgrep.reading.transcript import Correction, Transcript
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import Note, list_notes
from inkgrep.store.segments import Seal, Segment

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


@dataclass(frozen=True)
class PlacedNote:
    note: Note
    first: int
    """The address of the first frame under its box."""
    last: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    model: Model
    alphabet: Alphabet
    segments: dict[str, Segment]
    live: list[Flags]
    """For each segment, which of its pages count. The others were removed, or are left out of a search."""
    contents: object
    """Equal for snapshots of one index that hold the same files and readings."""
    notes: object
    """Equal for those that hold the same notes."""
    verdicts: list[PlacedNote] = field(default_factory=list)
    """Oldest first."""

    @classmethod
    def take(cls, catalogue: Catalogue, last: "Snapshot | None" = None) -> "Snapshot":
        """What has been committed by now. Whatever has not changed since `last` is reused."""
        with catalogue.transaction() as database:
            # No writer can commit while this reads, so no listed segment can be merged away under it.
            row = database.execute("SELECT value FROM settings WHERE name = 'model'").fetchone()
            if row is None:
                raise StoreError(f"{catalogue.folder} is still empty: add scans with `inkgrep index FOLDER`")
            listing = "SELECT live, name, bytes, checksum, modified FROM segments WHERE model = ? AND live"
            listed = database.execute(listing, row).fetchall()
            contents = (row, listed, database.execute("SELECT value FROM settings WHERE name = 'changes'").fetchone())
            notes = database.execute("SELECT count(*), max(id) FROM notes").fetchone()
            if last and (last.contents, last.notes) == (contents, notes):
                return last
            segments, live = {}, []
            for count, name, *rest in listed:
                segments[name] = (last and last.segments.get(name)) or Segment.open(
                    catalogue.segments, Seal(name, *rest)
                )
                live.append(np.ones(count, bool))
                if count < len(segments[name].page_ids):
                    ids = database.execute("SELECT id FROM pages WHERE segment = ?", (name,)).fetchall()
                    live[-1] = np.isin(segments[name].page_ids, ids)
        model = catalogue.model(row[0])
        snapshot = cls(model, Alphabet.of(model), segments, live, contents, notes)
        placed = (snapshot.place(note) for note in (list_notes(catalogue) if notes[0] else []) if note.kind != "saved")
        return replace(snapshot, verdicts=list(filter(None, placed)))

    @cached_property
    def readings(self) -> list[Readings]:
        return [segment.readings for segment in self.segments.values()]

    @cached_property
    def corrections(self) -> dict[tuple[int, int], list[Correction]]:
        """The words whose text readers have settled, by segment and line. Of overlapping ones, the latest."""
        settled = [verdict for verdict in self.verdicts if verdict.note.text]
        where = self.locate(np.array([verdict.first for verdict in settled], np.int64))
        lines: dict[tuple[int, int], list[Correction]] = defaultdict(list)
        for verdict, segment, line, first in zip(
            settled, where.segment.tolist(), where.line.tolist(), where.frame.tolist(), strict=True
        ):
            new = Correction(first, first + verdict.last - verdict.first, self.alphabet.reordered(verdict.note.text))
            lines[segment, line] = [
                old for old in lines[segment, line] if old.last < new.first or old.first > new.last
            ] + [new]
        return dict(lines)

    @cached_property
    def transcript(self) -> Callable[[int, int], Transcript]:
        """Of a segment's line. Recent ones are kept, since hits crowd on the same lines."""
        readings, alphabet, corrections = self.readings, self.alphabet, self.corrections
        return lru_cache(4096)(lambda s, line: Transcript(readings[s], line, alphabet, corrections.get((s, line), ())))

    def page_transcripts(self, segment: int, page: int) -> tuple[tuple[int, int], list[Transcript]]:
        """A page's size, and its lines in reading order."""
        readings = self.readings[segment]
        return readings.size(page), [
            self.transcript(segment, line) for line in range(*readings.first_lines[page : page + 2])
        ]

    def __len__(self) -> int:
        return sum(int(live.sum()) for live in self.live)

    def only(self, page_ids: Integers, invert: bool = False) -> "Snapshot":
        """The same snapshot with no other pages than these or, inverted, without them."""
        wanted = (np.isin(segment.page_ids, page_ids, invert=invert) for segment in self.segments.values())
        return replace(self, live=[live & w for live, w in zip(self.live, wanted, strict=True)], contents=None)

    def each_page(self) -> Iterator[tuple[int, int, int]]:
        """The id, the segment and the place in it of every live page."""
        for number, (segment, live) in enumerate(zip(self.segments.values(), self.live, strict=True)):
            for page in np.flatnonzero(live).tolist():
                yield int(segment.page_ids[page]), number, page

    def find_page(self, page_id: int) -> tuple[int, int] | None:
        """The segment of a live page and its place in it."""
        for number, segment in enumerate(self.segments.values()):
            if len(found := np.flatnonzero((segment.page_ids == page_id) & self.live[number])):
                return number, int(found[0])
        return None

    def place(self, note: Note) -> PlacedNote | None:
        """A note on the frames under its box. None if this reading has no line there."""
        if (found := self.find_page(note.page.id)) is None:
            return None
        readings = self.readings[found[0]]
        if (under := frames_under(readings.page(found[1]), note.box, self.alphabet)) is None:
            return None
        line = readings.first_lines[found[1]] + under[0]
        start = (found[0] << SEGMENT_SHIFT) + int(readings.first_frames[line])
        last = min(under[2], int(readings.lines["frames"][line]) - 2)  # The closing gap stays a gap.
        return PlacedNote(note, start + min(under[1], last), start + last)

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
