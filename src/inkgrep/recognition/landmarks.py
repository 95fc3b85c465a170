"""Recognising a page in another scan of it, by registering the words of the two readings.

Letter trigrams serve as keypoints, and RANSAC fits the transform. This needs no old pixels, and works in a
script that the model cannot read too, since the same ink is mostly misread in the same way.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from rapidfuzz.distance import Indel

from inkgrep.language.text import fold
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.numeric.arrays import Flags, Floats, Integers, Points
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.transcript import Transcript

# A trigram that recurs more often on a page gives mostly false correspondences.
MOST_REPEATS = 4
FEWEST_INLIERS = 4
# In letter widths: how far a trigram may lie from where the transform puts it.
TOLERANCE = 1.0
# For words from each confidence up, the share of their trigrams that must agree. Two scans of one page give about
# 30%, 70% and 95%. The bands are tested apart, since two pages of one form agree in their print, but not in the rest.
CONFIDENCE_BANDS, LEAST_AGREEMENTS, FEWEST_IN_BAND = (0.0, 0.75, 0.9), (0.12, 0.35, 0.55), 20
# A contradiction is two confident words of some length in one place that share less than half their letters.
CONFIDENT, LONG_WORD, SIMILAR, MOST_CONTRADICTED = 0.9, 4, 0.5, 0.02
# The fit is affine only if that has this many times the inliers of a similarity transform.
AFFINE_GAIN = 1.5
RANSAC = {"maxIters": 5000, "confidence": 0.999}
# Beyond this, a fitted change of scale is a coincidence.
LARGEST_SCALE = 20


@dataclass(frozen=True)
class Landmarks:
    """The words of a page's greedy transcript, and where they lie."""

    size: tuple[int, int]
    words: list[str]
    """Folded."""
    ends: Points
    """(word, 2, 2): the middles of its first and last letters."""
    confidences: Floats
    """Of each word, the mean probability of a letter."""

    @classmethod
    def of(cls, page: PageArrays, alphabet: Alphabet) -> "Landmarks":
        words, confidences = [], []
        ends: list[Points] = [np.empty((0, 2, 2))]
        for line in (Transcript(page, number, alphabet) for number in range(len(page.lines))):
            if spans := line.words():
                words += [fold(line.spelt(*span)) for span in spans]
                confidences += [_confidence(line, *span) for span in spans]
                ends.append(line.line.to_page(alphabet.along(np.add(spans, 0.5), len(line)), 0))
        return cls(page.size(0), words, np.concatenate(ends), np.array(confidences))

    def to_json(self) -> str:
        rows = zip(self.words, self.ends.reshape(-1, 4).round().astype(int).tolist(), self.confidences, strict=True)
        words = [[word, *ends, round(float(confidence), 2)] for word, ends, confidence in rows]
        return json.dumps({"size": self.size, "words": words}, separators=(",", ":"), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Landmarks":
        fields = json.loads(text)
        table = np.array([row[1:] for row in fields["words"]], float).reshape(-1, 5)
        return cls(
            tuple(fields["size"]), [row[0] for row in fields["words"]], table[:, :4].reshape(-1, 2, 2), table[:, 4]
        )

    def keypoints(self, chosen: Flags) -> Iterator[tuple[str, Points]]:
        """Each trigram of some words, with the place of its middle letter."""
        for word, (start, end) in compress(zip(self.words, self.ends, strict=True), chosen):
            for k in range(1, len(word) - 1):
                yield word[k - 1 : k + 2], start + (end - start) * k / (len(word) - 1)

    @cached_property
    def trigrams(self) -> dict[str, list[Points]]:
        places = defaultdict(list)
        for trigram, place in self.keypoints(np.ones(len(self.words), bool)):
            places[trigram].append(place)
        return dict(places)

    @cached_property
    def letter_width(self) -> float:
        steps = sum(max(len(word) - 1, 0) for word in self.words)
        return float(np.linalg.norm(self.ends[:, 1] - self.ends[:, 0], axis=1).sum() / max(steps, 1))

    def holds(self, points: Points) -> Flags:
        """Which of some points lie on the page."""
        return np.asarray(((points >= 0) & (points <= self.size)).all(axis=-1))


def _confidence(line: Transcript, first: int, last: int) -> float:
    """The geometric mean probability of a word's letters."""
    letters = max((last - first) / FRAMES_A_LETTER, 1)
    return math.exp(-line.neg_log_probs[first : last + 1].sum() / letters)


@dataclass(frozen=True)
class Registration:
    """How one scan of a page lies on another."""

    old: Landmarks
    new: Landmarks
    matrix: Floats
    """(2, 3): the affine transform from the old scan's pixels to the new one's."""

    def apply(self, points: Points) -> Points:
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]

    def carry(self, box: Box) -> Box | None:
        """The box around the same ink. None if that has been cropped away, or replaced."""
        half = np.divide(box[2:], 2)
        middle = self.apply(old_middle := box[:2] + half)
        # A box keeps its proportions under a slight rotation, and swaps its sides under a quarter turn.
        sides = np.linalg.norm(self.matrix[:, :2], axis=0) * box[2:]
        if abs(self.matrix[1, 0]) > abs(self.matrix[0, 0]):
            sides = sides[::-1]
        is_under = (abs(self.old.ends.mean(axis=1) - old_middle) <= half).all(axis=1)
        if not self.new.holds(middle) or (self.contradicted[0] & is_under).any():
            return None
        low, high = (np.rint(middle + way * sides / 2).clip(0, self.new.size).astype(int) for way in (-1, 1))
        (x, y), (width, height) = low.tolist(), (high - low).clip(1).tolist()
        return x, y, width, height

    @cached_property
    def contradicted(self) -> tuple[Flags, Flags]:
        """Which old words a new one contradicts, and which could have been contradicted."""
        old, new = self.old, self.new
        is_wrong, is_checked = np.zeros((2, len(old.words)), bool)
        middles, theirs = self.apply(old.ends.mean(axis=1)), _reliable_words(new)
        for k in _reliable_words(old).tolist() if len(theirs) else ():
            distances = np.linalg.norm(new.ends[theirs].mean(axis=1) - middles[k], axis=1)
            if distances.min() < TOLERANCE * new.letter_width:
                is_checked[k] = True
                is_wrong[k] = Indel.normalized_similarity(old.words[k], new.words[theirs[distances.argmin()]]) < SIMILAR
        return is_wrong, is_checked

    def agreement(self, chosen: Flags) -> tuple[int, int]:
        """Of the trigrams of some old words, how many the new scan has in the same place, and how many it shows."""
        tolerance, agreeing, shown = TOLERANCE * self.new.letter_width, 0, 0
        for trigram, place in self.old.keypoints(chosen):
            moved = self.apply(place)
            shown += bool(self.new.holds(moved))
            agreeing += any(math.dist(moved, other) < tolerance for other in self.new.trigrams.get(trigram, ()))
        return agreeing, shown


