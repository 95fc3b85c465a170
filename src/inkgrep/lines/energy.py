"""Energy minimisation with data, smoothness and label costs, by α-expansion (Delong et al., 2012)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from inkgrep.numeric.arrays import Flags, Floats, Integers

# SciPy's flows are 32-bit integers, so costs are scaled by this and rounded.
COST_SCALE = 1000


@dataclass(frozen=True)
class Energy:
    data: Floats
    """(element, label): the cost of giving the element that label. It may be infinite, but not for all."""
    pairs: Integers
    """(pair, 2): neighbouring elements."""
    smoothness: Floats
    """For each pair, the cost of its two having different labels."""
    label_costs: Floats
    """For each label, the cost of its being used at all."""

    def of(self, labels: Integers) -> float:
        is_cut = labels[self.pairs[:, 0]] != labels[self.pairs[:, 1]]
        terms = (
            self.data[np.arange(len(labels)), labels],
            self.smoothness[is_cut],
            self.label_costs[np.unique(labels)],
        )
        return float(sum(term.sum(dtype=float) for term in terms))

    def minimise(self) -> Integers:
        """Labels that no expansion of any one label improves."""
        labels: Integers = self.data.argmin(axis=1)
        lowest, count, idle, alpha = self.of(labels), len(self.label_costs), 0, 0
        while idle < count:
            moved = self.expand(labels, alpha)
            if moved is not labels and (energy := self.of(moved)) < lowest - 1e-6:
                labels, lowest, idle = moved, energy, 0
            idle, alpha = idle + 1, (alpha + 1) % count
        return labels

    def expand(self, labels: Integers, alpha: int) -> Integers:
        """The best labels in which each element keeps its own or takes `alpha`, apart from alpha's own cost."""
        change = self.data[:, alpha] - self.data[np.arange(len(labels)), labels]
        pull = np.bincount(self.pairs.ravel(), np.repeat(self.smoothness, 2), len(labels))
        # No other element can gain, whatever its neighbours do.
        is_free = (labels != alpha) & (change < pull + self.label_costs[labels])
        if not (count := int(is_free.sum())):
            return labels
        node = is_free.cumsum() - 1
        unary = change[is_free].astype(float)
        for own, other in (self.pairs.T, self.pairs.T[::-1]):
            held = is_free[own] & ~is_free[other]
            after = (labels[other] != alpha).astype(int) - (labels[other] != labels[own])
            np.add.at(unary, node[own[held]], (self.smoothness * after)[held])
        both = is_free[self.pairs].all(axis=1)
        (first, second), weights = self.pairs[both].T, self.smoothness[both]
        now = weights * (labels[first] != labels[second])
        np.add.at(unary, node[first], weights - now)
        np.add.at(unary, node[second], -weights)
        # A label whose elements are all free gets a node, which costs the label's price unless all leave.
        droppable = np.setdiff1d(labels[is_free], labels[~is_free])
        members = np.flatnonzero(np.isin(labels, droppable))
        keeps = _source_side(
            np.concatenate([unary, -self.label_costs[droppable]]),
            np.concatenate([node[first], node[members]]),
            np.concatenate([node[second], count + droppable.searchsorted(labels[members])]),
            np.concatenate([2 * weights - now, self.label_costs[labels[members]]]),
        )
        if keeps[:count].all():
            return labels
        moved = labels.copy()
        moved[np.flatnonzero(is_free)[~keeps[:count]]] = alpha
        return moved


def _source_side(unary: Floats, tails: Integers, heads: Integers, capacities: Floats) -> Flags:
    """A minimum cut. A node on the sink's side pays `unary`, and so does an edge that leads over to it."""
    nodes, source, sink = np.arange(len(unary)), len(unary), len(unary) + 1
    tails = np.concatenate([tails, np.where(unary > 0, source, nodes)]).astype(np.int32)
    heads = np.concatenate([heads, np.where(unary > 0, nodes, sink)]).astype(np.int32)
    amounts = np.rint(np.concatenate([capacities, abs(unary)]) * COST_SCALE).astype(np.int32)
    graph = csr_array((amounts, (tails, heads)), shape=(sink + 1, sink + 1))
    reached = breadth_first_order(graph - maximum_flow(graph, source, sink).flow > 0, source, return_predecessors=False)
    return np.isin(nodes, reached)
