"""Batches: the units in which a shard's lines are scanned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Integers
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.shard import Shard

# Some milliseconds of work: enough to hide the cost of a call, and little enough to share out among cores.
PAGES_A_BATCH = 48


@dataclass(frozen=True)
class Batch:
    arrays: PageArrays
    shard: Shard
    segment: int
    runs: Integers
    """(run, 2): ranges of lines, each within one page."""
    true_frames: Integers | None = None
    """If the readings were made up for this search, the stored frame that each of theirs stands for."""

    def placed(self, records: NDArray[Any]) -> NDArray[Any]:
        """`records`, with their "first" and "last" frames turned into frame ids."""
        for frames in (records["first"], records["last"]):
            if self.true_frames is not None:
                frames[:] = self.true_frames[frames]
            frames[:] = self.shard.frame_ids(self.segment, frames)
        return records


def whole_pages(shard: Shard, segment: int) -> Iterator[Batch]:
    """Every live page of a segment as one run."""
    arrays = shard.arrays[segment]
    pages = np.flatnonzero(shard.live[segment] & (arrays.pages["lines"] > 0))
    for start in range(0, len(pages), PAGES_A_BATCH):
        own = pages[start : start + PAGES_A_BATCH]
        runs = np.column_stack([arrays.first_lines[own], arrays.first_lines[own + 1]])
        yield Batch(arrays, shard, segment, runs)


def everything(shard: Shard) -> list[Batch]:
    return [batch for segment in range(len(shard.arrays)) for batch in whole_pages(shard, segment)]


def around(shard: Shard, frame_ids: Integers) -> list[Batch]:
    """The lines that hold some frames, each line a run."""
    places = shard.locate(frame_ids)
    return [
        Batch(shard.arrays[segment], shard, segment, lines[:, None] + [0, 1])
        for segment in np.unique(places.segment).tolist()
        for lines in np.array_split(np.unique(places.line[places.segment == segment]), 2)
    ]
