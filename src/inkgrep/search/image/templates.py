"""Search by example: appearance codes, the example's own letters, or PHOC windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.recognition.embeddings import unit, unpack_embeddings
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.recognition.selection import Selection
from inkgrep.search.batches import Batch, around, everything
from inkgrep.search.candidates import batches_of, similar_words, text_rounds, uninverted
from inkgrep.search.image.shortlist import Fit, Shortlist
from inkgrep.search.image.warping import SIMILARITY, rough_similarities, warp
from inkgrep.search.matches import Matches, best_overlap, distinct, make_matches, union
from inkgrep.search.phoc import example_similarities
from inkgrep.search.query.automaton import MOST_STATES, Automaton, Builder
from inkgrep.search.scorer import Evidence
from inkgrep.search.text.letters import paths_in, widest_budget
from inkgrep.search.text.viterbi import UNLISTED
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# Below this mean cosine a place is never a hit.
FLOOR = 0.3
# Up to this many pages, every frame is compared. Beyond, letters this sure may stand in for part of a word.
SCANNED_PAGES, LEGIBLE = 2000, 0.8
# A single letter counts as read if it is this probable.
PLAIN = 0.5
# Examples that are this alike show one thing, and are averaged. Others are each searched for.
KINDRED = 0.55
# The best few places join the example, round after round, which evens out what it has by chance.
FEEDBACK_PLACES = (4, 10)
# Each weighs by how far it stands above the place at this rank, and the example itself weighs 1.
FEEDBACK_RANK = 40
# A nat against being a whole word takes this much likeness, when places are ranked for feedback.
END_SIMILARITY = 0.015
# Where a counter-example fits better than the example less this margin, each unit of likeness costs so many nats.
RIVALRY_MARGIN, REPULSION = 0.04, 25.0
# A place that is this like a counter-example is that very one, and no hit at all.
ITSELF = 0.97


@dataclass(frozen=True)
class Shape:
    """What to look for."""

    embeddings: Floats
    """(frame, dimension), each of length 1."""
    selection: Selection
    """The first example that went into it."""

    @classmethod
    def of(cls, selection: Selection) -> "Shape":
        start = int(selection.page.first_frames[selection.line])
        return cls(
            unpack_embeddings(selection.page.embeddings[start + selection.first : start + selection.last + 1]),
            selection,
        )

    def laid_on(self, embeddings: Floats, first: Integers, last: Integers) -> Floats:
        """(span, frame, dimension): for each of this shape's frames, the code that it meets in spans of `codes`."""
        even = np.rint(first[:, None] + (last - first)[:, None] * np.linspace(0, 1, len(self.embeddings))).astype(int)
        shifts = np.arange(-2, 3)
        near = embeddings[(even[..., None] + shifts).clip(first[:, None, None], last[:, None, None])]
        best = (np.einsum("sfnd,fd->sfn", near, self.embeddings) - 0.03 * shifts**2).argmax(axis=2)
        return np.take_along_axis(near, best[..., None, None], axis=2)[:, :, 0]

    def blended(self, laid: Floats, weights: NDArray[Any]) -> "Shape":
        return Shape(unit(self.embeddings + np.tensordot(weights.astype(np.float32), laid, 1)), self.selection)

    def similarity(self, other: "Shape") -> float:
        longer, shorter = sorted((self.embeddings, other.embeddings), key=len, reverse=True)
        padded = np.ascontiguousarray(np.pad(shorter, ((len(longer),) * 2, (0, 0))).T)
        return float(warp(padded, longer, np.zeros(padded.shape[1], np.float32))[0].max()) / len(longer)


def shapes_of(selections: Sequence[Selection]) -> list[Shape]:
    """One shape for each group of kindred examples."""
    groups: list[list[Shape]] = []
    for shape in map(Shape.of, selections):
        if kin := next((group for group in groups if group[0].similarity(shape) > KINDRED), None):
            kin.append(shape)
        else:
            groups.append([shape])
    shapes = []
    for group in groups:
        ends = np.cumsum([len(shape.embeddings) for shape in group])
        laid = group[0].laid_on(np.concatenate([shape.embeddings for shape in group]), ends[:-1], ends[1:] - 1)
        shapes.append(group[0].blended(laid, np.ones(len(laid))))
    return shapes


