"""Editing a reading by alignment with another text, so that what was read right stays as it was read."""

import functools
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from inkgrep.language.text import TIE, compose, fold, is_letter, is_mark, spell, words_of


def respell(reading: str, wanted: str) -> str:
    """The letters of `wanted`, with the capitals, accents and punctuation of `reading` where the two agree."""
    read, typed = _clusters(reading), _clusters(wanted.lower() if wanted.isupper() else wanted)
    edits, letters = Levenshtein.opcodes(_keys(read), _keys(typed)), []
    for edit in edits:
        letters += (
            read[edit.src_start : edit.src_end] if edit.tag == "equal" else typed[edit.dest_start : edit.dest_end]
        )
    text = compose("".join(letters))
    if reading.isupper() and len(read) > 1:
        return text.upper()
    return text[:1].upper() + text[1:] if reading[:1].isupper() else text


def split_like(text: str, parts: Sequence[str]) -> list[str]:
    """`text` cut where its alignment with the joined `parts` passes from one of them to the next.

    After a part that ends with a space, the cut moves to the nearest gap, unless `text` has joined words.
    """
    typed, read = _clusters(text), [_keys(_clusters(part)) for part in parts]
    keys = _keys(typed)
    edits = Levenshtein.opcodes([key for part in read for key in part], keys)
    gaps = [k + 1 for k, key in enumerate(keys[:-1]) if key == " "]
    has_joined = len(words_of(text)) < len(words_of("".join(parts)))
    cuts = [0]
    for part, end in zip(parts[:-1], accumulate(map(len, read)), strict=False):
        edit = next((edit for edit in edits if edit.src_end >= end), None)
        cut = min(edit.dest_start + end - edit.src_start, edit.dest_end) if edit else 0
        cut = min(max(cut, cuts[-1] + 1), len(typed) - 1)  # Each part gets a letter, if there are enough.
        if part.endswith(" ") and gaps and not has_joined:
            cut = min((abs(gap - cut), gap) for gap in gaps)[1]
        # A typed hyphen or space ends its line, and a ligature stays whole.
        while 0 < cut < len(typed) and (keys[cut] == " " or typed[cut - 1].endswith(TIE)):
            cut += 1
        cuts.append(max(cut, cuts[-1]))
    return [compose("".join(typed[start:end])) for start, end in pairwise([*cuts, len(typed)])]


def _clusters(text: str) -> list[str]:
    """Each letter with the accents that follow it, and each run of spaces and punctuation."""
    clusters: list[str] = []
    for symbol in spell(text):
        if clusters and (is_mark(symbol) or _key(symbol) == _key(clusters[-1]) == " "):
            clusters[-1] += symbol
        else:
            clusters.append(symbol)
    return clusters


def _keys(clusters: Sequence[str]) -> list[str]:
    """What a search compares: folded letters, and one gap for all else."""
    return list(map(_key, clusters))


@functools.lru_cache(maxsize=1024)
def _key(cluster: str) -> str:
    return letter if is_letter(letter := fold(cluster)) else " "
