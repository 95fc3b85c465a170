"""The look-ahead of the Viterbi search: a lower bound on what a path must still pay, as in A*.

It is a backward pass from the frames in which a match may end, so it also shows where one can start. It forgets which
letter a path has just read, and so needs only one cost for each state.
"""

from typing import NamedTuple

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import inner_kernel
from inkgrep.recognition.alphabet import BLANK
from inkgrep.recognition.inlined import cost_of, is_first, symbol_of
from inkgrep.recognition.posteriors import UNLISTED, Posteriors
from inkgrep.search.query.automaton import Automaton


class Lookahead(NamedTuple):
    """An automaton as the backward pass reads it."""

    steps: Floats
    """(letter, 2 × state): the cost of entering each state by that letter, and then that of staying in each."""
    unlisted_steps: Floats
    """The same by any letter that a frame does not list, with the cost of such a letter."""
    final_costs: Floats
    """For each state, 0 if it is final and otherwise infinity."""
    sources: Integers
    targets: Integers
    arc_costs: Floats

    @classmethod
    def of(cls, automaton: Automaton) -> "Lookahead":
        entering = automaton.weights.T
        staying = np.where(np.isfinite(entering), 0, np.inf)
        staying[BLANK] = 0
        guessing = np.take_along_axis(entering, automaton.guesses[None], axis=0)[0]
        return cls(
            np.hstack([entering, staying]).astype(np.float32, order="C"),
            UNLISTED + np.concatenate([guessing, np.zeros_like(guessing)]),
            np.where(automaton.is_final, 0, np.inf).astype(np.float32),
            automaton.sources.astype(np.uint32),
            automaton.targets.astype(np.uint32),
            automaton.arc_costs,
        )


@inner_kernel
def look_ahead(
    lookahead: Lookahead,
    posteriors: Posteriors,
    letter_of: Integers,
    ending_frames: int,
    budget: float,
    to_go: Floats,
    steps: Floats,
) -> tuple[int, int]:
    """Fill `to_go[n, state]`: the least cost of a match from that state, with `n` frames of `posteriors` left.

    A match must end in the last `ending_frames`. Returns the first entry and the number of the frames that those within
    `budget` cover. `steps` is scratch space, shaped like `unlisted_steps`.
    """
    states, entry, left, least = len(lookahead.final_costs), len(posteriors), 0, np.float32(0)
    start = entry, left
    for state in range(states):
        to_go[0, state] = lookahead.final_costs[state]
    while entry and least <= budget:
        for k in range(2 * states):
            steps[k] = lookahead.unlisted_steps[k]
        while True:
            entry -= 1
            letter, cost = letter_of[symbol_of(posteriors[entry])], np.float32(cost_of(posteriors[entry]))
            for k in range(2 * states):
                steps[k] = min(steps[k], cost + lookahead.steps[letter, k])
            if is_first(posteriors[entry]):
                break
        left += 1
        too_early = np.float32(0 if left < ending_frames else np.inf)
        for state in range(states):
            steps[state] += to_go[left - 1, state]
            staying = steps[states + state] + to_go[left - 1, state]
            to_go[left, state] = min(staying, lookahead.final_costs[state] + too_early)
        for arc in range(len(lookahead.sources)):
            source, target = lookahead.sources[arc], lookahead.targets[arc]
            to_go[left, source] = min(to_go[left, source], lookahead.arc_costs[arc] + steps[target])
        if to_go[left, 0] <= budget or not entry:  # Before the first frame, a gap is taken for granted.
            start = entry, left
        least = np.float32(np.inf)
        for state in range(1, states):  # A path in state 0 has not begun.
            least = min(least, to_go[left, state])
    return start
