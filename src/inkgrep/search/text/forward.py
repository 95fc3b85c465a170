"""The CTC forward algorithm: the probability of a match, summed over all its alignments and spellings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.numeric.kernels import inner_kernel, kernel
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.inlined import cost_of, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import COST_UNIT, DEAREST, NEG_LOG_PROB_UNIT, UNLISTED, Posteriors
from inkgrep.search.query.automaton import Automaton

# Other alignments may put a letter this many frames outside the Viterbi path's, and a word's ends this many.
LETTER_REACH, GAP_REACH = 3, 8
# A prefix that is this many nats less likely than the whole Viterbi path is pruned.
BEAM = 5.0

_RATIOS = np.exp(-COST_UNIT * np.arange(round(DEAREST / COST_UNIT) + 1))
# The paths so far that are in some state, and have just read some letter or blank.
_TOKEN = np.dtype([("state", "i4"), ("letter", "i4"), ("probability", "f8")])


def match_probabilities(arrays: PageArrays, paths: NDArray[Any], automaton: Automaton) -> NDArray[np.float64]:
    """For each PATH record of an automaton with no open end, the posterior of a match at about that place."""
    first, last, a = paths["first"].copy(), paths["last"].copy(), automaton
    first_lines, last_lines = (arrays.first_frames.searchsorted(frames, "right") - 1 for frames in (first, last))
    return _forward(
        *(arrays.posteriors, arrays.first_entries[first_lines], arrays.first_frames[first_lines]),
        *(first, last, arrays.first_frames[last_lines + 1], a.alphabet.letter_of),
        np.exp(-(paths["cost"] + paths["greedy_cost"]).astype(np.float64) - BEAM),
        *(np.exp(-a.weights), a.guesses, a.first_arcs, a.targets, np.exp(-a.arc_costs), a.is_final),
    )


@kernel
def _forward(
    posteriors: Posteriors,
    line_entries: Integers,
    line_starts: Integers,
    firsts: Integers,
    lasts: Integers,
    line_ends: Integers,
    letter_of: Integers,
    floors: NDArray[np.float64],
    factors: Floats,
    guesses: Integers,
    first_arcs: Integers,
    targets: Integers,
    arc_factors: Floats,
    is_final: Flags,
) -> NDArray[np.float64]:
    """A path starts at the last gap before the match and ends at the first after it, so none counts twice."""
    tokens = np.empty(2 * factors.size + 2, _TOKEN)  # Two halves: the last frame's, and this one's.
    slots, totals = np.zeros(factors.shape, np.int32), np.zeros(len(firsts))
    listed, ratios = np.zeros(factors.shape[1] + 1, np.int64), np.zeros(factors.shape[1])
    opening, unlisted = targets[0], np.exp(-UNLISTED)
    for match in range(len(firsts)):
        first, last, entry = firsts[match], lasts[match], line_entries[match]
        start, stop = max(first - GAP_REACH, line_starts[match]), min(last + 1 + GAP_REACH, line_ends[match])
        skipped = line_starts[match]
        while skipped < start:
            entry += 1
            skipped += is_first(posteriors[entry])
        begin, end = np.int64(0), np.int64(1)
        tokens[0].state, tokens[0].letter, tokens[0].probability = opening, GAP, 1
        for frame in range(start, stop + 1):
            count, listed[0], best = 1, GAP, 1.0  # A certain gap is taken to stand beyond each end of the window.
            if frame < stop:
                head = posteriors[entry]
                listed[0], total, entry = letter_of[symbol_of(head)], 1.0, entry + 1
                while entry < len(posteriors) and not is_first(posteriors[entry]) and count < len(ratios):
                    listed[count] = letter_of[symbol_of(posteriors[entry])]
                    ratios[listed[count]] = _RATIOS[int(cost_of(posteriors[entry]) / COST_UNIT)]
                    total, count, entry = total + ratios[listed[count]], count + 1, entry + 1
                best = 1 / total
                if listed[0] == GAP and first < frame < last:  # A hyphen is both gap and blank, so sums exceed 1.
                    best = max(best, np.exp(-neg_log_prob_of(head) - NEG_LOG_PROB_UNIT / 2))
            ratios[listed[0]] = 1
            may_be_letter = first - LETTER_REACH <= frame <= last + LETTER_REACH

            earlier = range(begin, end)
            begin = end = np.int64(factors.size + 1 if begin == 0 else 0)
            if frame < first + LETTER_REACH:
                end = _add(tokens, slots, begin, end, opening, np.int64(GAP), best * max(ratios[GAP], unlisted))
            for slot in earlier:
                state, letter = np.int64(tokens[slot].state), np.int64(tokens[slot].letter)
                before = tokens[slot].probability * best
                if before < floors[match]:
                    continue
                end = _add(tokens, slots, begin, end, state, np.int64(BLANK), before * max(ratios[BLANK], unlisted))
                if letter != BLANK and state != opening and ratios[letter]:
                    end = _add(tokens, slots, begin, end, state, letter, before * ratios[letter])
                for arc in range(first_arcs[state], first_arcs[state + 1]):
                    target = targets[arc]
                    listed[count] = GAP if is_final[target] else guesses[target]
                    for k in range(count + (ratios[listed[count]] == 0)):
                        if factors[target, listed[k]] and listed[k] != letter:
                            ratio = max(ratios[listed[k]], unlisted)
                            after = before * arc_factors[arc] * factors[target, listed[k]] * ratio
                            if is_final[target]:
                                totals[match] += after
                            elif may_be_letter:
                                end = _add(tokens, slots, begin, end, target, listed[k], after)
            for k in range(count):
                ratios[listed[k]] = 0
    return totals


@inner_kernel
def _add(tokens: Any, slots: Any, begin: Any, end: Any, state: Any, letter: Any, probability: float) -> Any:
    """Add to the token with this state and letter, which may be new. Returns the new end of the tokens."""
    slot = slots[state, letter]
    if begin <= slot < end and tokens[slot].state == state and tokens[slot].letter == letter:
        tokens[slot].probability += probability
        return end
    slots[state, letter] = end
    tokens[end].state, tokens[end].letter, tokens[end].probability = state, letter, probability
    return end + 1
