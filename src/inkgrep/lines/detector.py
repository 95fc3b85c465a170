"""The learned line finder: look at the shrunk page, and look again if the writing's size calls for it."""

import math
from collections.abc import Sequence

import numpy as np

from inkgrep.lines.blobs import blob_lines
from inkgrep.lines.line import Line
from inkgrep.lines.maps import BEST_SIZE, STRIDE, Maps, strokes
from inkgrep.lines.order import in_reading_order
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Floats, Ink
from inkgrep.numeric.runtime import Network

# The first look has this many pixels, which suits a page of about thirty lines.
FIRST_PIXELS = 300_000
MOST_LOOKS = 3
# Letter widths, in the network's pixels, at which it parts lines well.
GOOD_SIZES = (4.3, 10.0)
# Writing is never enlarged more than this: under three pixels a letter there is nothing to read.
SHORTEST_STEP = 0.5
# A larger view goes through the network in tiles, to keep memory flat. They overlap by its reach.
TILE, OVERLAP = 1024, 96
# In heights of the picture of a word.
WORD_GAP, SHORTEST_LINE = 0.3, 12


class LineDetector:
    def __init__(self, network: bytes, right_to_left: bool) -> None:
        self._network, self.right_to_left = Network(network), right_to_left

    def find(self, page: Pyramid) -> list[Line]:
        """The page's lines, in reading order."""
        if min(page.size) < BEST_SIZE:
            return []
        step = max(math.sqrt(math.prod(page.size) / FIRST_PIXELS), 1.0)
        for look in range(MOST_LOOKS):
            maps = self._look(page, step)
            sizes = _sizes(maps)
            if len(sizes):
                small, typical = np.quantile(sizes, [0.2, 0.5])
                if small >= GOOD_SIZES[0] and typical <= GOOD_SIZES[1]:
                    break
                better = step * math.sqrt(small * typical) / BEST_SIZE
            else:
                # Either the page is blank, or its writing was shrunk to nothing.
                better = step / 3 if look == 0 and step > 3 else step
            if abs(math.log(max(better, SHORTEST_STEP) / step)) < 0.1:
                break
            step = max(better, SHORTEST_STEP)
        return in_reading_order(blob_lines(maps), self.right_to_left)

    def find_one(self, crop: Pyramid) -> Line:
        """The line across a picture that shows just one word or phrase."""
        height, width = crop.page.shape
        # Alone, a word is taken for larger writing than it is, so it is repeated until it makes a line.
        word = np.pad(crop.page, ((0, 0), (0, round(WORD_GAP * height))), constant_values=crop.paper)
        line = np.tile(word, math.ceil(SHORTEST_LINE * height / word.shape[1]))
        page = Pyramid(np.pad(line, height, constant_values=crop.paper))
        size, middle = height / 2.5, height / 2
        for _ in range(2):
            maps = self._look(page, size / BEST_SIZE)
            weight = np.exp(np.minimum(maps.band, 0) * 2, dtype=float) + 1e-30
            size = maps.step / STRIDE * BEST_SIZE * math.exp(np.average(maps.log_size, weights=weight))
            size = min(max(size, height / 12), height)
            rows = np.arange(len(weight)) + 0.5
            middle = min(max(np.average(rows, weights=weight.sum(axis=1)) * maps.step - height, 0), height)
        return Line(np.array([[0, middle], [width, middle]], np.float32), size)

    def resized(self, page: Pyramid, lines: Sequence[Line]) -> list[Line]:
        """Lines from elsewhere, with the size that the encoder is used to: the one measured here."""
        for _ in range(2 if lines else 0):
            maps = self._look(page, max(float(np.median([line.size for line in lines])) / BEST_SIZE, SHORTEST_STEP))
            places = (
                (line.evenly(1) / maps.step).astype(int).clip(0, np.subtract(maps.band.shape[::-1], 1))
                for line in lines
            )
            sizes = [
                BEST_SIZE * maps.step / STRIDE * math.exp(np.median(maps.log_size[p[:, 1], p[:, 0]])) for p in places
            ]
            lines = [Line(line.centre, size) for line, size in zip(lines, sizes, strict=True)]
        return list(lines)

    def _look(self, page: Pyramid, step: float) -> Maps:
        ink = strokes(page.shrunk(step))
        tops, lefts = (range(0, side, TILE) for side in ink.shape)
        maps = np.block([[self._tile(ink, top, left) for left in lefts] for top in tops])
        return Maps(maps[0], maps[1], maps[2:], step * STRIDE)

    def _tile(self, ink: Ink, top: int, left: int) -> Floats:
        above, before = min(top, OVERLAP), min(left, OVERLAP)
        view = ink[top - above : top + TILE + OVERLAP, left - before : left + TILE + OVERLAP]
        (maps,) = self._network(np.pad(view, [(0, -side % 16) for side in view.shape]))
        height, width = (math.ceil(side / STRIDE) for side in ink[top : top + TILE, left : left + TILE].shape)
        return maps[:, above // STRIDE :, before // STRIDE :][:, :height, :width]


def _sizes(maps: Maps) -> Floats:
    """The letter width, in the network's pixels, wherever there may be writing."""
    # Writing that is far too small gives only faint bands, so the bar is lower than for a line.
    return BEST_SIZE * np.exp(maps.log_size[maps.band > -1])
