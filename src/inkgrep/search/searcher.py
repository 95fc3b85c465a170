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
from inkgrep.search.matches import Matches, scaled, union
from inkgrep.search.proximity import near_each_other
from inkgrep.search.query.terms import And, Example, Leaf, Near, Or, Query, Term
from inkgrep.search.text.retrieval import Context
from inkgrep.search.text.terms import term_matches
from inkgrep.search.verdicts import Retrieve, with_verdicts
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress

Method: TypeAlias = Literal["letters", "phoc", "siamese"]

# Matches that score less do not count towards a page's holding a term: in a noisy-OR, many would add up to a sure one.
LEAST_SCORE = 0.05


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
            matches = self._with_verdicts(query, partial(self._pictures, query), min_score, limit)
        elif len(query.wanted) == 1 and not query.unwanted:
            matches = self._term(query.wanted[0], min_score, limit)
        else:
            retrieve = partial(self._without_verdicts, And(query.wanted, query.unwanted))
            matches = self._with_verdicts(query, retrieve, min_score, limit)
        return matches[(matches["score"] >= min_score) & (matches["score"] > 0)]

    @property
    def _context(self) -> Context:
        return Context(self.shard, self.annotations, self.on_progress, self.folder)

    def _with_verdicts(self, query: Query, retrieve: Retrieve, floor: float, limit: int | None) -> Matches:
        return with_verdicts(self.annotations, self.shard, query, retrieve, floor, limit)

    def _term(self, term: Term, floor: float, limit: int | None = None) -> Matches:
        """Verdicts on a term hold wherever it stands in a query."""
        return self._with_verdicts(Query((term,)), partial(self._without_verdicts, term), floor, limit)

    def _without_verdicts(self, term: Term, floor: float, limit: int | None) -> Matches:
        if isinstance(term, Or):
            return union([self._term(choice, floor, limit) for choice in term.terms])
        if isinstance(term, And):
            return self._by_page(term, min(floor, LEAST_SCORE))
        if isinstance(term, Near):
            found, _ = self._in_turn(term.terms, min(floor, LEAST_SCORE))
            return near_each_other(self.annotations.texts, found, floor, limit)
        return self._leaf(term, floor, limit)

    def _leaf(self, term: Leaf, floor: float, limit: int | None) -> Matches:
        if self.method == "siamese":
            raise QueryError("--method siamese compares pictures: give it like:PATH, or leave the method out")
        if self.method == "phoc":
            from inkgrep.search.text.phoc import string_features

            return string_features(self.shard, term, self.on_progress).scored(self.shard.model)
        return term_matches(self._context, term, floor, limit)

    def _by_page(self, query: And, floor: float) -> Matches:
        found, search = self._in_turn(query.wanted, floor)
        rescored = list(found)
        for own, other in permutations(range(len(found)), 2):
            rescored[own] = scaled(rescored[own], self._on_same_page(found[own], found[other]))
        matches = union(rescored)
        for term in query.unwanted:
            matches = scaled(matches, 1 - self._on_same_page(matches, search._term(term, LEAST_SCORE)))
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
        others = others[others["score"] >= LEAST_SCORE]
        pages = self.shard.locate(np.concatenate([matches["first"], others["first"]])).reading
        _, page = np.unique(pages, return_inverse=True)
        none_right = np.ones(len(pages))
        np.multiply.at(none_right, page[len(matches) :], 1 - others["score"])
        return 1 - none_right[page[: len(matches)]]

    def _pictures(self, query: Query, min_score: float, limit: int | None) -> Matches:
        from inkgrep.search.by_picture import PictureQuery, picture_matches  # A text search need not wait for it.

        # Text is always found by its letters here: the method is about how pictures are compared.
        by_letters = replace(self, method=None)
        pictures = PictureQuery(
            list(map(self.select, query.like)),
            list(map(self.select, query.unlike)),
            [by_letters._term(term, min(min_score, LEAST_SCORE)) for term in query.wanted],
            [by_letters._term(term, LEAST_SCORE) for term in query.unwanted],
        )
        method = self.method or self.shard.model.config["example_method"]
        return picture_matches(self._context, pictures, method, min_score, limit)
