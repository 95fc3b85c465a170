"""Query by example: a coarse search for a shortlist, re-ranking with pseudo-relevance feedback, and the features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.posteriors import UNLISTED
from inkgrep.search.batches import Batch, around
from inkgrep.search.image.candidates import candidate_batches
from inkgrep.search.image.phoc import example_similarities
from inkgrep.search.image.shortlist import Alignment, Shortlist
from inkgrep.search.image.templates import Template
from inkgrep.search.image.warping import coarse_similarities
from inkgrep.search.matches import SIMILARITY, Matches, best_overlap, distinct, make_matches, union
from inkgrep.search.scorer import Evidence
from inkgrep.search.text.candidates import Candidates
from inkgrep.search.text.letters import paths_in, widest_budget
from inkgrep.search.text.viterbi import PATH
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# Below this mean cosine a place is never a hit.
LEAST_SIMILARITY = 0.3
# About this many peaks of similarity fall on one place, and are suppressed but for the best.
PEAKS_A_PLACE = 3
# Pseudo-relevance feedback: in each round, this many of the best places are averaged into the template.
FEEDBACK_PLACES = (4, 10)
# Each is weighted by how far it stands above the place at this rank, which is taken to be a wrong one.
FEEDBACK_RANK = 40
# When places are ranked, a nat against being a whole word takes this much similarity.
END_SIMILARITY = 0.015
# Where a negative example fits better than the template less this margin, the excess takes so many nats a unit from
# the score, and counts so many times against joining the feedback.
NEGATIVE_MARGIN, NEGATIVE_NATS, NEGATIVE_IN_FEEDBACK = 0.04, 25.0, 2
# A place that is this similar to a negative example is that very one, and no hit at all.
IDENTICAL = 0.97
# A place with the template's very embeddings is the example itself, and a certain hit.
ITSELF = 0.999
# By its letters, a place loses this much of a nat for each nat of its own greedy path: illegible ink fits anything.
GREEDY_COST_WEIGHT = 0.25
# The letters at a place agree not at all from this share of the widest budget on.
AGREEMENT_BUDGET = 0.75
# A match of the letters counts for a place if their middles are within so many half frames, and this part of its width.
SAME_MIDDLE, AGREEMENT_SLACK = 3, 6
# When places within words are ranked for feedback, full agreement of their letters is worth this much similarity.
AGREEMENT_SIMILARITY = 0.4


def picture_evidence(
    shard: Shard,
    template: Template,
    negatives: Sequence[Template],
    method: str | None,
    most: int,
    on_progress: Progress | None = None,
) -> Evidence:
    """The `most` places that are likeliest to show `template`, less any that turn out to be the same."""
    is_whole, frames = template.selection.is_whole, len(template.embeddings)
    kind = f"{method or 'fused'} {'word' if is_whole else 'part'} picture"
    places = np.sort(_best(_coarse_places(shard, template, method, most, on_progress), most), order="first")
    # Within a word, embeddings slide onto neighbouring letters. CTC spikes do not, so they anchor the places.
    if is_anchored := method is None and not is_whole:
        places = _anchored_places(shard, template, places, most)
    if not len(places):
        return Evidence(kind, union([]), {})
    shortlist = Shortlist.around(shard, places)
    middles = (places["first"] + places["last"]) / 2 if is_anchored else None
    alignment = shortlist.align(template.embeddings, is_whole, middles)
    penalty = _negative_penalty(shortlist, alignment, negatives)
    if follows_alignment := not is_anchored and method in (None, "siamese"):
        places = _aligned(shortlist, alignment, is_whole)
    elif method == "phoc" and not is_whole:
        places["first"], places["last"] = _inward(places)
    is_itself = (alignment.similarity > ITSELF) & (method is None)

    features: dict[str, Any] = {"brevity": frames**-0.5}
    bonus: Any = 0
    if method is None:
        features |= _letter_features(shard, places, template, features["brevity"])
        features["first_similarity"] = alignment.similarity
        support = is_anchored * AGREEMENT_SIMILARITY * features["agreement_by_confidence"]
        support -= NEGATIVE_IN_FEEDBACK * penalty
        for count in FEEDBACK_PLACES:
            expanded = _with_feedback(template, shortlist, alignment, support, count)
            alignment = shortlist.align(expanded.embeddings, is_whole, middles)
        if follows_alignment:
            places[~is_itself] = _aligned(shortlist, alignment, is_whole)[~is_itself]
        bonus = is_itself + support
    similarity = alignment.similarity if method in (None, "siamese") else places["similarity"]
    if method in (None, "siamese"):
        stretch = abs(np.log((alignment.last + 1 - alignment.first) / frames))
        features |= {"end_cost": alignment.end_cost, "stretch": stretch}
    features |= {"similarity": similarity, "similarity_by_brevity": similarity * features["brevity"]}
    factors = np.exp(-NEGATIVE_NATS * penalty)
    matches = make_matches(places["first"], places["last"], factors, not is_whole, not is_whole)
    kept = distinct(matches["first"], matches["last"], similarity + bonus - END_SIMILARITY * alignment.end_cost)
    return Evidence(kind, matches, features, is_itself)[kept]


def _aligned(shortlist: Shortlist, alignment: Alignment, is_whole: bool) -> NDArray[Any]:
    first, last = shortlist.frame_ids[alignment.first], shortlist.frame_ids[alignment.last]
    places = np.rec.fromarrays([first, last, alignment.similarity], SIMILARITY)
    if not is_whole:
        places["first"], places["last"] = _inward(places)
    return places


def _inward(places: NDArray[Any]) -> tuple[Integers, Integers]:
    """Like any match within a word, it runs from about the CTC spike of its first letter to that of its last."""
    step = np.minimum(1, (places["last"] - places["first"]) // 2)
    return places["first"] + step, places["last"] - step


def _anchored_places(shard: Shard, template: Template, coarse: NDArray[Any], most: int) -> NDArray[Any]:
    """Those whose letters fit best; and those that look alike, unless they are the same."""
    spelt = _places_by_letters(shard, template, most, None)
    if not len(coarse):
        return np.sort(spelt, order="first")
    shortlist = Shortlist.around(shard, coarse)
    alike = _aligned(shortlist, shortlist.align(template.embeddings, False), False)
    is_new = best_overlap(_middles(alike, SAME_MIDDLE), _middles(spelt, 0)) == 0
    return np.sort(np.concatenate([spelt, alike[is_new]]), order="first")


def _middles(spans: NDArray[Any], slack: Any, scores: Any = 1) -> Matches:
    """In half frames."""
    middles = spans["first"] + spans["last"]
    return make_matches(middles - slack, middles + slack, scores, False, False)


def _coarse_places(
    shard: Shard, template: Template, method: str | None, most: int, on_progress: Progress | None
) -> NDArray[Any]:
    if method == "phoc":
        return example_similarities(shard, template.selection, on_progress)
    if method == "letters":
        return _places_by_letters(shard, template, most, on_progress)

    def scan(batch: Batch) -> NDArray[Any]:
        peaks = coarse_similarities(batch.arrays, batch.runs, template.embeddings, LEAST_SIMILARITY)
        peaks = _best(peaks, PEAKS_A_PLACE * most)
        return batch.placed(peaks[distinct(peaks["first"], peaks["last"], peaks["similarity"])])

    found = parallel_map(scan, candidate_batches(shard, template, most), on_progress)
    return np.concatenate([np.empty(0, SIMILARITY), *found])


def _places_by_letters(shard: Shard, template: Template, most: int, on_progress: Progress | None) -> NDArray[Any]:
    automaton = template.automaton(shard.alphabet)
    widest = widest_budget(automaton.length)
    budget = min(widest / 2, UNLISTED + 1)
    candidates, paths = Candidates(shard, automaton, budget, budget, on_progress), np.empty(0, PATH)
    for batches, least_cost_left in candidates.rounds(is_top_k=True):
        paths = np.concatenate([paths, paths_in(shard, batches, automaton, candidates.budget, on_progress)])
        costs = paths["cost"] + GREEDY_COST_WEIGHT * paths["greedy_cost"]
        kept = distinct(paths["first"], paths["last"], -costs)
        paths = paths[kept[np.argsort(costs[kept])[:most]]]
        if len(paths) == most:
            candidates.budget = min(budget, float(np.sort(costs[kept])[most - 1]))
            if candidates.has_read_enough and (paths["cost"] <= least_cost_left).all():
                break
    similarity = 1 - (paths["cost"] + GREEDY_COST_WEIGHT * paths["greedy_cost"]) / widest
    return np.rec.fromarrays([paths["first"], paths["last"], similarity], SIMILARITY)


def _best(places: NDArray[Any], most: int) -> NDArray[Any]:
    return places[np.argpartition(-places["similarity"], most)[:most]] if len(places) > most else places


def _negative_penalty(shortlist: Shortlist, alignment: Alignment, negatives: Sequence[Template]) -> Floats:
    """For each place, by how much the nearest negative example beats the template there, or nearly does."""
    others = [shortlist.align(other.embeddings, other.selection.is_whole).similarity for other in negatives]
    nearest, own = np.max([np.full(len(alignment.first), -1.0), *others], axis=0), alignment.similarity
    return (nearest - own + NEGATIVE_MARGIN).clip(0) + (nearest > IDENTICAL) * (nearest > own)


def _with_feedback(
    template: Template, shortlist: Shortlist, alignment: Alignment, bonus: Floats, count: int
) -> Template:
    scores = alignment.similarity + bonus - END_SIMILARITY * alignment.end_cost
    order = np.argsort(-scores)
    chosen, baseline = order[:count], scores[order[min(FEEDBACK_RANK, len(order) - 1)]]
    weights = (scores[chosen] - baseline) / max(1 + bonus.max().clip(0) - baseline, 1e-3)
    aligned = template.aligned(shortlist.embeddings, alignment.first[chosen], alignment.last[chosen])
    return template.averaged(aligned, weights)


def _letter_features(shard: Shard, places: NDArray[Any], template: Template, brevity: float) -> dict[str, Any]:
    """How well the letters read at each place fit those read in the example. Agreement is from 0 to 1."""
    automaton, confidence = template.automaton(shard.alphabet), template.confidence
    budget = AGREEMENT_BUDGET * widest_budget(automaton.length)
    paths = paths_in(shard, around(shard, places["first"]), automaton, budget)
    slack = SAME_MIDDLE + 2 * ((places["last"] - places["first"]) // AGREEMENT_SLACK)
    agreement = best_overlap(_middles(places, slack), _middles(paths, 0, 1 - paths["cost"] / budget))
    features = {
        "confidence": confidence,
        "agreement": agreement,
        "agreement_by_confidence": agreement * confidence,
        "agreement_by_brevity": agreement * brevity,
    }
    # A few letters have many near misses, which only a steep feature tells from a perfect fit.
    if not template.selection.is_whole:
        features["log_cost_by_confidence"] = np.log1p(budget * (1 - agreement)) * confidence
    return features
