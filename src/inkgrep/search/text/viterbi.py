"""Viterbi search by token passing: the cheapest paths of an automaton through sparse CTC posteriors."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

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
# A search first has room for this many paths, letters and links. If that is too little, it is run again with more.
FIRST_ROOM, ROOM_GROWTH = 1 << 15, 8

# A token is the cheapest path so far that is in some state and has just read some letter or blank.
# CTC needs the letter: the same again is no new letter unless a blank stands between.
_TOKEN = np.dtype([("state", "i4"), ("letter", "i4"), ("first", "i4"), ("last", "i4"), ("cost", "f4"), ("link", "i4")])
# For a traceback: a path's last letter, the link of the letter before, and the automaton's share of the cost so far.
_LINK = np.dtype([("before", "i4"), ("letter", "i4"), ("own_cost", "f8")])


class Traces(NamedTuple):
    """What some paths spell."""

    letters: Integers
    """Of one path after another, without the gaps at its ends."""
    starts: Integers
    """Where each path starts among the letters, and where the last one ends."""
    own_costs: Floats
    """The part of each path's cost that is the automaton's, and not the recogniser's."""


class _Graph(NamedTuple):
    """The arrays of an `Automaton`, as a kernel can take them."""

    letter_of: Integers
    weights: Floats
    guesses: Integers
    first_arcs: Integers
    targets: Integers
    arc_costs: Floats
    is_final: Flags
    lookahead: Lookahead


class _Scratch(NamedTuple):
    tokens: NDArray[Any]
    """Two halves, which take turns to hold the last frame's tokens and this one's."""
    slots: Integers
    """(state, letter): where that token is, if there is one."""
    listed: Integers
    """The frame's letters, with a spare place after them."""
    costs: Floats
    """Of every letter in the frame."""
    greedy_costs: Floats
    """The cost of the greedy path up to each frame."""
    to_go: Floats
    steps: Floats
    """As `look_ahead` takes them."""
    links: NDArray[Any]
    """Empty unless paths are traced. Link 0 stands before every path."""


def best_paths(
    arrays: PageArrays, runs: Integers, automaton: Automaton, budget: float, windows: Integers | None = None
) -> NDArray[Any]:
    """A PATH record for each path that costs at most `budget`. They may overlap.

    `runs`, (run, 2), are ranges of lines that are each read as one text. With `windows`, a range of frames in each,
    only the paths that end in those are looked for, and they may start anywhere on the page.
    """
    return _search(arrays, runs, windows, automaton, budget, is_traced=False)[0]


def traced_paths(
    arrays: PageArrays, runs: Integers, automaton: Automaton, budget: float, windows: Integers | None = None
) -> tuple[NDArray[Any], Traces]:
    """The same paths, and what each spells."""
    return _search(arrays, runs, windows, automaton, budget, is_traced=True)


def _search(
    arrays: PageArrays, runs: Integers, windows: Integers | None, automaton: Automaton, budget: float, is_traced: bool
) -> tuple[NDArray[Any], Traces]:
    if windows is None:
        windows = arrays.first_frames[runs]
    else:
        pages = arrays.pages_of(runs[:, 0])
        runs = np.column_stack([arrays.first_lines[pages], runs[:, 1]])
    entries, frames = arrays.first_entries[runs], arrays.first_frames[runs]
    (states, letters), longest, room = automaton.weights.shape, (frames[:, 1] - frames[:, 0]).max(initial=0), FIRST_ROOM
    graph, most = _graph_of(automaton), np.float32(budget)
    while True:
        scratch = _Scratch(
            *(np.empty(2 * (states * letters + 1), _TOKEN), np.zeros((states, letters), np.int32)),
            *(np.empty(letters + 1, np.int32), np.full(letters, UNLISTED, np.float32), np.empty(longest + 1)),
            *(np.empty((longest + 1, states), np.float32), np.empty(2 * states, np.float32)),
            np.zeros(room * is_traced, _LINK),
        )
        paths, traced = np.empty(room, PATH), room * is_traced
        traces = Traces(np.empty(traced, np.int64), np.zeros(traced + 1, np.int64), np.empty(traced))
        if (count := _scan(arrays.posteriors, entries, frames, windows, graph, most, scratch, paths, traces)) >= 0:
            starts = traces.starts[: count + 1]
            return paths[:count], Traces(traces.letters[: starts[-1]], starts, traces.own_costs[:count])
        room *= ROOM_GROWTH


