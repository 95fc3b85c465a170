"""Refusing the syntax of other search engines, with the text to type instead.

Punctuation only parts words, so without these checks `name~2` would silently be the phrase "name 2".
"""

import re
from collections.abc import Sequence

from inkgrep.language.text import words_of
from inkgrep.search.query.ranges import RANGE
from inkgrep.search.query.terms import WILDCARDS
from inkgrep.search.query.tokens import (
    MINUS_SIGNS,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SINGLE_QUOTES,
    Kind,
    Token,
    pointing_at,
)

_LETTER = r"[^\W\d_]"
# Words that other engines, and the catalogues of French and German archives, take for operators.
_OPERATORS = {
    "AND": r"(?i:and)|ET|UND",
    "OR": r"(?i:or)|(?i:and/or)|OU|ODER|XOR",
    "NOT": r"(?i:not)|ANDNOT|SAUF|NICHT",
    "NEAR": r"(?i:near)|ADJ|AROUND|WITHIN",
}
_DISTANCE = re.compile(r"(?i:(?:o?near|around|within|adj)(?:[/:~]\w*|\d+)|(?:pre|[nw])/\d+)|[NW]\d{1,2}|~\d+")
_LOOSE_DISTANCE = re.compile(r"(?: ?\(\d\d?\)| \d\d?)(?= +(?!AND |OR |NOT |NEAR )[\w\"(])")
_REGEX_SYNTAX = re.compile(r"[^\s(]\[|\][\w*+?{]|\[\w-\w|\[\^|\.[*+?]|\\|\{\d*,?\d+,?\}|^\^|\w\+$|\w\|\w")
_SQL_WILDCARDS = re.compile(rf"(?<={_LETTER})[%$]|%(?=\w)|(?<=[^\W_])_|_(?=[^\W_])|(?<={_LETTER})#")
_FIELD = re.compile(rf"{_LETTER}{{3,}}[:=](?=[\w*?])")


def check(tokens: Sequence[Token]) -> None:
    """Raise `QueryError` at the first token that was probably meant as something that it is not."""
    for before, token, after in zip([tokens[-1], *tokens], tokens, tokens[1:], strict=False):
        if token.kind is Kind.WORD:
            _check_operator(before, token, after)
        _check_brackets(token, after)
    for token in tokens:
        if token.kind is Kind.WORD and not RANGE.fullmatch(token.text):
            _check_word(token)
        elif token.kind is Kind.PHRASE:
            _check_phrase(token)


def is_plain_text(text: str) -> bool:
    """Whether `text` is only words and wildcards, with no syntax that quotation marks would switch off."""
    syntax = rf'(?<!\S)(?:(?:AND|OR|NOT|NEAR)(?!\S)|[{MINUS_SIGNS}+]\S|/|like:)|[~|()"]|\d\.\.\d'
    return not re.search(syntax, text)


def _with(token: Token, replacement: str, last: Token | None = None) -> str:
    """The query with `replacement` for `token`, or for all tokens from it to `last`."""
    query = token.match.string
    return query[: token.match.start()] + replacement + query[(last or token).match.end() :]


def _check_operator(before: Token, token: Token, after: Token) -> None:
    word, literally = token.text, _with(token, f'"{token.text}"')
    follows = before.kind in OPERAND_ENDS or (before.kind is Kind.AND and word.lower() == "not")
    if not follows or after.kind not in OPERAND_STARTS | {Kind.NOT}:
        return
    if _DISTANCE.fullmatch(word):
        raise token.error(
            f"NEAR takes no distance, and means one table row, or nearby lines: type {_with(token, 'NEAR')}"
        )
    if re.fullmatch(r"(?i:to)|\.{2,3}|…", word) and (
        ends := re.fullmatch(r"[\[{]?(\d+) (\d+)[\]}]?", f"{before.text} {after.text}")
    ):
        raise token.error(f"for a range of numbers, type {_with(before, f'{ends[1]}..{ends[2]}', after)}")
    if (word, after.text) == ("BUT", "NOT"):
        raise token.error(f"to leave a word out, type {_with(token, 'NOT', after)}")
    for operator, spellings in _OPERATORS.items():
        if re.fullmatch(spellings, word):
            meant = re.sub(r"(?<=AND )not(?= )", "NOT", _with(token, operator))
            meant = re.sub(r"(?<=NEAR) ?\(\d+\)", "", meant)
            raise token.error(
                f"for the operator, type {meant}\nfor the word, type {literally}\nfor a phrase, put all of it in quotes"
            )


