import math

import numpy as np
import pytest
from scipy.ndimage import label

from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH
from inkgrep.recognition.extents import CORE, extents_of
from inkgrep.recognition.page_arrays import EXTENT_UNIT

MIDDLE = 28


def steps(rows):
    return math.ceil(rows / (EXTENT_UNIT * LETTER_WIDTH))


@pytest.mark.parametrize("seed", range(5))
def test_extents_are_those_of_the_components_that_touch_the_core(seed):
    ink = np.zeros((2 * MIDDLE, 40 * FRAME_WIDTH), bool)
    ink[MIDDLE - 12 : MIDDLE + 12] = np.random.default_rng(seed).random((24, ink.shape[1])) < 0.25
    components, _ = label(ink, np.ones((3, 3)))
    own = ink & np.isin(components, components[MIDDLE - CORE : MIDDLE + CORE])
    wanted = []
    for frame in np.hsplit(own, 40):
        rows = np.flatnonzero(frame.any(axis=1))
        up, down = MIDDLE - rows.min(initial=MIDDLE), rows.max(initial=MIDDLE - 1) + 1 - MIDDLE
        wanted.append(steps(up) << 4 | steps(down))
    assert extents_of(ink.astype(np.float32)).tolist() == wanted


def test_no_stroke_is_followed_along_a_rule_or_into_the_next_line():
    strip = np.zeros((2 * MIDDLE, 4 * FRAME_WIDTH), np.float32)
    strip[:, 1] = 1  # A rule.
    strip[MIDDLE - 3 : MIDDLE + 3, 8:12] = 1  # A letter,
    strip[MIDDLE:, 9] = 1  # whose descender runs into
    strip[MIDDLE + 18 :, 6:] = 1  # the next line.
    assert extents_of(strip).tolist() == [0, 0, steps(3) << 4 | steps(18), 0]
