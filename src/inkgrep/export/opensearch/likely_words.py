"""A probabilistic index of a page: for each written word, all that it is likely to say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from inkgrep.language.text import words_of
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.hyphenation import line_ends
from inkgrep.recognition.page_decoder import DecodedWord, PageDecoder
from inkgrep.recognition.transcript import Transcript
from inkgrep.recognition.word_confidence import Judgement, judge
from inkgrep.store.annotations import Verdict
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot, StaleSnapshotError

# A word has at most so many other readings, each with at least this probability. More find more in a hard
# hand, but time and size grow in proportion.
ALTERNATIVES, LEAST_PROBABILITY = 31, 1e-4
# The probability that two words are really one, if the word list has that one. Otherwise it is LEAST_PROBABILITY.
WRONGLY_SPLIT = 0.03


@dataclass(frozen=True)
class LikelyWord:
    line: int
    """Within the page, from 0."""
    text: str
    boxes: list[Box]
    """One for each line that it lies on."""
    readings: dict[str, float]
    """Folded words with their probabilities. The writing may be two words, so they can add up to more than 1."""


class LikelyWords:
    """What people have transcribed or corrected is certain, and a reading that they have rejected is left out."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._rejected: dict[int | None, list[tuple[Verdict, str]]] = defaultdict(list)
        for verdict in snapshot.annotations.verdicts:
            if verdict.note.kind == "rejected" and len(asked := words_of(verdict.note.query, also="*?/~")) == 1:
                self._rejected[verdict.note.page.reading].append((verdict, asked[0]))

    def of(self, record: PageRecord) -> tuple[list[str], list[LikelyWord]]:
        """The best reading of each line of a page, and its words in reading order."""
        shard, annotations = self._snapshot.shard, self._snapshot.annotations
        if (slot := shard.find(record.reading)) is None:
            raise StaleSnapshotError
        if not (numbers := shard.lines(slot)):
            return [], []
        decoder = self._snapshot.texts.page(slot).decoder
        lines = [annotations.transcript(slot.segment, n) for n in numbers]
        start = shard.first_frame_id(slot.segment, numbers.start)
        rejected = [(range(v.first - start, v.last - start + 1), word) for v, word in self._rejected[record.reading]]
        found = [*_settled_words(decoder, lines), *_decoded_words(decoder, lines, rejected)]
        found.sort(key=lambda pair: (pair[1].line, pair[0]))
        return [line.text for line in lines], [word for _, word in found]


def _settled_words(decoder: PageDecoder, lines: Sequence[Transcript]) -> Iterator[tuple[int, LikelyWord]]:
    """Each with its first frame in its line. The start of a broken word also reads as the whole."""
    ends = line_ends([line.text for line in lines], decoder.language)
    for number, line in enumerate(lines):
        for span in (spans := line.words()):
            if line.is_settled(*span):
                text, whole = line.spelt(*span), ends[number].begun if span == spans[-1] else ""
                readings = dict.fromkeys(words_of(f"{text} {whole}"), 1.0)
                yield span[0], LikelyWord(number, text, [line.box(*line.ink(*span), decoder.page.size(0))], readings)


def _decoded_words(
    decoder: PageDecoder, lines: Sequence[Transcript], rejected: Sequence[tuple[range, str]]
) -> Iterator[tuple[int, LikelyWord]]:
    """Likewise, for all that nobody has settled. `rejected` has frames of the page, and what they do not say."""
    words = decoder.words()
    judgements = judge(decoder, words, ALTERNATIVES, LEAST_PROBABILITY)
    parts = [_parts(decoder, word) for word in words]
    for k, (word, own) in enumerate(zip(words, parts, strict=True)):
        if all(lines[line].is_settled(first, last) for line, first, last in own):
            continue
        readings = _readings(decoder, word, judgements[k])
        if k + 1 < len(words) and parts[k + 1][0][0] == own[-1][0]:
            readings = _joined(decoder, word, words[k + 1]) | readings
        middle = word.frames[len(word.frames) // 2]
        denied = {reading for frames, reading in rejected if middle in frames}
        readings = {reading: probability for reading, probability in readings.items() if reading not in denied}
        text = "".join(lines[line].spelt(*span) for line, *span in own)
        boxes = [lines[line].box(*lines[line].ink(*span), decoder.page.size(0)) for line, *span in own]
        yield own[0][1], LikelyWord(own[0][0], text, boxes, readings)


def _parts(decoder: PageDecoder, word: DecodedWord) -> list[tuple[int, int, int]]:
    """For each line that the word lies on, the line's number and the word's first and last frame in it."""
    starts = decoder.page.first_frames
    parts = []
    for line, group in groupby(word.frames, lambda frame: int(starts.searchsorted(frame, "right")) - 1):
        frames = [frame - int(starts[line]) for frame in group]
        parts.append((line, frames[0], frames[-1]))
    return parts


def _readings(decoder: PageDecoder, word: DecodedWord, judgement: Judgement) -> dict[str, float]:
    """The n-best list of the beam search. A hypothesis with a space in it counts for both its words."""
    readings = defaultdict(float, {word.letters: max(judgement.confidence, LEAST_PROBABILITY)})
    for hypothesis, probability in judgement.alternatives:
        for reading in dict.fromkeys(decoder.spelt(hypothesis.labels).split()):
            readings[reading] = min(readings[reading] + probability, 1)
    return readings


def _joined(decoder: PageDecoder, word: DecodedWord, following: DecodedWord) -> dict[str, float]:
    """A word is decoded between its gaps, so its n-best list cannot undo a gap that was read by mistake."""
    if not (text := decoder.spelt(labels := word.labels + following.labels)).isalpha():
        return {}
    return {
        text: WRONGLY_SPLIT if decoder.language and decoder.model.lexicon.words.has_word(labels) else LEAST_PROBABILITY
    }
