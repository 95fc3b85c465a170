"""Templates: what a search by picture looks for, as a sequence of embeddings and as an automaton of letters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.embeddings import unit, unpack_embeddings
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.recognition.selection import Selection
from inkgrep.search.image.warping import WARP_COST, warp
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

    def resampled(self, embeddings: Floats, first: Integers, last: Integers) -> Floats:
        """(span, frame, dimension): some spans of `embeddings`, each resampled to this template's frames."""
        even = np.rint(first[:, None] + (last - first)[:, None] * np.linspace(0, 1, len(self.embeddings))).astype(int)
        shifts = np.arange(-MOST_SHIFT, MOST_SHIFT + 1)
        near = embeddings[(even[..., None] + shifts).clip(first[:, None, None], last[:, None, None])]
        best = (np.einsum("sfnd,fd->sfn", near, self.embeddings) - SHIFT_COST * shifts**2).argmax(axis=2)
        return np.take_along_axis(near, best[..., None, None], axis=2)[:, :, 0]

    def averaged(self, spans: Floats, weights: Floats) -> "Template":
        """With some resampled spans. The template itself weighs 1."""
        return Template(unit(self.embeddings + np.tensordot(weights.astype(np.float32), spans, 1)), self.selection)

    def similarity(self, other: "Template") -> float:
        """The mean cosine over the longer one's frames. Those that overhang the shorter count as 0."""
        longer, shorter = sorted((self.embeddings, other.embeddings), key=len, reverse=True)
        cosines = np.pad(longer @ shorter.T, ((0, 0), (len(longer), len(longer))))
        sums, _ = warp(np.ascontiguousarray(cosines), np.zeros(cosines.shape[1], np.float32), WARP_COST)
        return float(sums.max()) / len(longer)

    @property
    def is_whole(self) -> bool:
        return self.selection.is_whole

    @property
    def brevity(self) -> float:
        """It is proportional to the standard error of a mean over the template's frames."""
        return float(len(self.embeddings) ** -0.5)

    @property
    def confidence(self) -> float:
        """The mean probability of the letters read in the example. It is low in a script that the model lacks."""
        return float(np.exp(-self.selection.transcript.neg_log_probs[self.selection.marks]).mean())

    def automaton(self, alphabet: Alphabet) -> Automaton:
        """The example's posteriors as a confusion network: a state for each letter read, with its alternatives."""
        transcript, builder, fragments = self.selection.transcript, Builder(alphabet), []
        costs, best = letter_costs(transcript.posteriors, alphabet), transcript.frame_letters
        marks = self.selection.marks[: MOST_STATES // 2 - 2]  # Each may bring a gap, and so may both ends.
        for before, mark in zip([None, *marks], marks, strict=False):
            if before == mark - 1 and best[mark - 1] == best[mark]:  # CTC reads both as one letter.
                continue
            if before is not None and GAP in best[before:mark]:
                fragments.append(builder.optional(builder.gap(), NO_GAP_COST))
            choices, deletion_cost = _alternatives(costs, mark, best[mark])
            letter = builder.letter(choices, int(best[mark]) if best[mark] > GAP else BLANK)
            fragments.append(builder.optional(letter, deletion_cost))
        return builder.finish(builder.sequence(fragments), not self.is_whole, not self.is_whole)


def _alternatives(costs: Floats, frame: int, letter: int) -> tuple[dict[int, float], float]:
    """For a `letter` that was read at `frame`, the cost of each that may stand for it, and that of leaving it out."""
    near = costs[max(frame - 1, 0) : frame + 2]
    row = np.minimum(costs[frame], near.min(axis=0) + NEIGHBOUR_COST)
    if costs[frame, letter] > 0:
        row += OVERRULED_COST
        row[letter] = 0
    blank_cost = float(min(near[:, : GAP + 1].min(axis=1).max(), MAX_BLANK_COST))
    choices = {other: float(row[other]) for other in range(GAP + 1, len(row)) if row[other] < np.inf}
    return choices, blank_cost + DELETION_COST


def templates_of(selections: Sequence[Selection]) -> list[Template]:
    """The average of each cluster of similar examples."""
    clusters: list[list[Template]] = []
    for template in map(Template.of, selections):
        if cluster := next((own for own in clusters if own[0].similarity(template) > SAME_THING), None):
            cluster.append(template)
        else:
            clusters.append([template])
    return [_average(cluster) for cluster in clusters]


def _average(cluster: Sequence[Template]) -> Template:
    """It has as many frames as the first."""
    ends = np.cumsum([len(template.embeddings) for template in cluster])
    others = cluster[0].resampled(np.concatenate([each.embeddings for each in cluster]), ends[:-1], ends[1:] - 1)
    return cluster[0].averaged(others, np.ones(len(others)))
