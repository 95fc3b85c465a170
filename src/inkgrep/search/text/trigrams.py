"""The trigrams by which an automaton's matches can be looked up."""

import math
from collections.abc import Iterable, Sequence
from itertools import product

from inkgrep.recognition.alphabet import GAP
from inkgrep.search.query.automaton import Automaton
from inkgrep.store.inverting import gram_key

# A trigram is looked up if the automaton spells it at no more than this cost, in few enough ways.
DEAREST, MOST_WAYS = 1.3, 64
# With more trigrams than this, looking them up is no quicker than a scan.
MOST_TRIGRAMS = 2000


def trigrams_of(automaton: Automaton) -> dict[int, float] | None:
    """The key and the weight of each trigram that a match may hold. None if some match needs none of them.

    The weights of one whole match add up to about 1, however long it is.
    """
    letters = [{n: cost for n, cost in enumerate(row) if cost <= DEAREST} for row in automaton.weights.tolist()]
    arcs = [{target: cost for target, cost in own.items() if cost <= DEAREST} for own in automaton.arcs()]
    before = _steps(arcs, [0])
    after = _steps(
        [[s for s, own in enumerate(arcs) if t in own] for t in range(len(arcs))],
        automaton.is_final.nonzero()[0].tolist(),
    )
    grams: dict[int, float] = {}
    bare: dict[tuple[int, int], list[int]] = {}  # From two states, the free steps that give no trigram.
    for one, two, three in ((a, b, c) for a, own in enumerate(arcs) for b in own for c in arcs[b]):
        paid, spellings = (arcs[one][two] + arcs[two][three], [letters[state].items() for state in (one, two, three)])
        is_double_gap = GAP in letters[two] and (GAP in letters[one] or GAP in letters[three])
        if one and math.prod(map(len, spellings)) <= MOST_WAYS and not is_double_gap:
            count = before.get(one, len(arcs)) + after.get(three, len(arcs))
            for (a, x), (b, y), (c, z) in product(*spellings):
                if (cost := paid + x + y + z) <= DEAREST:
                    key = gram_key(a, b, c)
                    grams[key] = max(grams.get(key, 0), math.exp(-cost) / count)
            if len(grams) > MOST_TRIGRAMS:
                return None
        elif not paid and 0 in letters[three].values() and not (two == three and is_double_gap):
            bare.setdefault((one, two), []).append(three)
    reached = [(0, state) for state, cost in arcs[0].items() if not cost]
    for pair in reached:
        reached += [(pair[1], state) for state in bare.get(pair, ()) if (pair[1], state) not in reached]
    return None if any(automaton.is_final[state] for _, state in reached) else grams


def _steps(following: Sequence[Iterable[int]], starts: list[int]) -> dict[int, int]:
    """The fewest steps from any of `starts` to each state."""
    steps, queue = dict.fromkeys(starts, 0), list(starts)
    for state in queue:
        for target in following[state]:
            if target not in steps:
                steps[target] = steps[state] + 1
                queue.append(target)
    return steps
