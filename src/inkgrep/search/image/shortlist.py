"""Re-ranking: full-resolution time warping on the places that the coarse search by picture has picked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers, spans
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.embeddings import unpack_embeddings
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.search.image.warping import warp
from inkgrep.store.shard import Shard

# Frames by which either end of a place may still move.
MARGIN = 5
# Frames by which a match may miss the middle that it is held to.
OFF_CENTRE = 1
# A word's end may lie this many blank frames from its gap, and never costs more nats than this.
GAP_REACH, MAX_END_COST = 10, 6.0
# A frame with no ink at all is as good as a gap of this cost: the recogniser misses some in scripts that it lacks.
NO_INK_COST = 3.0
# How much cosine, summed over frames, a nat at a word's end is worth while matching.
END_WEIGHT = 0.25


@dataclass(frozen=True)
class Alignment:
    """The best alignment of a template with each place of a shortlist."""

    first: Integers
    """Counted among the shortlist's frames, like `last`."""
    last: Integers
    similarity: Floats
    end_cost: Floats
    """Nats against its being whole words."""


@dataclass(frozen=True)
class Shortlist:
    """The frames around some places, one window after another."""

    frame_ids: Integers
    embeddings: Floats
    """(frame, dimension)."""
    start_costs: Floats
    """For each frame, the nats against a word's starting there."""
    end_costs: Floats
    windows: Integers
    """Where each place's window starts, and where the last one ends."""

    @classmethod
    def around(cls, shard: Shard, places: NDArray[Any]) -> "Shortlist":
        """`places` must be in the order of their frame ids, and there must be some."""
        where, parts, sizes = shard.locate(places["first"]), [], []
        for segment in np.unique(where.segment).tolist():
            arrays, own = shard.arrays[segment], where.segment == segment
            lines, line = np.unique(where.line[own], return_inverse=True)
            frames = spans(arrays.first_frames[lines], arrays.lines["frames"][lines])
            posteriors = arrays.posteriors[spans(arrays.first_entries[lines], arrays.lines["entries"][lines])]
            costs = letter_costs(posteriors, shard.alphabet, GAP + 1)
            gap = np.minimum(
                costs[:, GAP], np.where(arrays.extents[frames], MAX_END_COST, NO_INK_COST), dtype=np.float32
            )
            silent = np.minimum(gap, costs[:, BLANK])
            starts, ends = _end_costs(gap, silent), _end_costs(gap[::-1], silent[::-1])[::-1]
            length = arrays.lines["frames"][lines][line]
            first = np.maximum(where.frame[own] - MARGIN, 0)
            sizes.append(
                np.minimum(where.frame[own] + (places["last"] - places["first"])[own] + 1 + MARGIN, length) - first
            )
            kept = spans(frames.searchsorted(arrays.first_frames[lines])[line] + first, sizes[-1])
            parts.append(
                (
                    shard.frame_ids(segment, frames[kept]),
                    unpack_embeddings(arrays.embeddings[frames[kept]]),
                    starts[kept],
                    ends[kept],
                )
            )
        frame_ids, embeddings, start_costs, end_costs = map(np.concatenate, zip(*parts, strict=True))
        return cls(frame_ids, embeddings, start_costs, end_costs, np.concatenate([[0], *sizes]).cumsum())

    def align(self, template: Floats, is_whole: bool, middles: Floats | None = None) -> Alignment:
        """The best match of `template`, (frame, dimension), in each window; if given, centred on a frame id there."""
        weight = np.float32(END_WEIGHT * is_whole)
        sums, starts = warp(np.ascontiguousarray(self.embeddings.T), template, weight * self.start_costs)
        window = np.repeat(np.arange(len(self.windows) - 1), np.diff(self.windows))
        # A path that starts in the window before is no match, and is taken only if there is no other.
        score = sums - weight * self.end_costs - 2 * len(template) * (starts < self.windows[window])
        if middles is not None:
            centres = self.frame_ids - (np.arange(len(starts)) - starts) / 2
            score -= len(template) * (abs(centres - middles[window]) - OFF_CENTRE).clip(0)
        is_best = score == np.maximum.reduceat(score, self.windows[:-1])[window]
        last = np.flatnonzero(is_best)[np.unique(window[is_best], return_index=True)[1]]
        first = np.maximum(starts[last].astype(np.int64), self.windows[:-1])
        end_cost = self.start_costs[first] + self.end_costs[last]
        return Alignment(first, last, ((score[last] + weight * end_cost) / len(template)).clip(0), end_cost * is_whole)


def _end_costs(gap: Floats, silent: Floats) -> Floats:
    """For each frame, the cheapest way to have had a gap and no letter since. Before the first is a gap."""
    gap, silent = (np.concatenate([np.zeros(1, np.float32), costs]) for costs in (gap, silent))
    since = gap.copy()
    for _ in range(GAP_REACH):
        since[1:] = np.minimum(gap[1:], since[:-1] + silent[1:])
    return np.minimum(since[:-1], gap[1:])
