"""One search: score each term of a query, and combine the terms' probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.errors import QueryError
from inkgrep.recognition.selection import Selection
from inkgrep.search.image.features import picture_features
from inkgrep.search.image.templates import templates_of
from inkgrep.search.matches import Matches, best_overlap, scaled, union
from inkgrep.search.proximity import near_each_other
from inkgrep.search.query.terms import And, Example, Leaf, Near, Or, Query, Term
from inkgrep.search.text.phoc import string_evidence
from inkgrep.search.text.retrieval import Context
from inkgrep.search.text.terms import term_matches
from inkgrep.search.verdicts import Search, judged
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress

Method: TypeAlias = Literal["letters", "phoc", "siamese"]

# Fainter matches do not count towards a page's holding a term: in a noisy-OR, many would add up to a sure one.
FAINTEST = 0.05
# A search by picture re-ranks at least this many places, and so many times more while most of them are hits.
SHORTLIST, SHORTLIST_GROWTH = 500, 8


@dataclass(frozen=True)
class Searcher:
    shard: Shard
    annotations: Annotations
    select: Callable[[Example], Selection]
    method: Method | None = None
    on_progress: Progress | None = None
    folder: Path | None = None
    """The index's, which may hold the user's own list of names."""

    def run(self, query: Query, min_score: float, limit: int | None) -> Matches:
        """The matches that score `min_score` or more. With a `limit`, those beyond it may be missing."""
        if query.is_by_picture:
            matches = self._judged(query, partial(self._pictures, query), min_score, limit)
        elif len(query.wanted) == 1 and not query.unwanted:
            matches = self._term(query.wanted[0], min_score, limit)
        else:
            matches = self._judged(query, partial(self._unjudged, And(query.wanted, query.unwanted)), min_score, limit)
        return matches[(matches["score"] >= min_score) & (matches["score"] > 0)]

    def _judged(self, query: Query, search: Search, floor: float, limit: int | None) -> Matches:
        return judged(self.annotations, self.shard, query, search, floor, limit)

    def _term(self, term: Term, floor: float, limit: int | None = None) -> Matches:
        """Verdicts on a term hold wherever it stands in a query."""
        return self._judged(Query((term,)), partial(self._unjudged, term), floor, limit)

    def _unjudged(self, term: Term, floor: float, limit: int | None) -> Matches:
        if isinstance(term, Or):
            return union([self._term(choice, floor, limit) for choice in term.terms])
        if isinstance(term, And):
            return self._by_page(term, min(floor, FAINTEST))
        if isinstance(term, Near):
            found, _ = self._in_turn(term.terms, min(floor, FAINTEST))
            return near_each_other(self.annotations.texts, found, floor, limit)
        return self._leaf(term, floor, limit)

    def _leaf(self, term: Leaf, floor: float, limit: int | None) -> Matches:
        if self.method == "siamese":
            raise QueryError("--method siamese compares pictures: give it like:PATH, or leave the method out")
        if self.method == "phoc":
            return string_evidence(self.shard, term, self.on_progress).weighed(self.shard.model)
        return term_matches(Context(self.shard, self.annotations, self.on_progress, self.folder), term, floor, limit)

    def _by_page(self, query: And, floor: float) -> Matches:
        found, search = self._in_turn(query.wanted, floor)
        weighed = list(found)
        for own, other in permutations(range(len(found)), 2):
            weighed[own] = scaled(weighed[own], self._on_same_page(found[own], found[other]))
        matches = union(weighed)
        for term in query.unwanted:
            matches = scaled(matches, 1 - self._on_same_page(matches, search._term(term, FAINTEST)))
        return matches

    def _in_turn(self, terms: Sequence[Term], floor: float) -> tuple[list[Matches], "Searcher"]:
        """The matches of each term on the pages that may hold the terms before it, and a search of the pages left."""
        found, search = [], self
        for term in terms:
            found.append(search._term(term, floor))
            pages = self.shard.locate(found[-1]["first"][found[-1]["score"] >= floor]).reading
            search = replace(search, shard=search.shard.only(pages))
        return found, search

    def _on_same_page(self, matches: Matches, others: Matches) -> NDArray[np.float64]:
        """For each match, the probability that at least one of the `others` on its page is right."""
        others = others[others["score"] >= FAINTEST]
        pages = self.shard.locate(np.concatenate([matches["first"], others["first"]])).reading
        _, page = np.unique(pages, return_inverse=True)
        none_right = np.ones(len(pages))
        np.multiply.at(none_right, page[len(matches) :], 1 - others["score"])
        return 1 - none_right[page[: len(matches)]]

    def _pictures(self, query: Query, min_score: float, limit: int | None) -> Matches:
        templates, negatives = (
            templates_of([self.select(e) for e in examples]) for examples in (query.like, query.unlike)
        )
        # Text is always found by its letters here: the method is about how pictures are compared.
        by_letters = replace(self, method=None)
        wanted = [by_letters._term(term, min(min_score, FAINTEST)) for term in query.wanted]
        unwanted = [by_letters._term(term, FAINTEST) for term in query.unwanted]
        method = self.method or self.shard.model.config["example_method"]
        most = max(SHORTLIST, 2 * (limit or 0))
        while True:
            evidence = (picture_features(self.shard, t, negatives, method, most, self.on_progress) for t in templates)
            found = [each.weighed(self.shard.model) for each in evidence]
            matches = union(found)
            words = self._whole_words(matches) if wanted or unwanted else matches
            for others in wanted:
                matches = scaled(matches, best_overlap(words, others))
            for others in unwanted:
                matches = scaled(matches, 1 - best_overlap(words, others))
            may_go_on = any((each["score"] >= min_score).sum() > most / 2 for each in found)
            if not may_go_on or (limit is not None and (matches["score"] > min_score).sum() > limit):
                return matches
            most *= SHORTLIST_GROWTH

    def _whole_words(self, matches: Matches) -> Matches:
        where, words = self.shard.locate(matches["first"]), matches.copy()
        for k, word in enumerate(words):
            start, line = word["first"] - where.frame[k], self.annotations.transcript(where.segment[k], where.line[k])
            word["first"], word["last"] = start + np.array(line.word(word["first"] - start, word["last"] - start))
        return words
