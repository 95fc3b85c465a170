import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.errors import QueryError
from inkgrep.search.query.parser import parse, parse_stored
from inkgrep.search.query.ranges import range_pattern
from inkgrep.search.query.terms import And, Example, Near, Or, Phrase, Query, Regex

A, B, C = map(Phrase, "abc")


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a b -c", Query((A, B), (C,))),
        ("a b OR c", Query((A, Or((B, C))))),
        ("a OR b NEAR c", Query((Or((A, Near((B, C)))),))),
        ("(a OR b) NEAR c", Query((Near((Or((A, B)), C)),))),
        ("(a b) OR c", Query((Or((And((A, B)), C)),))),
        ("a NOT (b NOT c)", Query((A,), (And((B,), (C,)),))),
        ("a -b OR c", Query((A,), (Or((B, C)),))),
        ("(/a|b/ OR c~)", Query((Or((Regex("a|b"), Phrase("c", True))),))),
        ("like:scan(1).png AND a", Query((A,), (), (Example(Path("scan(1).png")),))),
        (
            'like:"my a.pdf"#3@1,2,3,4 NOT like:b',
            Query((), (), (Example(Path("my a.pdf"), (1, 2, 3, 4), 3),), (Example(Path("b")),)),
        ),
    ],
)
def test_the_tree(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    "spellings",
    [
        ["a b", "a AND b", "A & b", "a&&b", "+a +b", "a + b", "(a) (b)", "((a b))", '"a", "b"', "a, b", "'a' 'b'"],
        ["a -b", "a NOT b", "a AND NOT b", "NOT b a", "a –b", "a NOT(b)", "a (-b)", "'a -b'"],
        ["a OR b", "a|b", "a | b", "a || b", "(Á OR B)", "'a OR b'"],
        ["a OR b OR c", "(a OR b) OR c", "a OR (b|c)"],
        ['"a b"', "'a b'", "‘a b’", "„a b“", "«a b»", "a-b", "a'b", '"a [b]"'],
        ['"l eau de vie" c', "'l'eau de vie' c"],
        ['"s hertogenbosch" b', "'s-Hertogenbosch b"],
        ["café~", "~CAFE", '"cafe"~', "'cafe~'"],
        ["(é OR b) NEAR c -d", '("E" OR B) NEAR C NOT D'],
        [r"/é\d/", r"/E\d/i", r"'/e\d/'"],
        ["sic", "(sic)", "[sic]", "(sic),"],
        *([word, word.upper(), f'"{word.upper()}"', f"({word})"] for word in ("and", "or", "not", "near")),
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_query_have_one_canonical_form(spellings):
    assert len({parse(text).canonical() for text in spellings}) == 1


def test_different_queries_do_not():
    texts = ["a b", '"a b"', "a OR b", "a NEAR b", "a -b", "b -a", "a", "a~", "a*", r"/\d/", r"/\D/", "काम", "कम"]
    assert len({parse(text).canonical() for text in texts}) == len(texts)


@pytest.mark.parametrize(
    "text",
    [
        "not guilty",
        'war "and" peace',
        "this OR or",
        "1914-1918",
        "5%",
        "a NEAR 12",
        "a NEAR 12 NEAR b",
        "/a/,/b/",
        "1,000",
        "&c",
        "S:t",
        "N3",
    ],
)
def test_ordinary_text_is_not_taken_for_syntax(text):
    assert parse(text).wanted


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Tar[dp]y", "/Tar[dp]y/"),
        ("W[illia]m", "William"),
        ("jean [bp]ar*", "jean /[bp]ar.*/"),
        ("18[0-9][0-9]", "/18[0-9][0-9]/"),
        ("Me(i|y)er 1850", "/Me(i|y)er/ 1850"),
        ("colo(u)r", "/colo(u)?r/"),
        ("mey.*", "/mey.*/"),
        (r"19\d\d", r"/19\d\d/"),
        ('"jean|john smith"', "/(jean|john) smith/"),
        *((f"a {near} b", "a NEAR b") for near in ("near", "NEAR/3", "near/3", "NEAR3", "NEAR(3)", "w/5", "AROUND(3)")),
        ('"a b"~3', "a NEAR b"),
        ("a or b", "a OR b"),
        ("a Or b", 'a "Or" b'),
        ("war and peace", "war AND peace"),
        ("a not b", "a NOT b"),
        ("a and not b", "a AND NOT b"),
        ("a AND not b", "a AND NOT b"),
        ("a ODER b", "a OR b"),
        ("a !b", "a NOT b"),
        ("a - b", "a NOT b"),
        ("a+b", "a AND b"),
        ("Tardy,Tardi", "Tardy OR Tardi"),
        ("Tardy;1850", "Tardy 1850"),
        ("name~2", "name~"),
        ("name~0.8", "name~"),
        ('"jean~ dupont"', '"jean dupont"~'),
        ('"jean dup"*', '"jean dup*"'),
        ("name^2 b", "name b"),
        ("Tard%", "Tard*"),
        ("sm_th", "sm?th"),
        ("surname:Tardy", "Tardy"),
        ('text:"a b"', '"a b"'),
        ("text:(a OR b)", "(a OR b)"),
        ("a [1905 TO 1908]", "a 1905..1908"),
        ("1905 .. 1908", "1905..1908"),
        ("1905 to 1908", "1905..1908"),
        ("a AND/OR b", "a OR b"),
        ("a BUT NOT b", "a NOT b"),
        ("a NEAR 3 b", "a NEAR b"),
        ("Tar{d,p}y", "/Tar(d|p)y/"),
        ("1905..08", "1905..1908"),
        ("1908..1905", "1905..1908"),
        ('"mai 1905..1908"', "mai NEAR 1905..1908"),
        ("c 'a OR b'", "c (a OR b)"),
        ("-burg", "*burg"),
    ],
)
def test_the_syntax_of_other_engines_is_refused_with_the_text_to_type(text, meant):
    with pytest.raises(QueryError, match=rf"(?m)type {re.escape(meant)}$"):
        parse(text)
    assert parse(meant).wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a (b", r"never closed\n  a \(b\n    \^"),
        ("a) b", "never opened"),
        ("a ()", "empty"),
        ("AND a", "each side"),
        ("a AND", "each side"),
        ("a AND OR b", "each side"),
        ("a NOT", "after it"),
        ("a OR NOT b", "left out"),
        ("a OR (-b)", "leave out"),
        ("(a b) NEAR c", "whole pages"),
        ("like:a OR like:b", "like:A like:B"),
        ("(like:a b)", "outside the brackets"),
        ("1905..", "1905..1908"),
        (">1905", "1905..1908"),
        ("(" * 1000 + "a" + ")" * 1000, "more than 32"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_queries(text, message):
    with pytest.raises(QueryError, match=message):
        parse(text)


@given(st.integers(0, 2100), st.integers(0, 2100))
def test_a_range_matches_just_its_numbers(low, width):
    (term,) = parse(f"{low}..{low + width}").wanted
    pattern = re.compile(range_pattern(term.low, term.high))
    assert [n for n in range(4300) if pattern.fullmatch(str(n))] == list(range(low, low + width + 1))


@pytest.mark.parametrize(
    ("stored", "today"),
    [
        ("war and peace", 'war "and" peace'),
        ("(sic", "sic"),
        ("name~2 -a(b)~ OR /c d/", '"name 2" -"a b"~ OR /c d/'),
        ('like:"a b.png"@1,2,3,4 "Tar[dp]y"', 'like:"a b.png"@1,2,3,4 "tar dp y"'),
    ],
)
def test_the_query_of_an_old_note_keeps_its_meaning(stored, today):
    assert parse_stored(stored).canonical() == parse(today).canonical()


PARTS = [*"ae1é*?~/\"'-+!&()|[]{}\\.:^%_ ,@#", " OR ", " AND ", " NOT ", " NEAR ", " or ", "..", "like:"]


@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=9).map("".join), min_size=30, max_size=30))
def test_any_text_parses_or_is_refused(texts):
    for text in texts:
        stored = parse_stored(text).canonical()
        try:
            assert parse(text).canonical() == stored
        except QueryError as error:
            assert str(error)
