"""The stored embeddings around some spans of frames, gathered into one array."""

from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, offsets, spans
from inkgrep.recognition.embeddings import unpack_embeddings
from inkgrep.store.shard import Shard


@dataclass(frozen=True)
class Windows:
    """One window of frames after another. Each lies within a line."""

    frame_ids: Integers
    embeddings: Floats
    """(frame, dimension)."""
    starts: Integers
    """Where each window starts among these frames, and where the last one ends."""

    @classmethod
    def around(cls, shard: Shard, first: Integers, last: Integers, margin: int) -> "Windows":
        """Some spans of frame ids, each widened by `margin` at both ends. They must be sorted, and not be none."""
        where, frame_ids, embeddings, sizes = shard.locate(first), [], [], []
        for segment in np.unique(where.segment).tolist():
            arrays, own = shard.arrays[segment], where.segment == segment
            line, frame = where.line[own], where.frame[own]
            begin = np.maximum(frame - margin, 0)
            end = np.minimum(frame + (last - first)[own] + 1 + margin, arrays.lines["frames"][line])
            frames = spans(arrays.first_frames[line] + begin, end - begin)
            frame_ids.append(shard.frame_ids(segment, frames))
            embeddings.append(arrays.embeddings.take(frames, axis=0))
            sizes.append(end - begin)
        return cls(
            np.concatenate(frame_ids), unpack_embeddings(np.concatenate(embeddings)), offsets(np.concatenate(sizes))
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def window_of_frame(self) -> Integers:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def ranges(self) -> Integers:
        """(window, 2): the first frame id of each, and its end."""
        return np.column_stack([self.frame_ids[self.starts[:-1]], self.frame_ids[self.starts[1:] - 1] + 1])
