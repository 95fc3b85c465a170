"""Viterbi search by token passing: the cheapest paths of an automaton through sparse CTC posteriors."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.numeric.kernels import inner_kernel, kernel
from inkgrep.recognition.alphabet import BLANK, GAP
from inkgrep.recognition.inlined import cost_of, is_exclusive, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import UNLISTED, Posteriors
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.lookahead import Lookahead, look_ahead

PATH = np.dtype([("first", np.int64), ("last", np.int64), ("cost", np.float32), ("greedy_cost", np.float32)])
"""The frames of its first and last letter; -log of its probability over the greedy path's; and -log of the latter."""

# Sums of the same costs in another order may differ by this much.
ROUNDING = 1e-3

# A token is the cheapest path so far that is in some state and has just read some letter or blank.
# CTC needs the letter: the same again is no new letter unless a blank stands between.
# For a traceback, its link is the record of its last letter, which points to that of the letter before.
_TOKEN = np.dtype([("state", "i4"), ("letter", "i4"), ("first", "i4"), ("last", "i4"), ("cost", "f4"), ("link", "i4")])


class Traces(NamedTuple):
    """What some paths spell."""

    letters: Integers
    """Of one path after another, without the gaps at its ends."""
    starts: Integers
    """Where each path starts among the letters, and where the last one ends."""
    own_costs: Floats
    """The part of each path's cost that is the automaton's, and not the recogniser's."""


def best_paths(
    arrays: PageArrays, runs: Integers, automaton: Automaton, budget: float, windows: Integers | None = None
) -> np.ndarray:
    """A PATH record for each path that costs at most `budget`. They may overlap.

    `runs`, (run, 2), are ranges of lines that are each read as one text. With `windows`, a range of frames in each,
    only the paths that end in those are looked for, and they may start anywhere on the page.
    """
    return _search(arrays, runs, windows, automaton, budget, is_traced=False)[0]


def traced_paths(
    arrays: PageArrays, runs: Integers, automaton: Automaton, budget: float, windows: Integers | None = None
) -> tuple[np.ndarray, Traces]:
    """The same paths, and what each spells."""
    return _search(arrays, runs, windows, automaton, budget, is_traced=True)


def _search(
    arrays: PageArrays, runs: Integers, windows: Integers | None, automaton: Automaton, budget: float, is_traced: bool
) -> tuple[np.ndarray, Traces]:
    first_lines = runs[:, 0]
    if windows is None:
        windows = arrays.first_frames[runs]
    else:
        first_lines = arrays.first_lines[arrays.first_lines.searchsorted(first_lines, "right") - 1]
    spans = np.column_stack([first_lines, runs[:, 1]])
    entries, frames = arrays.first_entries[spans], arrays.first_frames[spans]
    to_go = np.empty((np.diff(frames).max(initial=0) + 1, len(automaton.weights)), np.float32)
    found, letters, starts, own_costs = _scan(
        *(arrays.posteriors, entries, frames[:, 1].copy(), windows, automaton.alphabet.letter_of),
        *(automaton.weights, automaton.guesses, automaton.first_arcs, automaton.targets, automaton.arc_costs),
        *(automaton.is_final, _lookahead_of(automaton), to_go, np.float32(budget), is_traced),
    )
    return found, Traces(letters, starts, own_costs)


@cached(WeakKeyDictionary(), key=lambda automaton: automaton)
def _lookahead_of(automaton: Automaton) -> Lookahead:
    return Lookahead.of(automaton)


