"""The tree that a query parses to, and its canonical form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from inkgrep.errors import QueryError
from inkgrep.language.text import fold, words_of
from inkgrep.numeric.boxes import Box

if TYPE_CHECKING:
    from PIL.Image import Image

WILDCARDS = "*?"


@dataclass(frozen=True)
class Phrase:
    """One word or several in a row, perhaps with wildcards."""

    text: str
    variants: bool = False
    """Whether other spellings count too."""


@dataclass(frozen=True)
class Regex:
    source: str


@dataclass(frozen=True)
class Range:
    """The whole numbers from `low` to `high`."""

    low: int
    high: int
    is_padded: bool = False
    """Whether they may have leading zeros."""


@dataclass(frozen=True)
class Near:
    terms: tuple["Term", ...]


@dataclass(frozen=True)
class Or:
    terms: tuple["Term", ...]


@dataclass(frozen=True)
class And:
    """The matches of the wanted terms, on pages that hold all of them and none of the unwanted."""

    wanted: tuple["Term", ...]
    unwanted: tuple["Term", ...] = ()


Leaf: TypeAlias = Phrase | Regex | Range
Term: TypeAlias = Leaf | Near | Or | And


@dataclass(frozen=True)
class Example:
    """A picture to search by: a whole image, or the box (x, y, width, height) on a page of it."""

    image: "Path | str | Image" = field(hash=False)
    box: Box | None = None
    page_number: int = 1

    def written(self) -> str | None:
        """As a query spells it. An image in memory has no spelling."""
        if not isinstance(self.image, str | Path):
            return None
        return f'like:"{self.image}"#{self.page_number}' + (f"@{','.join(map(str, self.box))}" if self.box else "")


@dataclass(frozen=True)
class Query:
    """The root of the tree: an `And` that may also hold examples."""

    wanted: tuple[Term, ...] = ()
    unwanted: tuple[Term, ...] = ()
    like: tuple[Example, ...] = ()
    unlike: tuple[Example, ...] = ()

    @property
    def is_by_picture(self) -> bool:
        return bool(self.like)

    def canonical(self) -> "Query":
        """Equal for queries that differ only in case, accents, punctuation or the spelling of their operators."""
        return replace(self, wanted=_canonical(self.wanted), unwanted=_canonical(self.unwanted))


def _canonical(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    def of(term: Term) -> Term:
        match term:
            case Phrase():
                return replace(term, text=normalised(term.text))
            case Regex():  # An escape keeps its case: \D is not \d.
                return Regex(re.sub(r"(\\.)|[^\\]+", lambda part: part[1] or fold(part[0]), term.source))
            case Range():
                return term
            case And():
                return And(_canonical(term.wanted), _canonical(term.unwanted))
            case _:
                return replace(term, terms=_canonical(term.terms))

    return tuple(map(of, terms))


def walk(term: Term) -> Iterator[Term]:
    """`term` and every term below it."""
    yield term
    if not isinstance(term, Leaf):
        for child in term.wanted + term.unwanted if isinstance(term, And) else term.terms:
            yield from walk(child)


def normalised(text: str) -> str:
    """Folded words and wildcards, with single spaces for all that parts them."""
    words = " ".join(words_of(text, also=WILDCARDS))
    if not words:
        raise QueryError(f"{text!r} has no letters or digits to search for")
    return re.sub(r"\*+", "*", words)
