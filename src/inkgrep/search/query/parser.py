"""The query language: from text to a tree of terms. docs/queries.md describes it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from inkgrep.errors import QueryError
from inkgrep.recognition.transcript import Box

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_QUERY, MOST_TERMS = 4000, 32


@dataclass(frozen=True)
class Words:
    """A word or a phrase, perhaps with the wildcards * and ?."""

    text: str
    variants: bool = False
    """Whether other spellings count too."""


@dataclass(frozen=True)
class Regex:
    source: str


@dataclass(frozen=True)
class Example:
    """A picture to search by: a whole image, or the box (x, y, width, height) on a page of it."""

    image: "Path | str | Image"
    box: Box | None = None
    page_number: int = 1

    def written(self) -> str | None:
        """As a query spells it. An image in memory has no spelling."""
        if not isinstance(self.image, str | Path):
            return None
        return f'like:"{self.image}"#{self.page_number}' + (f"@{','.join(map(str, self.box))}" if self.box else "")


@dataclass(frozen=True)
class Near:
    terms: tuple[Words | Regex, ...]


@dataclass(frozen=True)
class Either:
    terms: tuple[Words | Regex | Near, ...]


Term: TypeAlias = Words | Regex | Near | Either


@dataclass(frozen=True)
class Query:
    wanted: tuple[Term, ...] = ()
    unwanted: tuple[Term, ...] = ()
    like: tuple[Example, ...] = ()
    unlike: tuple[Example, ...] = ()


_QUOTES = '"“”„‟«»'
_TOKEN = re.compile(
    rf"""(?P<minus>[-−](?=\S))?
    (?: like:(?: [{_QUOTES}](?P<quoted_path>[^{_QUOTES}]*)[{_QUOTES}](?P<place>\S*) | (?P<path>[^\s{_QUOTES}]\S*) )
      | /(?P<regex>(?:\\.|[^/\\])*)/(?!\S)
      | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}](?P<tilde>~?)
      | (?!like:|/)(?P<word>[^\s{_QUOTES}]+)
    )""",
    re.VERBOSE,
)
_PLACE = re.compile(r"(?:#(?P<page>\d{1,9}))?(?:@(?P<box>[-\d.,]*))?$")
_JOINS = ("OR", "NEAR")


def pointing_at(text: str, position: int, problem: str) -> QueryError:
    return QueryError(f"{problem}\n  {text}\n  {' ' * position}^")


def parse(text: str, like: tuple[Example, ...] = (), unlike: tuple[Example, ...] = ()) -> Query:
    """`text`, with any further examples. NEAR binds tighter than OR, and OR tighter than a space."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"the query is longer than {LONGEST_QUERY} characters")
    clauses: dict[bool, list[list[list[Words | Regex]]]] = {True: [], False: []}
    examples: dict[bool, list[Example]] = {True: list(like), False: list(unlike)}
    clause, join = None, None
    tokens = _tokens(text)
    for token in tokens:
        is_wanted = not token["minus"]
        if token[0] in _JOINS:
            if join or clause is None:
                raise pointing_at(text, token.start(), f"{token[0]} needs a word or a pattern on each side")
            join = token
        elif join and (not is_wanted or token[0].startswith("like:")):
            raise pointing_at(text, token.start(), f"{join[0]} joins only words and patterns")
        elif token["path"] or token["quoted_path"] is not None:
            examples[is_wanted].append(_example(token))
            clause = None
        elif join and clause:
            if join[0] == "OR":
                clause.append([])
            clause[-1].append(_leaf(token))
            join = None
        else:
            clauses[is_wanted].append(clause := [[_leaf(token)]])
    if join:
        raise pointing_at(text, join.start(), f"{join[0]} needs a word or a pattern on each side")
    if not clauses[True] and not examples[True]:
        raise QueryError("the query says only what to leave out" if tokens else "the query is empty")
    if examples[False] and not examples[True]:
        raise QueryError("-like: pushes a search by picture away, so it needs a like: beside it")
    wanted, unwanted = (tuple(map(_term, clauses[side])) for side in (True, False))
    return Query(wanted, unwanted, tuple(examples[True]), tuple(examples[False]))


def _tokens(text: str) -> list[re.Match[str]]:
    tokens, position = [], 0
    while (position := len(text) - len(text[position:].lstrip())) < len(text):
        token = _TOKEN.match(text, position)
        if token is None or (token["word"] in ("-", "−") and text[token.end() :][:1].strip()):
            rest = text[position:].lstrip("-−")
            problem = "this quotation mark is never closed"
            if rest.startswith("/"):
                problem = "a regular expression must end with / too"
            elif rest.split()[0] == "like:":
                problem = "like: needs the path of a picture right after it"
            raise pointing_at(text, position, problem)
        tokens.append(token)
        position = token.end()
    if sum(token[0] not in _JOINS for token in tokens) > MOST_TERMS:
        raise QueryError(f"the query has more than {MOST_TERMS} terms")
    return tokens


def _leaf(token: re.Match[str]) -> Words | Regex:
    if token["regex"] is not None:
        return Regex(token["regex"])
    if token["word"]:
        return Words(token["word"].removesuffix("~"), token["word"].endswith("~"))
    return Words(token["phrase"], bool(token["tilde"]))


def _term(clause: list[list[Words | Regex]]) -> Term:
    choices = [terms[0] if len(terms) == 1 else Near(tuple(terms)) for terms in clause]
    return choices[0] if len(choices) == 1 else Either(tuple(choices))


def _example(token: re.Match[str]) -> Example:
    rest = token["path"] or token["place"]
    place = _PLACE.search(rest)
    assert place  # It can match nothing at the end.
    at = token.end() - len(place[0])
    if not token["path"] and place.start():
        raise pointing_at(token.string, token.start("place"), "only #PAGE and @x,y,w,h may follow the path")
    path, box = Path(token["quoted_path"] or rest[: place.start()]), None
    if place["box"] is not None:
        try:
            x, y, width, height = (round(float(number)) for number in place["box"].split(","))
        except (ValueError, OverflowError):
            raise pointing_at(token.string, at, "a box is four numbers: @x,y,width,height") from None
        box = (x, y, width, height)
    return Example(path, box, int(place["page"] or 1))


def read_queries(path: Path) -> dict[int, str]:
    """The queries of a file by their line numbers, be it typed or saved from one column of a spreadsheet."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise QueryError(f'{path} is not UTF-8 text: save it as "UTF-8" or "CSV UTF-8"') from None
    cells = (re.sub(r"[\s,;]+$", "", line).strip() for line in lines)
    # A spreadsheet quotes a cell that holds commas or quotes, and doubles the quotes inside.
    unquoted = (c[1:-1].replace('""', '"') if re.fullmatch(r'"(-?like:|.*"").*"', c) else c for c in cells)
    return {number: query for number, query in enumerate(unquoted, 1) if query}
