"""Decoded text against its transcription: which words are right, and where three letters were misread."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.language.text import words_of
from inkgrep.numeric.arrays import Flags
from inkgrep.numeric.boxes import Box
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.transcript import Transcript

TRIGRAM = 3


class Trigram(NamedTuple):
    """Three letters on a page, such as a reader might ask the assistant about."""

    box: Box
    letters: str
    """What they truly are."""
    is_misread: bool


def true_words(truth: GroundTruth, words: Sequence[str], boxes: Sequence[Box]) -> list[str | None]:
    """For each folded word of a page, the true one that it aligns with. It is "" if none, and None if unknown."""
    found: list[str | None] = [None] * len(words)
    by_line = defaultdict(list)
    for number in np.argsort([box[0] for box in boxes]).tolist():
        by_line[truth.line_at(boxes[number])].append(number)
    for line, own in by_line.items():
        if line is None:
            continue
        wanted = words_of(truth.lines[line].text)
        for edit in Levenshtein.opcodes([words[number] for number in own], wanted):
            aligned = iter(wanted[edit.dest_start : edit.dest_end])
            for number in own[edit.src_start : edit.src_end]:
                true = next(aligned, "")
                found[number] = None if {true, words[number]} & truth.halves[line] else true
    return found


def judged(truth: GroundTruth, words: Sequence[str], boxes: Sequence[Box]) -> tuple[Flags, Flags]:
    """Which words can be judged, and which are right."""
    true = true_words(truth, words, boxes)
    return np.array([each is not None for each in true], bool), np.array(words, object) == np.array(true, object)


def trigrams(truth: GroundTruth, page: PageArrays, alphabet: Alphabet) -> Iterator[Trigram]:
    """One from each word whose greedy transcript has its true length and at least half its letters right.

    A misread word gives the letters around its first mistake, and any other some arbitrary ones.
    """
    lines = [Transcript(page, line, alphabet) for line in range(len(page.lines))]
    spans = [(line, span) for line in lines for span in line.words()]
    words = ["".join(words_of(line.spelt(*span))) for line, span in spans]
    boxes = [line.box(*line.ink(*span), page.size(0)) for line, span in spans]
    for (line, (first, last)), word, true in zip(spans, words, true_words(truth, words, boxes), strict=True):
        frames = [
            f for f, symbol in zip(line.starts, line.spelling, strict=True) if first <= f <= last and words_of(symbol)
        ]
        if true and len(true) == len(word) == len(frames) > TRIGRAM and true.isalpha():
            wrong = [k for k in range(len(word)) if word[k] != true[k]]
            if len(wrong) <= len(word) / 2:
                start = min(max(wrong[0] - 1 if wrong else first % len(word), 0), len(word) - TRIGRAM)
                edges = line.letters(frames[start], frames[start + TRIGRAM - 1])
                yield Trigram(line.box(*edges, page.size(0)), true[start : start + TRIGRAM], bool(wrong))
