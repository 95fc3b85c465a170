"""An answer key: the true text of an index's pages, laid on its frames."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inkgrep.index import Index
from inkgrep.language.text import words_of
from inkgrep.lines.line import FRAMES_A_LETTER, MARGIN
from inkgrep.lines.tracing import trace_lines
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.recognition.posteriors import letter_costs
from inkgrep.recognition.selection import Selection, select
from inkgrep.recognition.transcript import Transcript
from inkgrep.scans.pages import read_grey
from inkgrep.scans.truth import read_truth
from inkgrep.search.matches import Matches
from inkgrep.search.text.viterbi import UNLISTED
from inkgrep.store.shard import Shard
from inkgrep.training.data.alignment import align, edges

# People mostly search the papers that a word belongs to. This share of trials searches all sets together.
ALL_SETS = 0.25


@dataclass(frozen=True)
class GroundTruth:
    """The true text of an index's pages, with the place of each letter among the frames."""

    shard: Shard
    text: str
    """Folded, with a space for each gap and around each line."""
    frames: Integers
    """(letter of the text, 2): the addresses at which it starts and ends."""
    known: Integers
    """(line, 2), sorted: the stretches of frames whose text is known."""
    sets: dict[int, str]
    """The name of each page's folder, by the page's id."""

    @classmethod
    def of(cls, index: Index) -> "GroundTruth":
        shard, lines = index.snapshot().shard, []
        slots = dict(shard.slots())
        for page in index.snapshot().pages():
            segment, number = slots[page.reading or 0]
            arrays, grey = shard.arrays[segment], read_grey(page.path)
            truth = read_truth(page.path.with_suffix(".xml"), grey.shape[::-1])
            traced = trace_lines(grey, truth)
            for true, line in zip(truth, traced, strict=True):
                text = " ".join(words_of(true.text))
                found = _under(shard, segment, range(*arrays.first_lines[number : number + 2]), line.centre, line.size)
                if found and text and set(text) <= shard.alphabet.numbers.keys():
                    own, first, last = found
                    costs = letter_costs(Transcript(arrays, own, shard.alphabet).posteriors, shard.alphabet)[
                        first : last + 1
                    ]
                    if len(costs) > 1.5 * len(text):
                        numbers = np.array([shard.alphabet.numbers[letter] for letter in text])
                        spans = np.rint(edges(align(costs.clip(max=UNLISTED), numbers))).astype(int).clip(0, len(costs))
                        lines.append((text, spans + shard.first_frame_id(segment, own) + first))
        lines.sort(key=lambda line: line[1][0, 0])
        frames = np.concatenate([np.pad(spans, ((1, 1), (0, 0)), "edge") for _, spans in lines])
        known = np.array([(spans[0, 0], spans[-1, 1]) for _, spans in lines])
        return cls(
            shard,
            "".join(f" {text} " for text, _ in lines),
            frames,
            known,
            {page.reading or 0: page.path.parent.name for page in index.snapshot().pages()},
        )

    def places(self, pattern: str) -> Integers:
        """(place, 2): the frames of each occurrence of letters, where a space stands for a word's end."""
        starts = np.array([m.start() for m in re.finditer(f"(?={re.escape(pattern)})", self.text)], int)
        first, last = starts + pattern.startswith(" "), starts + len(pattern.rstrip()) - 1
        return np.column_stack([self.frames[first, 0], self.frames[last, 1]])

    def judge(self, matches: Matches, places: Integers) -> tuple[Flags, Flags]:
        """Which spots lie where the text is known, and which of them lie on one of `places`."""
        middles = (matches["first"] + matches["last"]) // 2
        line = self.known[:, 0].searchsorted(middles, "right") - 1
        is_known = (line >= 0) & (middles <= self.known[line, 1])
        return is_known, ((places[:, 0] <= middles[:, None]) & (middles[:, None] <= places[:, 1])).any(axis=1)

    def scope(self, rng: Generator, places: Integers, own: int) -> tuple[Shard, Integers]:
        """The pages to search for something that was seen at one of `places`, and the places on those."""
        sets = np.array([self.sets[id] for id in self.shard.locate(places[:, 0]).reading.tolist()])
        if rng.random() < ALL_SETS:
            return self.shard, places
        return self.shard.only(np.array([id for id, name in self.sets.items() if name == sets[own]])), places[
            sets == sets[own]
        ]

    def selection(self, place: Integers) -> Selection | None:
        """What a reader gets who draws a box around `place`."""
        where = self.shard.locate(place[:1])
        segment, frame = int(where.segment[0]), int(where.frame[0])
        page = self.shard.arrays[segment].page(int(where.page[0]))
        line = Transcript(self.shard.arrays[segment], int(where.line[0]), self.shard.alphabet)
        box = line.box(frame, frame + int(place[1] - place[0]), page.size(0))
        return select(page, box, self.shard.alphabet)


def _under(
    shard: Shard, segment: int, lines: range, centre: NDArray[np.float32], size: float
) -> tuple[int, int, int] | None:
    """The found line that holds the whole of a true one, with the first and last frame of it."""
    arrays = shard.arrays[segment]
    for number in lines:
        along = (np.arange(arrays.lines["frames"][number]) + 0.5) / FRAMES_A_LETTER
        distances = np.linalg.norm(arrays.line(number).to_page(along, 0)[:, None] - centre[[0, -1]], axis=2)
        first, last = distances.argmin(axis=0).tolist()
        if distances.min(axis=0).max() < size and first < last:
            room = round(MARGIN * FRAMES_A_LETTER)
            return number, max(first - room, 0), last + room
    return None
