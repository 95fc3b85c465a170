"""Applying readers' verdicts to a search: rejected hits go, confirmed ones are certain, and the rest are rescored."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from inkgrep.language.respelling import respell
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.search.feedback import MOST_RESCORED, Feedback
from inkgrep.search.matches import Matches, make_matches, overlapping, score_to_beat, union
from inkgrep.search.query.parser import parse_stored
from inkgrep.search.query.terms import WILDCARDS, And, Near, Phrase, Query, walk
from inkgrep.store.annotations import Annotations, Verdict
from inkgrep.store.resolving import are_same_place
from inkgrep.store.shard import Shard

Retrieve: TypeAlias = Callable[[float, int | None], Matches]
"""Gives the matches that reach a score, or at least one more of them than a limit."""

# Iterative deepening: with feedback, a top-k search first asks only for matches with this score. That reads so little
# that it costs less than a search without feedback, and it is enough wherever good matches fill the limit.
FIRST_FLOOR = 0.8


def settled_text(query: str, reading: str) -> str:
    """What a hit must say if it is right: the query, if that is plain words. Otherwise nothing is settled."""
    if text := _literal_text(parse_stored(query)):
        return respell(reading, text.strip("".join(c for c in text if not c.isalnum())))
    return ""


def _literal_text(query: Query) -> str:
    """The words of a query that has nothing else, or else ""."""
    match query:
        case Query((Phrase(text, False),), (), (), ()) if not set(text) & set(WILDCARDS):
            return text
    return ""


def with_verdicts(
    annotations: Annotations, shard: Shard, query: Query, search: Retrieve, min_score: float, limit: int | None
) -> Matches:
    """The matches of `query` without the rejected, with the confirmed, and with the rest rescored."""
    confirmed, rejected = _verdicts_on(annotations, query)
    if not confirmed and not rejected:
        return search(min_score, limit)
    standing = [verdict for verdict in rejected if not verdict.is_overruled]
    examples = (confirmed, standing) if _gives_examples(query) else ([], [])
    feedback = Feedback.of(shard, *examples, is_literal=bool(_literal_text(query)))

    # Feedback may reorder all the matches that it rescores. A search by picture gives its whole shortlist anyway.
    is_deepened = bool(feedback) and not query.is_by_picture
    depth = None if limit is None else limit + len(rejected) + MOST_RESCORED * is_deepened

    def rescored(floor: float) -> Matches:
        matches = _with_confirmed(shard, _without_rejected(search(floor, depth), rejected), confirmed)
        return feedback.rescored(shard, matches[matches["score"] >= floor])

    floor = feedback.floor(min_score)
    is_top_k = is_deepened and limit is not None and limit < MOST_RESCORED
    if is_top_k and floor < FIRST_FLOOR and _were_strong([*confirmed, *rejected]):
        matches = rescored(FIRST_FLOOR)
        floor = feedback.floor(max(min_score, score_to_beat(matches, limit)))
        if floor >= FIRST_FLOOR:  # No match that was left out could rise to among the best.
            return matches
    return rescored(floor)


def _were_strong(verdicts: Sequence[Verdict]) -> bool:
    """Readers judge the best hits first. So if one of those was faint, strong ones will hardly fill a limit."""
    return all((verdict.note.score or 0) >= FIRST_FLOOR for verdict in verdicts)


def _gives_examples(query: Query) -> bool:
    """A verdict on `a NEAR b` or `a AND b` may be about the other term, and so is no example of how a hit looks."""
    terms = (each for term in query.wanted for each in walk(term))
    is_compound = len(query.wanted) > 1 or query.unwanted or any(isinstance(term, And | Near) for term in terms)
    return query.is_by_picture or not is_compound


def _without_rejected(matches: Matches, rejected: Sequence[Verdict]) -> Matches:
    match, verdict = _same_places(matches, _places(rejected))
    # A rejected place comes back if a later correction has made it spell the query.
    is_back = np.array([each.is_overruled for each in rejected], bool)[verdict] & (matches["score"][match] == 1)
    return np.delete(matches, match[~is_back])


def _with_confirmed(shard: Shard, matches: Matches, confirmed: Sequence[Verdict]) -> Matches:
    """The best match at each confirmed place becomes certain. A searched place that has no match gets one."""
    places = _places(confirmed)
    match, place = _same_places(matches, places)
    best_first = np.argsort(-matches["score"][match], kind="stable")
    found, best = np.unique(place[best_first], return_index=True)
    matches["score"][match[best_first[best]]] = 1
    is_missing = shard.holds(np.array([each.note.page.reading for each in confirmed], np.int64))
    is_missing[found] = False
    return np.concatenate([matches, union([places[is_missing]])])


def _places(verdicts: Sequence[Verdict]) -> Matches:
    first, last = np.array([(each.first, each.last) for each in verdicts], np.int64).reshape(-1, 2).T
    # A verdict that settles no text lies on the matched letters, which may be only a part of their word.
    is_open = [not each.note.text for each in verdicts]
    return make_matches(first, last, 1, is_open, is_open)


def _same_places(some: Matches, others: Matches) -> tuple[Integers, Integers]:
    """For each pair of one of `some` and one of the `others` that are the same place, their positions."""
    own, other = overlapping(some, others)
    is_same = are_same_place(some["first"][own], some["last"][own], others["first"][other], others["last"][other])
    return own[is_same], other[is_same]


def _verdicts_on(annotations: Annotations, query: Query) -> tuple[list[Verdict], list[Verdict]]:
    """The confirmations that stand, and the rejections, each oldest first."""
    canonical = query.canonical()
    own = _by_query(annotations).get(_without_variants(canonical), [])
    rejected = [verdict for _, verdict in own if verdict.note.kind == "rejected"]
    confirmed = [verdict for asked, verdict in own if verdict.note.kind == "confirmed" and asked == canonical]
    confirmed = [verdict for verdict in confirmed if not verdict.is_overruled]
    if not (confirmed and rejected):
        return confirmed, rejected
    # A later rejection of the same place cancels a confirmation.
    order = {verdict.note.id: number for number, (_, verdict) in enumerate(own)}
    pairs = zip(*_same_places(_places(confirmed), _places(rejected)), strict=True)
    denied = {yes for yes, no in pairs if order[rejected[no].note.id] > order[confirmed[yes].note.id]}
    return [verdict for number, verdict in enumerate(confirmed) if number not in denied], rejected


def _without_variants(query: Query) -> Query:
    """A place that is not `word` is not `word~` either, and the other way round."""
    return replace(query, wanted=tuple(Phrase(t.text) if isinstance(t, Phrase) else t for t in query.wanted))


@cached(WeakKeyDictionary(), key=lambda annotations: annotations)
def _by_query(annotations: Annotations) -> dict[Query, list[tuple[Query, Verdict]]]:
    """The verdicts on hits, oldest first, each with the canonical form of its query."""
    groups, canonical = defaultdict(list), functools.cache(lambda text: parse_stored(text).canonical())
    for verdict in sorted(annotations.verdicts, key=lambda verdict: verdict.note.history[0]):
        if verdict.note.kind in ("confirmed", "rejected"):
            query = canonical(verdict.note.query)
            groups[_without_variants(query)].append((query, verdict))
    return groups


def are_certain(annotations: Annotations, shard: Shard, paths: NDArray[Any]) -> Flags:
    """Which paths spell settled or transcribed text exactly."""
    firsts, reach = _settled_spans(annotations)
    is_within: Flags = paths["last"] <= reach[firsts.searchsorted(paths["first"], "right")]
    if any(len(arrays.texts) for arrays in shard.arrays):
        starts, ends = shard.locate(paths["first"]), shard.locate(paths["last"])
        for segment in np.unique(starts.segment).tolist():
            own, arrays = starts.segment == segment, shard.arrays[segment]
            is_within[own] |= arrays.are_transcribed(starts.line[own]) & arrays.are_transcribed(ends.line[own])
    is_within &= paths["cost"] == 0
    return is_within


@cached(WeakKeyDictionary(), key=lambda annotations: annotations)
def _settled_spans(annotations: Annotations) -> tuple[NDArray[Any], NDArray[Any]]:
    """The first frames of the settled stretches, in order; and a -1 followed by their last frames."""
    spans: list[list[int]] = []
    for first, last in sorted((each.first, each.last) for each in annotations.verdicts if each.note.text):
        if spans and first <= spans[-1][1] + 1:  # As two whole lines do, which a phrase may cross.
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    return np.array([first for first, _ in spans], np.int64), np.array([-1, *(last for _, last in spans)])
