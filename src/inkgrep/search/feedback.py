"""Relevance feedback: the hits of a query are scored again by their distance to those that a reader has judged.

One hand makes the same misleading shape every time. A hit's logit rises with the log of its distance to the nearest
rejected hit, and falls with that to the nearest confirmed one. Nothing is stored, so undoing a verdict undoes this.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.arrays import Flags, Floats
from inkgrep.search.image.warping import IMPOSSIBLE, warp
from inkgrep.search.image.windows import Windows
from inkgrep.search.matches import Matches
from inkgrep.store.annotations import Verdict
from inkgrep.store.shard import Shard

# Nats to a unit of log distance, and the distance that says nothing. They are rounded from a logistic regression
# on words and numbers of the training pages, with the hit's own logit as its offset.
CONFIRMED_WEIGHT, REJECTED_WEIGHT, NEUTRAL_DISTANCE = 1.4, 1.2, 0.2
# Distances count as if within these, which bounds what feedback can do to a score.
NEAREST, FARTHEST = 0.05, 0.45
# A logit rises by at most this. More ranks no better, and every fainter match that might rise must be searched for.
HIGHEST_RISE = 1.0
# The latest so many confirmations, and as many rejections, are examples. They rescore the best so many hits.
MOST_EXAMPLES, MOST_RESCORED = 8, 500
# Frames by which an example is widened at each end, and by which a match is, so that the example fits inside.
EXAMPLE_MARGIN, MATCH_MARGIN = 1, 5
# In squared distance: what it costs to match two frames with one.
STRETCH_COST = 0.03


@dataclass(frozen=True)
class Feedback:
    confirmed: Sequence[Floats]
    """The embeddings of each example, (frame, dimension)."""
    rejected: Sequence[Floats]
    is_contrastive: bool
    """Whether being unlike an example counts too.

    That needs examples of both kinds, since a hit in another hand is unlike any. And all right hits must spell the
    same, which those of a pattern do not.
    """

    @classmethod
    def of(
        cls, shard: Shard, confirmed: Sequence[Verdict], rejected: Sequence[Verdict], is_literal: bool
    ) -> "Feedback":
        right, wrong = _examples(shard, confirmed), _examples(shard, rejected)
        return cls(right, wrong, is_literal and bool(right and wrong))

    def __bool__(self) -> bool:
        return bool(self.confirmed or self.rejected)

    def floor(self, min_score: float) -> float:
        """The lowest score from which a match may rise to `min_score`."""
        return min(min_score, float(_shifted(min_score, -self.shifts(np.array(NEAREST), np.array(FARTHEST)))))

    def rescored(self, shard: Shard, matches: Matches) -> Matches:
        """A match that is certain keeps its score, and so does one that runs over the end of a line."""
        if not self:
            return matches
        best = np.lexsort((matches["first"], -matches["score"]))[:MOST_RESCORED]
        best = best[(matches["score"][best] < 1) & _lie_in_one_line(shard, matches[best])]
        best = best[np.argsort(matches["first"][best])]
        if not len(best):
            return matches
        windows = Windows.around(shard, matches["first"][best], matches["last"][best], MATCH_MARGIN)
        shifts = self.shifts(nearest_distances(self.confirmed, windows), nearest_distances(self.rejected, windows))
        matches = matches.copy()
        matches["score"][best] = _shifted(matches["score"][best], shifts)
        return matches

    def shifts(self, to_confirmed: Floats, to_rejected: Floats) -> Floats:
        """What is added to the logits of matches at these distances from the nearest examples."""
        farthest = FARTHEST if self.is_contrastive else NEUTRAL_DISTANCE
        right, wrong = (np.log(each.clip(NEAREST, farthest) / NEUTRAL_DISTANCE) for each in (to_confirmed, to_rejected))
        return np.minimum(REJECTED_WEIGHT * wrong - CONFIRMED_WEIGHT * right * bool(self.confirmed), HIGHEST_RISE)


def nearest_distances(examples: Sequence[Floats], windows: Windows) -> Floats:
    """From each window to the nearest of `examples` by subsequence dynamic time warping. With none, it is infinite.

    A distance is the root mean square of the frames' cosine distances, so that one wrong letter is not averaged away.
    """
    # A path skips at most one frame, so two impassable ones before each window keep it within.
    starts = windows.starts[:-1] + 2 * np.arange(len(windows))
    embeddings = np.insert(windows.embeddings, windows.starts[:-1].repeat(2), 0, axis=0).T
    squares, start_costs = np.full(len(windows), np.inf), np.zeros(embeddings.shape[1], np.float32)
    for example in examples:
        scores = -np.square(1 - example @ embeddings)
        scores[:, starts] = scores[:, starts + 1] = IMPOSSIBLE
        sums, _ = warp(scores, start_costs, STRETCH_COST)
        squares = np.minimum(squares, -np.maximum.reduceat(sums, starts) / len(example))
    return np.sqrt(squares)


def _shifted(scores: Floats | float, shifts: Floats) -> Floats:
    """With `shifts` added to their logits."""
    return scores / (scores + (1 - scores) * np.exp(-shifts))


def _examples(shard: Shard, verdicts: Sequence[Verdict]) -> list[Floats]:
    latest = [verdict for verdict in verdicts if len(verdict.note.boxes) == 1][-MOST_EXAMPLES:]
    if not latest:
        return []
    first, last = np.array(sorted((verdict.first, verdict.last) for verdict in latest)).T
    windows = Windows.around(shard, first, last, EXAMPLE_MARGIN)
    return np.split(windows.embeddings, windows.starts[1:-1])


def _lie_in_one_line(shard: Shard, matches: Matches) -> Flags:
    return shard.locate(matches["first"]).line == shard.locate(matches["last"]).line