def _check_brackets(token: Token, after: Token) -> None:
    """A bracket that touches a word from outside belongs to a pattern, as in Me(i|y)er."""
    query, at = token.match.string, token.match.end()
    if token.kind is Kind.NEAR and (distance := _LOOSE_DISTANCE.match(query, at)):
        raise token.error(
            f"NEAR takes no distance: type {query[:at]}{query[distance.end() :]}\nfor that number, put it in quotes"
        )
    if at == after.match.start() and (token.kind, after.kind) in ((Kind.WORD, Kind.OPEN), (Kind.CLOSE, Kind.WORD)):
        run = next(run for run in re.finditer(r"\S+", query) if run.end() > at)
        if token.text.endswith(":"):
            raise token.error(f"a query has no fields: type {_with(token, '')}")
        if after.text[0] in "~^":
            raise after.error(f"{after.text[0]} cannot follow a bracket: type {_with(after, '')}")
        # A group without alternatives, as in colo(u)r, is optional.
        pattern = re.sub(r"\(\w+\)(?![?*+{])", r"\g<0>?", _as_regex(run[0]))
        meant = f"{query[: run.start()]}/{pattern}/{query[run.end() :]}"
        raise pointing_at(query, at, f"brackets group whole words. For a pattern inside a word, type {meant}")


def _check_word(token: Token) -> None:
    word = token.text
    if word in MINUS_SIGNS:
        raise token.error(f"to leave a word out, type {_with(token, 'NOT')}")
    if word[0] == "!" and word[1:]:
        raise token.error(f"to leave a word out, type {_with(token, f'NOT {word[1:]}')}")
    if fuzzy := re.fullmatch(r"([^~]+)~[\d.~]+", word):
        raise token.error(f"~ takes no number: for other spellings, type {_with(token, f'{fuzzy[1]}~')}")
    if "~" in word.strip("~"):
        raise token.error(f"~ follows a word: type {_with(token, word.replace('~', '') + '~')}")
    if boosted := re.fullmatch(r"(.+)\^[\d.]+", word):
        raise token.error(f"terms have no weights: type {_with(token, boosted[1])}")
    if re.search(r"\d(\.\.|…)|(\.\.|…|^[<>]=?)\d", word):
        raise token.error("a range is two whole numbers of up to nine digits, as in 1905..1908")
    if _REGEX_SYNTAX.search(word):
        problem = f"for a pattern, type {_with(token, f'/{_as_regex(word)}/')}"
        if (expanded := re.sub(r"\[(\w+)\]", r"\1", word)) != word and not _REGEX_SYNTAX.search(expanded):
            problem += f"\nfor all the letters in the brackets, type {_with(token, expanded)}"
        raise token.error(problem)
    if (braced := re.sub(r"\{(\w+(?:,\w+)+)\}", lambda own: f"({own[1].replace(',', '|')})", word)) != word:
        raise token.error(f"for a pattern, type {_with(token, f'/{_as_regex(braced)}/')}")
    if _SQL_WILDCARDS.search(word):
        meant = word.translate(str.maketrans("%$_#", "**??"))
        raise token.error(
            f"the wildcards are * for any letters and ? for one: type {_with(token, meant)}\n"
            "for these very words, put them in quotes"
        )
    if re.search(rf"{_LETTER}\+\w", word):
        raise token.error(f"for pages with both words, type {_with(token, word.replace('+', ' AND '))}")
    if re.search(rf"{_LETTER}[,;]+\w|\w[,;]+{_LETTER}|\d;+\d", word):
        parts = re.findall("[^,;]+", word)
        raise token.error(
            f"for any of these words, type {_with(token, ' OR '.join(parts))}\n"
            f"for pages with all, type {_with(token, ' '.join(parts))}\n"
            "a file of queries must have only one column"
        )
    is_field_of_phrase = word.endswith(":") and token.match.string.startswith('"', token.match.end())
    if field := _FIELD.match(word) or (is_field_of_phrase and re.match(".*", word)):
        value = _with(token, word[field.end() :])
        raise token.error(f"a query has no fields: type {value}\nfor these very words, put them in quotes")


def _check_phrase(token: Token) -> None:
    body, suffix = token.match["body"], token.match["suffix"]
    if token.text[0] in SINGLE_QUOTES and not is_plain_text(body):
        raise token.error(f"a phrase cannot hold operators: type {_with(token, f'({body})')}")
    if re.fullmatch(r"~\d+", suffix):
        near = " NEAR ".join(body.split()) if " " in body.strip() else f"{body}~"
        raise token.error(f"~ takes no number: type {_with(token, near)}")
    if suffix not in ("", "~"):
        meant = f'"{body}{suffix}"' if set(suffix) <= set(WILDCARDS) else f'"{body}"'
        raise token.error(f"only ~ may follow a phrase: type {_with(token, meant)}")
    if "~" in body:
        meant = '"{}"~'.format(re.sub(r"~[\d.]*", "", body))
        raise token.error(f"~ follows the whole phrase: type {_with(token, meant)}")
    if RANGE.search(body):
        raise token.error(f"a phrase cannot hold a range: type {_with(token, ' NEAR '.join(body.split()))}")
    if any(_REGEX_SYNTAX.search(word) for word in body.split()) and words_of(body):
        words = (f"({word})" if "|" in word and "(" not in word else word for word in _as_regex(body).split())
        raise token.error(f"for a pattern, type {_with(token, '/{}/'.format(' '.join(words)))}")


def _as_regex(word: str) -> str:
    """With its wildcards, and a glob's negated class, as a regular expression spells them."""
    return re.sub(r"(?<![.\])])(?<!\\\w)[*?]", lambda w: ".*" if w[0] == "*" else ".", word).replace("[!", "[^")