@cached(WeakKeyDictionary(), key=lambda automaton: automaton)
def _graph_of(automaton: Automaton) -> _Graph:
    return _Graph(
        letter_of=automaton.alphabet.letter_of,
        weights=automaton.weights,
        guesses=automaton.guesses,
        first_arcs=automaton.first_arcs,
        targets=automaton.targets,
        arc_costs=automaton.arc_costs,
        is_final=automaton.is_final,
        lookahead=Lookahead.of(automaton),
    )


@kernel
def _scan(
    posteriors: Posteriors,
    entries: Integers,
    frames: Integers,
    windows: Integers,
    graph: _Graph,
    budget: float,
    scratch: _Scratch,
    paths: NDArray[Any],
    traces: Traces,
) -> int:
    """Fill `paths` and `traces`. Returns how many there are, or -1 if there is too little room."""
    count = np.int64(0)
    for run in range(len(windows)):
        stop, end_frame = _word_end(posteriors, graph.letter_of, entries[run, 1], frames[run, 1], windows[run, 1])
        text, ending_frames = posteriors[entries[run, 0] : stop], end_frame - windows[run, 0] + 1
        entry, length = look_ahead(
            graph.lookahead, text, graph.letter_of, ending_frames, budget + ROUNDING, scratch.to_go, scratch.steps
        )
        begin, end, links, offset = np.int64(0), np.int64(0), np.int64(1), end_frame - length
        scratch.greedy_costs[0] = 0
        # Frame -1 is the gap that is taken to stand before each run.
        for frame in range(0 if entry else -1, length):
            entry, listed, is_certain = _read_frame(text, entry, frame, graph.letter_of, scratch)
            begin, end, links = _pass_tokens(graph, scratch, budget, frame, length, listed, begin, end, links)
            if 0 < len(scratch.links) < links:
                return -1
            for slot in range(begin, end):
                token = scratch.tokens[slot]
                if graph.is_final[token.state] and token.letter != BLANK and token.first >= 0:
                    if count == len(paths) or not _trace(scratch.links, token.link, traces, count):
                        return -1
                    path, count = paths[count], count + 1
                    path.first, path.last, path.cost = offset + token.first, offset + token.last, token.cost
                    path.greedy_cost = scratch.greedy_costs[token.last + 1] - scratch.greedy_costs[token.first]
            for k in range(len(scratch.costs) if is_certain else listed):
                scratch.costs[k if is_certain else scratch.listed[k]] = UNLISTED
    return int(count)


@inner_kernel
def _word_end(posteriors: Posteriors, letter_of: Integers, stop: int, end_frame: int, window_end: int) -> Any:
    """From the entry and the frame at which a line ends, those at which the word with a window's last frame does.

    The search reads on to there, since a match's last letter may last for several frames.
    """
    entry, frame, frame_stop = stop, end_frame, stop
    while frame >= window_end:
        entry -= 1
        if is_first(posteriors[entry]):
            if letter_of[symbol_of(posteriors[entry])] == GAP:
                stop, end_frame = frame_stop, frame
            frame, frame_stop = frame - 1, entry
    return stop, end_frame


