"""Fitting the probabilities of each kind of search, on transcribed pages that no network has learnt from."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from inkgrep.arrays import Flags, Integers
from inkgrep.index import Index
from inkgrep.lines.line import FRAMES_A_LETTER, MARGIN
from inkgrep.lines.tracing import trace_lines
from inkgrep.model import Model
from inkgrep.reading.frames import letter_costs
from inkgrep.reading.transcript import Transcript
from inkgrep.scans.pages import read_picture
from inkgrep.scans.truth import read_truth
from inkgrep.search import letters, phoc
from inkgrep.search.calibration import Evidence
from inkgrep.search.pictures import Shape, picture_evidence
from inkgrep.search.selection import Selection, select
from inkgrep.search.spots import Spots
from inkgrep.search.sweep import everything
from inkgrep.search.viterbi import UNLISTED
from inkgrep.search.words import words_automaton
from inkgrep.store.snapshot import SEGMENT_SHIFT, Snapshot
from inkgrep.text import fold
from inkgrep.training.alignment import align, edges

QUERIES, SHORTLIST = 300, 200


@dataclass(frozen=True)
class Key:
    """The true text of an index's pages, with the place of each letter among the frames."""

    snapshot: Snapshot
    text: str
    """Folded, with a space for each gap and around each line."""
    frames: Integers
    """(letter of the text, 2): the addresses at which it starts and ends."""
    known: Integers
    """(line, 2), sorted: the stretches of frames whose text is known."""

    @classmethod
    def of(cls, index: Index) -> "Key":
        snapshot, lines = index.snapshot(), []
        for page in index.catalogue.pages():
            segment, number = snapshot.find_page(page.id) or (0, 0)
            readings, truth = snapshot.readings[segment], read_truth(page.path.with_suffix(".xml"))
            traced = trace_lines(np.asarray(read_picture(page.path, mode="L")), truth)
            for true, line in zip(truth, traced, strict=True):
                text = " ".join(re.findall(r"[^\W_]+", fold(true.text)))
                found = _under(
                    snapshot,
                    segment,
                    range(*readings.first_lines[number : number + 2]),
                    line.centre,
                    line.size,
                )
                if found and text and set(text) <= snapshot.alphabet.numbers.keys():
                    own, first, last = found
                    costs = letter_costs(snapshot.transcript(segment, own).entries, snapshot.alphabet)[
                        first : last + 1
                    ]
                    if len(costs) > 1.5 * len(text):
                        numbers = np.array([snapshot.alphabet.numbers[letter] for letter in text])
                        spans = (
                            np.rint(edges(align(costs.clip(max=UNLISTED), numbers)))
                            .astype(int)
                            .clip(0, len(costs))
                        )
                        lines.append(
                            (text, spans + (segment << SEGMENT_SHIFT) + readings.first_frames[own] + first)
                        )
        lines.sort(key=lambda line: line[1][0, 0])
        frames = np.concatenate([np.pad(spans, ((1, 1), (0, 0)), "edge") for _, spans in lines])
        known = np.array([(spans[0, 0], spans[-1, 1]) for _, spans in lines])
        return cls(snapshot, "".join(f" {text} " for text, _ in lines), frames, known)

    def places(self, pattern: str) -> Integers:
        """(place, 2): the frames of each occurrence of letters, where a space stands for a word's end."""
        starts = np.array([m.start() for m in re.finditer(f"(?={re.escape(pattern)})", self.text)], int)
        first, last = starts + pattern.startswith(" "), starts + len(pattern.rstrip()) - 1
        return np.column_stack([self.frames[first, 0], self.frames[last, 1]])

    def judge(self, spots: Spots, places: Integers) -> tuple[Flags, Flags]:
        """Which spots lie where the text is known, and which of them lie on one of `places`."""
        middles = (spots["first"] + spots["last"]) // 2
        line = self.known[:, 0].searchsorted(middles, "right") - 1
        is_known = (line >= 0) & (middles <= self.known[line, 1])
        return is_known, ((places[:, 0] <= middles[:, None]) & (middles[:, None] <= places[:, 1])).any(axis=1)

    def selection(self, place: Integers) -> Selection | None:
        """What a reader gets who draws a box around `place`."""
        where = self.snapshot.locate(place[:1])
        segment, frame = int(where.segment[0]), int(where.frame[0])
        page = self.snapshot.readings[segment].page(int(where.page[0]))
        line: Transcript = self.snapshot.transcript(segment, int(where.line[0]))
        box = line.box(frame, frame + int(place[1] - place[0]), page.pages[0].tolist()[:2])
        return select(page, box, self.snapshot.alphabet)


