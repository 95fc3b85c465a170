from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkgrep
from inkgrep.language.lexicon import labels_of
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import LINE, PAGE, PageArrays
from inkgrep.recognition.page_decoder import PageDecoder, language_of
from inkgrep.recognition.page_text import PageText
from inkgrep.recognition.posteriors import pack_posteriors
from inkgrep.recognition.unpacking import unpack

ALPHABET = Alphabet.of(inkgrep.Model())
ENGLISH = "these people should have written their letters with another"


def page_of(*lines):
    """A line is clear text and dicts of symbols' probabilities."""
    rows = [
        [row for part in line for row in ([part] if isinstance(part, dict) else [{c: 1} for c in part])]
        for line in lines
    ]
    rows = [[each for row in line for each in ({"": 1}, row, {"": 1})] + [{" ": 1}] for line in rows]
    logits = np.log([[row.get(symbol, 1e-9) for symbol in ALPHABET.symbols] for line in rows for row in line])
    frames = np.array([len(line) for line in rows])
    posteriors, counts = pack_posteriors(logits.astype(np.float32), frames, ALPHABET)
    points = np.array([(x, 40 * k + 20) for k, count in enumerate(frames) for x in (20, 4 * count)], np.float32)
    records = np.array([(11, 2, *pair) for pair in zip(frames, counts, strict=True)], LINE)
    nothing = np.zeros((frames.sum(), 12), np.uint8)
    return PageArrays(
        np.array([(2000, 500, len(rows), 0.9)], PAGE), records, points, posteriors, nothing[:, 0], nothing
    )


def page_text(*lines):
    page = page_of(*lines)
    return PageText(PageDecoder(page, ALPHABET, language_of(page, ALPHABET)))


def text_of(*lines):
    text = page_text([ENGLISH], *lines)
    return [text.transcript(line + 1).text for line in range(len(lines))]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (["(the ", {"B": 0.7, "C": 0.3}, "ompanies), cafe\u0301."], "(the Companies), café."),
        (["I", {"": 0.7, " ": 0.3}, "should go"], "I should go"),
        (["ENGL", {"H": 0.6, "A": 0.4}, "ND"], "ENGLAND"),
        (["with", {" ": 0.6, "": 0.4}, "out delay", {"x": 0.6, "": 0.4}, "!"], "without delay!"),
        (["the H", {"a": 0.93, "o": 0.07}, "use"], "the Hause"),
        (["the h", {"a": 0.93, "o": 0.07}, "use"], "the house"),
        (["on ", {"7": 0.6, "": 0.4}, " march"], "on 7 march"),
        (["in 190", {"7": 0.36, "2": 0.34, "1": 0.3}], "in 1907"),
        (["in 190", {"2": 0.36, "7": 0.34, "1": 0.3}], "in 1902"),
        (["it is s", {"0": 0.7, "o": 0.3}, " good"], "it is so good"),
    ],
)
def test_decoding_keeps_capitals_accents_stops_and_clear_names(line, text):
    assert text_of(line) == [text]


@given(st.lists(st.tuples(st.sampled_from("aB7 "), st.sampled_from([0.6, 0.8, 0.97])), min_size=1, max_size=8))
def test_unpacking_keeps_every_letter_but_in_clear_names_and_numbers(steps):
    steps = [(symbol, 1 if symbol == " " else p) for symbol, p in steps]
    page = page_of(["a", " ", *({symbol: p, "x": 1 - p + 1e-9} for symbol, p in steps), " ", "a"])
    expected, x = [], labels_of("x")[0]
    for word in (list(word) for is_word, word in groupby(steps, lambda step: step[0] != " ") if is_word):
        text, least = "".join(symbol for symbol, _ in word), min(p for _, p in word)
        if not (text.isdigit() or (text[0] == "B" and least > 0.9)):
            expected += [1 - p for _, p in word]
    for keep_clear, wanted in ((True, expected), (False, [1 - p for _, p in steps if p < 1])):
        starts, labels, probabilities = unpack(page.posteriors, ALPHABET, keep_clear)
        assert len(starts) - 1 == len(page.extents)
        assert probabilities[labels == x].tolist() == pytest.approx(wanted, rel=0.2)


def test_a_broken_word_is_decoded_whole():
    assert text_of(["a regi-"], [{"n": 0.7, "m": 0.3}, "ent here"]) == ["a regi-", "ment here"]


def test_an_unknown_language_is_left_alone():
    text = page_text(["dzialo sie we wsi dnia trzeciego stycznia ", {"b": 0.6, "c": 0.4}, "ompanies"])
    assert (text.language, text.transcript(0).text[-9:]) == (None, "bompanies")
