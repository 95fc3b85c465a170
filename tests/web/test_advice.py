from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.errors import QueryError
from inkgrep.search.query.parser import parse
from inkgrep.web.advice import finished, widened


@pytest.mark.parametrize(
    "query", ['"fort cumberland" NEAR (jean~ OR “jn b”) AND NOT 1905..1908', "meyer -/ma.er/ || (a && (b OR c))"]
)
def test_a_query_can_be_searched_at_every_keystroke(query):
    for end in range(2, len(query) + 1):
        parse(finished(query[:end]))
    assert finished(query) == query


@pytest.mark.parametrize("query", ["name~2", "a or b", "a) b", '"'])
def test_a_mistake_is_left_for_the_parser_to_explain(query):
    assert finished(query) == query


@pytest.mark.parametrize(
    ("query", "wider"),
    [
        ("meyer", ["meyer~", "meyer*", "*meyer*"]),
        ("*burg", ["*burg*"]),
        ('"fair wind"', ['"fair wind"~', "fair NEAR wind", "fair wind"]),
        ("jean NEAR 1905", ["jean~ NEAR 1905", "jean AND 1905", "jean", "1905"]),
        ("rent -paid", ["rent~ -paid", "rent"]),
        ("a OR b", ["a~ OR b~"]),
        ("/m.yer/", ["/.*(m.yer).*/"]),
        ("like:word.png", []),
    ],
)
def test_each_kind_of_query_is_widened(query, wider):
    assert [each for each, _ in widened(query)] == wider


@given(st.lists(st.sampled_from([*'a1 "()/-~', "b*", " OR ", " NEAR ", ".."]), max_size=8))
def test_advice_is_never_a_bad_query(parts):
    wider = []
    with suppress(QueryError):
        wider = widened(finished("".join(parts)))
    for query, _ in wider:
        parse(query)
