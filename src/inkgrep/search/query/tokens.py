"""The tokeniser of the query language."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from inkgrep.errors import QueryError

DOUBLE_QUOTES, SINGLE_QUOTES = '"“”„‟«»', "'‘’‚‹›`"
# Word processors turn a hyphen into any of the others.
MINUS_SIGNS = "-−–—"


class Kind(Enum):
    WORD = auto()
    PHRASE = auto()
    REGEX = auto()
    EXAMPLE = auto()
    OPEN = auto()
    CLOSE = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    NEAR = auto()
    END = auto()


OPERAND_STARTS = {Kind.WORD, Kind.PHRASE, Kind.REGEX, Kind.EXAMPLE, Kind.OPEN}
OPERAND_ENDS = OPERAND_STARTS - {Kind.OPEN} | {Kind.CLOSE}


@dataclass(frozen=True)
class Token:
    kind: Kind
    match: re.Match[str]
    """Its groups are those of the kind's pattern. Its string is the whole query."""

    @property
    def text(self) -> str:
        return self.match[0]

    def error(self, problem: str) -> QueryError:
        return pointing_at(self.match.string, self.match.start(), problem)


_ENDS = rf"(?=$|[\s()|,;{DOUBLE_QUOTES}]|&&)"
_IN_WORD = rf"(?:(?!&&)[^\s()|{DOUBLE_QUOTES}])"
_QUOTED = rf"[{DOUBLE_QUOTES}](?P<body>[^{DOUBLE_QUOTES}]*)[{DOUBLE_QUOTES}]"
_SUFFIX = rf"(?P<suffix>[~^*?]{_IN_WORD}*|)"
# The first pattern that matches wins. None stands for what is skipped: loose punctuation, and Lucene's "required".
_PATTERNS = [
    (kind, re.compile(pattern, re.DOTALL))
    for kind, pattern in (
        (None, rf"\s+|[,;]+(?=/)|(?:[,;:]+|\.){_ENDS}|\+(?=\S)"),
        (Kind.OPEN, r"\("),
        (Kind.CLOSE, r"\)"),
        (Kind.AND, rf"&&|(?:AND|&|\+){_ENDS}"),
        (Kind.OR, rf"\|\|?|OR{_ENDS}"),
        (Kind.NOT, rf"NOT{_ENDS}|[{MINUS_SIGNS}]+(?=[^{MINUS_SIGNS}\s])"),
        (Kind.NEAR, rf"NEAR{_ENDS}"),
        (Kind.EXAMPLE, rf"(?i:like):(?:{_QUOTED}|(?=[^\s{DOUBLE_QUOTES}]))(?P<rest>\S*)"),
        (Kind.REGEX, rf"/(?P<body>(?:\\.|[^/\\])*)/i?{_ENDS}"),
        (Kind.PHRASE, _QUOTED + _SUFFIX),
        # Only an apostrophe at the start of a word opens a phrase, and only one at the end of a word closes it.
        (Kind.PHRASE, rf"[{SINGLE_QUOTES}](?P<body>\S.*?)[{SINGLE_QUOTES}]{_SUFFIX}{_ENDS}"),
        (Kind.WORD, rf"(?!/|(?i:like):){_IN_WORD}+"),
    )
]


def tokenise(text: str) -> list[Token]:
    """The last token is always END."""
    tokens, position = [], 0
    while position < len(text):
        for kind, pattern in _PATTERNS:
            if match := pattern.match(text, position):
                tokens += [Token(kind, match)] if kind else []
                position = match.end()
                break
        else:
            raise pointing_at(text, position, _problem(text[position:]))
    return [*tokens, Token(Kind.END, next(re.finditer(r"\Z", text)))]


def _problem(rest: str) -> str:
    if rest.startswith("/"):
        return "a regular expression is a whole word between two slashes, as in /m[ae]yer/"
    if rest.split()[0].lower() == "like:":
        return "like: needs the path of a picture right after it"
    return "this quotation mark is never closed"


def pointing_at(text: str, position: int, problem: str) -> QueryError:
    return QueryError(f"{problem}\n  {text}\n  {' ' * position}^")