@inner_kernel
def _read_frame(posteriors: Posteriors, entry: int, frame: int, letter_of: Integers, scratch: _Scratch) -> Any:
    """Set the frame's letters and costs. Returns the next entry, how many are listed, and if no others can be."""
    listed, costs, count = scratch.listed, scratch.costs, 1
    listed[0] = GAP
    if frame >= 0:
        listed[0] = letter_of[symbol_of(posteriors[entry])]
        scratch.greedy_costs[frame + 1] = scratch.greedy_costs[frame] + neg_log_prob_of(posteriors[entry])
        entry += 1
        while entry < len(posteriors) and not is_first(posteriors[entry]) and count < len(costs):
            listed[count] = letter_of[symbol_of(posteriors[entry])]
            costs[listed[count]] = cost_of(posteriors[entry])
            count, entry = count + 1, entry + 1
    is_certain = count == 2 and is_exclusive(posteriors[entry - 1])
    if is_certain:
        for letter in range(len(costs)):
            costs[letter] = np.inf
    costs[listed[0]] = 0
    return entry, count, is_certain


@inner_kernel
def _pass_tokens(
    graph: _Graph,
    scratch: _Scratch,
    budget: float,
    frame: int,
    length: int,
    count: int,
    begin: int,
    end: int,
    links: int,
) -> Any:
    """Take the tokens from `begin` to `end`, and a new one, through a frame that lists `count` letters.

    Returns where the tokens now begin and end, and how many links there are.
    """
    tokens, slots, listed, costs, left = (
        scratch.tokens,
        scratch.slots,
        scratch.listed,
        scratch.costs,
        length - frame - 1,
    )
    new = tokens[end]
    new.state, new.letter, new.first, new.last, new.cost, new.link = 0, BLANK, -1, -1, 0, 0
    earlier = range(begin, end + 1)
    begin = end = len(tokens) // 2 if begin == 0 else 0
    for slot in earlier:
        token = tokens[slot]
        state, letter, link = np.int64(token.state), np.int64(token.letter), np.int64(token.link)
        arcs = range(graph.first_arcs[state], graph.first_arcs[state + 1])
        most = min(budget, budget + ROUNDING - scratch.to_go[left, state])
        repeated, blank = token.cost + costs[letter], token.cost + costs[BLANK]
        if letter != BLANK and repeated <= most:
            end = _offer(tokens, slots, begin, end, token, state, letter, frame, repeated, link)
        if state and len(arcs) and blank <= most:
            end = _offer(tokens, slots, begin, end, token, state, np.int64(BLANK), frame, blank, link)
        for arc in arcs:
            target, paid = graph.targets[arc], token.cost + graph.arc_costs[arc]
            most = min(budget, budget + ROUNDING - scratch.to_go[left, target])
            listed[count] = graph.guesses[target]
            for k in range(count + 1 if paid <= most else 0):
                following = np.int64(listed[k])
                cost = paid + costs[following] + graph.weights[target, following]
                if cost <= most and following != letter:
                    end = _offer(tokens, slots, begin, end, token, target, following, frame, cost, links)
                    if links < len(scratch.links):
                        own = scratch.links[link].own_cost + graph.arc_costs[arc] + graph.weights[target, following]
                        added = scratch.links[links]
                        added.before, added.letter, added.own_cost = link, following, own
                    links += len(scratch.links) > 0
    return begin, end, links


@inner_kernel
def _offer(
    tokens: Any,
    slots: Any,
    begin: int,
    end: int,
    source: Any,
    state: Any,
    letter: Any,
    frame: int,
    cost: float,
    link: Any,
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


@inner_kernel
def _trace(links: Any, link: int, traces: Traces, path: int) -> bool:
    """If there are `links`, follow them back from one, and note what the path spells. Returns whether that fits."""
    if not len(links):
        return True
    traces.own_costs[path] = links[link].own_cost
    start = end = traces.starts[path]
    while link:
        letter, link = links[link].letter, links[link].before
        if letter != GAP or (link and end > start):
            if end == len(traces.letters):
                return False
            traces.letters[end], end = letter, end + 1
    traces.starts[path + 1] = end
    for k in range((end - start) // 2):
        traces.letters[start + k], traces.letters[end - 1 - k] = traces.letters[end - 1 - k], traces.letters[start + k]
    return True
