import pytest

from inkgrep.recognition.hyphenation import LineEnds, joined, line_ends


@pytest.mark.parametrize(
    ("above", "below", "language", "whole"),
    [
        ("the Compa-", "ny, and", None, "Company,"),
        ("the Compa=", "=ny", None, "Company"),
        ("the Compa:", ":ny", None, "Company"),
        ("the Compa:", "ny", "en", "Company"),
        ("COMPA¬", "NY", None, "COMPANY"),
        ("ἀδελ-", "φή", None, "ἀδελφή"),
        ("they include:", "operation", "en", ""),
        ("the Compa:", "ny", None, ""),
        ("Saint-", "Denis", "fr", ""),
        ("in 1755-", "56", "en", ""),
        ("a dash -", "and", "en", ""),
        ("Compa-", "", "en", ""),
        ("Compa-", "- ny", "en", ""),
        ("", "ny", "en", ""),
    ],
)
def test_which_line_ends_break_a_word(above, below, language, whole):
    first, second = line_ends([above, below], language)
    assert (first.begun, second.continued, first.hyphen) == (whole, whole, above[-1] if whole else "")


def test_a_word_may_run_over_three_lines():
    assert line_ends(["a cir-", "cum=", "=stance of-"], "en") == [
        LineEnds(begun="circumstance", hyphen="-"),
        LineEnds("circumstance", "", "circumstance", "="),
        LineEnds("circumstance", "="),
    ]


def test_hits_and_cells_join_words_by_the_same_rule():
    assert (
        joined(["the Compa-", "ny at Saint-", "Denis in 1851-", "52"], "en")
        == "the Company at Saint- Denis in 1851- 52"
    )
    assert joined(["the Compa=", "=ny left"], "en", parts=["Compa", "ny"]) == "Company"
