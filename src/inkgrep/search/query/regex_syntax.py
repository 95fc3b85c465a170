"""The syntax tree of a regular expression. Python's `re` checks the syntax, but has no public parse tree."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from inkgrep.errors import QueryError
from inkgrep.search.query.tokens import pointing_at


@dataclass(frozen=True)
class CharacterClass:
    ranges: tuple[tuple[str, str], ...] = ()
    """The lowest and the highest character of each. A single member is both."""
    categories: str = ""
    r"""The letters of escapes such as \d."""
    is_negated: bool = False


@dataclass(frozen=True)
class Repeat:
    node: "Node"
    least: int
    most: int | None


@dataclass(frozen=True)
class Alternation:
    options: tuple[tuple["Node", ...], ...]
    """Each is a sequence."""


Node: TypeAlias = str | CharacterClass | Repeat | Alternation
"""A string is one literal character."""

_CHARACTER = r"\\(?:x\w{2}|u\w{4}|U\w{8}|N\{[^}]*\}|0[0-7]{0,2}|[0-7]{3}|.)|."
_CATEGORY = r"\\(?P<category>[dDsSwW])"
_TOKEN = re.compile(
    rf"""(?P<ignored>[$^] | \\[AbZz] | \(\?[aimsu]+\) | \(\?\#[^)]*\))
    | (?P<open>\((?!\?) | \(\?[aimsu-]*: | \(\?P<\w+>)
    | (?P<unsupported>\(\? | \\B | \\[1-9](?![0-7]{{2}}))
    | (?P<repeat>[*+?] | \{{(?!\}})(?P<least>[0-9]*)(?P<comma>,?)(?P<most>[0-9]*)\}})[?+]?
    | \[(?P<negated>\^?)(?P<members>\]?(?:\\.|[^\]\\])*)\]
    | {_CATEGORY} | {_CHARACTER}""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(rf"{_CATEGORY}|(?P<low>{_CHARACTER})(?:-(?P<high>{_CHARACTER}))?", re.DOTALL)
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def parse_regex(source: str) -> Node:
    """Anchors are dropped, since a match is a whole word anyway, and so are flags, since case never counts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(source)
    except re.error as error:
        raise pointing_at(f"/{source}/", (error.pos or 0) + 1, error.msg) from None
    if re.search(r"\[:[a-z]+:\]", source):
        raise QueryError(r"patterns have no POSIX classes: type \d for a digit, and \D for a letter")
    return _alternation(_TOKEN.finditer(source))


def _alternation(tokens: Iterator[re.Match[str]]) -> Alternation:
    """Up to the closing bracket, or to the end."""
    options: list[list[Node]] = [[]]
    for token in tokens:
        if token[0] == ")":
            break
        if token[0] == "|":
            options.append([])
        elif token["repeat"]:
            options[-1].append(Repeat(options[-1].pop(), *_bounds(token)))
        elif not token["ignored"]:
            options[-1].append(_alternation(tokens) if token["open"] else _atom(token))
    return Alternation(tuple(map(tuple, options)))


def _bounds(token: re.Match[str]) -> tuple[int, int | None]:
    if token["repeat"] in _REPEATS:
        return _REPEATS[token["repeat"]]
    least = int(token["least"] or 0)
    return least, int(token["most"]) if token["most"] else None if token["comma"] else least


def _atom(token: re.Match[str]) -> Node:
    if token["unsupported"]:
        raise QueryError("patterns have classes, groups, | and repeats, but no look-arounds or back-references")
    if token[0] == ".":
        return CharacterClass(is_negated=True)
    if token["category"]:
        return CharacterClass(categories=token["category"])
    if token["members"] is None:
        return _unescaped(token[0])
    members = list(_MEMBER.finditer(token["members"]))
    return CharacterClass(
        tuple((_unescaped(m["low"]), _unescaped(m["high"] or m["low"])) for m in members if m["low"]),
        "".join(m["category"] or "" for m in members),
        bool(token["negated"]),
    )


def _unescaped(character: str) -> str:
    return character.encode().decode("unicode_escape") if re.match(r"\\[0-7A-Za-z]", character) else character[-1]
