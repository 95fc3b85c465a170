"""The query language, by recursive descent. docs/queries.md describes it.

query   = clause { [AND] clause }
clause  = [NOT] (example | choice)
choice  = near { OR near }
near    = operand { NEAR operand }
operand = word | phrase | regex | "(" query ")"
"""

import functools
import re
from contextlib import suppress
from pathlib import Path

from inkgrep.errors import QueryError
from inkgrep.language.text import words_of
from inkgrep.search.query import hints
from inkgrep.search.query.ranges import RANGE
from inkgrep.search.query.terms import (
    WILDCARDS,
    And,
    Example,
    Leaf,
    Near,
    Or,
    Phrase,
    Query,
    Range,
    Regex,
    Term,
    normalised,
    walk,
)
from inkgrep.search.query.tokens import (
    DOUBLE_QUOTES,
    OPERAND_STARTS,
    SINGLE_QUOTES,
    Kind,
    Token,
    pointing_at,
    tokenise,
)
from inkgrep.sources.remote import web_address

LONGEST_QUERY, MOST_TERMS = 4000, 32

_PLACE = re.compile(r"(?:#(?P<page>\d{1,9}))?(?:@(?P<box>[-\d.,]*))?$")


def parse(text: str, like: tuple[Example, ...] = (), unlike: tuple[Example, ...] = ()) -> Query:
    """`text`, with any further examples."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"the query is longer than {LONGEST_QUERY} characters")
    tokens = tokenise(_as_meant(text))
    opened = sum(token.kind is Kind.OPEN for token in tokens)
    if max(opened, sum(token.kind in OPERAND_STARTS for token in tokens) - opened) > MOST_TERMS:
        raise QueryError(f"the query has more than {MOST_TERMS} terms")
    hints.check(tokens)
    parser = _Parser(tokens)
    terms = parser.clauses(may_hold_examples=True)
    if stray := parser.take(Kind.CLOSE):
        raise stray.error("this bracket was never opened")
    query = Query(terms.wanted, terms.unwanted, (*like, *parser.like), (*unlike, *parser.unlike))
    if not query.wanted and not query.like:
        if ending := re.fullmatch(r"-(\w+)", text.strip()):
            raise QueryError(f"the query says only what to leave out. For words with this ending, type *{ending[1]}")
        raise QueryError("the query says only what to leave out" if tokens[1:] else "the query is empty")
    if query.unlike and not query.like:
        raise QueryError("-like: pushes a search by picture away, so it needs a like: beside it")
    return query


@functools.lru_cache(maxsize=4096)
def parse_stored(text: str) -> Query:
    """The query of a note. It never raises: what cannot be read is the empty query, which no search equals.

    Releases up to 0.2.0 took all punctuation for a space, and only OR and NEAR for operators. A query of theirs that
    `parse` refuses keeps that meaning.
    """
    with suppress(QueryError):
        return parse(text)

    def quoted(token: re.Match[str]) -> str:
        if token["kept"]:
            return token[0]
        return '{}"{}"{}'.format(token["minus"], normalised(token["words"]), "~" * token[0].endswith("~"))

    phrase = f"[{DOUBLE_QUOTES}][^{DOUBLE_QUOTES}]*[{DOUBLE_QUOTES}]"
    kept = rf"(?P<kept>like:(?:{phrase})?\S*|/(?:\\.|[^/\\])*/(?!\S)|(?:OR|NEAR)(?!\S))"
    with suppress(QueryError):
        return parse(re.sub(rf"(?P<minus>[-−]?)(?:{kept}|(?P<words>{phrase}~?|[^\s{DOUBLE_QUOTES}]+))", quoted, text))
    return Query()


def _as_meant(text: str) -> str:
    """An operator alone is a word. Single quotes around operators are a shell's, which cmd.exe leaves in place."""
    if text.strip() in ("AND", "OR", "NOT", "NEAR"):
        return text.lower()
    inner = re.fullmatch(rf"\s*[{SINGLE_QUOTES}](.*)[{SINGLE_QUOTES}]\s*", text)
    is_wrapped = inner and not re.search(rf"(?<!\w)[{SINGLE_QUOTES}]|[{SINGLE_QUOTES}](?!\w)", inner[1])
    return inner[1] if inner and is_wrapped and not hints.is_plain_text(inner[1]) else text


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens, self._position = tokens, 0
        self.like: list[Example] = []
        self.unlike: list[Example] = []

    @property
    def _next(self) -> Token:
        return self._tokens[self._position]

    def take(self, *kinds: Kind) -> Token | None:
        """The next token, if it is of one of these kinds."""
        if (token := self._next).kind not in kinds:
            return None
        self._position += 1
        return token

    def clauses(self, may_hold_examples: bool = False) -> And:
        wanted: list[Term] = []
        unwanted: list[Term] = []
        start = self._position
        while self._next.kind not in (Kind.CLOSE, Kind.END):
            if self._position > start:
                self.take(Kind.AND)
            is_negated = self.take(Kind.NOT)
            if may_hold_examples and (example := self.take(Kind.EXAMPLE)):
                (self.unlike if is_negated else self.like).append(_example(example))
                if operator := self.take(Kind.OR, Kind.NEAR):
                    raise _joins_no_example(operator)
                continue
            first, term = self._next, self._choice()
            if is_negated:
                unwanted.append(_positive(term, first))
            elif isinstance(term, And):
                wanted += term.wanted
                unwanted += term.unwanted
            else:
                wanted.append(term)
        return And(tuple(wanted), tuple(unwanted))

    def _choice(self) -> Term:
        operands = [(self._next, self._near())]
        while self.take(Kind.OR):
            operands.append((self._next, self._near()))
        if len(operands) == 1:
            return operands[0][1]
        terms = (_positive(term, first) for first, term in operands)
        return Or(tuple(each for term in terms for each in (term.terms if isinstance(term, Or) else [term])))

    def _near(self) -> Term:
        operands = [(self._next, self._operand())]
        while self.take(Kind.NEAR):
            operands.append((self._next, self._operand()))
        if len(operands) == 1:
            return operands[0][1]
        for first, term in operands:
            if any(isinstance(each, And) for each in walk(term)):
                raise first.error(
                    'AND, NOT and a space are about whole pages: beside NEAR, type a "phrase", (a OR b) or a NEAR b'
                )
        return Near(tuple(term for _, term in operands))

    def _operand(self) -> Term:
        if token := self.take(Kind.WORD, Kind.PHRASE, Kind.REGEX):
            return _leaf(token)
        if not (bracket := self.take(Kind.OPEN)):
            raise self._missing_operand()
        group = self.clauses()
        if not self.take(Kind.CLOSE):
            raise bracket.error("this bracket is never closed")
        if not group.wanted and not group.unwanted:
            raise bracket.error("these brackets are empty")
        return group.wanted[0] if len(group.wanted) == 1 and not group.unwanted else group

    def _missing_operand(self) -> QueryError:
        before, token = self._tokens[self._position - 1], self._next
        if token.kind is Kind.EXAMPLE:
            if before.kind in (Kind.OR, Kind.NEAR):
                return _joins_no_example(before)
            return token.error("like: is about the whole query: type it outside the brackets")
        if token.kind is Kind.NOT and before.kind in (Kind.OR, Kind.NEAR):
            return token.error(f"{before.text} cannot join what is left out: type it as in (a {before.text} b) NOT c")
        operator = before if before.kind in (Kind.AND, Kind.OR, Kind.NOT, Kind.NEAR) else token
        if len(self._tokens) == 2:
            return operator.error(f"{operator.text!r} has no letters or digits to search for")
        where = "after it" if operator.kind is Kind.NOT else "on each side"
        return operator.error(f"{operator.text} needs a word or a pattern {where}")


