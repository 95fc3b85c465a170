"""Templates: what a search by picture looks for, as a sequence of embeddings and as an automaton of letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.embeddings import unit, unpack_embeddings
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.recognition.selection import Selection
from inkgrep.search.image.warping import warp
from inkgrep.search.query.automaton import MOST_STATES, Automaton, Builder

# Examples with this similarity show one thing, and are averaged. Others are each searched for.
SAME_THING = 0.55
# In averaging, a frame may move this far from a linear alignment, at this much cosine times the square of the move.
MOST_SHIFT, SHIFT_COST = 2, 0.03
# In nats, for the automaton of an example's letters: to leave out a gap; to take a letter of a neighbouring frame;
# and to leave out a letter, beyond what a blank costs in its frames, which counts up to MAX_BLANK_COST.
NO_GAP_COST, NEIGHBOUR_COST, DELETION_COST, MAX_BLANK_COST = 1.0, 3.0, 0.5, 8.0
# And to take the letters that the recogniser preferred, where the language model or a reader has chosen another.
OVERRULED_COST = 2.5


@dataclass(frozen=True)
class Template:
    embeddings: Floats
    """(frame, dimension), each of length 1."""
    selection: Selection
    """The first example that went into it."""

    @classmethod
    def of(cls, selection: Selection) -> "Template":
        start = int(selection.page.first_frames[selection.line])
        packed = selection.page.embeddings[start + selection.first : start + selection.last + 1]
        return cls(unpack_embeddings(packed), selection)

    def aligned(self, embeddings: Floats, first: Integers, last: Integers) -> Floats:
        """(span, frame, dimension): some spans of `embeddings`, each resampled to this template's frames."""
        even = np.rint(first[:, None] + (last - first)[:, None] * np.linspace(0, 1, len(self.embeddings))).astype(int)
        shifts = np.arange(-MOST_SHIFT, MOST_SHIFT + 1)
        near = embeddings[(even[..., None] + shifts).clip(first[:, None, None], last[:, None, None])]
        best = (np.einsum("sfnd,fd->sfn", near, self.embeddings) - SHIFT_COST * shifts**2).argmax(axis=2)
        return np.take_along_axis(near, best[..., None, None], axis=2)[:, :, 0]

    def averaged(self, aligned: Floats, weights: NDArray[Any]) -> "Template":
        """With some aligned spans. The template itself weighs 1."""
        return Template(unit(self.embeddings + np.tensordot(weights.astype(np.float32), aligned, 1)), self.selection)

    def similarity(self, other: "Template") -> float:
        longer, shorter = sorted((self.embeddings, other.embeddings), key=len, reverse=True)
        padded = np.ascontiguousarray(np.pad(shorter, ((len(longer),) * 2, (0, 0))).T)
        return float(warp(padded, longer, np.zeros(padded.shape[1], np.float32))[0].max()) / len(longer)

    @property
    def confidence(self) -> float:
        """The mean probability of the letters read in the example. It is low in a script that the model lacks."""
        return float(np.exp(-self.selection.transcript.neg_log_probs[self.selection.marks]).mean())

    def automaton(self, alphabet: Alphabet) -> Automaton:
        """The example's posteriors as a confusion network: a state for each letter read, with its alternatives."""
        selection = self.selection
        builder, costs = Builder(alphabet), letter_costs(selection.transcript.posteriors, alphabet)
        best, fragments = selection.transcript.frame_letters, []
        marks = selection.marks[: MOST_STATES // 2 - 2]  # Each may bring a gap, and so may both ends.
        for mark, before in zip(marks, [-2, *marks], strict=False):
            if mark > before + 1 or best[mark] != best[before]:
                if before >= 0 and (best[before:mark] == GAP).any():
                    fragments.append(builder.optional(builder.gap(), NO_GAP_COST))
                near = costs[max(mark - 1, 0) : mark + 2]
                row = np.minimum(costs[mark], near.min(axis=0) + NEIGHBOUR_COST)
                if costs[mark, best[mark]] > 0:
                    row += OVERRULED_COST
                    row[best[mark]] = 0
                choices = {letter: float(row[letter]) for letter in range(GAP + 1, len(row)) if row[letter] < np.inf}
                letter = builder.letter(choices, int(best[mark]) if best[mark] > GAP else BLANK)
                blank_cost = float(min(near[:, : GAP + 1].min(axis=1).max(), MAX_BLANK_COST))
                fragments.append(builder.optional(letter, blank_cost + DELETION_COST))
        return builder.finish(builder.sequence(fragments), not selection.is_whole, not selection.is_whole)


def templates_of(selections: Sequence[Selection]) -> list[Template]:
    """The average of each cluster of similar examples."""
    clusters: list[list[Template]] = []
    for template in map(Template.of, selections):
        if cluster := next((own for own in clusters if own[0].similarity(template) > SAME_THING), None):
            cluster.append(template)
        else:
            clusters.append([template])
    averages = []
    for cluster in clusters:
        ends = np.cumsum([len(template.embeddings) for template in cluster])
        aligned = cluster[0].aligned(np.concatenate([each.embeddings for each in cluster]), ends[:-1], ends[1:] - 1)
        averages.append(cluster[0].averaged(aligned, np.ones(len(aligned))))
    return averages
