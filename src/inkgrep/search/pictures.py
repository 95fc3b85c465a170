"""Search by example: appearance codes, the example's own letters, or PHOC windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Floats, Integers
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.reading.alphabet import GAP, Alphabet
from inkgrep.reading.codes import unit, unpack_codes
from inkgrep.reading.frames import letter_costs
from inkgrep.reading.selection import Selection
from inkgrep.search.automaton import MOST_STATES, Automaton, Builder
from inkgrep.search.calibration import Evidence, features
from inkgrep.search.candidates import batches_of, similar_words, text_rounds, unsignposted
from inkgrep.search.letters import matches_in, widest_budget
from inkgrep.search.phoc import example_likenesses
from inkgrep.search.shortlist import Fit, Shortlist
from inkgrep.search.spots import Spots, best_overlap, distinct, make_spots, union
from inkgrep.search.sweep import Batch, Progress, around, everything, sweep
from inkgrep.search.viterbi import UNLISTED
from inkgrep.search.warping import LIKENESS, rough_likenesses, warp
from inkgrep.store.snapshot import Snapshot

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
END_LIKENESS = 0.015
# Where a counter-example fits better than the example less this margin, each unit of likeness costs so many nats.
RIVALRY_MARGIN, REPULSION = 0.04, 25.0
# A place that is this like a counter-example is that very one, and no hit at all.
ITSELF = 0.97


@dataclass(frozen=True)
class Shape:
    """What to look for."""

    codes: Floats
    """(frame, dimension), each of length 1."""
    selection: Selection
    """The first example that went into it."""

    @classmethod
    def of(cls, selection: Selection) -> "Shape":
        start = int(selection.page.first_frames[selection.line])
        return cls(unpack_codes(selection.page.codes[start + selection.first : start + selection.last + 1]), selection)

    def laid_on(self, codes: Floats, first: Integers, last: Integers) -> Floats:
        """(span, frame, dimension): for each of this shape's frames, the code that it meets in spans of `codes`."""
        even = np.rint(first[:, None] + (last - first)[:, None] * np.linspace(0, 1, len(self.codes))).astype(int)
        shifts = np.arange(-2, 3)
        near = codes[(even[..., None] + shifts).clip(first[:, None, None], last[:, None, None])]
        best = (np.einsum("sfnd,fd->sfn", near, self.codes) - 0.03 * shifts**2).argmax(axis=2)
        return np.take_along_axis(near, best[..., None, None], axis=2)[:, :, 0]

    def blended(self, laid: Floats, weights: NDArray[Any]) -> "Shape":
        return Shape(unit(self.codes + np.tensordot(weights.astype(np.float32), laid, 1)), self.selection)

    def likeness(self, other: "Shape") -> float:
        longer, shorter = sorted((self.codes, other.codes), key=len, reverse=True)
        padded = np.ascontiguousarray(np.pad(shorter, ((len(longer),) * 2, (0, 0))).T)
        return float(warp(padded, longer, np.zeros(padded.shape[1], np.float32))[0].max()) / len(longer)


def shapes_of(selections: Sequence[Selection]) -> list[Shape]:
    """One shape for each group of kindred examples."""
    groups: list[list[Shape]] = []
    for shape in map(Shape.of, selections):
        if kin := next((group for group in groups if group[0].likeness(shape) > KINDRED), None):
            kin.append(shape)
        else:
            groups.append([shape])
    shapes = []
    for group in groups:
        ends = np.cumsum([len(shape.codes) for shape in group])
        laid = group[0].laid_on(np.concatenate([shape.codes for shape in group]), ends[:-1], ends[1:] - 1)
        shapes.append(group[0].blended(laid, np.ones(len(laid))))
    return shapes


def is_plain_letter(shape: Shape) -> bool:
    """Whether it is one legible letter in a word. Its three codes then say less than its letter probabilities."""
    marks = shape.selection.marks
    is_narrow = len(shape.codes) <= 1.5 * FRAMES_A_LETTER and marks[-1] - marks[0] <= 1
    return is_narrow and not shape.selection.is_whole and _sureness(shape.selection) >= PLAIN


