"""Aligning a reader's correction to the frames of the words that it replaces."""

import functools
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from inkgrep.language.respelling import split_like
from inkgrep.language.text import HYPHENS, fold, is_letter, is_mark, spell
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.transcript import Correction, Transcript


class Span(NamedTuple):
    """Some frames of a line."""

    line: Transcript
    first: int
    last: int


def corrections_for(spans: Sequence[Span], text: str, alphabet: Alphabet) -> Iterator[Correction]:
    """One for each span. Several spans are a hit that runs over the ends of lines, and share out the text."""
    read = [
        span.line.spelt(span.first, span.last).rstrip("".join(HYPHENS)) + " " * (not span.line.text.endswith(HYPHENS))
        for span in spans
    ]
    parts = split_like(text, read) if len(spans) > 1 else [text]
    joins = [False, *(not part.endswith(" ") for part in parts[:-1]), False]
    for number, (span, part) in enumerate(zip(spans, parts, strict=True)):
        yield _correction(span, spell(alphabet.reordered(part.strip())), alphabet, *joins[number : number + 2])


def _correction(span: Span, symbols: str, alphabet: Alphabet, continues: bool, runs_on: bool) -> Correction:
    """The punctuation around the old letters stays, unless `symbols` bring their own."""
    frames, old = span.line.starts, span.line.spelling
    is_written = list(map(_is_written, old))
    own = [k for k, frame in enumerate(frames) if span.first <= frame <= span.last and is_written[k]]
    start, end = (own[0], own[-1] + 1) if own else (bisect_left(frames, span.first),) * 2
    while end < len(old) and is_mark(old[end]):
        end += 1
    while _is_stop(symbols[:1]) and start and _is_stop(old[start - 1]):
        start -= 1
    while _is_stop(symbols[-1:]) and end < len(old) and _is_stop(old[end]):
        end += 1
    first, last = (frames[start], frames[end - 1]) if start < end else (span.first, span.last)
    new = list(zip(np.rint(np.linspace(first, last, len(symbols))).astype(int).tolist(), symbols, strict=True))

    # The gaps on both sides become certain too. At a line's ends they stay open, since a word may be broken there.
    kept = list(zip(frames, old, strict=True))
    is_first, is_last = not any(is_written[:start]), not any(is_written[end:])
    is_broken = is_last and (symbols.endswith(HYPHENS) or any(symbol in HYPHENS for symbol in old[end:]))
    continues, runs_on = continues and is_first, is_last and (runs_on or symbols.endswith(HYPHENS))
    before = kept[:start] if continues else [] if is_first else kept[start - 1 : start]
    after = kept[end:] if runs_on else [] if is_broken else kept[end : end + 1]
    before = [(frame + 1, " ") if is_written[start - 1] and not continues else (frame, s) for frame, s in before]
    after = [(frame - 1, " ") if is_written[end] and not runs_on else (frame, s) for frame, s in after]
    before, after = [(min(f, first), s) for f, s in before], [(max(f, last), s) for f, s in after]

    laid = before + new + after
    letters = [alphabet.letter_for(fold(symbol)) for _, symbol in laid]
    written = [k for k, letter in enumerate(letters) if letter != GAP] or [0]
    for k in (*range(written[0] * continues), *range(written[-1] + 1, len(laid) * runs_on)):
        letters[k] = BLANK
    return Correction(
        0 if continues else min([first, *(frame for frame, _ in before)]),
        len(span.line) - 1 if runs_on else max([last, *(frame for frame, _ in after)]),
        [frame for frame, _ in laid],
        [symbol for _, symbol in laid],
        letters,
        runs_on,
    )


@functools.cache
def _is_written(symbol: str) -> bool:
    """Whether it is a letter, a digit or an accent."""
    return is_mark(symbol) or is_letter(fold(symbol))


def _is_stop(symbol: str) -> bool:
    return bool(symbol.strip()) and not _is_written(symbol)
