import numpy as np
import pytest

from inkgrep.lines.line import Line
from inkgrep.recognition.encoder import Encoded
from inkgrep.recognition.rereading import DIGIT_ZOOM, reread

SYMBOLS = "_ abc17"
IS_DIGIT = np.array([symbol.isdigit() for symbol in SYMBOLS])
LINE = Line(np.float32([[0, 0], [100, 0]]), 10)


def read_as(text, probability, line=LINE):
    chances = np.full((len(text), len(SYMBOLS)), (1 - probability) / (len(SYMBOLS) - 1))
    chances[np.arange(len(text)), [SYMBOLS.index(symbol) for symbol in text]] = probability
    return Encoded.of(line, None, np.log(chances), None)


class ScriptedEncoder:
    def __init__(self, larger):
        self.larger, self.averaged_lines = larger, []

    def encode(self, page, lines):
        return [read_as(self.larger, 0.9, line) for line in lines]

    def averaged(self, encoded, heights):
        self.averaged_lines.append(encoded)
        return encoded


@pytest.mark.parametrize(
    ("probability", "larger", "zoom", "averaged"),
    [(0.99, None, 1, 0), (0.9, "abca 17_7", DIGIT_ZOOM, 0), (0.9, "abcb 11_7", DIGIT_ZOOM, 1)],
    ids=["sure", "confirmed", "disputed"],
)
def test_a_number_is_read_as_often_as_it_needs(probability, larger, zoom, averaged):
    (result,) = reread(encoder := ScriptedEncoder(larger), None, [read_as("abcb 17_7", probability)], IS_DIGIT)
    assert (result.line.size, len(encoder.averaged_lines)) == (LINE.size / zoom, averaged)


@pytest.mark.parametrize(("page", "averaged"), [([0.95, 0.95, 0.5], []), ([0.95, 0.8, 0.5], [0.8, 0.5])])
def test_doubtful_words_are_read_again_only_on_a_hard_page(page, averaged):
    reread(encoder := ScriptedEncoder(None), None, [read_as("abc abc abc", each) for each in page], IS_DIGIT)
    assert [each.confidence for each in encoder.averaged_lines] == pytest.approx(averaged)