def _under(
    snapshot: Snapshot, segment: int, lines: range, centre: NDArray[np.float32], size: float
) -> tuple[int, int, int] | None:
    """The found line that holds the whole of a true one, with the first and last frame of it."""
    readings = snapshot.readings[segment]
    for number in lines:
        along = (np.arange(readings.lines["frames"][number]) + 0.5) / FRAMES_A_LETTER
        distances = np.linalg.norm(readings.line(number).to_page(along, 0)[:, None] - centre[[0, -1]], axis=2)
        first, last = distances.argmin(axis=0).tolist()
        if distances.min(axis=0).max() < size and first < last:
            room = round(MARGIN * FRAMES_A_LETTER)
            return number, max(first - room, 0), last + room
    return None


@dataclass(frozen=True)
class Trial:
    """The judged evidence of one query."""

    kind: str
    features: NDArray[np.float64]
    is_right: Flags
    targets: int


def trials(key: Key, methods: Sequence[str | None] = (None, "siamese", "letters", "phoc")) -> Iterator[Trial]:
    """Words, endings, beginnings and n-grams of the key, searched for by string and by picture."""
    rng, snapshot = np.random.default_rng(0), key.snapshot
    words = sorted(set(key.text.split()))
    patterns = [f" {word} " for word in rng.permutation(words)[: 4 * QUERIES]]
    for word in rng.choice(key.text.split(), 2 * QUERIES):
        length = rng.integers(1, 6)
        start = rng.integers(max(1, len(word) + 3 - length))
        if (part := f" {word} "[start : start + length]).strip():
            patterns.append(part)
    counts: dict[bool, int] = defaultdict(int)
    for pattern in dict.fromkeys(patterns):
        places, query = key.places(pattern), f"*{pattern}*".replace("* ", "").replace(" *", "")
        automaton = words_automaton(query, snapshot.alphabet)
        matches = letters.matches_in(
            snapshot, everything(snapshot), automaton, letters.widest_budget(automaton.length)
        )
        yield _trial(key, letters.letter_evidence(matches, automaton), places)
        if "phoc" in methods:
            yield _trial(key, phoc.string_evidence(snapshot, query), places)
        is_word = "*" not in query
        if len(places) > 1 and (is_word or pattern == pattern.strip()) and counts[is_word] < QUERIES:
            counts[is_word] += 1
            own = rng.integers(len(places))
            if (selection := key.selection(places[own])) and selection.is_whole == is_word:
                for method in methods:
                    evidence = picture_evidence(
                        snapshot, Shape.of(selection), [], method, SHORTLIST + len(places)
                    )
                    yield _trial(key, evidence, np.delete(places, own, axis=0), places[own : own + 1])


def _trial(key: Key, evidence: Evidence, places: Integers, itself: Integers | None = None) -> Trial:
    counts, is_right = key.judge(evidence.spots, places)
    if itself is not None:
        counts &= ~key.judge(evidence.spots, itself)[1]
    return Trial(evidence.kind, evidence.features[counts], is_right[counts], len(places))


def fit(judged: Sequence[Trial]) -> NDArray[np.float64]:
    """Logistic regression. A query with many targets is weighed down, so that rare words count too."""
    table = np.concatenate([trial.features for trial in judged])
    truth = np.concatenate([trial.is_right for trial in judged])
    weights = np.concatenate([np.full(len(trial.is_right), trial.targets**-0.5) for trial in judged])

    def loss(w: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = table @ w
        total = weights @ (np.logaddexp(0, logits) - truth * logits) + 0.005 * w @ w
        return float(total), (weights * (expit(logits) - truth)) @ table + 0.01 * w

    best: NDArray[np.float64] = minimize(loss, np.zeros(table.shape[1]), jac=True, method="BFGS").x
    return best


def mean_precision(judged: Sequence[Trial], weights: NDArray[np.float64]) -> float:
    """mAP. A place that is found twice counts twice, so this serves to compare, not to report."""
    each = []
    for trial in judged:
        ranks = np.flatnonzero(trial.is_right[np.argsort(-trial.features @ weights)])[: trial.targets] + 1
        each.append((np.arange(1, len(ranks) + 1) / ranks).sum() / trial.targets)
    return float(np.mean(each))


def calibrate(model: Model, pages: Sequence[Path], say: Callable[[str], None]) -> dict[str, list[float]]:
    """The weights of each regression, for model.json."""
    kinds: dict[str, list[Trial]] = defaultdict(list)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = Index(folder)
        index.add(*pages, model=model)
        for trial in trials(Key.of(index)):
            kinds[trial.kind].append(trial)
    fitted = {kind: fit(judged) for kind, judged in sorted(kinds.items())}
    for kind, weights in fitted.items():
        say(f"{kind}: mAP {mean_precision(kinds[kind], weights):.1%} over {len(kinds[kind])} queries")
    return {kind: weights.round(4).tolist() for kind, weights in fitted.items()}
