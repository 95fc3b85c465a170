"""What a transcribed page says, and where: hits and recognised text are judged against it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from inkgrep.language.text import HYPHENS, words_of
from inkgrep.lines.tracing import outlined
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.transcript import Word
from inkgrep.scans.truth import TrueLine

_BROKEN = re.compile(rf"\w[{re.escape(''.join(HYPHENS))}]$")
# A box is on a line if its middle is outside the outline by less than this share of its shorter side.
SLACK = 0.25


@dataclass(frozen=True)
class GroundTruth:
    lines: list[TrueLine]
    words: list[set[str]]
    """The whole words of each line, folded."""
    halves: list[set[str]]
    """For each line, its parts of hyphenated words and those words whole. They count neither as right nor as wrong."""

    @classmethod
    def of(cls, truth: Sequence[TrueLine], page_height: int) -> "GroundTruth":
        words = [words_of(line.text) for line in truth]
        halves: list[set[str]] = [set() for _ in truth]
        for k, (own, following) in enumerate(pairwise(words)):
            if own and following and _BROKEN.search(truth[k].text):
                head, tail = own.pop(), following.pop(0)
                halves[k] |= {head, head + tail}
                halves[k + 1] |= {tail, head + tail}
        return cls(outlined(truth, page_height), [set(own) for own in words], halves)

    def line_at(self, box: Box) -> int | None:
        """The line under the middle of a box, if it has a text. Of the rest of the page nothing is known."""
        middle, slack = np.array([box[0] + box[2] / 2, box[1] + box[3] / 2]), SLACK * min(box[2:])
        depths = [cv2.pointPolygonTest(line.outline, middle.tolist(), True) for line in self.lines]
        best = int(np.argmax(depths))
        return best if depths[best] > -slack and self.lines[best].text else None

    def letter_errors(self, read: Sequence[Word]) -> tuple[int, int]:
        """The edit distance between the recognised words and the transcription, and the transcription's length."""
        texts: list[list[str]] = [[] for _ in self.lines]
        for word in read:
            if (line := self.line_at(word.box)) is not None:
                texts[line] += words_of(word.text)
        pairs = [(" ".join(own), " ".join(words_of(line.text))) for own, line in zip(texts, self.lines, strict=True)]
        return sum(Levenshtein.distance(*pair) for pair in pairs), sum(len(true) for _, true in pairs)
