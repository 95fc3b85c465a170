"""Finding the matches of one automaton in a shard: all that reach a score, or the best few."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, concatenate
from inkgrep.search.batches import Batch
from inkgrep.search.matches import MATCH, Matches, score_to_beat, union
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.search.text import letters
from inkgrep.search.text.candidates import Candidates
from inkgrep.search.text.corrected import corrected_lines
from inkgrep.search.text.letters import Cutoff
from inkgrep.search.verdicts import are_certain
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress

# The inverted index is asked for the matches that score this much, which is the default threshold. Asking for
# fainter ones would make every search a scan.
LOOKED_UP_SCORE = 0.2


@dataclass(frozen=True)
class Context:
    """What a search reads, and whom it tells how far it is."""

    shard: Shard
    annotations: Annotations
    on_progress: Progress | None = None
    folder: Path | None = None
    """The index's, which may hold the user's own list of names."""


@dataclass(frozen=True)
class Matcher:
    """Finds and scores the matches of an automaton."""

    context: Context
    automaton: Automaton

    @property
    def highest_score(self) -> float:
        return 1.0

    def find(self, min_score: float, limit: int | None = None) -> Matches:
        """The matches that score `min_score` or more. One more than a `limit` is enough."""
        shard, corrected = self.context.shard, corrected_lines(self.context.shard, self.context.annotations)
        cutoff, on_progress = Cutoff(min_score, self.budget(min_score)), self.context.on_progress
        candidates = Candidates(shard, self.automaton, cutoff.budget, self.budget(LOOKED_UP_SCORE), on_progress)

        def scored(batches: Sequence[Batch], are_corrected: bool) -> tuple[Matches, Floats]:
            if not batches:
                return np.empty(0, MATCH), np.empty(0)
            matches, costs = self.scored(batches, cutoff)
            kept = (corrected.affect(matches) == are_corrected) & (matches["score"] >= min_score)
            return matches[kept], costs[kept]

        matches, costs = scored(candidates.narrowed(corrected.batches(shard, self.automaton.gaps)), are_corrected=True)
        for batches, least_cost_left in candidates.rounds(is_top_k=limit is not None):
            new_matches, new_costs = scored(batches, are_corrected=False)
            matches, costs = concatenate([matches, new_matches], MATCH), np.concatenate([costs, new_costs])
            if limit is None or len(matches) <= limit:
                continue
            if (floor := score_to_beat(union([matches]), limit)) > cutoff.score:
                cutoff = Cutoff(floor, self.budget(floor))
                candidates.budget = cutoff.budget
            if candidates.has_read_enough and len(union([matches[costs <= least_cost_left]])) > limit:
                break
        return union([matches])

    def budget(self, score: float) -> float:
        """A cost above which no match reaches `score`."""
        return letters.budget(self.context.shard.model, self.automaton, score)

    def scored(self, batches: Sequence[Batch], cutoff: Cutoff) -> tuple[Matches, Floats]:
        """The matches in some lines, and the cost of each. A score that misses the cutoff may be too low."""
        model, on_progress = self.context.shard.model, self.context.on_progress
        paths, measures = letters.measured_paths(batches, self.automaton, cutoff, model, on_progress)
        return self._with_certainty(letters.with_features(paths, measures, self.automaton), paths), paths["cost"]

    def _with_certainty(self, unscored: UnscoredMatches, paths: NDArray[Any]) -> Matches:
        shard = self.context.shard
        return replace(unscored, is_certain=are_certain(self.context.annotations, shard, paths)).scored(shard.model)
