"""Reading a page again, with another model, on the lines that its user chose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from inkgrep.lines.layouts import Layout, kind_of, layout_of
from inkgrep.lines.line import Line
from inkgrep.sources.access import Source
from inkgrep.store.pages import Version
from inkgrep.store.readings import StoredReadings

if TYPE_CHECKING:
    from inkgrep.lines.detector import LineDetector
    from inkgrep.lines.pyramid import Pyramid

# The lines of these kinds of layout are not the user's, and another model finds its own.
_FOUND_BY_THE_MODEL = ("learned", "word")


@dataclass(frozen=True)
class KeptLines:
    """A layout that gives stored lines. The files or the network that they came from may be long gone."""

    original: str
    """The fingerprint of the layout that gave them."""
    pages: Mapping[int, Sequence[Line]] = field(repr=False)

    def fingerprint(self, scan: Source) -> str:
        return self.original

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list[Line]:
        if number not in self.pages:
            return layout_of(self.original).lines(page, scan, number, detector)
        return [line.with_room_for_text() for line in detector.resized(page, list(self.pages[number]))]


def layout_as_before(fingerprint: str, readings: StoredReadings, digest: str, numbers: Iterable[int]) -> Layout:
    """The layout for some pages of a document that was last read under `fingerprint`."""
    if kind_of(fingerprint) in _FOUND_BY_THE_MODEL:
        return layout_of(fingerprint)
    stored = {number: reading[0] for number in numbers if (reading := readings.get(Version(digest, number)))}
    return KeptLines(fingerprint, {n: [page.line(k) for k in range(len(page.lines))] for n, page in stored.items()})
