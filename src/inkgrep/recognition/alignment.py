"""Forced alignment: where each symbol of a known text lies among the frames."""

import numpy as np

from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel


@kernel
def align(costs: Floats, text: Integers) -> Floats:
    """The mean frame of each symbol of `text` on the cheapest CTC path through (frame, symbol) costs."""
    states = np.zeros(2 * len(text) + 1, np.int64)
    states[1::2] = text
    totals = np.full(len(states), np.inf)
    totals[0] = 0
    moves = np.zeros((len(costs), len(states)), np.int8)
    for frame in range(len(costs)):
        for state in range(len(states) - 1, -1, -1):
            longest = 2 if state > 1 and states[state] != states[state - 2] else min(state, 1)
            for move in range(1, longest + 1):
                if totals[state - move] < totals[state]:
                    totals[state], moves[frame, state] = totals[state - move], move
            totals[state] += costs[frame, states[state]]
    sums, counts = np.zeros(len(states), np.float32), np.zeros(len(states), np.float32)
    state = len(states) - 1 - int(totals[-2] < totals[-1])
    for frame in range(len(costs) - 1, -1, -1):
        sums[state], counts[state] = sums[state] + frame + 0.5, counts[state] + 1
        state -= moves[frame, state]
    return sums[1::2] / np.maximum(counts[1::2], np.float32(1))


def edges(middles: Floats) -> Floats:
    """(letter, 2): each letter reaches halfway to its neighbours, and at most a letter's width."""
    halves = np.minimum(np.diff(middles) / 2, FRAMES_A_LETTER)
    outer = [FRAMES_A_LETTER / 2]
    return np.column_stack(
        [middles - np.concatenate([outer, halves]), middles + np.concatenate([halves, outer])]
    ).astype(np.float32)
