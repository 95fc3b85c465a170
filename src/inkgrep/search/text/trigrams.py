"""An automaton as a lattice of trigrams, which is the form in which the inverted index can evaluate it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from inkgrep.numeric.arrays import Flags, Floats, Integers, offsets
from inkgrep.recognition.alphabet import GAP
from inkgrep.search.query.automaton import Automaton
from inkgrep.store.inverted_index import ABSENT_COST
from inkgrep.store.inverting import trigram_key

# A trigram that three states can spell in more ways than this is in nearly every line, and is not looked up.
MOST_SPELLINGS = 400
# A larger lattice takes longer to build and to evaluate than it saves.
MOST_EDGES = 4000


@dataclass(frozen=True)
class TrigramLattice:
    """Its nodes are the automaton's arcs, and its edges are two arcs in a row: three states, which spell a trigram.

    Edges are in the order in which a backward pass takes them.
    """

    start_costs: Floats
    """For each node, the automaton's cost of a match that starts with it, or infinity."""
    is_final: Flags
    sources: Integers
    targets: Integers
    costs: Floats
    """For each edge, the automaton's cost of its last arc and of the cheapest letter there."""
    first_keys: Integers
    """Where each edge's spellings start in the two arrays below. One with none is taken to be in every line."""
    keys: Integers
    key_costs: Floats
    """How much more each spelling costs than its edge's cheapest."""
    has_loops: bool

    @classmethod
    def of(cls, automaton: Automaton, budget: float) -> "TrigramLattice | None":
        """For the matches within `budget`. None if one may be a single letter, or the lattice is too large."""
        cheapest = automaton.weights.min(axis=1).tolist()
        letters = [
            {n: cost - least for n, cost in enumerate(row) if cost < np.inf}
            for row, least in zip(automaton.weights.tolist(), cheapest, strict=True)
        ]
        # The index holds a run of gaps as one.
        arcs = [
            {t: cost + cheapest[t] for t, cost in own.items() if t != state or letters[t].keys() != {GAP}}
            for state, own in enumerate(automaton.arcs())
        ]
        pairs = [(a, b) for a, own in enumerate(arcs) if a for b in own if own[b] <= budget]
        nodes = {pair: number for number, pair in enumerate(pairs)}
        triples = [
            (a, b, c) for a, b in reversed(pairs) for c in arcs[b] if cheapest[a] + arcs[a][b] + arcs[b][c] <= budget
        ]
        if automaton.is_final[list(arcs[0])].any() or not 0 < len(triples) <= MOST_EDGES:
            return None
        # A spelling that costs more than a missing trigram does can never lower a bound.
        letters = [{n: cost for n, cost in own.items() if cost < ABSENT_COST} for own in letters]
        spellings = [
            _spellings(letters[a], letters[b], letters[c], budget - cheapest[a] - arcs[a][b] - arcs[b][c])
            for a, b, c in triples
        ]
        return cls(
            np.array([arcs[0].get(a, np.inf) + arcs[a][b] for a, b in pairs]),
            automaton.is_final[[b for _, b in pairs]],
            np.array([nodes[a, b] for a, b, _ in triples]),
            np.array([nodes[b, c] for _, b, c in triples]),
            np.array([arcs[b][c] for _, b, c in triples]),
            offsets([len(own) for own in spellings]),
            np.array([key for own in spellings for key in own], np.int64),
            np.array([cost for own in spellings for cost in own.values()]),
            any(b <= a for a, b in pairs),
        )


def _spellings(
    first: dict[int, float], middle: dict[int, float], last: dict[int, float], budget: float
) -> dict[int, float]:
    """The key and the cost of each trigram that three states spell within `budget`, from the costs of their letters."""
    is_double_gap = GAP in middle and (GAP in first or GAP in last)
    if is_double_gap or math.prod(map(len, (first, middle, last))) > MOST_SPELLINGS:
        return {}
    keys: dict[int, float] = {}
    for (a, x), (b, y), (c, z) in product(first.items(), middle.items(), last.items()):
        if x + y + z <= budget and x + y + z < keys.get(key := trigram_key(a, b, c), ABSENT_COST):
            keys[key] = x + y + z
    return keys
