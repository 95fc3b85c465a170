import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.language.text import compose, fold, spell, words_of
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.search.query.words import words_automaton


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


@pytest.mark.parametrize("word", ["किताब", "বাংলা", "தமிழ்", "తెలుగు", "สวัสดี", "ครู", "น้ำ"])
def test_vowel_signs_are_letters_of_their_word(word):
    assert words_of(f"{word}, {word}") == [fold(word)] * 2
    alphabet = Alphabet(["", " ", *sorted(set(spell(word)))])
    assert GAP not in alphabet.letter_of[2:]
    assert words_automaton(word, alphabet).guesses[2:-1].tolist() == [alphabet.numbers[c] for c in fold(word)]


def test_words_that_differ_in_a_vowel_sign_differ():
    assert len({fold(word) for word in ("कम", "काम", "किम", "ครุ", "ครู")}) == 5
