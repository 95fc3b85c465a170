import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.language.text import compose, fold, spell


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Müller", "muller"),
        ("Straße", "strasse"),
        ("ſœur", "soeur"),
        ("ÆRØ", "aero"),
        ("Łódź", "lodz"),
        ("l’eau", "l'eau"),
    ],
)
def test_folding(text, folded):
    assert fold(text) == fold(unicodedata.normalize("NFD", text)) == folded


@given(st.text("abAZéÉçñßæÆœŒøØłŁ -'"))
def test_spelling_can_be_undone(text):
    assert compose(spell(text)) == text
