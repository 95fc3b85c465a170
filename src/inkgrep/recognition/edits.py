"""From a line's greedy reading to its decoded one. Wherever the two agree, capitals, accents and punctuation stay."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.transcript import Correction, Transcript


class Decoded(NamedTuple):
    """The letters that a language model has found in a line, with a gap between words and none at the ends."""

    frames: Sequence[int]
    letters: Sequence[int]
    is_capital: Callable[[int], bool]
    """Whether the word that starts with the letter at some position mostly has a capital."""


def edits(greedy: Transcript, decoded: Decoded, alphabet: Alphabet) -> Iterator[Correction]:
    """One for each run of letters in which the two differ, by their Levenshtein alignment."""
    frames, letters = _letters(greedy, alphabet)
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(letters, decoded.letters).as_list():
        if tag == "equal":
            continue
        # An edit takes the frames up to the next letter that stays, and those that it needs after the one before.
        old, new = bisect_left(greedy.starts, frames[old_start]), range(new_start, new_end)
        floor, ceiling = greedy.starts[old - 1] + 1 if old else 0, frames[old_end] - 1
        places = [min(max(decoded.frames[k], floor), ceiling) for k in new]
        if floor <= ceiling:
            was_capital = tag == "replace" and greedy.spelling[old].isupper()
            is_in_capitals = "".join(greedy.spelling[max(old - 2, 0) : old + 2]).isupper()
            symbols = []
            for k in new:
                is_initial = k == 0 or decoded.letters[k - 1] == GAP
                is_capital = (was_capital or decoded.is_capital(k)) if is_initial else is_in_capitals
                symbol = alphabet.letters[decoded.letters[k]]
                symbols.append(symbol.upper() if is_capital else symbol)
            first = min([frames[old_start], *places])
            yield Correction(first, ceiling, places, symbols, decoded.letters[new.start : new.stop])


def _letters(greedy: Transcript, alphabet: Alphabet) -> tuple[list[int], list[int]]:
    """The frames and letters in the form of `Decoded`. One more frame says where they end."""
    frames, letters, last = list[int](), list[int](), GAP
    for frame, letter in zip(greedy.starts, map(alphabet.letter_of_symbol.__getitem__, greedy.spelling), strict=True):
        if letter != BLANK and not letter == last == GAP:
            frames.append(frame)
            letters.append(last := letter)
    return (frames, letters[:-1]) if letters and last == GAP else ([*frames, len(greedy) - 1], letters)
