"""From a box on a page to the frames under it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkgrep.numeric.boxes import Box
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.transcript import Transcript

# Frames by which a selection may miss a word's outer marks and still be that word.
TIGHT = 1
# A loose selection may take in this many frames of a neighbouring word without meaning it.
LOOSE = 4
# A selection of no more than this share of a short word's ink means one of its letters.
LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Selection:
    """A span of frames on one line of a page."""

    page: PageArrays
    line: int
    transcript: Transcript
    first: int
    last: int
    is_whole: bool
    """Whether it is whole words, and not letters within a word."""
    is_on_page: bool = True
    """Otherwise `page` is a reading of the selected picture alone."""

    @property
    def marks(self) -> list[int]:
        """The frames of its letters; its middle, if none was read."""
        return [mark for mark in self.transcript.marks if self.first <= mark <= self.last] or [
            (self.first + self.last) // 2
        ]


def select(
    page: PageArrays, box: Box, alphabet: Alphabet, transcribe: Callable[[int], Transcript] | None = None
) -> Selection | None:
    """What `box` means on a page, snapped to whole words where it nearly is some. None if it meets no line.

    `transcribe` gives a line's decoded text. Without it, lines are read greedily.
    """
    if (under := frames_under(page, box, alphabet)) is None:
        return None
    line, first, last = under
    transcript = transcribe(line) if transcribe else Transcript(page, line, alphabet)
    words = [word for word in transcript.words() if word[0] <= last + TIGHT and word[1] >= first - TIGHT]
    held = [word for word in words if word[0] >= first - TIGHT and word[1] <= last + TIGHT]
    cut = [min(word[1], last) - max(word[0], first) for word in words if word not in held]
    # A word that the box cuts is left out if the box has little of it, compared with the words that it holds whole.
    if held and all(part < min(LOOSE, (held[-1][1] - held[0][0]) / 2) for part in cut):
        start, end = transcript.ink(held[0][0], held[-1][1])
        if last + 1 - first > LEAST_SHARE * (end - start):
            return Selection(page, line, transcript, max(round(start), 0), min(round(end), len(transcript)) - 1, True)
    return Selection(page, line, transcript, first, last, False)


def frames_under(page: PageArrays, box: Box, alphabet: Alphabet) -> tuple[int, int, int] | None:
    """The line that runs most squarely through `box`, with its first and last frame in there."""
    if not len(page.lines):
        return None
    half = np.array(box[2:]) / 2
    middle, reach = np.array(box[:2]) + half, half + 2 * page.lines["size"][:, None]
    low, high = (bound.reduceat(page.points, page.first_points[:-1]) for bound in (np.minimum, np.maximum))
    best, most = None, 0.0
    for number in np.flatnonzero(((low < middle + reach) & (high > middle - reach)).all(axis=1)).tolist():
        line, frames = page.line(number), page.lines["frames"][number]
        offsets = line.to_page(alphabet.along(np.arange(frames) + 0.5, frames), 0) - middle
        inside = np.flatnonzero((abs(offsets) <= np.maximum(half, line.size / 4)).all(axis=1))
        score = len(inside) * line.size / (1 + (np.hypot(*offsets.T).min() / line.size) ** 2)
        if score > most:
            best, most = (number, int(inside[0]), int(inside[-1])), score
    return best
