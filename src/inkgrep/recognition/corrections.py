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
    read = [_as_part(span) for span in spans]
    parts = split_like(text, read) if len(spans) > 1 else [text]
    joins = [False, *(not part.endswith(" ") for part in parts[:-1]), False]
    for number, (span, part) in enumerate(zip(spans, parts, strict=True)):
        yield _correction(span, spell(alphabet.reordered(part.strip())), alphabet, *joins[number : number + 2])


def _as_part(span: Span) -> str:
    """Its text, with a space after it unless its line ends with a hyphen."""
    text = span.line.spelt(span.first, span.last).rstrip("".join(HYPHENS))
    return text if span.line.text.endswith(HYPHENS) else f"{text} "


def _correction(span: Span, symbols: str, alphabet: Alphabet, continues: bool, runs_on: bool) -> Correction:
    """`continues` and `runs_on` say whether its word is joined to one in the line before, and in the line after."""
    start, end = _replaced(span, symbols)
    frames, spelling = span.line.starts, span.line.spelling
    first, last = (frames[start], frames[end - 1]) if start < end else (span.first, span.last)
    new = list(zip(np.rint(np.linspace(first, last, len(symbols))).astype(int).tolist(), symbols, strict=True))

    # The gaps on both sides become certain too. At a line's ends they stay open, since a word may be broken there.
    old, is_written = list(zip(frames, spelling, strict=True)), list(map(_is_written, spelling))
    is_first, is_last = not any(is_written[:start]), not any(is_written[end:])
    is_broken = is_last and (symbols.endswith(HYPHENS) or any(symbol in HYPHENS for symbol in spelling[end:]))
    continues, runs_on = continues and is_first, is_last and (runs_on or symbols.endswith(HYPHENS))
    before, after = list[tuple[int, str]](), list[tuple[int, str]]()
    if continues:
        before = old[:start]
    elif not is_first:
        before = [(frames[start - 1] + 1, " ") if is_written[start - 1] else old[start - 1]]
    if runs_on:
        after = old[end:]
    elif not is_broken and end < len(old):
        after = [(frames[end] - 1, " ") if is_written[end] else old[end]]
    before = [(min(frame, first), symbol) for frame, symbol in before]
    after = [(max(frame, last), symbol) for frame, symbol in after]

    placed = before + new + after
    return Correction(
        first=0 if continues else min([first, *(frame for frame, _ in before)]),
        last=len(span.line) - 1 if runs_on else max([last, *(frame for frame, _ in after)]),
        frames=[frame for frame, _ in placed],
        symbols=[symbol for _, symbol in placed],
        letters=_joining([alphabet.letter_for(fold(symbol)) for _, symbol in placed], continues, runs_on),
        runs_on=runs_on,
    )


def _replaced(span: Span, symbols: str) -> tuple[int, int]:
    """The slice of the line's spelling that `symbols` replace. Its punctuation stays, unless they bring their own."""
    frames, old = span.line.starts, span.line.spelling
    own = [k for k, frame in enumerate(frames) if span.first <= frame <= span.last and _is_written(old[k])]
    start, end = (own[0], own[-1] + 1) if own else (bisect_left(frames, span.first),) * 2
    while end < len(old) and is_mark(old[end]):
        end += 1
    while _is_punctuation(symbols[:1]) and start and _is_punctuation(old[start - 1]):
        start -= 1
    while _is_punctuation(symbols[-1:]) and end < len(old) and _is_punctuation(old[end]):
        end += 1
    return start, end


def _joining(letters: list[int], continues: bool, runs_on: bool) -> list[int]:
    """With blanks for the gaps at an end where the word is joined to another line."""
    written = [k for k, letter in enumerate(letters) if letter != GAP] or [0]
    start, end = written[0] if continues else 0, written[-1] + 1 if runs_on else len(letters)
    return [letter if start <= k < end else BLANK for k, letter in enumerate(letters)]


@functools.cache
def _is_written(symbol: str) -> bool:
    """Whether it is a letter, a digit or an accent."""
    return is_mark(symbol) or is_letter(fold(symbol))


def _is_punctuation(symbol: str) -> bool:
    return bool(symbol.strip()) and not _is_written(symbol)