def picture_evidence(
    snapshot: Snapshot,
    shape: Shape,
    unlike: Sequence[Shape],
    method: str | None,
    most: int,
    on_progress: Progress | None = None,
) -> Evidence:
    """The `most` places that are likeliest to show `shape`, less any that turn out to be the same."""
    is_whole = shape.selection.is_whole
    kind = f"{method or 'fused'} {'word' if is_whole else 'part'} picture"
    places = np.sort(_best(_rough_places(snapshot, shape, method, most, on_progress), most), order="first")
    if not len(places):
        return Evidence(kind, union([]), np.empty((0, 0)))
    shortlist = Shortlist.around(snapshot, places)
    alone = fit = shortlist.fit(shape.codes, is_whole)
    rivalry = _rivalry(shortlist, alone, unlike)
    for count in FEEDBACK_PLACES if method is None else ():
        fit = shortlist.fit(_with_feedback(shape, shortlist, fit, rivalry, count).codes, is_whole)

    brevity = len(shape.codes) ** -0.5
    more: list[Any] = []
    if method in ("letters", "phoc"):
        first, last, likeness = places["first"], places["last"], places["likeness"]
    else:
        first, last, likeness = shortlist.addresses[fit.first], shortlist.addresses[fit.last], fit.likeness
        more += [fit.end_cost, abs(np.log((last + 1 - first) / len(shape.codes)))]
    # Like any spot within a word, it runs from about the mark of its first letter to that of its last.
    inward = np.minimum(method != "letters" and not is_whole, (last - first) // 2)
    spots = make_spots(first + inward, last - inward, np.exp(-REPULSION * rivalry), not is_whole, not is_whole)
    if method is None:
        sureness, agreement = _sureness(shape.selection), _agreement(snapshot, spots, shape.selection)
        more += [alone.likeness, sureness, agreement, sureness * agreement, brevity * agreement]
    kept = distinct(spots["first"], spots["last"], likeness - END_LIKENESS * fit.end_cost)
    return Evidence(kind, spots[kept], features(likeness, brevity, likeness * brevity, *more)[kept])


def _rivalry(shortlist: Shortlist, fit: Fit, unlike: Sequence[Shape]) -> Floats:
    """For each place, by how much the likest counter-example beats the example there, or nearly does."""
    rivals = [shortlist.fit(other.codes, other.selection.is_whole).likeness for other in unlike]
    rival = np.max([np.full(len(fit.first), -1.0), *rivals], axis=0)
    return (rival - fit.likeness + RIVALRY_MARGIN).clip(0) + (rival > ITSELF) * (rival > fit.likeness)


def _rough_places(
    snapshot: Snapshot, shape: Shape, method: str | None, most: int, on_progress: Progress | None
) -> NDArray[Any]:
    if method == "phoc":
        return example_likenesses(snapshot, shape.selection, on_progress)
    if method == "letters":
        automaton = _letters_of(shape.selection, snapshot.alphabet)
        widest = widest_budget(automaton.length)
        matches = matches_in(
            snapshot, _promising(snapshot, shape.selection, most), automaton, min(widest / 2, UNLISTED + 1), on_progress
        )
        likeness = 1 - (matches["cost"] + matches["doubt"] / 4) / widest
        return np.rec.fromarrays([matches["first"], matches["last"], likeness], LIKENESS)

    def scan(batch: Batch) -> NDArray[Any]:
        places = _best(rough_likenesses(batch.readings, batch.runs, shape.codes, FLOOR), 3 * most)
        return batch.placed(places[distinct(places["first"], places["last"], places["likeness"])])

    batches = everything(snapshot) if len(snapshot) <= SCANNED_PAGES else _promising(snapshot, shape.selection, most)
    return np.concatenate([np.empty(0, LIKENESS), *sweep(scan, batches, on_progress)])


def _promising(snapshot: Snapshot, selection: Selection, places: int) -> list[Batch]:
    """Where a large index may hold the selection: by its probable letters, and a word by its signature too."""
    is_legible = _sureness(selection) >= LEGIBLE
    rounds = text_rounds(snapshot, _letters_of(selection, snapshot.alphabet))
    if not selection.is_whole and not (rounds and is_legible):
        return everything(snapshot)
    found = [similar_words(snapshot, selection, places)] if selection.is_whole else []
    for candidates in rounds or ():
        found.append(candidates)
        if len(candidates) > 2 * places:
            break
    return unsignposted(snapshot) + batches_of(snapshot, np.concatenate([np.empty(0, np.int64), *found]))


def _best(places: NDArray[Any], most: int) -> NDArray[Any]:
    return places[np.argpartition(-places["likeness"], most)[:most]] if len(places) > most else places


def _with_feedback(shape: Shape, shortlist: Shortlist, fit: Fit, rivalry: Floats, count: int) -> Shape:
    merit = fit.likeness - 2 * rivalry - END_LIKENESS * fit.end_cost
    order = np.argsort(-merit)
    chosen, ordinary = order[:count], merit[order[min(FEEDBACK_RANK, len(order) - 1)]]
    weights = (merit[chosen] - ordinary) / max(1 - ordinary, 1e-3)
    return shape.blended(shape.laid_on(shortlist.codes, fit.first[chosen], fit.last[chosen]), weights)


def _sureness(selection: Selection) -> float:
    """The mean probability of the letters read in the example. It is low in a script that the model lacks."""
    return float(np.exp(-selection.transcript.doubts[selection.marks]).mean())


def _letters_of(selection: Selection, alphabet: Alphabet) -> Automaton:
    """The example's own reading with all its doubt: each letter as likely as the encoder found it."""
    builder, costs = Builder(alphabet), letter_costs(selection.transcript.entries, alphabet)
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


def _agreement(snapshot: Snapshot, spots: Spots, selection: Selection) -> NDArray[np.float64]:
    """From 0 to 1: how well the letters read at each spot fit those read in the example."""
    automaton = _letters_of(selection, snapshot.alphabet)
    most = widest_budget(automaton.length) * 0.75
    matches = matches_in(snapshot, around(snapshot, spots["first"]), automaton, most)
    # A match counts for a spot if their middles are close: it is not enough that they overlap.
    middles, slack = (spots["first"] + spots["last"]) // 2, 1 + (spots["last"] - spots["first"]) // 6
    found = (matches["first"] + matches["last"]) // 2
    centres = make_spots(found, found, 1 - matches["cost"] / most, False, False)
    return best_overlap(make_spots(middles - slack, middles + slack, 1, False, False), centres)
