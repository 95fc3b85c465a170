"""Help with a query: finishing one that is half typed, and widening one that found nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product

from inkgrep.errors import QueryError
from inkgrep.search.query.parser import LONGEST_QUERY, parse
from inkgrep.search.query.tokens import Kind, Token, tokenise

# What can only lead up to a further term: an operator or its start, an opening sign, or the dots of a range.
_LEAD_IN = re.compile(r"""(?:(?<!\S)(?:AND?|A|OR?|NOT?|NEAR?|NE?|["“/-])|[(|&]|(?<=\d)\.\.\d*)\s*$""")
# As in `a AND NOT ("`.
MOST_LEAD_INS = 4


def finished(query: str) -> str:
    """The query with its quotation mark, slash and brackets closed, or without its last operator, if that mends it."""
    if len(query) > LONGEST_QUERY:
        return query
    stem = query
    for _ in range(MOST_LEAD_INS + 1):
        brackets = ")" * (stem.count("(") - stem.count(")"))
        for closer, ending in product(("", '"', "/"), ("", brackets)):
            with suppress(QueryError):
                parse(candidate := stem + closer + ending)
                return candidate
        stem = _LEAD_IN.sub("", stem).rstrip()
    return query


def widened(query: str) -> list[tuple[str, str]]:
    """Queries that ask for less, each with what it finds."""
    if parse(query).is_by_picture:
        return []
    found = {}
    for wider, finds in _wider(tokenise(query)[:-1]):
        with suppress(QueryError):
            if parse(wider) != parse(query):
                found[wider] = finds
    return list(found.items())


def _wider(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    terms = [token for token in tokens if token.kind in (Kind.WORD, Kind.PHRASE, Kind.REGEX)]
    if len(terms) == 1:
        yield from _wider_term(terms[0])
        return

    def rewritten(changes: dict[Token, str]) -> str:
        text = tokens[0].match.string
        for token in sorted(changes, key=lambda token: -token.match.start()):
            text = text[: token.match.start()] + changes[token] + text[token.match.end() :]
        return text

    unwanted = {after for token, after in pairwise(tokens) if token.kind is Kind.NOT}
    wanted = [term for term in terms if term not in unwanted]
    yield rewritten({term: f"{term.text}~" for term in wanted if term.text.isalpha()}), "other spellings"
    yield rewritten({token: "AND" for token in tokens if token.kind is Kind.NEAR}), "anywhere on one page"
    operators = {token.kind for token in tokens if token not in terms}
    if operators != {Kind.OR}:
        yield from ((term.text, "alone") for term in wanted)


def _wider_term(term: Token) -> Iterator[tuple[str, str]]:
    if term.kind is Kind.REGEX:
        yield f"/.*({term.match['body']}).*/", "anywhere in a word"
    elif term.kind is Kind.PHRASE:
        words = term.match["body"].split()
        yield f'"{" ".join(words)}"~', "other spellings"
        yield " NEAR ".join(words), "in any order, close together"
        yield " ".join(words), "anywhere on one page"
    elif ".." not in term.text:
        letters = term.text.strip("*~")
        if letters.isalpha() and "*" not in term.text:
            yield f"{letters}~", "other spellings"
        if "*" not in term.text:
            yield f"{letters}*", "words that start so"
        yield f"*{letters}*", "anywhere in a word"
