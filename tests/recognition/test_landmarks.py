import string

import numpy as np
import pytest

from inkgrep.recognition.landmarks import Landmarks, register


def page(rng, confidence, top=0, count=60):
    """Words of six random letters, ten to a line."""
    words = ["".join(rng.choice(list(string.ascii_lowercase), 6)) for _ in range(count)]
    starts = np.column_stack([np.arange(count) % 10 * 100, np.arange(count) // 10 * 40 + top]) + 20.0
    return Landmarks((1100, 1000), words, np.stack([starts, starts + [60, 0]], 1), np.full(count, confidence))  # noqa: RUF005


def joined(a, b):
    return Landmarks(a.size, a.words + b.words, np.concatenate([a.ends, b.ends]), np.r_[a.confidences, b.confidences])


def test_a_box_is_carried_through_a_quarter_turn_and_a_change_of_scale():
    old = page(np.random.default_rng(0), 0.95)
    new = Landmarks((2000, 2200), old.words, old.ends[..., ::-1] * [2, -2] + [0, 2200], old.confidences)
    assert register(Landmarks.from_json(old.to_json()), new).carry((110, 50, 80, 20)) == (100, 1820, 40, 160)


@pytest.mark.parametrize("confidence", [0.6, 0.8, 0.95])
def test_two_pages_of_one_printed_form_are_not_one_page(confidence):
    rng = np.random.default_rng(0)
    printed = page(rng, 0.98, count=150)
    one, other = (joined(printed, page(rng, confidence, 700, 8)) for _ in range(2))
    assert register(one, one) and not register(one, other)


def test_a_page_with_no_words_is_like_no_other():
    blank = page(np.random.default_rng(0), 0.9, count=0)
    assert not register(blank, blank) and not register(page(np.random.default_rng(0), 0.9), blank)
