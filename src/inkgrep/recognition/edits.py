"""From a line's greedy reading to its decoded one. Wherever the two agree, capitals, accents and stops stay."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.transcript import Correction, Transcript


class Decoded(NamedTuple):
    """The letters that a language model has found in a line, with a gap between words and none at the ends."""

    frames: Sequence[int]
    letters: Sequence[int]
    capitals: Collection[int]
    """Which of them are capitals, if they were not read as they are."""


def edits(greedy: Transcript, decoded: Decoded, alphabet: Alphabet) -> Iterator[Correction]:
    frames, letters = _letters(greedy, alphabet)
    for edit in Levenshtein.opcodes(letters, list(decoded.letters)):
        if edit.tag == "equal":
            continue
        # An edit takes the frames up to the next letter that stays, and those that it needs after the one before.
        old, new = bisect_left(greedy.starts, frames[edit.src_start]), range(edit.dest_start, edit.dest_end)
        floor, ceiling = greedy.starts[old - 1] + 1 if old else 0, frames[edit.src_end] - 1
        places = [min(max(decoded.frames[k], floor), ceiling) for k in new]
        if floor <= ceiling:
            was_capital = edit.tag == "replace" and greedy.spelling[old].isupper()
            is_shouted = "".join(greedy.spelling[max(old - 2, 0) : old + 2]).isupper()
            symbols = []
            for k in new:
                is_initial = k == 0 or decoded.letters[k - 1] == GAP
                is_capital = was_capital or k in decoded.capitals if is_initial else is_shouted
                symbol = alphabet.letters[decoded.letters[k]]
                symbols.append(symbol.upper() if is_capital else symbol)
            first = min([frames[edit.src_start], *places])
            yield Correction(first, ceiling, places, symbols, decoded.letters[new.start : new.stop])


def _letters(greedy: Transcript, alphabet: Alphabet) -> tuple[list[int], list[int]]:
    """The frames and letters in the form of `Decoded`. One more frame says where they end."""
    frames, letters = list[int](), list[int]()
    for frame, symbol in zip(greedy.starts, greedy.spelling, strict=True):
        letter = alphabet.letter_of_symbol[symbol]
        if letter != BLANK and (letter != GAP or letters[-1:] not in ([], [GAP])):
            frames.append(frame)
            letters.append(letter)
    return (frames, letters[:-1]) if letters[-1:] == [GAP] else ([*frames, len(greedy) - 1], letters)
