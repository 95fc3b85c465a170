"""The ways to get a page's lines. Each can be sent to another process."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

from inkgrep.scans.sidecars import described_pages, truth_files
from inkgrep.sources.access import Source
from inkgrep.sources.fingerprints import content_hash

if TYPE_CHECKING:
    from inkgrep.lines.detector import LineDetector
    from inkgrep.lines.line import Line
    from inkgrep.lines.pyramid import Pyramid


class Layout(Protocol):
    def fingerprint(self, scan: Source) -> str:
        """A page that was read under another fingerprint is read again."""

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list["Line"]:
        """The lines of page `number` of `scan`, in reading order."""


@dataclass(frozen=True)
class Learned:
    """The model's own line detector."""

    def fingerprint(self, scan: Source) -> str:
        return "learned"

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list["Line"]:
        return detector.find(page)


@dataclass(frozen=True)
class OneWord:
    """Each picture is a word that someone has already cut out."""

    def fingerprint(self, scan: Source) -> str:
        return "word"

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list["Line"]:
        return [detector.find_one(page)]


@dataclass(frozen=True)
class Marked:
    """The lines of the PAGE or ALTO file beside each scan. A page that has none gets the detector's."""

    with_text: bool = False
    """Whether their transcriptions are searched and shown, too."""

    def fingerprint(self, scan: Source) -> str:
        # A page's number is stated only where pages before it have no file.
        hashes = [
            f"{number}:" * (number != place) + content_hash(files[0])
            for place, (number, files) in enumerate(described_pages(scan).items(), 1)
        ]
        if not hashes:
            return Learned().fingerprint(scan)
        digest = hashlib.sha256("".join(hashes).encode()).hexdigest()
        return f"transcribed {digest}" if self.with_text else f"marked {digest}"

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list["Line"]:
        from inkgrep.lines.tracing import trace_lines
        from inkgrep.scans.truth import read_truth

        if not (files := truth_files(scan, number)):
            return detector.find(page)
        truth = read_truth(files[0], page.size)
        lines = trace_lines(page.page, truth)
        if self.with_text:
            lines = [replace(line, text=true.text.strip()) for line, true in zip(lines, truth, strict=True)]
        return [line.with_room_for_text() for line in detector.resized(page, lines)]


@dataclass(frozen=True)
class Unsupervised:
    """UTLS, with a network that `inkgrep.training.utls.learn_layout` has trained on the user's own pages."""

    network: bytes = field(repr=False)
    for_reading: bool = True
    """Whether the detector then measures the writing's size, as the encoder needs. It moves no line."""

    def fingerprint(self, scan: Source) -> str:
        return "unsupervised"

    def lines(self, page: "Pyramid", scan: Source, number: int, detector: "LineDetector") -> list["Line"]:
        from inkgrep.lines.order import in_reading_order
        from inkgrep.lines.unsupervised import segment

        lines = in_reading_order(segment(page, self.network).lines, detector.right_to_left)
        return detector.resized(page, lines) if self.for_reading else lines


def kind_of(fingerprint: str) -> str:
    """Its first word. The rest is a hash of the files that gave the lines."""
    return fingerprint.split()[0]


def layout_of(fingerprint: str) -> Layout:
    """To read a page again as it was read. UTLS's network is not kept, so its pages get the detector's lines."""
    kinds: dict[str, Layout] = {"word": OneWord(), "marked": Marked(), "transcribed": Marked(with_text=True)}
    return kinds.get(kind_of(fingerprint), Learned())
