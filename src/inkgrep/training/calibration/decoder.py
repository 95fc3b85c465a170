"""Calibrating the decoder's word confidences, its word counts and the assistant, on transcribed pages."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.evaluation.text import judged, trigrams
from inkgrep.index import Index
from inkgrep.language.text import words_of
from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.boxes import Box
from inkgrep.numeric.logistic import Features, Weights
from inkgrep.page import Page
from inkgrep.recognition.page_decoder import PageDecoder, language_of
from inkgrep.recognition.word_confidence import word_features
from inkgrep.recognition.word_counts import occurrences
from inkgrep.scans.truth import read_truth
from inkgrep.search.assistant import VOTERS, candidate_features
from inkgrep.search.query.terms import Example, Query
from inkgrep.search.request import Request
from inkgrep.store.snapshot import Scope
from inkgrep.training.calibration.regression import Trial, by_kind, fit

# Of each page, so many misread trigrams are put to the assistant, and so many that were read right.
MISREAD_TRIGRAMS, OTHER_TRIGRAMS = 6, 2
# The least score of a hit that votes for a suggestion, as in the web app.
FAINTEST_VOTER = 0.05


def calibrate_decoder(index: Index) -> dict[str, Weights]:
    """The weights of each regression. Each scan needs a PAGE file of the same stem, and each folder is a collection."""
    trials = []
    for page in index.pages():
        truth = GroundTruth.of(read_truth(Path(page.path).with_suffix(".xml"), page.size), page.size[1])
        trials += [*_word_trials(index, page, truth), *_assistant_trials(index, page, truth)]
    return {
        kind: fit(own, [name for name in own[0].features if name != "share"]) for kind, own in by_kind(trials).items()
    }


def _word_trials(index: Index, page: Page, truth: GroundTruth) -> Iterator[Trial]:
    """Each page is decoded twice: with its language identified, and as if that were unknown."""
    snapshot = index.snapshot()
    arrays, alphabet = page.arrays, snapshot.shard.alphabet
    for language in (language_of(arrays, alphabet), None):
        decoder = PageDecoder(arrays, alphabet, language, snapshot.vocabulary.own_words())
        if words := decoder.words():
            spans = np.array([(word.frames[0], word.frames[-1]) for word in words])
            kind, features = "known" if language else "unknown", word_features(decoder, words)[0]
            yield _trial(kind, decoder, truth, [word.letters for word in words], spans, features)
        decoder = PageDecoder(arrays, alphabet, language)
        yield _trial("counted", decoder, truth, *occurrences(decoder))


def _trial(
    kind: str, decoder: PageDecoder, truth: GroundTruth, words: Sequence[str], spans: Integers, features: Features
) -> Trial:
    is_known, is_right = judged(truth, words, [_box(decoder, first, last) for first, last in spans.tolist()])
    kept = {name: np.broadcast_to(values, len(words))[is_known] for name, values in features.items()}
    return Trial(kind, kept, is_right[is_known])


def _box(decoder: PageDecoder, first: int, last: int) -> Box:
    """A small square in the middle of a span of the page's frames, or of the part of it on its first line."""
    page = decoder.page
    line = int(page.first_frames.searchsorted(first, "right")) - 1
    middle = (first + min(last, page.first_frames[line + 1])) / 2 - page.first_frames[line]
    size = round(float(page.lines["size"][line]))
    x, y = page.line(line).to_page(decoder.alphabet.along(middle, page.lines["frames"][line]), 0) - size
    return round(x), round(y), 2 * size, 2 * size


def _assistant_trials(index: Index, page: Page, truth: GroundTruth) -> Iterator[Trial]:
    snapshot, found = index.snapshot(), list(trigrams(truth, page.arrays, index.snapshot().shard.alphabet))
    random.Random(0).shuffle(found)
    collection = Scope.of([each for each in snapshot.pages() if Path(each.path).parent == Path(page.path).parent])
    misread, others = ([each for each in found if each.is_misread == is_misread] for is_misread in (True, False))
    for box, letters, _ in misread[:MISREAD_TRIGRAMS] + others[:OTHER_TRIGRAMS]:
        request = Request("", Query(like=(Example(page.key, box),)), FAINTEST_VOTER, limit=VOTERS)
        results = request.run(snapshot, collection)
        texts, features = candidate_features((results, rank) for rank in range(len(results.scores)))
        yield Trial("assistant", features, np.array([words_of(text) == [letters] for text in texts], bool))
