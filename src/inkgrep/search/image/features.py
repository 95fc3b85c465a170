"""Query by example: each method's shortlist is re-ranked, and its places get the features that score them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from inkgrep.numeric.arrays import Flags, Floats
from inkgrep.search.batches import window_batches
from inkgrep.search.image import retrieval
from inkgrep.search.image.retrieval import SAME_MIDDLE, PictureSearch
from inkgrep.search.image.shortlist import Alignment, Shortlist
from inkgrep.search.image.templates import Template
from inkgrep.search.matches import distinct, make_matches, union
from inkgrep.search.places import Places, best_centred, between_spikes, make_places
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.search.text.letters import paths_in, widest_budget
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress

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
# The letters at a place agree not at all from this share of the widest budget on.
AGREEMENT_BUDGET = 0.75
# A match of the letters still counts for a place if it is off centre by a further 1 / AGREEMENT_SLACK of its width.
AGREEMENT_SLACK = 6
# When places within words are ranked, full agreement of their letters is worth this much similarity.
AGREEMENT_SIMILARITY = 0.4


@dataclass(frozen=True)
class _Reranking:
    """A shortlist, with what every method needs to know of it."""

    search: PictureSearch
    negatives: Sequence[Template]
    shortlist: Shortlist
    is_anchored: bool

    @cached_property
    def alignment(self) -> Alignment:
        """With the template as it was given."""
        return self.shortlist.align(self.search.template, self.is_anchored)

    @cached_property
    def penalty(self) -> Floats:
        """For each place, by how much the nearest negative example beats the template there, or nearly does."""
        own, others = self.alignment.similarity, [self.shortlist.align(each).similarity for each in self.negatives]
        nearest = np.max([np.full(len(own), -1.0), *others], axis=0)
        return (nearest - own + NEGATIVE_MARGIN).clip(0) + ((nearest > IDENTICAL) & (nearest > own))

    def after_feedback(self, bonus: Floats) -> Alignment:
        """With the template that pseudo-relevance feedback has expanded. `bonus` counts in choosing its places."""
        template, embeddings, alignment = self.search.template, self.shortlist.windows.embeddings, self.alignment
        for count in FEEDBACK_PLACES:
            scores = alignment.similarity + bonus - END_SIMILARITY * alignment.end_cost
            order = np.argsort(-scores)
            chosen, baseline = order[:count], scores[order[min(FEEDBACK_RANK, len(order) - 1)]]
            weights = (scores[chosen] - baseline) / max(1 + bonus.max().clip(0) - baseline, 1e-3)
            resampled = template.resampled(embeddings, alignment.first[chosen], alignment.last[chosen])
            alignment = self.shortlist.align(template.averaged(resampled, weights), self.is_anchored)
        return alignment


class _Reranked(NamedTuple):
    places: Places
    """With their final spans and similarities."""
    features: dict[str, Any]
    """Those that only this method has."""
    bonus: Floats
    """Is added to the similarity where places overlap, and only the best can stay."""
    is_itself: Flags | bool = False


def picture_features(
    shard: Shard,
    template: Template,
    negatives: Sequence[Template],
    method: str | None,
    most: int,
    on_progress: Progress | None = None,
) -> UnscoredMatches:
    """The `most` places that are likeliest to show `template`, less any that turn out to be the same."""
    kind = f"{method or 'fused'} {'word' if template.is_whole else 'part'} picture"
    search, (retrieve, rerank, is_anchored) = PictureSearch(shard, template, most, on_progress), _METHODS[kind]
    if not len(found := retrieve(search)):
        return UnscoredMatches(kind, union([]), {})
    reranking = _Reranking(search, negatives, Shortlist(shard, found), is_anchored)
    places, features, bonus, is_itself = rerank(reranking)
    similarity, brevity, is_open = places["similarity"], template.brevity, not template.is_whole
    features |= {"brevity": brevity, "similarity": similarity, "similarity_by_brevity": similarity * brevity}
    factors = np.exp(-NEGATIVE_NATS * reranking.penalty)
    matches = make_matches(places["first"], places["last"], factors, is_open, is_open)
    kept = distinct(places["first"], places["last"], similarity + bonus + is_itself)
    return UnscoredMatches(kind, matches, features, is_itself)[kept]


def _as_found(reranking: _Reranking) -> _Reranked:
    return _Reranked(reranking.shortlist.places, {}, -END_SIMILARITY * reranking.alignment.end_cost)


def _warped(reranking: _Reranking) -> _Reranked:
    template, alignment = reranking.search.template, reranking.alignment
    places = reranking.shortlist.moved(alignment)
    places = places if template.is_whole else between_spikes(places)
    return _Reranked(places, _alignment_features(alignment, template), -END_SIMILARITY * alignment.end_cost)


def _fused_word(reranking: _Reranking) -> _Reranked:
    shortlist, first = reranking.shortlist, reranking.alignment
    bonus, is_itself = -NEGATIVE_IN_FEEDBACK * reranking.penalty, first.similarity > ITSELF
    final = reranking.after_feedback(bonus)
    at_first, places = shortlist.moved(first), shortlist.moved(final)
    for end in ("first", "last"):
        places[end][is_itself] = at_first[end][is_itself]
    features = _letter_features(reranking, at_first) | _alignment_features(final, reranking.search.template)
    features["first_similarity"] = first.similarity
    return _Reranked(places, features, bonus - END_SIMILARITY * final.end_cost, is_itself)


def _fused_part(reranking: _Reranking) -> _Reranked:
    """Within a word, embeddings slide onto neighbouring letters. CTC spikes do not, so the places stay as they are."""
    places, first = reranking.shortlist.places, reranking.alignment
    features = _letter_features(reranking, places)
    bonus = AGREEMENT_SIMILARITY * features["agreement_by_confidence"] - NEGATIVE_IN_FEEDBACK * reranking.penalty
    final = reranking.after_feedback(bonus)
    features |= _alignment_features(final, reranking.search.template) | {"first_similarity": first.similarity}
    places = make_places(places["first"], places["last"], final.similarity)
    return _Reranked(places, features, bonus, first.similarity > ITSELF)


class _Method(NamedTuple):
    retrieve: Callable[[PictureSearch], Places]
    rerank: Callable[[_Reranking], _Reranked]
    is_anchored: bool = False


# By the name of the regression that scores each.
_METHODS = {
    "fused word picture": _Method(retrieval.by_embeddings, _fused_word),
    "fused part picture": _Method(retrieval.by_letters_and_embeddings, _fused_part, is_anchored=True),
    "siamese word picture": _Method(retrieval.by_embeddings, _warped),
    "siamese part picture": _Method(retrieval.by_embeddings, _warped),
    "letters word picture": _Method(retrieval.by_letters, _as_found),
    "letters part picture": _Method(retrieval.by_letters, _as_found),
    "phoc word picture": _Method(retrieval.by_phoc, _as_found),
    "phoc part picture": _Method(retrieval.by_phoc, _as_found),
}


def _alignment_features(alignment: Alignment, template: Template) -> dict[str, Any]:
    stretch = abs(np.log((alignment.last + 1 - alignment.first) / len(template.embeddings)))
    return {"end_cost": alignment.end_cost, "stretch": stretch}


def _letter_features(reranking: _Reranking, places: Places) -> dict[str, Any]:
    """How well the letters read at each place fit those read in the example. Agreement is from 0 to 1."""
    shard, template, automaton = reranking.search.shard, reranking.search.template, reranking.search.automaton
    budget, confidence = AGREEMENT_BUDGET * widest_budget(automaton.length), template.confidence
    paths = paths_in(window_batches(shard, reranking.shortlist.windows.ranges), automaton, budget)
    slack = SAME_MIDDLE + 2 * ((places["last"] - places["first"]) // AGREEMENT_SLACK)
    agreement = best_centred(places, make_places(paths["first"], paths["last"], 1 - paths["cost"] / budget), slack)
    features = {
        "confidence": confidence,
        "agreement": agreement,
        "agreement_by_confidence": agreement * confidence,
        "agreement_by_brevity": agreement * template.brevity,
    }
    # A few letters have many near misses, which only a steep feature tells from a perfect fit.
    if not template.is_whole:
        features["log_cost_by_confidence"] = np.log1p(budget * (1 - agreement)) * confidence
    return features
