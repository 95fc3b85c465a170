"""What readers' verdicts do to a search."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from inkgrep.language.respelling import respell
from inkgrep.recognition.alphabet import BLANK, Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import certain, frames_of, gap_or_blank, is_first
from inkgrep.recognition.transcript import Correction
from inkgrep.search.batches import Batch
from inkgrep.search.matches import Matches, make_matches
from inkgrep.search.query.parser import parse_stored
from inkgrep.search.query.terms import WILDCARDS, Query, Words
from inkgrep.store.annotations import Annotations, Verdict
from inkgrep.store.shard import Shard, Slot


def settled_text(query: str, reading: str) -> str:
    """What a hit must say if it is right: the query, if that is plain words. Otherwise nothing is settled."""
    match parse_stored(query):
        case Query((Words(text, False),), (), (), ()) if not set(text) & set(WILDCARDS):
            return respell(reading, text.strip("".join(c for c in text if not c.isalnum())))
    return ""


def judged(annotations: Annotations, shard: Shard, query: Query, matches: Matches) -> Matches:
    """`matches` without those that were rejected for this query, and with those that were confirmed."""
    canonical = query.canonical()
    for verdict in _by_query(annotations).get(_without_variants(canonical), ()):
        middles, middle = (matches["first"] + matches["last"]) // 2, (verdict.first + verdict.last) // 2
        is_there = (verdict.first <= middles) & (middles <= verdict.last)
        is_there |= (matches["first"] <= middle) & (middle <= matches["last"])
        if verdict.note.kind == "rejected":
            # What a later verdict spells out for certain is found again.
            matches = matches[~is_there | (verdict.is_overruled & (matches["score"] == 1))]
        elif verdict.is_overruled or parse_stored(verdict.note.query).canonical() != canonical:
            continue
        elif is_there.any():
            matches["score"][np.flatnonzero(is_there)[matches["score"][is_there].argmax()]] = 1
        elif shard.find(verdict.note.page.reading):
            confirmed = make_matches(np.array([verdict.first]), np.array([verdict.last]), 1, False, False)
            matches = np.concatenate([matches, confirmed])
    return matches


def _without_variants(query: Query) -> Query:
    """A place that is not `word` is not `word~` either, and the other way round."""
    return replace(query, wanted=tuple(Words(t.text) if isinstance(t, Words) else t for t in query.wanted))


@cached(WeakKeyDictionary(), key=lambda annotations: annotations)
def _by_query(annotations: Annotations) -> dict[Query, list[Verdict]]:
    groups = defaultdict(list)
    for verdict in annotations.verdicts:
        if verdict.note.kind in ("confirmed", "rejected"):
            groups[_without_variants(parse_stored(verdict.note.query).canonical())].append(verdict)
    return groups


def corrected_pages(annotations: Annotations, shard: Shard) -> list[Batch]:
    """Each page that has corrections, with frames that spell them for certain in place of those that were read."""
    return [
        Batch(arrays, shard, slot.segment, np.array([[0, 1]]), frames)
        for slot, (arrays, frames) in _corrected_arrays(annotations, shard).items()
        if shard.live[slot.segment][slot.page]
    ]


@cached(WeakKeyDictionary(), key=lambda annotations, shard: annotations)
def _corrected_arrays(annotations: Annotations, shard: Shard) -> dict[Slot, tuple[PageArrays, NDArray[Any]]]:
    by_page: dict[Slot, list[tuple[int, Correction]]] = defaultdict(list)
    for (segment, line), corrections in annotations.corrections.items():
        page = int(shard.arrays[segment].first_lines.searchsorted(line, "right")) - 1
        by_page[Slot(segment, page)] += [(line, correction) for correction in corrections]
    return {
        slot: _corrected(shard.arrays[slot.segment], slot.page, own, shard.alphabet) for slot, own in by_page.items()
    }


def _corrected(
    arrays: PageArrays, number: int, corrections: Sequence[tuple[int, Correction]], alphabet: Alphabet
) -> tuple[PageArrays, NDArray[Any]]:
    """A page as one long line, and the stored frame that each of its frames stands for."""
    page = arrays.page(number)
    posteriors = page.posteriors
    frames = frames_of(posteriors) + arrays.first_frames[arrays.first_lines[number]]
    for line, correction in corrections:
        offset = arrays.first_frames[line]
        begin, end = frames.searchsorted([offset + correction.first, offset + correction.last + 1])
        # A blank after each letter keeps double letters apart.
        new = certain(alphabet.symbol_of[[each for letter in correction.letters for each in (letter, BLANK)]])
        stood_for = offset + np.array(correction.frames, np.int64).repeat(2)[frames_of(new)]
        if correction.runs_on:
            new = np.concatenate([new, closing := gap_or_blank()])
            stood_for = np.concatenate([stood_for, np.full(len(closing), offset + correction.last)])
        posteriors = np.concatenate([posteriors[:begin], new, posteriors[end:]])
        frames = np.concatenate([frames[:begin], stood_for, frames[end:]])
    lines = np.array([(0, 0, is_first(posteriors).sum(), len(posteriors))], page.lines.dtype)
    return replace(page, lines=lines, posteriors=posteriors), frames[is_first(posteriors)]


def certainty(annotations: Annotations, shard: Shard, paths: NDArray[Any]) -> NDArray[np.float64]:
    """1 for the paths that spell settled or transcribed text exactly, and NaN for all others."""
    firsts, reach = _settled_spans(annotations)
    is_within = paths["last"] <= reach[firsts.searchsorted(paths["first"], "right")]
    if any(len(arrays.texts) for arrays in shard.arrays):
        starts, ends = shard.locate(paths["first"]), shard.locate(paths["last"])
        for segment in np.unique(starts.segment).tolist():
            own, arrays = starts.segment == segment, shard.arrays[segment]
            is_within[own] |= arrays.are_transcribed(starts.line[own]) & arrays.are_transcribed(ends.line[own])
    return np.where(is_within & (paths["cost"] == 0), 1, np.nan)


@cached(WeakKeyDictionary(), key=lambda annotations: annotations)
def _settled_spans(annotations: Annotations) -> tuple[NDArray[Any], NDArray[Any]]:
    """The first frames of the settled stretches, in order; and their last frames, after a -1."""
    spans: list[list[int]] = []
    for first, last in sorted((each.first, each.last) for each in annotations.verdicts if each.note.text):
        if spans and first <= spans[-1][1] + 1:  # As two whole lines do, which a phrase may cross.
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    return np.array([first for first, _ in spans], np.int64), np.array([-1, *(last for _, last in spans)])
