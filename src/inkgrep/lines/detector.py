"""The learned line detector: a pass over the shrunk page, and further passes at the scales its writing needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgrep.lines.blobs import blob_lines
from inkgrep.lines.gutters import with_gutters_cut
from inkgrep.lines.line import Line
from inkgrep.lines.maps import BEST_SIZE, FAINT, STRIDE, Maps, strokes
from inkgrep.lines.order import in_reading_order
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.scales import large_lines, small_blocks, with_large, with_small
from inkgrep.numeric.arrays import Floats, Ink
from inkgrep.numeric.boxes import Box
from inkgrep.numeric.runtime import Network

# The first pass has this many pixels, which suits a page of about thirty lines.
FIRST_PIXELS = 300_000
MOST_PASSES = 3
# Letter widths, in the network's pixels, at which it separates lines well. A scale is good if these quantiles of the
# writing's size lie between them.
GOOD_SIZES, SIZE_QUANTILES = (4.3, 10.0), (0.2, 0.5)
# A page that shows nothing is tried once more, this many times as large.
BLANK_ZOOM = 3
# A change of scale by less than this share is not worth another pass.
LEAST_ZOOM = 0.1
# Writing is never enlarged more than this: under three pixels a letter there is nothing to read.
SHORTEST_STEP = 0.5
# A larger view goes through the network in tiles, to keep memory flat. They overlap by its reach.
TILE, OVERLAP = 1024, 96
# The sides of the network's input are multiples of this, its total downsampling.
SIDE_UNIT = 16
# In heights of the picture of a word: the gap between its repeats, their length, and the first guess and the least
# that its letters' width may be.
WORD_GAP, SHORTEST_LINE, USUAL_LETTER, NARROWEST_LETTER = 0.3, 12, 1 / 2.5, 1 / 12
# Measuring a size depends a little on the scale, so it is done again at the scale that it gave.
SIZING_PASSES = 2
# In the picture of a word, a pixel's weight falls with its band's logit below zero, this steeply.
BAND_SHARPNESS = 2


class LineDetector:
    def __init__(self, network: bytes, right_to_left: bool) -> None:
        self._network, self.right_to_left = Network(network), right_to_left

    def find(self, page: Pyramid) -> list[Line]:
        """The page's lines, in reading order."""
        if min(page.size) < BEST_SIZE:
            return []
        passes = self._passes(page, max(math.sqrt(math.prod(page.size) / FIRST_PIXELS), 1.0))
        main, by_step = passes[-1], sorted(passes, key=lambda maps: maps.step)
        lines = with_large(blob_lines(with_gutters_cut(main, page)), large_lines(by_step[-1], main.step))
        for block in small_blocks(by_step[0], main.step):
            closer = self._passes(page, max(block.size / BEST_SIZE, SHORTEST_STEP), block.box)[-1]
            lines = with_small(lines, blob_lines(closer), block, main.step)
        return in_reading_order(lines, self.right_to_left)

    def _passes(self, page: Pyramid, step: float, part: Box | None = None) -> list[Maps]:
        """The maps at `step`, and then at better scales until one suits most of the writing."""
        passes: list[Maps] = []
        while len(passes) < MOST_PASSES:
            passes.append(maps := self._maps(page, step, part))
            if len(sizes := maps.sizes(maps.band > FAINT)):
                small, typical = np.quantile(sizes, SIZE_QUANTILES)
                if small >= GOOD_SIZES[0] and typical <= GOOD_SIZES[1]:
                    break
                better = max(step * math.sqrt(small * typical) / BEST_SIZE, SHORTEST_STEP)
            else:
                # Either the page is blank, or its writing was shrunk to nothing.
                better = step / BLANK_ZOOM if len(passes) == 1 and step > BLANK_ZOOM and not part else step
            if abs(math.log(better / step)) < LEAST_ZOOM:
                break
            step = better
        return passes

    def find_one(self, crop: Pyramid) -> Line:
        """The line across a picture that shows just one word or phrase."""
        height, width = crop.page.shape
        # Alone, a word is taken for larger writing than it is, so it is repeated until it makes a line.
        word = np.pad(crop.page, ((0, 0), (0, round(WORD_GAP * height))), constant_values=crop.paper)
        line = np.tile(word, math.ceil(SHORTEST_LINE * height / word.shape[1]))
        page = Pyramid(np.pad(line, height, constant_values=crop.paper))
        size, middle = USUAL_LETTER * height, height / 2
        for _ in range(SIZING_PASSES):
            maps = self._maps(page, size / BEST_SIZE)
            weight = np.exp(np.minimum(maps.band, 0) * BAND_SHARPNESS, dtype=float) + np.finfo(np.float32).tiny
            size = maps.in_page_pixels(np.average(maps.log_size, weights=weight))
            size = min(max(size, NARROWEST_LETTER * height), height)
            rows = np.arange(len(weight)) + 0.5
            middle = min(max(np.average(rows, weights=weight.sum(axis=1)) * maps.step - height, 0), height)
        return Line(np.array([[0, middle], [width, middle]], np.float32), size)

    def resized(self, page: Pyramid, lines: Sequence[Line]) -> list[Line]:
        """Lines from elsewhere, with the size that the encoder is used to: the one measured here."""
        for _ in range(SIZING_PASSES if lines else 0):
            maps = self._maps(page, max(float(np.median([line.size for line in lines])) / BEST_SIZE, SHORTEST_STEP))
            lines = [replace(line, size=_size_along(line, maps)) for line in lines]
        return list(lines)

    def _maps(self, page: Pyramid, step: float, part: Box | None = None) -> Maps:
        """One pass of the network over the page or a `part` of it, with `step` page pixels to one of its input."""
        ink = strokes(page.shrunk(step, part))
        tops, lefts = (range(0, side, TILE) for side in ink.shape)
        maps = np.block([[self._tile(ink, top, left) for left in lefts] for top in tops])
        return Maps(maps[0], maps[1], maps[2:], step * STRIDE, part[:2] if part else (0, 0))

    def _tile(self, ink: Ink, top: int, left: int) -> Floats:
        above, before = min(top, OVERLAP), min(left, OVERLAP)
        view = ink[top - above : top + TILE + OVERLAP, left - before : left + TILE + OVERLAP]
        (maps,) = self._network(np.pad(view, [(0, -side % SIDE_UNIT) for side in view.shape]))
        height, width = (math.ceil(side / STRIDE) for side in ink[top : top + TILE, left : left + TILE].shape)
        return maps[:, above // STRIDE :, before // STRIDE :][:, :height, :width]


def _size_along(line: Line, maps: Maps) -> float:
    """The median letter width that the maps give along its centre."""
    x, y = (line.evenly(1) / maps.step).astype(int).clip(0, np.subtract(maps.band.shape[::-1], 1)).T
    return maps.in_page_pixels(np.median(maps.log_size[y, x]))
