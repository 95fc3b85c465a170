import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.language.respelling import respell, split_like
from inkgrep.language.text import words_of


@pytest.mark.parametrize(
    ("reading", "wanted", "text"),
    [
        ("Ranée", "renee", "Renée"),
        ("bumberland", "Cumberland", "Cumberland"),
        ("Straße", "STRASSE", "Straße"),
        ("DUPOND", "dupont", "DUPONT"),
        ("l'cau", "l eau", "l'eau"),
        ("", "Zoë", "Zoë"),
    ],
)
def test_what_was_read_right_stays_as_it_was_read(reading, wanted, text):
    assert respell(reading, wanted) == text


words = st.text("abéÉß ", max_size=8)


@given(words, words)
def test_a_respelt_reading_has_the_wanted_letters(reading, wanted):
    assert words_of(respell(reading, wanted)) == words_of(wanted)


@given(words, st.lists(words, min_size=1, max_size=3))
def test_splitting_loses_nothing(text, parts):
    pieces = split_like(text, parts)
    assert ("".join(pieces), len(pieces)) == (text, len(parts))