@kernel
def _scan(
    posteriors: Posteriors,
    entry_runs: Integers,
    end_frames: Integers,
    windows: Integers,
    letter_of: Integers,
    weights: Floats,
    guesses: Integers,
    first_arcs: Integers,
    targets: Integers,
    arc_costs: Floats,
    is_final: Flags,
    lookahead: Lookahead,
    to_go: Floats,
    budget: float,
    is_traced: bool,
) -> tuple[np.ndarray, Integers, Integers, Floats]:
    tokens = np.empty(2 * weights.size + 2, _TOKEN)  # Two halves: the last frame's, and this one's.
    slots = np.zeros(weights.shape, np.int32)
    listed, costs = np.zeros(weights.shape[1] + 1, np.int32), np.full(weights.shape[1], UNLISTED, np.float32)
    steps, neg_log_probs = np.empty(2 * len(weights), np.float32), np.zeros(len(to_go))
    found, links = [], [(0, BLANK, 0.0)]  # A link is the one before, a letter, and the automaton's cost so far.
    letters, starts, own_costs = [BLANK][:0], [0], [0.0][:0]
    reach = budget + ROUNDING
    for run in range(len(windows)):
        entry = entry_runs[run, 0]
        stop, end_frame = _next_gap(posteriors, letter_of, entry_runs[run, 1], end_frames[run], windows[run, 1])
        skipped, frames = look_ahead(
            lookahead, posteriors[entry:stop], letter_of, end_frame - windows[run, 0] + 1, reach, to_go, steps
        )
        entry, offset, begin, end = entry + skipped, end_frame - frames, 0, 0
        del links[1:]
        for frame in range(0 if skipped else -1, frames):
            count, listed[0] = 1, GAP  # Frame -1 is the gap that is taken to stand before each run.
            if frame >= 0:
                listed[0] = letter_of[symbol_of(posteriors[entry])]
                neg_log_probs[frame + 1] = neg_log_probs[frame] + neg_log_prob_of(posteriors[entry])
                entry += 1
                while entry < stop and not is_first(posteriors[entry]) and count < len(costs):
                    listed[count] = letter_of[symbol_of(posteriors[entry])]
                    costs[listed[count]] = cost_of(posteriors[entry])
                    count, entry = count + 1, entry + 1
            is_certain = count == 2 and is_exclusive(posteriors[entry - 1])
            if is_certain:
                costs[:] = np.inf
            costs[listed[0]] = 0

            fresh, left = tokens[end], frames - frame - 1
            fresh.state, fresh.letter, fresh.first, fresh.last, fresh.cost, fresh.link = 0, BLANK, -1, -1, 0, 0
            earlier = range(begin, end + 1)
            begin = end = weights.size + 1 if begin == 0 else 0
            for slot in earlier:
                t = tokens[slot]
                most = min(budget, reach - to_go[left, t.state])
                cost = t.cost + costs[t.letter]
                if t.letter != BLANK and cost <= most:
                    end = _offer(tokens, slots, begin, end, t, t.state, t.letter, frame, cost, t.link)
                arcs = range(first_arcs[t.state], first_arcs[t.state + 1])
                cost = t.cost + costs[BLANK]
                if t.state and len(arcs) and cost <= most:
                    end = _offer(tokens, slots, begin, end, t, t.state, BLANK, frame, cost, t.link)
                for arc in arcs:
                    target = targets[arc]
                    most = min(budget, reach - to_go[left, target])
                    if t.cost + arc_costs[arc] > most:
                        continue
                    listed[count] = guesses[target]
                    for k in range(count + 1):
                        cost = t.cost + arc_costs[arc] + costs[listed[k]] + weights[target, listed[k]]
                        if cost <= most and listed[k] != t.letter:
                            end = _offer(tokens, slots, begin, end, t, target, listed[k], frame, cost, len(links))
                            if is_traced:
                                own = links[t.link][2] + arc_costs[arc] + weights[target, listed[k]]
                                links.append((int(t.link), int(listed[k]), own))

            for slot in range(begin, end):
                t = tokens[slot]
                if is_final[t.state] and t.letter != BLANK and t.first >= 0:
                    found.append(
                        (offset + t.first, offset + t.last, t.cost, neg_log_probs[t.last + 1] - neg_log_probs[t.first])
                    )
                    if is_traced:
                        letters.extend(_traceback(links, t.link))
                        starts.append(len(letters))
                        own_costs.append(links[t.link][2])
            for k in range(count):
                costs[listed[k]] = UNLISTED
            if is_certain:
                costs[:] = UNLISTED

    paths = np.empty(len(found), PATH)
    for k in range(len(found)):
        paths[k].first, paths[k].last, paths[k].cost, paths[k].greedy_cost = found[k]
    return paths, np.array(letters), np.array(starts), np.array(own_costs)


@inner_kernel
def _next_gap(
    posteriors: Posteriors, letter_of: Integers, stop: int, end_frame: int, window_end: int
) -> tuple[int, int]:
    """The entry and the frame at which the word that holds a window's last frame ends, given those of its line.

    The search reads on to there, since a match's last letter may last for several frames.
    """
    entry, frame, frame_end = stop, end_frame, stop
    while frame >= window_end:
        entry -= 1
        if is_first(posteriors[entry]):
            if letter_of[symbol_of(posteriors[entry])] == GAP:
                stop, end_frame = frame_end, frame
            frame, frame_end = frame - 1, entry
    return stop, end_frame


@kernel
def _traceback(links: list[tuple[int, int, float]], link: int) -> list[int]:
    letters = [BLANK][:0]
    while link:
        link, letter, _ = links[link]
        if letter != GAP or (link and len(letters)):
            letters.append(letter)
    return letters[::-1]


@inner_kernel
def _offer(
    tokens: Any,
    slots: Any,
    begin: int,
    end: int,
    source: Any,
    state: int,
    letter: int,
    frame: int,
    cost: float,
    link: int,
) -> int:
    """Keep a path unless a cheaper one has the same state and letter. Returns the new end of the tokens."""
    slot = slots[state, letter]
    is_new = not (begin <= slot < end and tokens[slot].state == state and tokens[slot].letter == letter)
    if is_new:
        slot = slots[state, letter] = end
    token = tokens[slot]
    if is_new or cost < token.cost:
        token.state, token.letter, token.cost, token.link = state, letter, cost, link
        token.first = frame if letter > GAP and source.first < 0 else source.first
        token.last = frame if letter > GAP else source.last
    return end + is_new
