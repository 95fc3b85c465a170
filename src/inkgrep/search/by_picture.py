"""A query with examples: the places that look like them, narrowed down by the query's text terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.recognition.selection import Selection
from inkgrep.search.image.features import picture_features
from inkgrep.search.image.templates import templates_of
from inkgrep.search.matches import Matches, best_overlap, scaled, union
from inkgrep.search.text.retrieval import Context

# At least this many places are re-ranked, and so many times more while most of them are hits.
SHORTLIST, SHORTLIST_GROWTH = 500, 8


@dataclass(frozen=True)
class PictureQuery:
    like: Sequence[Selection]
    unlike: Sequence[Selection]
    wanted: Sequence[Matches]
    """The matches of each text term that a hit's word must hold too."""
    unwanted: Sequence[Matches]


def picture_matches(context: Context, query: PictureQuery, method: str, min_score: float, limit: int | None) -> Matches:
    """Those that score `min_score` or more, and perhaps others. With a `limit`, one more than it is enough."""
    shard, templates, negatives = context.shard, templates_of(query.like), templates_of(query.unlike)
    most = max(SHORTLIST, 2 * (limit or 0))
    while True:
        unscored = (picture_features(shard, each, negatives, method, most, context.on_progress) for each in templates)
        found = [each.scored(shard.model) for each in unscored]
        matches = _narrowed(context, union(found), query)
        may_go_on = any((each["score"] >= min_score).sum() > most / 2 for each in found)
        if not may_go_on or (limit is not None and (matches["score"] > min_score).sum() > limit):
            return matches
        most *= SHORTLIST_GROWTH


def _narrowed(context: Context, matches: Matches, query: PictureQuery) -> Matches:
    if not query.wanted and not query.unwanted:
        return matches
    words = _whole_words(context, matches)
    for others in query.wanted:
        matches = scaled(matches, best_overlap(words, others))
    for others in query.unwanted:
        matches = scaled(matches, 1 - best_overlap(words, others))
    return matches


def _whole_words(context: Context, matches: Matches) -> Matches:
    where, words = context.shard.locate(matches["first"]), matches.copy()
    for k, word in enumerate(words):
        start, line = word["first"] - where.frame[k], context.annotations.transcript(where.segment[k], where.line[k])
        word["first"], word["last"] = start + np.array(line.word(word["first"] - start, word["last"] - start))
    return words
