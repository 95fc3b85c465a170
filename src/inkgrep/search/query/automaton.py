"""Every text query as one kind of thing: a small weighted automaton over folded letters."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet

MOST_STATES = 400


@dataclass(frozen=True)
class Automaton:
    """A state is entered by reading one letter. State 0 comes before the match, which may start anywhere."""

    weights: Floats
    """(state, letter): the cost of entering by that letter, infinite if it does not fit."""
    guesses: Integers
    """For each state, a letter that may be assumed where the reader did not list it, or BLANK."""
    first_arcs: Integers
    """Where each state's arcs start in the two arrays below, and where the last one's end."""
    targets: Integers
    arc_costs: Floats
    is_final: Flags
    length: int
    """The fewest telling letters in a match. Wildcards tell nothing."""
    open_start: bool
    """Whether a match may start inside a word."""
    open_end: bool

    def arcs(self) -> list[dict[int, float]]:
        """For each state, the cost of going on to each of its targets."""
        parts = map(slice, self.first_arcs[:-1], self.first_arcs[1:])
        return [dict(zip(self.targets[own].tolist(), self.arc_costs[own].tolist(), strict=True)) for own in parts]

    @property
    def is_chain(self) -> bool:
        """Whether it has no branches, but for those that cost something."""
        return all(
            sum(not cost and target != state for target, cost in own.items()) <= 1
            for state, own in enumerate(self.arcs())
        )


@dataclass(frozen=True)
class Piece:
    """Part of an automaton: the cost of starting and of ending at its states, and of skipping it whole."""

    firsts: dict[int, float]
    lasts: dict[int, float]
    skip: float = np.inf
    length: int = 0


NOTHING = Piece({}, {}, 0.0)


class Builder:
    """Glushkov's construction, with costs. It needs no empty moves, which keeps the kernel simple."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._weights = [np.full(len(alphabet.letters), np.inf, np.float32)]
        self._guesses = [BLANK]
        self._arcs: list[dict[int, float]] = [{}]

    def letter(self, costs: dict[int, float], guess: int = BLANK) -> Piece:
        """Any one of some letters, each at its cost."""
        state = len(self._weights)
        if state > MOST_STATES:
            raise too_large()
        self._weights.append(self._weights[0].copy())
        self._weights[state][list(costs)] = list(costs.values())
        self._guesses.append(guess)
        self._arcs.append({})
        free = sum(cost == 0 for cost in costs.values())
        is_telling = GAP not in costs and 0 < free < len(self.alphabet.letters) / 2
        return Piece({state: 0.0}, {state: 0.0}, length=int(is_telling))

    def any_letter(self, cost: float = 0.0) -> Piece:
        return self.letter(dict.fromkeys(range(GAP + 1, len(self.alphabet.letters)), cost))

    def gap(self) -> Piece:
        """What stands between two words: a space, or a run of spaces and stops."""
        return self.repeated(self.letter({GAP: 0.0}))

    def sequence(self, pieces: Iterable[Piece]) -> Piece:
        whole = NOTHING
        for piece in pieces:
            self._link(whole, piece)
            whole = Piece(
                _cheapest(whole.firsts, _dearer(piece.firsts, whole.skip)),
                _cheapest(piece.lasts, _dearer(whole.lasts, piece.skip)),
                whole.skip + piece.skip,
                whole.length + piece.length,
            )
        return whole

    def choice(self, pieces: Iterable[Piece]) -> Piece:
        options = list(pieces)
        return Piece(
            _cheapest(*(piece.firsts for piece in options)),
            _cheapest(*(piece.lasts for piece in options)),
            min(piece.skip for piece in options),
            min(piece.length for piece in options),
        )

    def optional(self, piece: Piece, cost: float = 0.0) -> Piece:
        """`piece`, or nothing at `cost`."""
        return Piece(piece.firsts, piece.lasts, min(piece.skip, cost), piece.length if cost else 0)

    def repeated(self, piece: Piece) -> Piece:
        """`piece` once or more."""
        self._link(piece, piece)
        return piece

    def _link(self, before: Piece, after: Piece) -> None:
        for state, cost in before.lasts.items():
            self._arcs[state] = _cheapest(self._arcs[state], _dearer(after.firsts, cost))

    def finish(self, piece: Piece, open_start: bool = False, open_end: bool = False) -> Automaton:
        """An end that is not open must be a word's end."""
        start, end = (NOTHING if is_open else self.letter({GAP: 0.0}) for is_open in (open_start, open_end))
        # A match has at least one letter, and an open end has no later state to charge a skipped tail to.
        lasts = {state: cost for state, cost in piece.lasts.items() if not (open_end and cost)}
        whole = self.sequence([start, Piece(piece.firsts, lasts), end])
        self._arcs[0] = whole.firsts
        return Automaton(
            np.array(self._weights),
            np.array(self._guesses, np.int64),
            np.cumsum([0, *map(len, self._arcs)], dtype=np.int64),
            np.array([target for arcs in self._arcs for target in arcs], np.int64),
            np.array([cost for arcs in self._arcs for cost in arcs.values()], np.float32),
            np.isin(np.arange(len(self._arcs)), list(whole.lasts)),
            max(piece.length, 1),
            open_start,
            open_end,
        )


def too_large() -> QueryError:
    return QueryError(f"the pattern needs more than {MOST_STATES} states: shorten it, or use smaller repeats")


def _dearer(costs: dict[int, float], extra: float) -> dict[int, float]:
    return {state: cost + extra for state, cost in costs.items()} if extra < np.inf else {}


def _cheapest(*choices: dict[int, float]) -> dict[int, float]:
    merged: dict[int, float] = {}
    for costs in choices:
        merged |= {state: min(cost, merged.get(state, cost)) for state, cost in costs.items()}
    return merged
