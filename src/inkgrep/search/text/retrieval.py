"""Finding the matches of one automaton in a shard: all that reach a score, or the best few."""

from collections.abc import Sequence

import numpy as np

from inkgrep.search.batches import Batch
from inkgrep.search.matches import Matches, union
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text import letters
from inkgrep.search.text.candidates import Candidates
from inkgrep.search.verdicts import certainty, corrected_pages
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress

# The inverted index is asked for the matches that score this much, which is the default threshold. Asking for
# fainter ones would make every search a scan.
LOOKED_UP_SCORE = 0.2


def find_matches(
    shard: Shard,
    annotations: Annotations,
    automaton: Automaton,
    min_score: float,
    limit: int | None = None,
    max_cost: float = np.inf,
    on_progress: Progress | None = None,
) -> Matches:
    """The matches that score `min_score` or more, and perhaps others. With a `limit`, one more than it is enough."""

    def budget(score: float) -> float:
        return min(letters.budget(shard.model, automaton, score), max_cost)

    def scored(batches: Sequence[Batch], most: float) -> tuple[Matches, np.ndarray]:
        paths = letters.paths_in(shard, batches, automaton, most, on_progress)
        matches = letters.letter_evidence(shard, paths, automaton).weighed(shard.model)
        known = certainty(annotations, shard, paths)
        matches["score"] = np.where(np.isnan(known), matches["score"], known)
        return matches, paths["cost"]

    corrected = annotations.corrected_readings
    rest = shard.only(corrected, invert=True) if len(corrected) else shard
    candidates = Candidates(rest, automaton, budget(min_score), budget(LOOKED_UP_SCORE), on_progress)
    matches, costs = scored(list(corrected_pages(annotations, shard)), candidates.budget)
    for batches, least_cost_left in candidates.rounds(is_top_k=limit is not None):
        matches, costs = map(np.concatenate, zip((matches, costs), scored(batches, candidates.budget), strict=True))
        if limit is None or len(matches) <= limit:
            continue
        if len(scores := np.sort(union([matches])["score"])) > limit and scores[-limit - 1] > min_score:
            candidates.budget = budget(scores[-limit - 1])
        unbeatable = matches[(costs <= least_cost_left) & (matches["score"] >= min_score)]
        if candidates.has_read_enough and len(union([unbeatable])) > limit:
            break
    return union([matches])
