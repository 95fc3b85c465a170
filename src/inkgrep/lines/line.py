"""A line of writing, and the one mapping between its strip and the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkgrep.numeric.arrays import Floats, Points

MARGIN = 1.25
"""Letters of room before and after the centre curve, so that a short estimate cuts off no ink."""

LETTER_WIDTH = 11.0
FRAME_WIDTH = 4
"""Strip pixels. At under three frames a letter, double letters and accents still have room."""
FRAMES_A_LETTER = LETTER_WIDTH / FRAME_WIDTH

# A text that is this many times longer than its writing belongs elsewhere.
MOST_EXPANSION = 8

Complex: TypeAlias = NDArray[np.complexfloating]

_TINY = 1e-6


@dataclass(frozen=True)
class Line:
    """A curve through the middle of the small letters, from their left to their right."""

    centre: Points
    size: float
    """The width of an average letter, in page pixels."""
    text: str = ""
    """What a transcription says that it says."""

    @cached_property
    def _knots(self) -> tuple[Floats, Complex, Complex]:
        """For each point, margins included: letters along the curve, position, and unit tangent.

        As complex numbers, both coordinates are interpolated at once, and a quarter turn is a product with i.
        """
        steps = self.centre[1:] - self.centre[:-1]
        lengths = np.hypot(steps[:, 0], steps[:, 1])
        steps /= np.maximum(lengths, _TINY)[:, None]
        start, end, reach = steps[:1], steps[-1:], MARGIN * self.size
        points = np.concatenate([self.centre[:1] - reach * start, self.centre, self.centre[-1:] + reach * end])
        tangents = np.concatenate([start, start, steps[:-1] + steps[1:], end, end])
        tangents /= np.maximum(np.hypot(tangents[:, 0], tangents[:, 1]), _TINY)[:, None]
        along = np.concatenate([[0, reach], lengths, [reach]]).cumsum() / self.size
        return along, _as_complex(points), _as_complex(tangents)

    @cached_property
    def length(self) -> float:
        """In letters, with both margins."""
        steps = self.centre[1:] - self.centre[:-1]
        return float(np.hypot(steps[:, 0], steps[:, 1]).sum()) / self.size + 2 * MARGIN

    def to_page(self, along: ArrayLike, below: ArrayLike) -> Points:
        """The page points that lie `along` letters from the strip's start and `below` its middle."""
        knots, points, tangents = self._knots
        along = np.asarray(along, float)
        position = np.interp(along, knots, points).astype(np.complex64)
        tangent = np.interp(along, knots, tangents).astype(np.complex64)
        down = np.asarray(below, np.float32) * np.complex64(1j * self.size)
        return np.asarray(position + tangent * down)[..., None].view(np.float32)

    def evenly(self, step: float, below: float = 0) -> Points:
        """Points about `step` letters apart from one end of the writing to the other."""
        count = max(2, round((self.length - 2 * MARGIN) / step) + 1)
        return self.to_page(np.linspace(MARGIN, self.length - MARGIN, count), below)

    def with_room_for_text(self) -> "Line":
        """Read larger if its text expands what is written, so that each character has two frames."""
        if not self.text:
            return self
        room = (self.length - 2 * MARGIN) * FRAMES_A_LETTER / (2 * len(self.text))
        return Line(self.centre, self.size * float(np.clip(room, 1 / MOST_EXPANSION, 1)), self.text)

    def zoomed(self, zoom: float) -> "Line":
        """The same line, with a strip in which its writing is `zoom` times as large."""
        return Line(self.centre, float(self.size / zoom), self.text)

    def turned(self) -> "Line":
        """The same line, taken to be upside down."""
        return Line(self.centre[::-1], self.size, self.text)


def _as_complex(points: Points) -> Complex:
    return np.ascontiguousarray(points, float).view(complex)[:, 0]
