"""Automata for regular expressions, from the parse tree of Python's own `re`."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from inkgrep.errors import QueryError
from inkgrep.language.text import fold, runs_leftward
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.search.query.automaton import MOST_STATES, NOTHING, Automaton, Builder, Piece, too_large
from inkgrep.search.query.tokens import pointing_at
from inkgrep.search.query.words import letter_number, literal

_CATEGORIES = {
    "DIGIT": r"\d",
    "NOT_DIGIT": r"[^\W\d]",
    "WORD": r"\w",
    "NOT_WORD": " ",
    "SPACE": " ",
    "NOT_SPACE": r"\w",
}


def regex_automaton(source: str, alphabet: Alphabet) -> Automaton:
    """It matches whole words. A dot, or a class that leaves letters out, never matches a gap."""
    builder = Builder(alphabet)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(source)
        piece = _sequence(builder, _as_written(tree, source) if alphabet.right_to_left else tree)
    except re.error as error:
        raise pointing_at(f"/{source}/", (error.pos or 0) + 1, error.msg) from None
    except (OverflowError, RecursionError):
        raise too_large() from None
    if not piece.firsts:
        raise QueryError(f"/{source}/ has no letters or digits to search for")
    return builder.finish(piece)


def _as_written(tree: Any, source: str) -> Any:
    """Among right-to-left writing, a number or a word in another script is met from its end."""
    if not any(map(runs_leftward, source)):
        return _reversed(tree)
    if re.search(r"\d", re.sub(r"\{[\d,]*\}", "", source)):
        raise QueryError("a pattern cannot mix digits with right-to-left letters: use * and ?, or NEAR")
    return tree


def _reversed(node: Any) -> Any:
    if isinstance(node, _parser.SubPattern):
        return [_reversed(part) for part in node][::-1]
    return type(node)(map(_reversed, node)) if isinstance(node, tuple | list) else node


def _sequence(builder: Builder, nodes: Any) -> Piece:
    return builder.sequence(_piece(builder, str(kind), value) for kind, value in nodes)


def _piece(builder: Builder, kind: str, value: Any) -> Piece:
    match kind:
        case "LITERAL":
            return builder.sequence(literal(builder, letter) for letter in fold(chr(value)))
        case "ANY":
            return builder.any_letter()
        case "NOT_LITERAL":
            return _class(builder, [("NEGATE", None), ("LITERAL", value)])
        case "IN":
            return _class(builder, [(str(kind), item) for kind, item in value])
        case "BRANCH":
            return builder.choice(_sequence(builder, option) for option in value[1])
        case "SUBPATTERN":
            return _sequence(builder, value[-1])
        case "MAX_REPEAT" | "MIN_REPEAT":
            return _repeat(builder, *value)
        case "AT" if str(value) != "AT_NON_BOUNDARY":
            return NOTHING  # The match is a whole word anyway.
    raise QueryError("patterns have classes, groups, | and repeats, but no look-arounds or back-references")


def _repeat(builder: Builder, least: int, most: int, nodes: Any) -> Piece:
    endless = most == _parser.MAXREPEAT
    count = max(least, 1) if endless else most
    if count > MOST_STATES:
        raise too_large()
    if not count or not (first := _sequence(builder, nodes)).firsts:
        return NOTHING
    copies = [first, *(_sequence(builder, nodes) for _ in range(count - 1))]
    if endless:
        builder.repeated(copies[-1])
    # Nested, as in a(a(a)?)?, the optional copies need only one arc each.
    tail = NOTHING
    for copy in reversed(copies[least:]):
        tail = builder.optional(builder.sequence([copy, tail]))
    return builder.sequence([*copies[:least], tail])


def _class(builder: Builder, items: list[tuple[str, Any]]) -> Piece:
    letters = builder.alphabet.letters
    members: set[str] = set()
    for kind, value in items:
        if kind == "LITERAL":
            members.add(fold(chr(value)))
        elif kind == "RANGE":
            low, high = map(chr, value)
            members |= {c for c in letters[GAP + 1 :] if low <= c <= high or low <= c.upper() <= high}
            members |= {fold(low), fold(high)}
        elif kind == "CATEGORY":
            members |= {c for c in letters if re.match(_CATEGORIES[str(value).removeprefix("CATEGORY_")], c)}
    if items[0][0] == "NEGATE":
        members = set(letters[GAP + 1 :]) - members
    # Members such as ß fold to two letters.
    options = [builder.sequence(literal(builder, c) for c in member) for member in members if len(member) > 1]
    if single := {letter_number(member, builder.alphabet): 0.0 for member in members if len(member) == 1}:
        options.append(builder.letter(single))
    if not options:
        raise QueryError("a class in the pattern leaves no letter that could match")
    return builder.choice(options)
