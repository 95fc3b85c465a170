"""The way from a page's pixels to its reading."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from inkgrep.arrays import Bytes, Ink
from inkgrep.lines.finder import Finder
from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.model import Model
from inkgrep.reading.alphabet import GAP, Alphabet
from inkgrep.reading.frames import best_symbols, pack_frames
from inkgrep.reading.readings import CODE_SCALE, LINE, PAGE, REACH_UNIT, Readings
from inkgrep.runtime import Network

# Rows above and below the encoder's strip in which long ascenders and descenders are still followed.
HEADROOM = 8
# Anything darker is a stroke, and a stroke that comes within CORE rows of the middle is the line's own.
STROKE, CORE = 0.35, 4


class Reader:
    def __init__(self, model: Model) -> None:
        self.finder = Finder(model.finder)
        self._encoder = Network(model.encoder)
        self._alphabet = Alphabet(model.facts["symbols"])
        self._code_size: int = model.facts["code_size"]

    def read(self, page: Pyramid, lines: Sequence[Line]) -> Readings:
        height, width = page.page.shape
        if not lines:
            nothing = (LINE, (np.float32, 2), np.uint16, np.uint8, (np.int8, self._code_size))
            return Readings(np.array([(width, height, 0, 0)], PAGE), *(np.empty(0, kind) for kind in nothing))
        strips = [to_ink(straighten(page, line, HEIGHT + 2 * HEADROOM), HEADROOM) for line in lines]
        logits, codes = zip(*(self._encoder(strip[HEADROOM:-HEADROOM]) for strip in strips), strict=True)
        frames = np.array([len(line) for line in logits])
        entries, counts = pack_frames(np.concatenate(logits), frames, self._alphabet)
        symbols, doubts = best_symbols(entries)
        sureness = np.exp(-doubts[self._alphabet.letter_of[symbols] > GAP])
        sizes, points = [line.size for line in lines], [len(line.centre) for line in lines]
        return Readings(
            np.array([(width, height, len(lines), sureness.mean() if len(sureness) else 0)], PAGE),
            np.array(list(zip(sizes, points, frames, counts, strict=True)), LINE),
            np.concatenate([line.centre for line in lines], dtype=np.float32),
            entries,
            np.concatenate([_reaches(strip) for strip in strips]),
            np.rint(np.concatenate(codes) * CODE_SCALE).astype(np.int8),
        )


@functools.lru_cache(maxsize=2)
def reader_of(model: Model) -> Reader:
    """The networks of `model`, loaded once in each process."""
    return Reader(model)


def _reaches(strip: Ink) -> Bytes:
    """For each frame, how far the strokes that touch the line's middle go up and down."""
    middle = len(strip) // 2
    count, strokes = cv2.connectedComponents((strip > STROKE).view(np.uint8))
    is_own = np.zeros(count, np.uint8)
    is_own[strokes[middle - CORE : middle + CORE]] = 1
    is_own[0] = 0
    # A frame's four pixels, read as one number, are not zero if any of them is ink.
    inked = is_own.take(strokes).view(f"u{FRAME_WIDTH}") > 0
    steps = (
        np.ceil(np.arange(1, middle + 1) / (REACH_UNIT * LETTER_WIDTH)).clip(max=15).astype(np.uint8)[:, None]
    )
    up, down = ((half * steps).max(axis=0) for half in (inked[middle - 1 :: -1], inked[middle:]))
    reaches: Bytes = up << 4 | down
    return reaches
