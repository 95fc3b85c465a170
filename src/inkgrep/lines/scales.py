"""Pages with hands of very different sizes: which writing needs a pass at its own scale, and merging the lines."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from inkgrep.lines.blobs import blob_lines
from inkgrep.lines.line import Line
from inkgrep.lines.maps import FAINT, STRIDE, SURE, Maps
from inkgrep.lines.neighbours import pairs_within
from inkgrep.numeric.arrays import Flags
from inkgrep.numeric.boxes import Box

# Letter widths, in the network's pixels, below which it runs lines together and above which it breaks them up.
TOO_SMALL, TOO_LARGE = 3.3, 14.0
# In a block of small writing, lines up to this letter width are taken from the closer pass.
SMALL = 4.3
# In map pixels: the bands that make some twenty small letters or a large word, and the gaps within a block.
FEWEST_SMALL, FEWEST_LARGE, BLOCK_GAP = 30, 40, 13
# Small writing has bands in at least this share of its block. Specks have fewer.
LEAST_DENSITY = 0.06
# A line is the same writing as another if most of it lies within this many of the other's letter widths.
SAME_WRITING = 0.8
# A line belongs to a block if this share of it lies inside.
WITHIN = 0.8


class Block(NamedTuple):
    box: Box
    size: float
    """Its letter width, in page pixels."""


def small_blocks(finest: Maps, main_step: float) -> list[Block]:
    """The areas whose writing is too small for the maps at `main_step`."""
    small = finest.band > FAINT
    small[small] = finest.sizes(small) * finest.step < TOO_SMALL * main_step
    if np.count_nonzero(small) < FEWEST_SMALL:
        return []
    areas = cv2.dilate(small.view(np.uint8), np.ones((BLOCK_GAP, BLOCK_GAP), np.uint8))
    count, labels, statistics, _ = cv2.connectedComponentsWithStats(areas)
    owners, sizes = labels[small], finest.sizes(small) * finest.step / STRIDE
    least = np.maximum(FEWEST_SMALL, LEAST_DENSITY * statistics[:, cv2.CC_STAT_AREA])
    blocks = []
    for label in np.flatnonzero(np.bincount(owners, minlength=count) >= least):
        x, y, width, height = (round(side * finest.step) for side in statistics[label, :4].tolist())
        blocks.append(Block((x, y, width, height), float(np.median(sizes[owners == label]))))
    return blocks


def with_small(lines: Sequence[Line], closer: Sequence[Line], block: Block, main_step: float) -> list[Line]:
    """`lines`, with the small ones that a closer pass found in `block` in place of those already found there."""
    largest = SMALL * main_step / STRIDE
    x, y, width, height = block.box

    def is_within(line: Line) -> bool:
        points = line.evenly(1) - (x, y)
        return line.size < largest and bool(((points >= 0) & (points < (width, height))).all(axis=1).mean() > WITHIN)

    if not (found := [line for line in closer if line.size < largest]):
        return list(lines)
    kept = [line for line in lines if not is_within(line)]
    return kept + [line for line, is_known in zip(found, _lie_on(found, kept), strict=True) if not is_known]


def large_lines(coarsest: Maps, main_step: float) -> list[Line]:
    """The lines whose writing is too large for the maps at `main_step`."""
    smallest = TOO_LARGE * main_step / STRIDE
    if coarsest.step <= main_step:
        return []
    if np.count_nonzero(coarsest.sizes(coarsest.band > SURE) * coarsest.step / STRIDE > smallest) < FEWEST_LARGE:
        return []
    return [line for line in blob_lines(coarsest) if line.size > smallest]


def with_large(lines: Sequence[Line], large: Sequence[Line]) -> list[Line]:
    """`lines`, with `large` in place of their fragments."""
    return [*(line for line, is_part in zip(lines, _lie_on(lines, large), strict=True) if not is_part), *large]


def _lie_on(lines: Sequence[Line], others: Sequence[Line]) -> Flags:
    if not lines or not others:
        return np.zeros(len(lines), bool)
    own, theirs = ([line.evenly(0.5) for line in group] for group in (lines, others))
    reach = np.repeat([SAME_WRITING * line.size for line in others], list(map(len, theirs)))
    _, covered = pairs_within(np.concatenate(theirs), reach, np.concatenate(own))
    owners = np.repeat(np.arange(len(lines)), list(map(len, own)))
    return np.bincount(owners[np.unique(covered)], minlength=len(lines)) > np.bincount(owners) / 2
