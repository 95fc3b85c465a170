"""What readers' verdicts do to a search."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.reading.alphabet import BLANK
from inkgrep.reading.frames import FIRST
from inkgrep.reading.transcript import Correction
from inkgrep.search.query import Query, Words, parse
from inkgrep.search.spots import Spots, make_spots
from inkgrep.search.sweep import Batch
from inkgrep.search.viterbi import UNLISTED
from inkgrep.search.words import plain
from inkgrep.store.snapshot import SEGMENT_SHIFT, Snapshot
from inkgrep.text import fold


def settled_word(query: str, reading: str) -> str:
    """What a hit must say if it is right: the query, if that is plain words. Otherwise nothing is settled."""
    match parse(query):
        case Query((Words(text, False),), (), (), ()) if not set(text) & set("*?"):
            # The reading has the page's own capitals and accents, if it has the right letters.
            return reading if fold(reading) == plain(text) else text
    return ""


def _canonical(query: Query) -> Query:
    """Equal for queries that differ only in case, accents or quotation marks."""
    return replace(
        query, wanted=tuple(replace(t, text=plain(t.text)) if isinstance(t, Words) else t for t in query.wanted)
    )


@functools.lru_cache(maxsize=4096)
def meaning(query: str) -> Query:
    """Raises `QueryError` for what is no query, so that no verdict is stored that a search could not read."""
    return _canonical(parse(query))


def judged(snapshot: Snapshot, query: Query, spots: Spots) -> Spots:
    """`spots` without those that were rejected for this query, and with those that were confirmed."""
    canonical = _canonical(query)
    for verdict in snapshot.verdicts:
        if verdict.note.kind != "corrected" and meaning(verdict.note.query) == canonical:
            middles = (spots["first"] + spots["last"]) // 2
            there = (verdict.first <= middles) & (middles <= verdict.last)
            if verdict.note.kind == "rejected":
                spots = spots[~there]
            elif there.any():
                spots["score"][np.flatnonzero(there)[spots["score"][there].argmax()]] = 1
            elif snapshot.find_page(verdict.note.page.id) and not verdict.note.text:
                spots = np.concatenate(
                    [spots, make_spots(np.array([verdict.first]), np.array([verdict.last]), 1, False, False)]
                )
    return spots


def corrected_pages(snapshot: Snapshot) -> Iterator[Batch]:
    """Each page that has corrections, with frames that spell them for certain in place of the words'."""
    by_page: dict[tuple[int, int], list[tuple[int, Correction]]] = defaultdict(list)
    for (segment, line), corrections in snapshot.corrections.items():
        page = int(snapshot.readings[segment].first_lines.searchsorted(line, "right")) - 1
        if snapshot.live[segment][page]:
            by_page[segment, page] += [(line, correction) for correction in corrections]
    for (segment, page), own in by_page.items():
        yield _corrected(snapshot, segment, page, own)


def _corrected(snapshot: Snapshot, segment: int, number: int, corrections: list[tuple[int, Correction]]) -> Batch:
    readings, alphabet = snapshot.readings[segment], snapshot.alphabet
    page, start = readings.page(number), int(readings.first_frames[readings.first_lines[number]])
    entries, frames = page.entries, (page.entries >= FIRST).cumsum() - 1 + start
    for line, correction in corrections:
        offset = readings.first_frames[line]
        begin, end = frames.searchsorted([offset + correction.first, offset + correction.last + 1])
        letters = [each for letter in correction.letters(alphabet) for each in (letter, BLANK)]
        entries = np.concatenate(
            [entries[:begin], (FIRST | alphabet.symbol_of[letters]).astype(np.uint16), entries[end:]]
        )
        frames = np.concatenate([frames[:begin], offset + correction.frames.repeat(2), frames[end:]])
    # To the kernel the page is then one long line.
    lines = np.array([(0, 0, (entries >= FIRST).sum(), len(entries))], page.lines.dtype)
    return Batch(
        replace(page, lines=lines, entries=entries),
        segment << SEGMENT_SHIFT,
        np.array([[0, 1]]),
        frames[entries >= FIRST],
    )


def certainty(snapshot: Snapshot, matches: NDArray[Any]) -> NDArray[np.float64]:
    """For matches within a corrected word, 1 if they spell it and 0 if they misspell it. Otherwise NaN."""
    known = np.full(len(matches), np.nan)
    for verdict in snapshot.verdicts:
        if verdict.note.text:
            within = (verdict.first <= matches["first"]) & (matches["last"] <= verdict.last)
            known[within & (matches["cost"] == 0)] = 1
            known[within & (matches["cost"] >= UNLISTED)] = 0
    return known
