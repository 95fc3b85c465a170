"""Ground truth for calibration: the true text of some lines, force-aligned with their frames."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkgrep.language.text import words_of
from inkgrep.lines.line import FRAMES_A_LETTER, MARGIN, Line
from inkgrep.lines.tracing import trace_lines
from inkgrep.numeric.arrays import Flags, Integers, Points
from inkgrep.recognition.alignment import align, edges
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import UNLISTED, letter_costs
from inkgrep.recognition.transcript import Transcript
from inkgrep.scans.pages import read_grey
from inkgrep.scans.truth import read_truth
from inkgrep.search.matches import Matches

# With fewer frames to a letter than this, a forced alignment has no margin to be right.
FEWEST_FRAMES = 1.5


class LabelledSpan(NamedTuple):
    """Some frames of a line, and what they say."""

    line: int
    first: int
    last: int
    text: str
    """In the order of the frames."""


@dataclass(frozen=True)
class AlignedTruth:
    """Frames are counted within `arrays`."""

    arrays: PageArrays
    alphabet: Alphabet
    sets: Integers
    """For each page, the number of the collection that it belongs to."""
    text: str
    """Folded, with a space for each gap and around each line."""
    frames: Integers
    """(letter of the text, 2): the frames at which it starts and ends."""
    known: Integers
    """(line, 2), sorted: the spans of frames whose text is known."""

    @classmethod
    def aligned(
        cls, arrays: PageArrays, alphabet: Alphabet, sets: Integers, spans: Iterable[LabelledSpan]
    ) -> "AlignedTruth":
        """Spans that the alphabet cannot spell, or that are too short for their text, are left out."""
        lines = []
        for span in sorted(spans):
            text = " ".join(words_of(span.text))
            costs = letter_costs(Transcript(arrays, span.line, alphabet).posteriors, alphabet)
            costs = costs[span.first : span.last + 1].clip(max=UNLISTED)
            if text and set(text) <= alphabet.numbers.keys() and len(costs) > FEWEST_FRAMES * len(text):
                middles = align(costs, np.array([alphabet.numbers[letter] for letter in text]))
                frames = np.rint(edges(middles)).astype(int).clip(0, len(costs) - 1)
                lines.append((f" {text} ", frames + arrays.first_frames[span.line] + span.first))
        padded = [np.pad(frames, ((1, 1), (0, 0)), "edge") for _, frames in lines]
        known = np.array([(frames[0, 0], frames[-1, 1]) for frames in padded], int).reshape(-1, 2)
        text = "".join(text for text, _ in lines)
        return cls(arrays, alphabet, sets, text, np.concatenate([np.empty((0, 2), int), *padded]), known)

    @classmethod
    def of_scans(cls, arrays: PageArrays, alphabet: Alphabet, scans: Sequence[Path]) -> "AlignedTruth":
        """From the PAGE file beside each page's scan. The scans of one folder are a collection."""
        sets = np.unique([str(scan.parent) for scan in scans], return_inverse=True)[1]
        spans = (span for page, scan in enumerate(scans) for span in _labelled_spans(arrays, page, scan))
        return cls.aligned(arrays, alphabet, sets, spans)

    def places(self, pattern: str) -> Integers:
        """(place, 2): the frames of each occurrence of letters, where a space stands for a word's end."""
        starts = np.array([m.start() for m in re.finditer(f"(?={re.escape(pattern)})", self.text)], int)
        first, last = starts + pattern.startswith(" "), starts + len(pattern.rstrip()) - 1
        return np.column_stack([self.frames[first, 0], self.frames[last, 1]])

    def pages_of(self, places: Integers) -> Integers:
        return self.arrays.first_frames[self.arrays.first_lines].searchsorted(places[:, 0], "right") - 1

    def collection(self, places: Integers, own: int) -> tuple[Flags, Integers]:
        """The pages of the collection that holds one of `places`, and those of the places that are in it."""
        sets = self.sets[self.pages_of(places)]
        return self.sets == sets[own], places[sets == sets[own]]

    def judge(self, matches: Matches, places: Integers) -> tuple[Flags, Flags]:
        """Which matches lie where the text is known, and which of them lie on one of `places`."""
        middles = (matches["first"] + matches["last"]) // 2
        line = self.known[:, 0].searchsorted(middles, "right") - 1
        is_known = (line >= 0) & (middles <= self.known[line, 1])
        return is_known, ((places[:, 0] <= middles[:, None]) & (middles[:, None] <= places[:, 1])).any(axis=1)


def _labelled_spans(arrays: PageArrays, page: int, scan: Path) -> Iterator[LabelledSpan]:
    """For each true line that lies within one detected line, its frames there."""
    grey, margin = read_grey(scan), round(MARGIN * FRAMES_A_LETTER)
    truth = read_truth(scan.with_suffix(".xml"), grey.shape[::-1])
    detected = {
        line: _frame_middles(arrays.line(line), int(arrays.lines["frames"][line]))
        for line in range(*arrays.first_lines[page : page + 2])
    }
    for true, traced in zip(truth, trace_lines(grey, truth), strict=True):
        for line, middles in detected.items():
            distances = np.linalg.norm(middles[:, None] - traced.centre[[0, -1]], axis=2)
            first, last = distances.argmin(axis=0).tolist()
            if distances.min(axis=0).max() < traced.size and first < last:
                yield LabelledSpan(line, max(first - margin, 0), last + margin, true.text)
                break


def _frame_middles(line: Line, frames: int) -> Points:
    return line.to_page((np.arange(frames) + 0.5) / FRAMES_A_LETTER, 0)
