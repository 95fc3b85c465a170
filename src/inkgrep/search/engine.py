"""One search: score each term of a query, and combine the terms' probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.errors import QueryError
from inkgrep.reading.selection import Selection
from inkgrep.search import letters, phoc
from inkgrep.search.automaton import Automaton
from inkgrep.search.candidates import batches_of, text_rounds, unsignposted
from inkgrep.search.nearness import best_nearby
from inkgrep.search.pictures import is_plain_letter, picture_evidence, shapes_of
from inkgrep.search.query import Either, Example, Near, Query, Regex, Term, Words
from inkgrep.search.regex import regex_automaton
from inkgrep.search.spots import Spots, best_overlap, scaled, union
from inkgrep.search.sweep import Batch, Progress, everything
from inkgrep.search.verdicts import certainty, corrected_pages, judged
from inkgrep.search.words import VARIANT_BUDGET, words_automaton
from inkgrep.store.snapshot import Snapshot

Method: TypeAlias = Literal["letters", "phoc", "siamese"]

# Spots below this do not count towards a page's holding a term: many faint ones would add up to a sure one.
TELLING = 0.05
# Another spelling scores at most this share of what the spelling that was asked for would.
VARIANT = 0.8
# Candidates are scored round after round, until one brings no hit. Once a limit is filled, a round must better
# a fifth of its hits by this much.
WORTH_A_ROUND = 0.02
# A search by picture weighs at least this many places, and more while most of them are hits.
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
            spots = self._term(query.wanted[0], min_score, limit and limit + len(self.snapshot.verdicts))
        else:
            spots = self._by_page(query, min(min_score, TELLING))
        spots = judged(self.snapshot, query, spots)
        return spots[(spots["score"] >= min_score) & (spots["score"] > 0)]

    def _term(self, term: Term, floor: float, limit: int | None = None) -> Spots:
        if isinstance(term, Either):
            return union([self._term(choice, floor, limit) for choice in term.terms])
        if isinstance(term, Near):
            found, _ = self._in_turn(term.terms, min(floor, TELLING))
            return _each_with_the_rest(found, lambda spots, others: best_nearby(self.snapshot, spots, others))
        return judged(self.snapshot, Query((term,)), self._spelling(term, floor, limit))

    def _spelling(self, term: Words | Regex, floor: float, limit: int | None) -> Spots:
        alphabet = self.snapshot.alphabet
        if self.method == "siamese":
            raise QueryError("--method siamese compares pictures: give it like:PATH, or leave the method out")
        if self.method == "phoc":
            return phoc.string_evidence(self.snapshot, term, self.on_progress).weighed(self.snapshot.model)
        if isinstance(term, Regex):
            return self._letters(regex_automaton(term.source, alphabet), floor, limit)
        exact = self._letters(words_automaton(term.text, alphabet), floor, limit)
        if not term.variants:
            return exact
        others = self._letters(words_automaton(term.text, alphabet, True), floor / VARIANT, limit, VARIANT_BUDGET)
        return union([exact, scaled(others, VARIANT)])

    def _letters(self, automaton: Automaton, floor: float, limit: int | None, most: float = np.inf) -> Spots:
        snapshot, budget = self.snapshot, min(letters.budget(self.snapshot.model, automaton, floor), most)

        def score(batches: Sequence[Batch]) -> Spots:
            matches = letters.matches_in(snapshot, batches, automaton, budget, self.on_progress)
            spots = letters.letter_evidence(snapshot, matches, automaton).weighed(snapshot.model)
            known = certainty(snapshot, matches)
            spots["score"] = np.where(np.isnan(known), spots["score"], known)
            return spots

        corrected = np.array([verdict.note.page.id for verdict in snapshot.verdicts if verdict.note.text])
        rest = snapshot.only(corrected, invert=True) if len(corrected) else snapshot
        rounds = text_rounds(rest, automaton)
        spots = score([*(unsignposted(rest) if rounds else everything(rest)), *corrected_pages(snapshot)])
        for candidates in rounds or ():
            bar, enough = max(floor, WORTH_A_ROUND), 1
            if limit is not None and len(spots) > limit and (last := np.sort(spots["score"])[-limit - 1]) >= floor:
                bar, enough = max(bar, last + WORTH_A_ROUND), max(1, limit // 5)
            spots = union([spots, more := score(batches_of(rest, candidates))])
            if (more["score"] >= bar).sum() < enough:
                break
        return spots

    def _by_page(self, query: Query, floor: float) -> Spots:
        found, search = self._in_turn(query.wanted, floor)
        spots = _each_with_the_rest(found, self._on_same_page)
        for term in query.unwanted:
            spots = scaled(spots, 1 - self._on_same_page(spots, search._term(term, TELLING)))
        return spots

    def _in_turn(self, terms: Sequence[Term], floor: float) -> tuple[list[Spots], "Search"]:
        """The spots of each term on the pages that may hold the terms before it, and a search of the pages left."""
        found, search = [], self
        for term in terms:
            found.append(search._term(term, floor))
            pages = self.snapshot.locate(found[-1]["first"][found[-1]["score"] >= floor]).page_id
            search = replace(search, snapshot=search.snapshot.only(pages))
        return found, search

    def _on_same_page(self, spots: Spots, others: Spots) -> NDArray[np.float64]:
        """For each spot, the probability that at least one of the `others` on its page is right."""
        others = others[others["score"] >= TELLING]
        pages = self.snapshot.locate(np.concatenate([spots["first"], others["first"]])).page_id
        _, page = np.unique(pages, return_inverse=True)
        none_right = np.ones(len(pages))
        np.multiply.at(none_right, page[len(spots) :], 1 - others["score"])
        return 1 - none_right[page[: len(spots)]]

    def _pictures(self, query: Query, min_score: float, limit: int | None) -> Spots:
        shapes, unlike = (shapes_of([self.select(e) for e in examples]) for examples in (query.like, query.unlike))
        # Text is always found by its letters here: the method is about how pictures are compared.
        by_letters = replace(self, method=None)
        wanted = [by_letters._term(term, min(min_score, TELLING)) for term in query.wanted]
        unwanted = [by_letters._term(term, TELLING) for term in query.unwanted]
        method = self.method or self.snapshot.model.facts["example_method"]
        method = method or ("letters" if len(query.like) == 1 and is_plain_letter(shapes[0]) else None)
        most = max(SHORTLIST, 2 * (limit or 0))
        while True:
            evidence = (picture_evidence(self.snapshot, s, unlike, method, most, self.on_progress) for s in shapes)
            found = [each.weighed(self.snapshot.model) for each in evidence]
            spots = union(found)
            words = self._whole_words(spots) if wanted or unwanted else spots
            for others in wanted:
                spots = scaled(spots, best_overlap(words, others))
            for others in unwanted:
                spots = scaled(spots, 1 - best_overlap(words, others))
            may_go_on = any((each["score"] >= min_score).sum() > most / 2 for each in found)
            if not may_go_on or (limit is not None and (spots["score"] > min_score).sum() > limit):
                return spots
            most *= 8

    def _whole_words(self, spots: Spots) -> Spots:
        where, words = self.snapshot.locate(spots["first"]), spots.copy()
        for k, word in enumerate(words):
            start, line = word["first"] - where.frame[k], self.snapshot.transcript(where.segment[k], where.line[k])
            word["first"], word["last"] = start + np.array(line.word(word["first"] - start, word["last"] - start))
        return words


def _each_with_the_rest(found: Sequence[Spots], support: Callable[[Spots, Spots], NDArray[np.float64]]) -> Spots:
    """The spots of every term, each weighed by the support that it has from all the other terms."""
    weighed = []
    for own, spots in enumerate(found):
        for other, others in enumerate(found):
            if other != own:
                spots = scaled(spots, support(spots, others))
        weighed.append(spots)
    return union(weighed)