def _reliable_words(landmarks: Landmarks) -> Integers:
    """The numbers of the words that are long and confident enough to contradict another."""
    return np.flatnonzero((landmarks.confidences >= CONFIDENT) & [len(word) >= LONG_WORD for word in landmarks.words])


def register(old: Landmarks, new: Landmarks) -> Registration | None:
    """None unless both show the same page, or overlapping parts of it."""
    pairs = [
        (a, b)
        for trigram, places in old.trigrams.items()
        if len(places) * len(theirs := new.trigrams.get(trigram, ())) <= MOST_REPEATS
        for a in places
        for b in theirs
    ]
    # The picture of one short word has fewer trigrams than is otherwise asked for.
    fewest = min(FEWEST_INLIERS, max(len(old.trigrams), 2))
    matrix = _fit(np.array(pairs, np.float32), TOLERANCE * new.letter_width, fewest) if len(pairs) >= fewest else None
    if matrix is None:
        return None
    found = Registration(old, new, matrix)
    bands = np.digitize(old.confidences, CONFIDENCE_BANDS) - 1
    agreeing, shown = np.array([found.agreement(bands == band) for band in range(len(CONFIDENCE_BANDS))]).T
    surplus = agreeing - shown * LEAST_AGREEMENTS
    wrong, checked = (flags.sum() for flags in found.contradicted)
    is_same = surplus.sum() > 0 and (surplus[shown >= FEWEST_IN_BAND] >= 0).all()
    return found if is_same and wrong <= MOST_CONTRADICTED * checked else None


def _fit(pairs: Points, tolerance: float, fewest: int) -> Floats | None:
    """The transform that takes the most of (pair, 2, 2) from their first point to their second."""
    import cv2  # Searching never pays for loading it.

    sources, targets = pairs.transpose(1, 0, 2).copy()
    matrix, inliers = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=tolerance, **RANSAC)
    if matrix is None or inliers.sum() < fewest:
        return None
    # Stretching along one axis takes a full affine transform, which one line of writing does not determine.
    if AFFINE_GAIN * inliers.sum() + fewest < len(pairs):
        stretched, more = cv2.estimateAffine2D(sources, targets, ransacReprojThreshold=tolerance, **RANSAC)
        if stretched is not None and more.sum() > AFFINE_GAIN * inliers.sum() + fewest:
            matrix = stretched
    largest, smallest = np.linalg.svd(matrix[:, :2], compute_uv=False)
    return matrix if smallest > 1 / LARGEST_SCALE and largest < LARGEST_SCALE else None
