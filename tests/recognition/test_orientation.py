from typing import NamedTuple

import numpy as np
import pytest

from inkgrep.lines.line import Line
from inkgrep.recognition.orientation import read_upright

LINES = [Line(np.float32([[0, 30 * k], [400 + k, 30 * k]]), 10) for k in range(12)]


class Read(NamedTuple):
    line: Line
    confidence: float


def reader(upright, upside_down, calls=None):
    def read(line):
        if calls is not None:
            calls.append(line)
        return Read(line, upright if line.centre[0, 0] < line.centre[-1, 0] else upside_down)

    return lambda lines: list(map(read, lines))


@pytest.mark.parametrize("turned", [range(12), range(1, 9), range(3), [5]])
@pytest.mark.parametrize("confidences", [(0.97, 0.82), (0.85, 0.6)], ids=["print", "handwriting"])
def test_any_share_of_a_page_may_have_been_taken_for_upside_down(turned, confidences):
    lines = [line.turned() if k in turned else line for k, line in enumerate(LINES)]
    results = read_upright(lines, reader(*confidences), False)
    assert [each.line.centre.tolist() for each in results] == [line.centre.tolist() for line in LINES]


def test_a_script_that_is_illegible_either_way_stays_as_it_was_found():
    assert all(
        each.line is line for each, line in zip(read_upright(LINES, reader(0.55, 0.7), False), LINES, strict=True)
    )


@pytest.mark.parametrize(("confidence", "probes"), [(0.93, 0), (0.8, 1)])
def test_an_upright_page_costs_at_most_one_more_line(confidence, probes):
    read_upright(LINES, reader(confidence, 0.6, calls := []), False)
    assert len(calls) == len(LINES) + probes
