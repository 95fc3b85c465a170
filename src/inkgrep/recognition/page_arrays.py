"""What was read on a run of pages, as flat arrays that can be stored, mapped and scanned as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.lines.line import Line
from inkgrep.numeric.arrays import Bytes, Flags, Integers, Points, offsets
from inkgrep.recognition.posteriors import Posteriors

PAGE = np.dtype([("width", "<i4"), ("height", "<i4"), ("lines", "<i4"), ("confidence", "<f4")])
LINE = np.dtype([("size", "<f4"), ("points", "<i4"), ("frames", "<i4"), ("entries", "<i4")])

EXTENT_UNIT, LARGEST_EXTENT = 0.17, 15
"""Letter widths to a step of `PageArrays.extents`, and the most steps that its four bits hold."""

_LINE_FEED = ord("\n")


@dataclass(frozen=True)
class PageArrays:
    pages: NDArray[Any]
    """A PAGE record each. Its confidence is the mean probability of the letters of its best reading."""
    lines: NDArray[Any]
    """A LINE record each, page after page in reading order. It counts its rows in the arrays below."""
    points: Points
    """The lines' centre curves."""
    posteriors: Posteriors
    """Sparse CTC posteriors. A line's last frame is always a gap."""
    extents: Bytes
    """For each frame, how far the line's own ink reaches up (high four bits) and down. 0 with no ink."""
    embeddings: Bytes
    """Each frame's packed embedding."""
    texts: Bytes = field(default_factory=lambda: np.empty(0, np.uint8))
    """Each line's transcription or nothing, in UTF-8, with a line feed after it. Empty if no line has one."""

    @classmethod
    def blank(cls, size: tuple[int, int], embedding_size: int) -> "PageArrays":
        """One page with no lines."""
        return cls(
            pages=np.array([(*size, 0, 0)], PAGE),
            lines=np.empty(0, LINE),
            points=np.empty((0, 2), np.float32),
            posteriors=np.empty(0, np.uint16),
            extents=np.empty(0, np.uint8),
            embeddings=np.empty((0, embedding_size // 2), np.uint8),
        )

    @classmethod
    def join(cls, parts: Sequence["PageArrays"]) -> "PageArrays":
        if any(len(part.texts) for part in parts):
            parts = [part if len(part.texts) else part._with_empty_texts() for part in parts]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def _with_empty_texts(self) -> "PageArrays":
        return replace(self, texts=np.full(len(self.lines), _LINE_FEED, np.uint8))

    @cached_property
    def first_characters(self) -> Integers:
        """Where each line starts in `texts`."""
        ends = np.flatnonzero(self.texts == _LINE_FEED) + 1 if len(self.texts) else np.zeros(len(self.lines), np.int64)
        return np.concatenate([[0], ends])

    def are_transcribed(self, lines: Integers) -> Flags:
        return self.first_characters[lines + 1] - self.first_characters[lines] > 1

    @cached_property
    def first_lines(self) -> Integers:
        """Where each page starts among the lines, and where the last one ends."""
        return offsets(self.pages["lines"])

    @cached_property
    def first_points(self) -> Integers:
        return offsets(self.lines["points"])

    @cached_property
    def first_frames(self) -> Integers:
        return offsets(self.lines["frames"])

    @cached_property
    def first_entries(self) -> Integers:
        return offsets(self.lines["entries"])

    def pages_of(self, lines: Any) -> Any:
        """The page of a line, or of each of an array of them."""
        return self.first_lines.searchsorted(lines, "right") - 1

    def page(self, page: int) -> "PageArrays":
        lines = self.first_lines[page : page + 2]
        return PageArrays(
            self.pages[page : page + 1],
            self.lines[slice(*lines)],
            self.points[slice(*self.first_points[lines])],
            self.posteriors[slice(*self.first_entries[lines])],
            self.extents[slice(*self.first_frames[lines])],
            self.embeddings[slice(*self.first_frames[lines])],
            self.texts[slice(*self.first_characters[lines])] if len(self.texts) else self.texts,
        )

    def size(self, page: int) -> tuple[int, int]:
        return int(self.pages["width"][page]), int(self.pages["height"][page])

    def letter_width(self, page: int) -> float:
        """Of the page's small writing, in pixels: the lower quartile over its lines. 0 if it has none."""
        widths = np.sort(self.lines["size"][slice(*self.first_lines[page : page + 2])])
        return float(widths[len(widths) // 4]) if len(widths) else 0.0

    @cached_property
    def runs(self) -> Points:
        """For each line, the vector from its start to its end."""
        runs: Points = self.points[self.first_points[1:] - 1] - self.points[self.first_points[:-1]]
        return runs

    def line(self, line: int) -> Line:
        centre = self.points[self.first_points[line] : self.first_points[line + 1]]
        text = self.texts[slice(*self.first_characters[line : line + 2])].tobytes().decode() if len(self.texts) else ""
        return Line(centre, float(self.lines["size"][line]), text.rstrip("\n"))
