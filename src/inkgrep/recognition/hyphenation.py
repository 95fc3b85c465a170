"""Words that are broken over line ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from inkgrep.language.lexicon import labels_of, lexicons
from inkgrep.language.text import HYPHENS, fold, is_letter, words_of

# These are punctuation more often than hyphens, so they break only a word that the language has.
AMBIGUOUS = (":", "_")


@dataclass
class LineEnds:
    continued: str = ""
    """The whole word that the line's first one continues."""
    repeated_hyphen: str = ""
    """Before that first word, as old hands write it."""
    begun: str = ""
    """The whole word that goes on in the next line."""
    hyphen: str = ""
    """After the line's last word, if that goes on."""


def line_ends(lines: Sequence[str], language: str | None) -> list[LineEnds]:
    """One for each of some lines that follow one another."""
    ends = [LineEnds() for _ in lines]
    for (text, above), (following, below) in pairwise(zip(lines, ends, strict=True)):
        head, tail = text.rpartition(" ")[2], following.partition(" ")[0]
        if not head.endswith(HYPHENS):
            continue
        repeated = tail[0] if tail.startswith(HYPHENS) else ""
        start, hyphen, rest = head[:-1], head[-1], tail.removeprefix(repeated)
        if _is_one_word(start, rest) and (hyphen not in AMBIGUOUS or repeated or _is_listed(start + rest, language)):
            # A line may hold nothing but the middle of a word.
            is_middle = bool(above.continued) and head == text
            above.hyphen, below.repeated_hyphen = hyphen, repeated
            above.begun = below.continued = (above.continued[:-1] if is_middle else start) + rest
    for k in range(len(lines) - 1, 0, -1):  # The earlier parts of such a word learn how it ends.
        if ends[k].continued and ends[k].begun and " " not in lines[k]:
            ends[k - 1].begun = ends[k].continued = ends[k].begun
    return ends


def joined(lines: Sequence[str], language: str | None, parts: Sequence[str] | None = None) -> str:
    """Lines as one text, in which broken words are whole. With `parts`, only that part of each line."""
    text = ""
    for part, ends in zip(parts or lines, line_ends(lines, language), strict=True):
        text += " " * (not ends.continued) + part.removeprefix(ends.repeated_hyphen).removesuffix(ends.hyphen)
    return text.strip()


def _is_one_word(start: str, rest: str) -> bool:
    """Not a range of years, nor a compound such as Saint-Denis, whose hyphen is part of its spelling."""
    edges = fold(start)[-1:], fold(rest)[:1]
    if not all(is_letter(edge) and not edge.isdigit() for edge in edges):
        return False
    return not rest[0].isupper() or (start + rest).isupper()


def _is_listed(text: str, language: str | None) -> bool:
    return language is not None and all(lexicons()[language].words.has_word(labels_of(w)) for w in words_of(text))
