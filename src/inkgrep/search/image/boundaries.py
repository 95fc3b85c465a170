"""How well each frame would do as the start or the end of a word."""

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, spans
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.store.shard import Shard

# A word's end may lie this many blank frames from its gap, and never costs more nats than this.
GAP_REACH, MAX_END_COST = 10, 6.0
# A frame with no ink at all is as good as a gap of this cost: the recogniser misses some in scripts that it lacks.
NO_INK_COST = 3.0


def boundary_costs(shard: Shard, frame_ids: Integers) -> tuple[Floats, Floats]:
    """For each frame, the nats against a word's starting there, and those against its ending there."""
    where, costs = shard.locate(frame_ids), np.empty((2, len(frame_ids)), np.float32)
    for segment in np.unique(where.segment).tolist():
        arrays, own = shard.arrays[segment], where.segment == segment
        lines, line = np.unique(where.line[own], return_inverse=True)
        lengths = arrays.lines["frames"][lines]
        posteriors = arrays.posteriors[spans(arrays.first_entries[lines], arrays.lines["entries"][lines])]
        letters = letter_costs(posteriors, shard.alphabet, GAP + 1)
        has_ink = arrays.extents[spans(arrays.first_frames[lines], lengths)]
        gap = np.minimum(letters[:, GAP], np.where(has_ink, MAX_END_COST, NO_INK_COST), dtype=np.float32)
        no_letter = np.minimum(gap, letters[:, BLANK])
        kept = (lengths.cumsum() - lengths)[line] + where.frame[own]
        costs[0, own] = _start_costs(gap, no_letter)[kept]
        costs[1, own] = _start_costs(gap[::-1], no_letter[::-1])[::-1][kept]
    return costs[0], costs[1]


def _start_costs(gap: Floats, no_letter: Floats) -> Floats:
    """For each frame, the cheapest way to have had a gap and no letter since. Before the first is a gap."""
    gap, no_letter = (np.concatenate([np.zeros(1, np.float32), costs]) for costs in (gap, no_letter))
    since = gap.copy()
    for _ in range(GAP_REACH):
        since[1:] = np.minimum(gap[1:], since[:-1] + no_letter[1:])
    return np.minimum(since[:-1], gap[1:])
