"""One line's transcript, and where its words lie on the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from inkgrep.language.text import compose, is_mark
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.numeric.arrays import Floats, Points
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.page_arrays import EXTENT_UNIT, PageArrays
from inkgrep.recognition.posteriors import Posteriors, best_symbols, is_first, symbol_of

# A letter's mark is its CTC spike, which lasts about one frame. Its ink lies within this many frames of it.
INK_REACH = 5
# Of a letter with no neighbour, the half that is taken to lie on either side of its mark, in frames.
HALF_LETTER = 2.0
# In letter widths: boxes clear the ink by PADDING, and are never thinner than small letters.
PADDING, HALF_BODY = 0.15, 0.45
# In letter widths, how far above the middle of a line its tall letters reach.
ASCENT = 1.3

_LOW_BITS = bytes(byte & 15 for byte in range(256))


@dataclass(frozen=True)
class Word:
    """What stands between two spaces of a transcript, with its punctuation."""

    text: str
    box: Box
    anchors: tuple[tuple[float, float], ...]
    """Three points on the page: the left end of its baseline, the right end, and the top of its left edge."""
    confidence: float
    """The probability that its letters are right."""
    alternatives: tuple[tuple[str, float], ...] = ()
    """What else it may say, with probabilities, likeliest first."""


@dataclass(frozen=True)
class Correction:
    """Symbols that replace all that was read in the frames from `first` to `last` of a line."""

    first: int
    last: int
    frames: Sequence[int]
    """Of each symbol. Several share a frame if the text is longer than the writing, as when it expands it."""
    symbols: Sequence[str]
    letters: Sequence[int]
    """What each symbol is to a search."""
    runs_on: bool = False
    """Whether it reaches the line's end with a word that may go on in the next."""

    @property
    def text(self) -> str:
        """In the order of the frames."""
        return compose("".join(self.symbols)).strip()


