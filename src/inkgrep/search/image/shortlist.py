"""Re-ranking: time warping at full resolution, on the places that the first stage of a search by picture has picked."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, run_starts
from inkgrep.search.image.boundaries import boundary_costs
from inkgrep.search.image.templates import Template
from inkgrep.search.image.warping import WARP_COST, warp
from inkgrep.search.image.windows import Windows
from inkgrep.search.places import Places, make_places
from inkgrep.store.shard import Shard

# Frames by which either end of a place may still move.
MARGIN = 5
# Frames by which a match may miss the middle that it is held to.
OFF_CENTRE = 1
# How much cosine, summed over frames, a nat at a word's end is worth while matching.
END_WEIGHT = 0.25
# So many windows are warped at a time, which bounds the memory that their cosines take.
WINDOWS_AT_ONCE = 500


@dataclass(frozen=True)
class Alignment:
    """The best alignment of a template with each place of a shortlist."""

    first: Integers
    """Counted among the shortlist's frames, like `last`."""
    last: Integers
    similarity: Floats
    end_cost: Floats
    """Nats against its being whole words. It is 0 for a template that is part of a word."""


class Shortlist:
    def __init__(self, shard: Shard, places: Places) -> None:
        """`places` must be in the order of their frame ids, and there must be some."""
        self._shard, self.places = shard, places
        self.windows = Windows.around(shard, places["first"], places["last"], MARGIN)

    def align(self, template: Template, is_anchored: bool = False) -> Alignment:
        """The best match of `template` in each window. One that is anchored must share the middle of its place."""
        frames, starts, window = len(template.embeddings), self.windows.starts, self.windows.window_of_frame
        start_costs, end_costs = self._boundaries if template.is_whole else np.zeros((2, len(window)), np.float32)
        sums, firsts = self._warp(template.embeddings, END_WEIGHT * start_costs)
        # A path that starts in the window before is no match, and is taken only if there is no other.
        score = sums - END_WEIGHT * end_costs - 2 * frames * (firsts < starts[window])
        if is_anchored:
            middles = self.windows.frame_ids - (np.arange(len(firsts)) - firsts) / 2
            anchors = (self.places["first"] + self.places["last"]) / 2
            score -= frames * (abs(middles - anchors[window]) - OFF_CENTRE).clip(0)
        best = np.flatnonzero(score == np.maximum.reduceat(score, starts[:-1])[window])
        last = best[run_starts(window[best])]
        first = np.maximum(firsts[last], starts[:-1])
        end_cost = start_costs[first] + end_costs[last]
        return Alignment(first, last, ((score[last] + END_WEIGHT * end_cost) / frames).clip(0), end_cost)

    def moved(self, alignment: Alignment) -> Places:
        """The places where `alignment` has put them."""
        frame_ids = self.windows.frame_ids
        return make_places(frame_ids[alignment.first], frame_ids[alignment.last], alignment.similarity)

    @cached_property
    def _boundaries(self) -> tuple[Floats, Floats]:
        return boundary_costs(self._shard, self.windows.frame_ids)

    def _warp(self, example: Floats, start_costs: Floats) -> tuple[Floats, Integers]:
        sums, firsts = np.empty(len(start_costs), np.float32), np.empty(len(start_costs), np.int64)
        for begin, end in pairwise([*self.windows.starts[:-1:WINDOWS_AT_ONCE], len(start_costs)]):
            cosines = example @ self.windows.embeddings[begin:end].T
            sums[begin:end], firsts[begin:end] = warp(cosines, start_costs[begin:end], WARP_COST)
            firsts[begin:end] += begin
        return sums, firsts
