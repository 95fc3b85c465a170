"""What readers' verdicts do to a search."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.language.text import fold
from inkgrep.recognition.alphabet import BLANK
from inkgrep.recognition.posteriors import certain, frames_of, is_first
from inkgrep.recognition.transcript import Correction
from inkgrep.search.batches import Batch
from inkgrep.search.matches import Matches, make_matches
from inkgrep.search.query.parser import parse_stored
from inkgrep.search.query.terms import Query, Words, normalised
from inkgrep.search.text.viterbi import UNLISTED
from inkgrep.store.annotations import Annotations
from inkgrep.store.shard import Shard


def settled_word(query: str, reading: str) -> str:
    """What a hit must say if it is right: the query, if that is plain words. Otherwise nothing is settled."""
    match parse_stored(query):
        case Query((Words(text, False),), (), (), ()) if not set(text) & set("*?"):
            # The reading has the page's own capitals and accents, if it has the right letters.
            return reading if fold(reading) == normalised(text) else text
    return ""


def judged(annotations: Annotations, shard: Shard, query: Query, matches: Matches) -> Matches:
    """`spots` without those that were rejected for this query, and with those that were confirmed."""
    canonical = query.canonical()
    for verdict in annotations.verdicts:
        if verdict.note.kind != "corrected" and parse_stored(verdict.note.query).canonical() == canonical:
            middles = (matches["first"] + matches["last"]) // 2
            there = (verdict.first <= middles) & (middles <= verdict.last)
            if verdict.note.kind == "rejected":
                matches = matches[~there]
            elif there.any():
                matches["score"][np.flatnonzero(there)[matches["score"][there].argmax()]] = 1
            elif shard.find(verdict.note.page.id) and not verdict.note.text:
                matches = np.concatenate(
                    [matches, make_matches(np.array([verdict.first]), np.array([verdict.last]), 1, False, False)]
                )
    return matches


def corrected_pages(annotations: Annotations, shard: Shard) -> Iterator[Batch]:
    """Each page that has corrections, with frames that spell them for certain in place of the words'."""
    by_page: dict[tuple[int, int], list[tuple[int, Correction]]] = defaultdict(list)
    for (segment, line), corrections in annotations.corrections.items():
        page = int(shard.arrays[segment].first_lines.searchsorted(line, "right")) - 1
        if shard.live[segment][page]:
            by_page[segment, page] += [(line, correction) for correction in corrections]
    for (segment, page), own in by_page.items():
        yield _corrected(shard, segment, page, own)


def _corrected(shard: Shard, segment: int, number: int, corrections: list[tuple[int, Correction]]) -> Batch:
    arrays, alphabet = shard.arrays[segment], shard.alphabet
    page, start = arrays.page(number), int(arrays.first_frames[arrays.first_lines[number]])
    posteriors, frames = page.posteriors, frames_of(page.posteriors) + start
    for line, correction in corrections:
        offset = arrays.first_frames[line]
        begin, end = frames.searchsorted([offset + correction.first, offset + correction.last + 1])
        letters = [each for letter in correction.letters(alphabet) for each in (letter, BLANK)]
        posteriors = np.concatenate([posteriors[:begin], certain(alphabet.symbol_of[letters]), posteriors[end:]])
        frames = np.concatenate([frames[:begin], offset + correction.frames.repeat(2), frames[end:]])
    # To the kernel the page is then one long line.
    lines = np.array([(0, 0, is_first(posteriors).sum(), len(posteriors))], page.lines.dtype)
    return Batch(
        replace(page, lines=lines, posteriors=posteriors),
        shard,
        segment,
        np.array([[0, 1]]),
        frames[is_first(posteriors)],
    )


def certainty(annotations: Annotations, paths: NDArray[Any]) -> NDArray[np.float64]:
    """For matches within a corrected word, 1 if they spell it and 0 if they misspell it. Otherwise NaN."""
    known = np.full(len(paths), np.nan)
    for verdict in annotations.verdicts:
        if verdict.note.text:
            within = (verdict.first <= paths["first"]) & (paths["last"] <= verdict.last)
            known[within & (paths["cost"] == 0)] = 1
            known[within & (paths["cost"] >= UNLISTED)] = 0
    return known
