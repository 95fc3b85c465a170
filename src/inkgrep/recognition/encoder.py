"""Running the encoder's network on the strips of lines."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from inkgrep.lines.line import Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.numeric.arrays import Floats, Ink, Integers
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alphabet import GAP

# Rows above and below the encoder's strip in which long ascenders and descenders are still followed.
HEADROOM = 8
# A line with fewer symbols has no confidence, since their mean would be too noisy.
FEWEST_SYMBOLS = 7


class Encoded(NamedTuple):
    """A line as the encoder has read it. Its frames run from left to right."""

    line: Line
    strip: Ink
    """With its headroom."""
    logits: Floats
    embeddings: Floats
    path: Integers
    """Each frame's likeliest symbol."""
    confidence: float
    """The mean probability of its symbols, spaces aside. NaN if it has too few to tell."""

    @classmethod
    def of(cls, line: Line, strip: Ink, logits: Floats, embeddings: Floats) -> "Encoded":
        path = logits.argmax(axis=1)
        written = best_probabilities(logits[path > GAP])
        confidence = float(written.sum()) / len(written) if len(written) >= FEWEST_SYMBOLS else math.nan
        return cls(line, strip, logits, embeddings, path, confidence)


class Encoder:
    def __init__(self, network: bytes) -> None:
        self._network = Network(network)

    def encode(self, page: Pyramid, lines: Sequence[Line]) -> list[Encoded]:
        # Each step is done for all lines before the next, since the network evicts all else from the CPU's caches.
        strips = [to_ink(straighten(page, line, HEIGHT + 2 * HEADROOM), HEADROOM) for line in lines]
        outputs = [self._network(strip[HEADROOM:-HEADROOM]) for strip in strips]
        return [Encoded.of(line, strip, *own) for line, strip, own in zip(lines, strips, outputs, strict=True)]

    def averaged(self, encoded: Encoded, heights: Sequence[float]) -> Encoded:
        """With the mean of its own logits and those at other `heights`. The width stays, so the frames line up."""
        others = (self._network(_stretched(encoded.strip, height))[0] for height in heights)
        return Encoded.of(encoded.line, encoded.strip, np.mean([encoded.logits, *others], axis=0), encoded.embeddings)


def best_probabilities(logits: Floats) -> Floats:
    """The probability of each frame's likeliest symbol."""
    return 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)


def median_confidence(encoded: Sequence[Encoded], fewest_lines: int = 1) -> float:
    """The median over the lines that have a confidence. NaN if there are too few of those."""
    known = [each.confidence for each in encoded if math.isfinite(each.confidence)]
    return median(known) if len(known) >= fewest_lines else math.nan


def _stretched(strip: Ink, height: float) -> Ink:
    """What the encoder takes of a strip with headroom, with the writing `height` times as high."""
    source = np.array([[1, 0, 0], [0, 1 / height, (len(strip) - 1 - (HEIGHT - 1) / height) / 2]])
    return cv2.warpAffine(strip, source, (strip.shape[1], HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