class Transcript:
    """A line's symbols at their frames. Spans are a first and a last frame, counted from the start of the line."""

    def __init__(
        self,
        arrays: PageArrays,
        line: int,
        alphabet: Alphabet,
        corrections: Sequence[Correction] = (),
        decode: "Callable[[Transcript], Iterable[Correction]] | None" = None,
    ) -> None:
        """`decode` gives a language model's edits to the greedy reading, which readers' corrections then follow."""
        self.line, self._alphabet, self._corrections = arrays.line(line), alphabet, corrections
        self.posteriors: Posteriors = arrays.posteriors[arrays.first_entries[line] : arrays.first_entries[line + 1]]
        self._extents = arrays.extents[arrays.first_frames[line] : arrays.first_frames[line + 1]].tobytes()
        symbols = symbol_of(self.posteriors.compress(is_first(self.posteriors)))
        letters, emitting = alphabet.letter_of.take(symbols), emitting_frames(symbols)
        self.starts: list[int] = emitting.tolist()
        """The frame of each symbol of `spelling`."""
        self.spelling = [alphabet.symbols[symbol] for symbol in symbols.take(emitting).tolist()]
        for edit in (*(decode(self) if decode else ()), *corrections):
            own = slice(bisect_left(self.starts, edit.first), bisect_right(self.starts, edit.last))
            self.starts[own], self.spelling[own] = edit.frames, edit.symbols
            letters[edit.first : edit.last + 1] = BLANK
            for frame, letter in zip(edit.frames, edit.letters, strict=True):
                letters[frame] = max(letters[frame], letter)
        self.frame_letters = letters
        """What each frame is to a search."""
        self.gaps: list[int] = (letters == GAP).nonzero()[0].tolist()
        """The frames of its spaces and punctuation."""
        self.marks: list[int] = (letters > GAP).nonzero()[0].tolist()
        """The frames at which the letters and digits are emitted."""

    @cached_property
    def neg_log_probs(self) -> Floats:
        """Of each frame's likeliest letter. They are 0 where a reader has corrected it."""
        neg_log_probs = best_symbols(self.posteriors)[1]
        for correction in self._corrections:
            neg_log_probs[correction.first : correction.last + 1] = 0
        return neg_log_probs

    def is_settled(self, first: int, last: int) -> bool:
        """Whether a reader has said what all the letters of a span are."""
        if not self._corrections:
            return False
        marks = self.marks[bisect_left(self.marks, first) : bisect_right(self.marks, last)] or [first]
        return all(any(each.first <= mark <= each.last for each in self._corrections) for mark in marks)

    def __len__(self) -> int:
        return len(self._extents)

    @cached_property
    def text(self) -> str:
        return self.spelt(0, len(self))

    def spelt(self, first: int, last: int) -> str:
        """The text of a span, with any accents that follow its last letter."""
        start, end = bisect_left(self.starts, first), bisect_right(self.starts, last)
        while end < len(self.starts) and is_mark(self.spelling[end][0]):
            end += 1
        return self._composed(self.spelling[start:end])

    def _composed(self, symbols: Sequence[str]) -> str:
        return self._alphabet.reordered(" ".join(compose("".join(symbols)).split()))

    def around(self, first: int, last: int) -> tuple[str, str, str]:
        """The line's text in three parts, of which the middle one is the span's."""
        middle, before = self.spelt(first, last), self.spelt(0, first - 1)
        start = max(self.text.find(middle, len(before)), 0)
        return self.text[:start], middle, self.text[start + len(middle) :]

    def words(self) -> list[tuple[int, int]]:
        """The span of each word, from its first letter to its last."""
        runs = (list(marks) for _, marks in groupby(self.marks, lambda mark: bisect_left(self.gaps, mark)))
        return [(marks[0], marks[-1]) for marks in runs]

    @cached_property
    def spaced(self) -> list[tuple[str, list[int]]]:
        """What stands between the spaces, each with the frames of its symbols."""
        spaced = []
        for is_space, group in groupby(zip(self.starts, self.spelling, strict=True), lambda pair: pair[1] == " "):
            frames, symbols = zip(*group, strict=True)
            if not is_space and (text := self._composed(symbols)):
                spaced.append((text, list(frames)))
        return spaced

    def tokens(self, page_size: tuple[int, int]) -> list[tuple[Word, tuple[int, int]]]:
        """A `Word` for each of `spaced`, with its span. Its confidence is just the mean probability of its symbols."""
        if not (spaced := self.spaced):
            return []
        edges = [self.ink(frames[0], frames[-1]) for _, frames in spaced]
        ends = np.sort(self._alphabet.along(edges, len(self)))
        anchors = self.line.to_page(ends[:, [0, 1, 0]], [HALF_BODY, HALF_BODY, -ASCENT]).tolist()
        probabilities, tokens = np.exp(-self.neg_log_probs).tolist(), []
        for (text, frames), corners, own in zip(spaced, self._corners(edges), anchors, strict=True):
            confidence = sum(probabilities[frame] for frame in frames) / len(frames)
            word = Word(text, box_around(corners, page_size), tuple(map(tuple, own)), confidence)
            tokens.append((word, (frames[0], frames[-1])))
        return tokens

    def word(self, first: int, last: int) -> tuple[int, int]:
        """A span widened to the first and last letters of the words that it touches."""
        before, after = self._between(self.gaps, first, last)
        inside = self.marks[bisect_right(self.marks, before) : bisect_left(self.marks, after)]
        return min([first, *inside[:1]]), max([last, *inside[-1:]])

    def _between(self, frames: list[int], first: int, last: int) -> tuple[int, int]:
        """The nearest of `frames` outside the span on each side, or else the frames beyond the line."""
        before, after = bisect_left(frames, first), bisect_right(frames, last)
        return frames[before - 1] if before else -1, frames[after] if after < len(frames) else len(self)

    def ink(self, first: int, last: int) -> tuple[float, float]:
        """The edges, in frames, of the ink of a span of whole words."""
        gaps, marks = self._between(self.gaps, first, last), self._between(self.marks, first, last)
        start = max(first - INK_REACH, gaps[0] + 1, (marks[0] + first + 1) // 2 if marks[0] >= 0 else 0)
        end = min(last + INK_REACH, gaps[1] - 1, (marks[1] + last) // 2 if marks[1] < len(self) else len(self))
        inked = [frame for frame in range(start, end + 1) if self._extents[frame]] or [first, last]
        padding = PADDING * FRAMES_A_LETTER
        return min(inked[0], first) - padding, max(inked[-1], last) + 1 + padding

    def letters(self, first: int, last: int) -> tuple[float, float]:
        """The edges, in frames, of some letters within a word: halfway to their neighbours."""
        # A mark in the very next frame is more of the same letter.
        before, after = self._between(self.marks, first - 1, last + 1)
        return first + 0.5 - min((first - before) / 2, HALF_LETTER), last + 0.5 + min((after - last) / 2, HALF_LETTER)

    def corners(self, start: float, end: float) -> Floats:
        """(corner, 2): points on the page that enclose the line's ink between two edges."""
        corners: Floats = self._corners([(start, end)])[0]
        return corners

    def _corners(self, edges: Sequence[tuple[float, float]]) -> Floats:
        """The same for several pairs of edges, as (pair, corner, 2)."""
        places, depths = [], []
        for start, end in edges:
            extents = self._extents[max(0, int(start)) : int(end) + 1] or b"\0"
            up = max(HALF_BODY, EXTENT_UNIT * (max(extents) >> 4)) + PADDING
            down = max(HALF_BODY, EXTENT_UNIT * max(extents.translate(_LOW_BITS))) + PADDING
            places.append([start, (start + end) / 2, end] * 2)
            depths.append([-up] * 3 + [down] * 3)
        return self.line.to_page(self._alphabet.along(places, len(self)), depths)

    def box(self, start: float, end: float, page_size: tuple[int, int]) -> Box:
        """Of the ink between two edges."""
        return box_around(self.corners(start, end), page_size)


def box_around(points: Points, page_size: tuple[int, int]) -> Box:
    """The box that encloses some points, as far as they lie on the page. It is never empty."""
    xs, ys = points.T.tolist()
    width, height = page_size
    left, top = min(max(round(min(xs)), 0), width - 1), min(max(round(min(ys)), 0), height - 1)
    return left, top, max(min(round(max(xs)), width) - left, 1), max(min(round(max(ys)), height) - top, 1)
