"""Weighted finite automata over folded letters, to which every text term compiles. Costs are in nats."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.numeric.arrays import Flags, Floats, Integers, offsets
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet

MOST_STATES = 400
# Building stops after this many arcs, which take a tenth of a second.
MOST_LINKS = 100_000
# The most arcs that the Viterbi search may be expected to try in each frame. A plain word needs two.
MOST_ACTIVE_ARCS = 150
# The share of paths that survive a step into a wildcard, and into a particular letter. Both are generous, since a
# path may also survive by paying for a misreading.
WILDCARD_SURVIVAL, LETTER_SURVIVAL = 0.9, 0.5


@dataclass(frozen=True, eq=False)
class Automaton:
    """A state is entered by reading one letter. State 0 comes before the match, which may start anywhere.

    Arcs lead to higher states, except those that close a loop.
    """

    weights: Floats
    """(state, letter): the cost of entering by that letter, infinite if it does not fit."""
    guesses: Integers
    """For each state, a letter that may be assumed in a frame from which it was pruned, or BLANK."""
    first_arcs: Integers
    """Where each state's arcs start in the two arrays below, and where the last one's end."""
    targets: Integers
    arc_costs: Floats
    is_final: Flags
    length: int
    """The fewest letters in a match, not counting wildcards and gaps."""
    open_start: bool
    """Whether a match may start inside a word."""
    open_end: bool
    alphabet: Alphabet

    @property
    def is_closed(self) -> bool:
        """Whether it matches only whole words."""
        return not (self.open_start or self.open_end)

    @property
    def sources(self) -> Integers:
        """The state that each arc leaves."""
        return np.repeat(np.arange(len(self.weights)), np.diff(self.first_arcs))

    def arcs(self) -> list[dict[int, float]]:
        """For each state, the cost of going on to each of its targets."""
        parts = map(slice, self.first_arcs[:-1], self.first_arcs[1:])
        return [dict(zip(self.targets[own].tolist(), self.arc_costs[own].tolist(), strict=True)) for own in parts]

    @cached_property
    def gaps(self) -> int | None:
        """The most gaps between the words of a match. None if a loop allows any number."""
        is_gap = np.isfinite(self.weights[:, GAP])
        is_only_gap = is_gap & (np.isfinite(self.weights).sum(axis=1) == 1)
        most = np.zeros(len(is_gap), int)
        for state, own in enumerate(self.arcs()):
            for target in own:
                if target > state:
                    most[target] = max(most[target], most[state] + is_gap[target])
                elif is_gap[target : state + 1].any() and not (target == state and is_only_gap[state]):
                    return None
        return int(most.max()) - (not self.open_start) - (not self.open_end)

    def active_arcs(self) -> float:
        """An estimate of how many cost-free arcs leave the states that are active in a frame."""
        free = self.weights == 0
        is_wildcard = _is_wildcard(free)
        survival = np.where(is_wildcard, WILDCARD_SURVIVAL, LETTER_SURVIVAL)
        survival[free[:, GAP]] = 1
        arcs = [[target for target, cost in own.items() if not cost] for own in self.arcs()]
        # A wildcard in a loop stays active once it is reached.
        loops = [target for state, own in enumerate(arcs) for target in own if target <= state and is_wildcard[target]]
        activity = np.zeros(len(arcs))
        activity[[0, *loops]] = 1
        for state, own in enumerate(arcs):
            activity[own] = np.maximum(activity[own], activity[state] * survival[own])
        return float(activity @ [len(own) for own in arcs])


@dataclass(frozen=True)
class Fragment:
    """Part of an automaton: the cost of starting and of ending at its states, and of matching the empty string."""

    firsts: dict[int, float]
    lasts: dict[int, float]
    skip: float = np.inf
    length: int = 0

    def non_empty(self) -> "Fragment":
        return replace(self, skip=np.inf)

    def dearer(self, cost: float) -> "Fragment":
        """With `cost` added to every way through it."""
        return replace(self, firsts={state: own + cost for state, own in self.firsts.items()}, skip=self.skip + cost)


EPSILON = Fragment({}, {}, 0.0)


class Builder:
    """Glushkov's construction, with costs. It needs no epsilon arcs, which keeps the Viterbi kernel simple."""

    def __init__(self, alphabet: Alphabet, budget: float = np.inf, most_states: int = MOST_STATES) -> None:
        """Arcs that cost more than `budget` are left out."""
        self.alphabet, self._budget, self._most_states = alphabet, budget, most_states
        self._weights = [np.full(len(alphabet.letters), np.inf, np.float32)]
        self._guesses = [BLANK]
        self._arcs: list[dict[int, float]] = [{}]
        self._links = 0

    def letter(self, costs: dict[int, float], guess: int = BLANK) -> Fragment:
        """Any one of some letters, each at its cost."""
        state = len(self._weights)
        if state > self._most_states:
            raise too_large()
        self._weights.append(self._weights[0].copy())
        self._weights[state][list(costs)] = list(costs.values())
        self._guesses.append(guess)
        self._arcs.append({})
        free = self._weights[state] == 0
        counts = GAP not in costs and free.any() and not _is_wildcard(free)
        return Fragment({state: 0.0}, {state: 0.0}, length=int(counts))

    def any_letter(self, cost: float = 0.0) -> Fragment:
        return self.letter(dict.fromkeys(range(GAP + 1, len(self.alphabet.letters)), cost))

    def gap(self) -> Fragment:
        """What stands between two words: any run of spaces and punctuation."""
        return self.repeated(self.letter({GAP: 0.0}))

    def sequence(self, fragments: Iterable[Fragment]) -> Fragment:
        whole = EPSILON
        for fragment in fragments:
            self._link(whole, fragment)
            whole = Fragment(
                _cheapest(whole.firsts, self._plus(fragment.firsts, whole.skip)),
                _cheapest(fragment.lasts, self._plus(whole.lasts, fragment.skip)),
                whole.skip + fragment.skip,
                whole.length + fragment.length,
            )
        return whole

    def choice(self, fragments: Iterable[Fragment]) -> Fragment:
        options = list(fragments)
        return Fragment(
            _cheapest(*(option.firsts for option in options)),
            _cheapest(*(option.lasts for option in options)),
            min(option.skip for option in options),
            min(option.length for option in options),
        )

    def optional(self, fragment: Fragment, cost: float = 0.0) -> Fragment:
        """`fragment`, or nothing at `cost`."""
        return Fragment(fragment.firsts, fragment.lasts, min(fragment.skip, cost), fragment.length if cost else 0)

    def repeated(self, fragment: Fragment) -> Fragment:
        """`fragment` once or more."""
        self._link(fragment, fragment)
        return fragment

    def _link(self, before: Fragment, after: Fragment) -> None:
        self._links += len(before.lasts) * len(after.firsts)
        if self._links > MOST_LINKS:
            raise _too_slow()
        for state, cost in before.lasts.items():
            _lower(self._arcs[state], self._plus(after.firsts, cost))

    def _plus(self, costs: dict[int, float], extra: float) -> dict[int, float]:
        if extra == np.inf:
            return {}
        return {state: cost + extra for state, cost in costs.items() if cost + extra <= self._budget}

    def finish(self, fragment: Fragment, open_start: bool = False, open_end: bool = False) -> Automaton:
        """An end that is not open must be a word's end."""
        start, end = (EPSILON if is_open else self.letter({GAP: 0.0}) for is_open in (open_start, open_end))
        # A match has at least one letter, and an open end has no later state to charge a skipped tail to.
        lasts = {state: cost for state, cost in fragment.lasts.items() if not (open_end and cost)}
        whole = self.sequence([start, Fragment(fragment.firsts, lasts), end])
        self._arcs[0] = whole.firsts
        # The leading gap was made last, and moves to the front.
        order = sorted(range(len(self._arcs)), key=lambda state: (state > 0, state not in start.firsts))
        arcs, renumbered = [self._arcs[state] for state in order], np.argsort(order).astype(np.int64)
        automaton = Automaton(
            np.array(self._weights)[order],
            np.array(self._guesses, np.int64)[order],
            offsets([len(own) for own in arcs]),
            renumbered[[target for own in arcs for target in own]],
            np.array([cost for own in arcs for cost in own.values()], np.float32),
            np.isin(order, list(whole.lasts)),
            max(fragment.length, 1),
            open_start,
            open_end,
            self.alphabet,
        )
        if len(automaton.targets) > MOST_ACTIVE_ARCS and automaton.active_arcs() > MOST_ACTIVE_ARCS:
            raise _too_slow()
        return automaton


def too_large() -> QueryError:
    return QueryError(f"the pattern needs more than {MOST_STATES} states: shorten it, or use smaller repeats")


def _too_slow() -> QueryError:
    return QueryError("the pattern can match in too many ways: use fewer wildcards and optional parts")


def _is_wildcard(free: Flags) -> Flags:
    """From which letters a state takes at no cost, (..., letter): whether those are half of the alphabet or more."""
    return 2 * free.sum(axis=-1) >= free.shape[-1]


def _lower(costs: dict[int, float], others: dict[int, float]) -> None:
    costs |= {state: min(cost, costs.get(state, cost)) for state, cost in others.items()}


def _cheapest(*choices: dict[int, float]) -> dict[int, float]:
    merged: dict[int, float] = {}
    for costs in choices:
        _lower(merged, costs)
    return merged
