"""One search: score each term of a query, and combine the terms' probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.errors import QueryError
from inkgrep.search import letters, phoc
from inkgrep.search.automaton import Automaton
from inkgrep.search.nearness import best_nearby
from inkgrep.search.pictures import picture_evidence, shapes_of
from inkgrep.search.query import Either, Example, Near, Query, Regex, Term, Words
from inkgrep.search.regex import regex_automaton
from inkgrep.search.selection import Selection
from inkgrep.search.spots import Spots, best_overlap, scaled, union
from inkgrep.search.sweep import Progress, everything
from inkgrep.search.words import words_automaton
from inkgrep.store.snapshot import Snapshot

Method: TypeAlias = Literal["letters", "phoc", "siamese"]

# Spots below this do not count towards a page's holding a term: many faint ones would add up to a sure one.
TELLING = 0.05
# Another spelling scores at most this share of what the spelling that was asked for would.
VARIANT = 0.8
# A search by picture weighs at least this many places, and more while the last of them is still a hit.
SHORTLIST = 500


@dataclass(frozen=True)
class Search:
    snapshot: Snapshot
    select: Callable[[Example], Selection]
    method: Method | None = None
    on_progress: Progress | None = None

    def run(self, query: Query, min_score: float, limit: int | None) -> Spots:
        """The spots that score `min_score` or more. With a `limit`, those beyond it may be missing."""
        if query.like:
            spots = self._pictures(query, min_score, limit)
        elif len(query.wanted) == 1 and not query.unwanted:
            spots = self._term(query.wanted[0], min_score)
        else:
            spots = self._by_page(query, min(min_score, TELLING))
        return spots[(spots["score"] >= min_score) & (spots["score"] > 0)]

    def _term(self, term: Term, floor: float) -> Spots:
        if isinstance(term, Either):
            return union([self._term(choice, floor) for choice in term.terms])
        if isinstance(term, Near):
            found = [self._term(part, min(floor, TELLING)) for part in term.terms]
            return _each_with_the_rest(found, lambda spots, others: best_nearby(self.snapshot, spots, others))
        if self.method == "siamese":
            raise QueryError("--method siamese compares pictures: give it like:PATH, or leave the method out")
        if self.method == "phoc":
            if isinstance(term, Regex) or term.variants:
                raise QueryError("--method phoc takes plain letters, with * only at the ends")
            return phoc.string_evidence(self.snapshot, term.text, self.on_progress).weighed(
                self.snapshot.model
            )
        return self._spelling(term, floor)

    def _spelling(self, term: Words | Regex, floor: float) -> Spots:
        alphabet = self.snapshot.alphabet
        if isinstance(term, Regex):
            return self._letters(regex_automaton(term.source, alphabet), floor)
        exact = self._letters(words_automaton(term.text, alphabet), floor)
        if not term.variants:
            return exact
        return union(
            [
                exact,
                scaled(self._letters(words_automaton(term.text, alphabet, True), floor / VARIANT), VARIANT),
            ]
        )

    def _letters(self, automaton: Automaton, floor: float) -> Spots:
        budget = letters.budget(self.snapshot.model, automaton, floor)
        matches = letters.matches_in(
            self.snapshot, everything(self.snapshot), automaton, budget, self.on_progress
        )
        return letters.letter_evidence(matches, automaton).weighed(self.snapshot.model)

    def _by_page(self, query: Query, floor: float) -> Spots:
        spots = _each_with_the_rest([self._term(term, floor) for term in query.wanted], self._on_same_page)
        for term in query.unwanted:
            spots = scaled(spots, 1 - self._on_same_page(spots, self._term(term, TELLING)))
        return spots

    def _on_same_page(self, spots: Spots, others: Spots) -> NDArray[np.float64]:
        """For each spot, the probability that at least one of the `others` on its page is right."""
        others = others[others["score"] >= TELLING]
        pages = self.snapshot.locate(np.concatenate([spots["first"], others["first"]])).page_id
        _, page = np.unique(pages, return_inverse=True)
        none_right = np.ones(len(pages))
        np.multiply.at(none_right, page[len(spots) :], 1 - others["score"])
        return 1 - none_right[page[: len(spots)]]

    def _pictures(self, query: Query, min_score: float, limit: int | None) -> Spots:
        shapes, unlike = (
            shapes_of([self.select(e) for e in examples]) for examples in (query.like, query.unlike)
        )
        # Text is always found by its letters here: the method is about how pictures are compared.
        by_letters = Search(self.snapshot, self.select, None, self.on_progress)
        wanted = [by_letters._term(term, min(min_score, TELLING)) for term in query.wanted]
        unwanted = [by_letters._term(term, TELLING) for term in query.unwanted]
        most = max(SHORTLIST, 2 * (limit or 0))
        while True:
            found = [
                picture_evidence(self.snapshot, shape, unlike, self.method, most, self.on_progress).weighed(
                    self.snapshot.model
                )
                for shape in shapes
            ]
            spots = union(found)
            for others in wanted:
                spots = scaled(spots, best_overlap(spots, others))
            for others in unwanted:
                spots = scaled(spots, 1 - best_overlap(spots, others))
            may_go_on = any(
                len(each) == most and each["score"][-most // 10 :].max() >= min_score for each in found
            )
            if not may_go_on or (limit is not None and (spots["score"] > min_score).sum() > limit):
                return spots
            most *= 8


def _each_with_the_rest(
    found: Sequence[Spots], support: Callable[[Spots, Spots], NDArray[np.float64]]
) -> Spots:
    """The spots of every term, each weighed by the support that it has from all the other terms."""
    weighed = []
    for own, spots in enumerate(found):
        for other, others in enumerate(found):
            if other != own:
                spots = scaled(spots, support(spots, others))
        weighed.append(spots)
    return union(weighed)
