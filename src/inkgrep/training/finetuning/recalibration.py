"""A fine-tuned model's text scores and recall estimate, refitted on the lines that its training held out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from inkgrep.lines.line import MARGIN, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.model import Model
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.recogniser import Recogniser
from inkgrep.training.calibration.aligned_truth import AlignedTruth, LabelledSpan
from inkgrep.training.calibration.regression import by_kind, rescaled
from inkgrep.training.calibration.text import bigram_counts, recall_trials, text_trials
from inkgrep.training.data.augment import OVERSIZED_HEIGHT, OVERSIZED_LETTER_WIDTH
from inkgrep.training.data.sampler import Strip

# Queries of each kind: enough to fit a shift and a scale, in a few seconds.
QUERIES = 400
# Held-out lines are stacked into pages of this many, since a page's confidence is one of the features.
LINES_A_PAGE = 25


def with_own_bigrams(start: Model, strips: Sequence[Strip], alphabet: Alphabet) -> dict[str, int]:
    """The bigram counts of `start`, with those of some lines added."""
    return dict(sorted((Counter(start.config["bigrams"]) + bigram_counts(_texts(strips, alphabet))).items()))


def recalibrated(model: Model, held_out: Sequence[Strip], learnt: Sequence[Strip]) -> dict[str, Any]:
    """The calibration of `model` after Platt scaling. Searches by picture keep theirs."""
    alphabet, calibration = Alphabet.of(model), dict(model.config["calibration"])
    recogniser = Recogniser(model)
    arrays = PageArrays.join([recogniser.read_as_given(*_stacked(page)) for page in _pages(held_out)])
    frames, texts = arrays.lines["frames"].tolist(), _texts(held_out, alphabet)
    spans = (LabelledSpan(line, 0, frames[line] - 1, text) for line, text in enumerate(texts))
    truth = AlignedTruth.aligned(arrays, alphabet, np.zeros(len(arrays.pages), int), spans)
    if truth.text:
        for kind, trials in by_kind(text_trials(truth, _texts(learnt, alphabet), QUERIES)).items():
            calibration[kind] = rescaled(trials, calibration[kind])
        if pages := recall_trials(truth, calibration):
            calibration["recall"] = rescaled(pages, calibration["recall"])
    return calibration


def _texts(strips: Sequence[Strip], alphabet: Alphabet) -> list[str]:
    """In the order of the frames."""
    return [strip.symbols[alphabet.way] for strip in strips]


def _pages(strips: Sequence[Strip]) -> Iterator[Sequence[Strip]]:
    return (strips[start : start + LINES_A_PAGE] for start in range(0, len(strips), LINES_A_PAGE))


def _stacked(strips: Sequence[Strip]) -> tuple[Pyramid, list[Line]]:
    """The strips one below another as a page, and its lines."""
    images, margin = [strip.image for strip in strips], MARGIN * OVERSIZED_LETTER_WIDTH
    widths = [image.shape[1] for image in images]
    sheet = np.vstack([np.pad(image, ((0, 0), (0, max(widths) - image.shape[1])), "edge") for image in images])
    middles = (np.arange(len(images)) + 0.5) * OVERSIZED_HEIGHT
    ends = (((margin, y), (max(width - margin, margin + 1), y)) for width, y in zip(widths, middles, strict=True))
    return Pyramid(sheet), [Line(np.array(centre, np.float32), OVERSIZED_LETTER_WIDTH) for centre in ends]
