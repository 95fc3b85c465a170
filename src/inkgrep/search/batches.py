"""Runs of lines, and the batches in which they are shared out among threads."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Integers
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.shard import Shard

Runs: TypeAlias = Integers
"""(run, 2): the first line id and the end of some ranges of lines. Each lies within a page, and is read as one text."""

# Some milliseconds of work: enough to hide the cost of a call, and little enough to share out among cores.
LINES_A_BATCH, FRAMES_A_BATCH = 1000, 50_000


@dataclass(frozen=True)
class Batch:
    arrays: PageArrays
    shard: Shard
    segment: int
    runs: Integers
    """Like `Runs`, but with the lines counted within `arrays`."""
    true_frames: Integers | None = None
    """If the posteriors were made up for this search, the stored frame that each of their frames stands for."""
    windows: Integers | None = None
    """(run, 2): if it is known in which frames of each run a match can end, their range, counted within `arrays`."""

    def placed(self, records: NDArray[Any]) -> NDArray[Any]:
        """`records`, with their "first" and "last" frames turned into frame ids."""
        for frames in (records["first"], records["last"]):
            if self.true_frames is not None:
                frames[:] = self.true_frames[frames]
            frames[:] = self.shard.frame_ids(self.segment, frames)
        return records


def joined(parts: Iterable[Runs]) -> Runs:
    return np.concatenate([np.empty((0, 2), np.int64), *parts])


def singly(lines: Integers) -> Runs:
    """Each line as a run."""
    return np.column_stack([lines, lines + 1])


def line_count(runs: Runs) -> int:
    return int((runs[:, 1] - runs[:, 0]).sum())


def page_runs(shard: Shard, segments: Iterable[int]) -> Runs:
    """Each live page of some segments as one run."""

    def own(segment: int) -> Runs:
        arrays = shard.arrays[segment]
        pages = np.flatnonzero(shard.live[segment] & (arrays.pages["lines"] > 0))
        return shard.line_ids(segment, arrays.first_lines[singly(pages)])

    return joined(map(own, segments))


def merged(runs: Runs) -> Runs:
    """In order, and with those that share a line made one."""
    if not len(runs):
        return runs
    runs = runs[np.argsort(runs[:, 0], kind="stable")]
    reach = np.maximum.accumulate(runs[:, 1])
    starts = np.flatnonzero(runs[:, 0] >= np.concatenate([[0], reach[:-1]]))
    return np.column_stack([runs[starts, 0], np.maximum.reduceat(runs[:, 1], starts)])


def batches_of(shard: Shard, runs: Runs, lines_a_batch: int = LINES_A_BATCH) -> list[Batch]:
    runs = merged(runs)
    segments, firsts = shard.locate_lines(runs[:, 0])
    lengths = runs[:, 1] - runs[:, 0]
    own = np.column_stack([firsts, firsts + lengths])
    return [
        Batch(shard.arrays[segments[part.start]], shard, int(segments[part.start]), own[part])
        for part in _parts(segments, lengths, lines_a_batch)
    ]


def window_batches(shard: Shard, windows: Integers) -> list[Batch]:
    """The same for ranges of frame ids, each of which lies within a page."""
    windows = merged(windows)
    segments, firsts = shard.locate_frames(windows[:, 0])
    own = windows - (windows[:, 0] - firsts)[:, None]
    return [
        in_windows(Batch(shard.arrays[segments[part.start]], shard, int(segments[part.start]), own[part]), own[part])
        for part in _parts(segments, windows[:, 1] - windows[:, 0], FRAMES_A_BATCH)
    ]


def in_windows(batch: Batch, windows: Integers) -> Batch:
    """With only these ranges of its frames, and the lines that hold them."""
    lines = batch.arrays.first_frames
    runs = np.column_stack([lines.searchsorted(windows[:, 0], "right") - 1, lines.searchsorted(windows[:, 1])])
    return replace(batch, runs=runs, windows=windows)


def _parts(segments: Integers, sizes: Integers, size_a_batch: int) -> list[slice]:
    """A batch starts with each segment, and whenever enough of that segment has gathered."""
    before = sizes.cumsum() - sizes
    before -= before[segments.searchsorted(segments)]
    starts = np.flatnonzero(np.diff(segments, prepend=-1) | np.diff(before // size_a_batch, prepend=0)).tolist()
    return list(map(slice, starts, [*starts[1:], len(sizes)]))


def everything(shard: Shard) -> list[Batch]:
    return batches_of(shard, page_runs(shard, range(len(shard.arrays))))


def around(shard: Shard, frame_ids: Integers) -> list[Batch]:
    """The lines that hold some frames, each line a run."""
    where = shard.locate(frame_ids)
    parts = [shard.line_ids(n, where.line[where.segment == n]) for n in np.unique(where.segment).tolist()]
    return batches_of(shard, joined(map(singly, parts)), LINES_A_BATCH // 4)
