"""Search by example: appearance codes, the example's own letters, or PHOC windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.arrays import Floats
from inkgrep.lines.line import FRAMES_A_CODE
from inkgrep.reading.alphabet import GAP, Alphabet
from inkgrep.reading.frames import best_symbols, letter_costs
from inkgrep.reading.readings import CODE_SCALE
from inkgrep.search.automaton import MOST_STATES, Automaton, Builder
from inkgrep.search.calibration import Evidence, features
from inkgrep.search.letters import matches_in, widest_budget
from inkgrep.search.phoc import example_likenesses
from inkgrep.search.selection import Selection
from inkgrep.search.spots import Spots, best_overlap, distinct, make_spots
from inkgrep.search.sweep import Batch, Progress, around, everything, sweep
from inkgrep.search.warping import LIKENESS, find_likenesses, planes, warp
from inkgrep.store.snapshot import SEGMENT_SHIFT, Snapshot

# Below this mean cosine a place is never a hit.
FLOOR = 0.3
# A whole word is matched with this many frames of the gap on each side, so that it prefers whole words.
SURROUND = 2
GAPW = 1
ALPHA = None
# Examples that are this alike show one thing, and are averaged. Others are each searched for.
KINDRED = 0.55
# The best few places, if they are this alike, join the example: they show what it has by chance.
FEEDBACK_PLACES, FEEDBACK_LIKENESS, FEEDBACK_WEIGHT = 6, 0.62, 1.0
# A place loses this many times the likeness by which a counter-example beats the example, and a margin.
REPULSION, REPULSION_MARGIN = 2.0, 0.05


@dataclass(frozen=True)
class Shape:
    """What to look for."""

    codes: Floats
    """(code, dimension), each of length 1."""
    selection: Selection
    """The first example that went into it."""

    @classmethod
    def of(cls, selection: Selection) -> "Shape":
        page, start = selection.page, int(selection.page.first_frames[selection.line])
        # A code counts if its middle is selected, which leaves at least one.
        first, end = (start + selection.first) // FRAMES_A_CODE, (start + selection.last + 1) // FRAMES_A_CODE
        codes = _unit(page.codes[first : max(end, first + 1)])
        if selection.is_whole and GAPW:
            gaps = np.flatnonzero(ALPHA.letter_of[best_symbols(page.entries)[0]] == GAP)
            gap = _unit(_unit(page.codes[gaps // FRAMES_A_CODE]).mean(axis=0, keepdims=True))
            codes = np.vstack([gap, codes, gap])
        return cls(codes, selection)

    def blended(self, others: Sequence[Floats], weights: Sequence[float]) -> "Shape":
        """The weighted mean with other runs of codes, each warped onto this one."""
        total = self.codes.copy()
        for codes, weight in zip(others, weights, strict=True):
            even = np.linspace(0, len(codes) - 1, len(total))[:, None]
            nearness = self.codes @ codes.T - 0.1 * (np.arange(len(codes)) - even) ** 2
            total += weight * codes[nearness.argmax(axis=1)]
        return Shape(_unit(total), self.selection)

    def likeness(self, other: "Shape") -> float:
        longer, shorter = sorted((self.codes, other.codes), key=len, reverse=True)
        stored = np.pad(np.rint(shorter * CODE_SCALE).astype(np.int8), ((len(longer),) * 2, (0, 0)))
        return float(warp(planes(stored), longer / np.float32(CODE_SCALE))[0].max()) / len(longer)


def shapes_of(selections: Sequence[Selection]) -> list[Shape]:
    """One shape for each group of kindred examples."""
    groups: list[list[Shape]] = []
    for shape in map(Shape.of, selections):
        kin = next((group for group in groups if group[0].likeness(shape) > KINDRED), None)
        groups.append([shape]) if kin is None else kin.append(shape)
    return [first.blended([shape.codes for shape in rest], [1] * len(rest)) for first, *rest in groups]


def picture_evidence(
    snapshot: Snapshot,
    shape: Shape,
    unlike: Sequence[Shape],
    method: str | None,
    most: int,
    on_progress: Progress | None = None,
) -> Evidence:
    """The `most` places that are likeliest to show `shape`."""
    selection = shape.selection
    if method == "letters":
        automaton = _letters_of(selection, snapshot.alphabet)
        matches = matches_in(
            snapshot, everything(snapshot), automaton, widest_budget(automaton.length) / 2, on_progress
        )
        places = np.empty(len(matches), LIKENESS)
        places["first"], places["last"] = matches["first"], matches["last"]
        places["likeness"] = 1 - (matches["cost"] + matches["doubt"] / 4) / widest_budget(automaton.length)
        places = _best(places, most)
    elif method == "phoc":
        places = _best(example_likenesses(snapshot, selection, on_progress), most)
    else:
        places = _alike(snapshot, everything(snapshot), shape, most, on_progress)
        if method is None:
            places = _alike(
                snapshot, around(snapshot, places["first"]), _with_feedback(snapshot, shape, places), most
            )
    spots = make_spots(places["first"], places["last"], 1, not selection.is_whole, not selection.is_whole)
    if method != "letters":
        spots = _trimmed(spots, selection.is_whole * SURROUND * (method != "phoc"))
    likeness = places["likeness"] - _repulsion(snapshot, spots, shape, unlike)
    brevity = 1 / np.sqrt(len(shape.codes))
    columns = [likeness, brevity, likeness * brevity]
    if method is None:
        sureness = _sureness(selection)
        columns += [sureness, sureness * (agreement := _agreement(snapshot, spots, selection)), agreement]
    return Evidence(
        f"{method or 'fused'} {'word' if selection.is_whole else 'part'} picture", spots, features(*columns)
    )


def _unit(codes: NDArray[Any]) -> Floats:
    codes = codes.astype(np.float32)
    unit: Floats = codes / np.maximum(np.linalg.norm(codes, axis=1, keepdims=True), 1e-6)
    return unit


def _best(places: NDArray[Any], most: int) -> NDArray[Any]:
    """The `most` likest, best first."""
    if len(places) > most:
        places = places[np.argpartition(-places["likeness"], most)[:most]]
    return places[np.argsort(-places["likeness"], kind="stable")]


def _alike(
    snapshot: Snapshot, batches: Sequence[Batch], shape: Shape, most: int, on_progress: Progress | None = None
) -> NDArray[Any]:
    def scan(batch: Batch) -> NDArray[Any]:
        places = _best(find_likenesses(batch.readings, batch.runs, shape.codes, FLOOR), 3 * most)
        places = places[distinct(places["first"], places["last"], places["likeness"])]
        places["first"], places["last"] = batch.addresses(places["first"]), batch.addresses(places["last"])
        return places

    return _best(np.concatenate([np.empty(0, LIKENESS), *sweep(scan, batches, on_progress)]), most)


def _with_feedback(snapshot: Snapshot, shape: Shape, places: NDArray[Any]) -> Shape:
    chosen = places[:FEEDBACK_PLACES][places["likeness"][:FEEDBACK_PLACES] > FEEDBACK_LIKENESS]
    runs = []
    for first, last, _ in chosen.tolist():
        segment, frame = divmod(first, 1 << SEGMENT_SHIFT)
        runs.append(
            _unit(
                snapshot.readings[segment].codes[frame // FRAMES_A_CODE :][
                    : (last + 1 - first) // FRAMES_A_CODE
                ]
            )
        )
    return shape.blended(
        runs, FEEDBACK_WEIGHT * (chosen["likeness"] - FEEDBACK_LIKENESS) / (1 - FEEDBACK_LIKENESS)
    )


def _trimmed(spots: Spots, surround: int) -> Spots:
    """From the edges of the matched ink to about the marks of its first and last letter, like any spot."""
    inward = np.minimum(surround + 1, (spots["last"] - spots["first"]) // 2)
    return make_spots(
        spots["first"] + inward, spots["last"] - inward, 1, spots["open_start"], spots["open_end"]
    )


def _repulsion(
    snapshot: Snapshot, spots: Spots, shape: Shape, unlike: Sequence[Shape]
) -> NDArray[np.float64]:
    if not unlike:
        return np.zeros(len(spots))
    lines = around(snapshot, spots["first"])

    def likeness(other: Shape) -> NDArray[np.float64]:
        places = _alike(snapshot, lines, other, 4 * len(spots) + 1)
        return best_overlap(
            spots, make_spots(places["first"], places["last"], places["likeness"], False, False)
        )

    excess = np.max([likeness(other) for other in unlike], axis=0) - likeness(shape)
    return REPULSION * np.maximum(excess + REPULSION_MARGIN, 0)  # type: ignore[no-any-return]


def _marks(selection: Selection) -> list[int]:
    return [mark for mark in selection.transcript.marks if selection.first <= mark <= selection.last][
        : MOST_STATES // 2
    ]


def _sureness(selection: Selection) -> float:
    """The mean probability of the letters read in the example. It is low in a script that the model lacks."""
    marks = _marks(selection)
    return float(np.exp(-selection.transcript.doubts[marks]).mean()) if marks else 0.0


def _letters_of(selection: Selection, alphabet: Alphabet) -> Automaton:
    """The example's own reading with all its doubt: each letter as likely as the encoder found it."""
    builder, costs = Builder(alphabet), letter_costs(selection.transcript.entries, alphabet)
    best, pieces = costs.argmin(axis=1), []
    marks = _marks(selection) or [(selection.first + selection.last) // 2]
    for mark, before in zip(marks, [-2, *marks], strict=False):
        if mark > before + 1 or best[mark] != best[before]:
            if before >= 0 and (best[before:mark] == GAP).any():
                pieces.append(builder.optional(builder.gap(), 1.0))
            near = costs[max(mark - 1, 0) : mark + 2]
            row = np.minimum(costs[mark], near.min(axis=0) + 3)
            choices = {
                letter: float(row[letter]) for letter in range(GAP + 1, len(row)) if row[letter] < np.inf
            }
            piece = builder.letter(choices, int(best[mark]) if best[mark] > GAP else 0)
            pieces.append(builder.optional(piece, float(min(near[:, : GAP + 1].min(axis=1).max(), 8)) + 0.5))
    return builder.finish(builder.sequence(pieces), not selection.is_whole, not selection.is_whole)


def _agreement(snapshot: Snapshot, spots: Spots, selection: Selection) -> NDArray[np.float64]:
    """From 0 to 1: how well the letters read at each spot fit those read in the example."""
    automaton = _letters_of(selection, snapshot.alphabet)
    most = widest_budget(automaton.length) * 0.75
    matches = matches_in(snapshot, around(snapshot, spots["first"]), automaton, most)
    return best_overlap(
        spots, make_spots(matches["first"], matches["last"], 1 - matches["cost"] / most, False, False)
    )