def is_plain_letter(shape: Shape) -> bool:
    """Whether it is one legible letter in a word. Its three codes then say less than its letter probabilities."""
    marks = shape.selection.marks
    is_narrow = len(shape.embeddings) <= 1.5 * FRAMES_A_LETTER and marks[-1] - marks[0] <= 1
    return is_narrow and not shape.selection.is_whole and _confidence(shape.selection) >= PLAIN


def picture_evidence(
    shard: Shard,
    shape: Shape,
    unlike: Sequence[Shape],
    method: str | None,
    most: int,
    on_progress: Progress | None = None,
) -> Evidence:
    """The `most` places that are likeliest to show `shape`, less any that turn out to be the same."""
    is_whole = shape.selection.is_whole
    kind = f"{method or 'fused'} {'word' if is_whole else 'part'} picture"
    places = np.sort(_best(_rough_places(shard, shape, method, most, on_progress), most), order="first")
    if not len(places):
        return Evidence(kind, union([]), {})
    shortlist = Shortlist.around(shard, places)
    alone = fit = shortlist.fit(shape.embeddings, is_whole)
    rivalry = _rivalry(shortlist, alone, unlike)
    for count in FEEDBACK_PLACES if method is None else ():
        fit = shortlist.fit(_with_feedback(shape, shortlist, fit, rivalry, count).embeddings, is_whole)

    brevity = len(shape.embeddings) ** -0.5
    features: dict[str, Any] = {}
    if method in ("letters", "phoc"):
        first, last, similarity = places["first"], places["last"], places["similarity"]
    else:
        first, last, similarity = shortlist.addresses[fit.first], shortlist.addresses[fit.last], fit.similarity
        features |= {"end_cost": fit.end_cost, "stretch": abs(np.log((last + 1 - first) / len(shape.embeddings)))}
    # Like any spot within a word, it runs from about the mark of its first letter to that of its last.
    inward = np.minimum(method != "letters" and not is_whole, (last - first) // 2)
    matches = make_matches(first + inward, last - inward, np.exp(-REPULSION * rivalry), not is_whole, not is_whole)
    if method is None:
        confidence, agreement = _confidence(shape.selection), _agreement(shard, matches, shape.selection)
        features |= {"first_similarity": alone.similarity, "confidence": confidence, "agreement": agreement}
        features |= {"agreement_by_confidence": agreement * confidence, "agreement_by_brevity": agreement * brevity}
    features |= {"similarity": similarity, "brevity": brevity, "similarity_by_brevity": similarity * brevity}
    kept = distinct(matches["first"], matches["last"], similarity - END_SIMILARITY * fit.end_cost)
    return Evidence(kind, matches, features)[kept]


def _rivalry(shortlist: Shortlist, fit: Fit, unlike: Sequence[Shape]) -> Floats:
    """For each place, by how much the likest counter-example beats the example there, or nearly does."""
    rivals = [shortlist.fit(other.embeddings, other.selection.is_whole).similarity for other in unlike]
    rival = np.max([np.full(len(fit.first), -1.0), *rivals], axis=0)
    return (rival - fit.similarity + RIVALRY_MARGIN).clip(0) + (rival > ITSELF) * (rival > fit.similarity)


def _rough_places(
    shard: Shard, shape: Shape, method: str | None, most: int, on_progress: Progress | None
) -> NDArray[Any]:
    if method == "phoc":
        return example_similarities(shard, shape.selection, on_progress)
    if method == "letters":
        automaton = _letters_of(shape.selection, shard.alphabet)
        widest = widest_budget(automaton.length)
        paths = paths_in(
            shard, _promising(shard, shape.selection, most), automaton, min(widest / 2, UNLISTED + 1), on_progress
        )
        similarity = 1 - (paths["cost"] + paths["greedy_cost"] / 4) / widest
        return np.rec.fromarrays([paths["first"], paths["last"], similarity], SIMILARITY)

    def scan(batch: Batch) -> NDArray[Any]:
        places = _best(rough_similarities(batch.arrays, batch.runs, shape.embeddings, FLOOR), 3 * most)
        return batch.placed(places[distinct(places["first"], places["last"], places["similarity"])])

    batches = everything(shard) if len(shard) <= SCANNED_PAGES else _promising(shard, shape.selection, most)
    return np.concatenate([np.empty(0, SIMILARITY), *parallel_map(scan, batches, on_progress)])


def _promising(shard: Shard, selection: Selection, places: int) -> list[Batch]:
    """Where a large index may hold the selection: by its probable letters, and a word by its signature too."""
    is_legible = _confidence(selection) >= LEGIBLE
    rounds = text_rounds(shard, _letters_of(selection, shard.alphabet))
    if not selection.is_whole and not (rounds and is_legible):
        return everything(shard)
    found = [similar_words(shard, selection, places)] if selection.is_whole else []
    for candidates in rounds or ():
        found.append(candidates)
        if len(candidates) > 2 * places:
            break
    return uninverted(shard) + batches_of(shard, np.concatenate([np.empty(0, np.int64), *found]))


def _best(places: NDArray[Any], most: int) -> NDArray[Any]:
    return places[np.argpartition(-places["similarity"], most)[:most]] if len(places) > most else places


def _with_feedback(shape: Shape, shortlist: Shortlist, fit: Fit, rivalry: Floats, count: int) -> Shape:
    merit = fit.similarity - 2 * rivalry - END_SIMILARITY * fit.end_cost
    order = np.argsort(-merit)
    chosen, ordinary = order[:count], merit[order[min(FEEDBACK_RANK, len(order) - 1)]]
    weights = (merit[chosen] - ordinary) / max(1 - ordinary, 1e-3)
    return shape.blended(shape.laid_on(shortlist.embeddings, fit.first[chosen], fit.last[chosen]), weights)


def _confidence(selection: Selection) -> float:
    """The mean probability of the letters read in the example. It is low in a script that the model lacks."""
    return float(np.exp(-selection.transcript.neg_log_probs[selection.marks]).mean())


def _letters_of(selection: Selection, alphabet: Alphabet) -> Automaton:
    """The example's own reading with all its doubt: each letter as likely as the encoder found it."""
    builder, costs = Builder(alphabet), letter_costs(selection.transcript.posteriors, alphabet)
    best, pieces = costs.argmin(axis=1), []
    marks = selection.marks[: MOST_STATES // 2 - 2]
    for mark, before in zip(marks, [-2, *marks], strict=False):
        if mark > before + 1 or best[mark] != best[before]:
            if before >= 0 and (best[before:mark] == GAP).any():
                pieces.append(builder.optional(builder.gap(), 1.0))
            near = costs[max(mark - 1, 0) : mark + 2]
            row = np.minimum(costs[mark], near.min(axis=0) + 3)
            choices = {letter: float(row[letter]) for letter in range(GAP + 1, len(row)) if row[letter] < np.inf}
            piece = builder.letter(choices, int(best[mark]) if best[mark] > GAP else 0)
            pieces.append(builder.optional(piece, float(min(near[:, : GAP + 1].min(axis=1).max(), 8)) + 0.5))
    return builder.finish(builder.sequence(pieces), not selection.is_whole, not selection.is_whole)


def _agreement(shard: Shard, matches: Matches, selection: Selection) -> NDArray[np.float64]:
    """From 0 to 1: how well the letters read at each spot fit those read in the example."""
    automaton = _letters_of(selection, shard.alphabet)
    most = widest_budget(automaton.length) * 0.75
    paths = paths_in(shard, around(shard, matches["first"]), automaton, most)
    # A match counts for a spot if their middles are close: it is not enough that they overlap.
    middles, slack = (matches["first"] + matches["last"]) // 2, 1 + (matches["last"] - matches["first"]) // 6
    found = (paths["first"] + paths["last"]) // 2
    centres = make_matches(found, found, 1 - paths["cost"] / most, False, False)
    return best_overlap(make_matches(middles - slack, middles + slack, 1, False, False), centres)
