"""A page of an index."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from inkgrep.lines.line import Line
from inkgrep.lines.order import quarter_turns
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.row import Row
from inkgrep.recognition.transcript import Transcript, Word
from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import State
from inkgrep.store.metadata import citation, fields_of
from inkgrep.store.pages import PageRecord
from inkgrep.store.shard import Slot
from inkgrep.store.snapshot import Snapshot, StaleSnapshotError

if TYPE_CHECKING:
    from PIL.Image import Image

    from inkgrep.scans.crops import ScanPage

HARD = 0.75
"""A page is hard to read if a search would find less than this share of its words."""


@dataclass(frozen=True)
class TextLine:
    words: list[Word]
    box: Box
    geometry: Line = field(repr=False)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Page:
    """A page as the index read it when this object was made, with readers' corrections."""

    def __init__(self, record: PageRecord, snapshot: Snapshot) -> None:
        self.record, self._snapshot = record, snapshot

    @property
    def path(self) -> Source:
        """The scan's path, or for IIIF the canvas's id."""
        return self.record.path

    @property
    def number(self) -> int:
        """Within the scan, from 1."""
        return self.record.number

    @property
    def key(self) -> str:
        """A name that lasts while the scan is moved, renamed or saved again."""
        return self.record.key

    @property
    def version(self) -> str:
        """Changes whenever the scan's content does, and with it the meaning of boxes."""
        return str(self.record.version)

    @cached_property
    def metadata(self) -> dict[str, str]:
        """Its catalogue data, by the fields' names in small letters."""
        return fields_of(self._snapshot.catalogue, [self.record.id])[self.record.id]

    @property
    def citation(self) -> str:
        """Its title, date, shelfmark, label and link, as far as they are known."""
        return citation(self.metadata, self.record)

    @property
    def size(self) -> tuple[int, int]:
        return self._segment.size(self._slot.page)

    @property
    def confidence(self) -> float:
        """The mean probability of the letters of its greedy transcript."""
        return float(self._segment.pages["confidence"][self._slot.page])

    @property
    def searchable(self) -> float:
        """The estimated share of its words that a search would find."""
        return float(self._snapshot.shard.recalls[self._slot.segment][self._slot.page])

    @property
    def line_count(self) -> int:
        return int(self._segment.pages["lines"][self._slot.page])

    @property
    def is_hard(self) -> bool:
        return self.line_count > 0 and self.searchable < HARD

    @property
    def lines(self) -> list[TextLine]:
        """In reading order."""
        lines = self._snapshot.annotations.page_lines(self._slot)
        return [TextLine(words, each.box(0, len(each), self.size), each.line) for each, words in lines]

    @property
    def transcripts(self) -> list[Transcript]:
        """Of its lines, in reading order. They cost far less than `lines`, whose words have calibrated confidences."""
        snapshot, slot = self._snapshot, self._slot
        return [snapshot.annotations.transcript(slot.segment, line) for line in snapshot.shard.lines(slot)]

    @property
    def text(self) -> str:
        """Line by line, but a table row by row, with tabs between the cells."""
        return self._snapshot.annotations.rows(self._slot).page_text()

    @property
    def rows(self) -> list[Row]:
        """Of its tables, one table after the other. Empty if it has none."""
        return self._snapshot.annotations.rows(self._slot).all()

    @property
    def turns(self) -> int:
        """Quarter turns to the left that make most of its writing upright."""
        return quarter_turns(self.arrays.runs.sum(axis=0))

    @property
    def language(self) -> str | None:
        """Such as "de": the language whose words its text was decoded with. None if it is in no known one."""
        return self._snapshot.texts.page(self._slot).language

    @property
    def arrays(self) -> PageArrays:
        """Its reading as the index stores it."""
        return self._snapshot.shard.page(self._slot)

    def state(self) -> State:
        """Whether its scan is still as it was indexed. This looks at the disk."""
        return self.record.file.state()

    def image(self) -> "Image":
        """The scan's page as a viewer shows it."""
        return self.scan.picture()

    @property
    def scan(self) -> "ScanPage":
        """Its pixels, from which regions are cut."""
        from inkgrep.scans.crops import ScanPage

        return ScanPage(self.record.file, self.number, self.size, self._segment.letter_width(self._slot.page))

    @cached_property
    def _slot(self) -> Slot:
        if (slot := self._snapshot.shard.find(self.record.reading)) is None:
            raise StaleSnapshotError
        return slot

    @property
    def _segment(self) -> PageArrays:
        return self._snapshot.shard.arrays[self._slot.segment]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Page) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Page({str(self.path)!r}, {self.number})"