def _joins_no_example(operator: Token) -> QueryError:
    return operator.error(f"{operator.text} joins only words and patterns: for several pictures, type like:A like:B")


def _positive(term: Term, first: Token) -> Term:
    if isinstance(term, And) and not term.wanted:
        raise first.error("these brackets say only what to leave out: type a word before it, as in (a NOT b)")
    return term


def _leaf(token: Token) -> Leaf:
    if token.kind is Kind.REGEX:
        return Regex(token.match["body"])
    if token.kind is Kind.PHRASE:
        term = Phrase(token.match["body"], bool(token.match["suffix"]))
    elif ends := RANGE.fullmatch(token.text):
        low, high = int(ends["low"]), int(ends["high"])
        if low > high:
            # 1905..08 is short for 1905..1908.
            completed = ends["low"][: -len(ends["high"])] + ends["high"]
            meant = f"{low}..{completed}" if int(completed) >= low else f"{high}..{low}"
            raise token.error(f"a range runs upwards: type {meant}")
        return Range(low, high, ends["low"][0] == "0")
    else:
        term = Phrase(token.text.replace("~", ""), "~" in token.text)
    if not words_of(term.text, also=WILDCARDS):
        raise token.error(f"{token.text!r} has no letters or digits to search for")
    return term


def _example(token: Token) -> Example:
    quoted, rest, query = token.match["body"], token.match["rest"], token.match.string
    place = _PLACE.search(rest)
    assert place  # It can match nothing at the end.
    if quoted is not None and place.start():
        raise pointing_at(query, token.match.start("rest"), "only #PAGE and @x,y,w,h may follow the path")
    name, box = quoted or rest[: place.start()], None
    path = web_address(name) or Path(name)
    if place["box"] is not None:
        try:
            x, y, width, height = (round(float(number)) for number in place["box"].split(","))
        except (ValueError, OverflowError):
            at = token.match.end() - len(place[0])
            raise pointing_at(query, at, "a box is four numbers: @x,y,width,height") from None
        box = (x, y, width, height)
    return Example(path, box, int(place["page"] or 1))
