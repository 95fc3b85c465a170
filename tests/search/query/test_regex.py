import re
import string
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.errors import QueryError
from inkgrep.language.forenames import forenames
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.search.query.regex import regex_automaton
from inkgrep.search.query.variants import variants_automaton
from inkgrep.search.query.words import words_automaton

ALPHABET = Alphabet(["", " ", *string.ascii_lowercase, *string.digits])
WORDS = ["".join(letters) for length in (1, 2, 3) for letters in product("ab1", repeat=length)]

ATOMS = st.sampled_from(
    ["a", "B", "1", ".", r"\d", r"\D", r"\w", "[ab]", "[^a]", "[0-a]", r"[^\W\d]", "[]a]", r"\x61", r"[\141]", "(?:)"]
)
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("{}{}|{})".format, st.sampled_from(["(", "(?:", "(?i:"]), inner, inner),
        st.builds(
            "({}){}".format, inner, st.sampled_from(["*", "+", "?", "*?", "{2}", "{,2}", "{2,}", "{1,3}", "{0}"])
        ),
    ),
    max_leaves=5,
)


def accepts(automaton, word):
    arcs, states = automaton.arcs(), {0}
    for letter in f" {word} ":
        states = {t for state in states for t in arcs[state] if automaton.weights[t, ALPHABET.numbers[letter]] == 0}
    return automaton.is_final[list(states)].any()


@given(st.lists(PATTERNS, min_size=5, max_size=5))
def test_a_pattern_accepts_the_words_that_re_does(patterns):
    for pattern in patterns:
        wanted = [word for word in WORDS if re.fullmatch(pattern, word, re.IGNORECASE)]
        if wanted:
            automaton = regex_automaton(f"^{pattern}$", ALPHABET)
            assert [word for word in WORDS if accepts(automaton, word)] == wanted


def test_a_repeat_of_what_may_be_empty_needs_few_arcs():
    assert np.array_equal(*(regex_automaton(source, ALPHABET).targets for source in ("(.?){390}", ".{0,390}")))


@pytest.mark.parametrize(
    "source",
    [
        ".?" * 390,
        "a?" * 60,
        "(.*){390}",
        f"({'.?' * 19}){{20}}",
        r"[\w\s]{390}",
        r"([\w\s]*e){130}",
        "((.| )*e){100}",
        f"({'|'.join('.' * 390)})*",
        "(" * 50 + "|".join("a" * 300) + ")*" * 50,
    ],
    ids=lambda source: source[:16],
)
def test_a_pattern_that_would_be_slow_is_refused(source):
    with pytest.raises(QueryError, match="too many ways"):
        regex_automaton(source, ALPHABET)


def test_so_are_as_many_wildcards_but_not_long_queries():
    with pytest.raises(QueryError, match="too many ways"):
        words_automaton("*?" * 190, ALPHABET)
    assert variants_automaton("anticonstitutionnellement unconstitutionally", ALPHABET, forenames()).length == 43
    assert variants_automaton("john william elizabeth margaret", ALPHABET, forenames()).length == 28
    assert regex_automaton("|".join(f"{letter}{n}name" for letter in "ab" for n in range(28)), ALPHABET).length == 6
    assert regex_automaton(r"jean[\w\s]{0,60}dupont", ALPHABET).length == 10


@pytest.mark.parametrize("source", ["(?=a)b", "(?<!a)b", r"(a)\1", "(?P<n>a)(?P=n)", r"a\B", "(?x)a b", "[[:digit:]]"])
def test_what_an_automaton_cannot_do_is_refused(source):
    with pytest.raises(QueryError, match="patterns have"):
        regex_automaton(source, ALPHABET)
