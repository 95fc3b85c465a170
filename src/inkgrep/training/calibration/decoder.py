"""Calibrating the decoder's word confidences, its word counts and the assistant, on transcribed pages."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.evaluation.text import judged, spots
from inkgrep.index import Index
from inkgrep.language.text import words_of
from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.logistic import Features, Weights
from inkgrep.page import Page
from inkgrep.recognition.page_text import PageText
from inkgrep.recognition.transcript import Box
from inkgrep.recognition.word_counts import occurrences
from inkgrep.scans.truth import read_truth
from inkgrep.search.assistant import VOTERS, evidence
from inkgrep.search.query.terms import Example, Query
from inkgrep.search.retrieval import Request
from inkgrep.store.snapshot import Scope
from inkgrep.training.calibration.regression import Trial, by_kind, fit

# Of each page, so many misread spots are put to the assistant, and so many that were read right.
MISREAD_SPOTS, OTHER_SPOTS = 6, 2
# As in the reading room.
FAINTEST_VOTER = 0.05


def calibrate_decoder(index: Index) -> dict[str, Weights]:
    """Each of the index's scans has a PAGE file of the same stem. Each folder of them is a collection."""
    trials = []
    for page in index.pages():
        truth = GroundTruth.of(read_truth(Path(page.path).with_suffix(".xml"), page.size), page.size[1])
        trials += [*_word_trials(index, page, truth), *_assistant_trials(index, page, truth)]
    return {
        kind: fit(own, [name for name in own[0].features if name != "share"]) for kind, own in by_kind(trials).items()
    }


def _word_trials(index: Index, page: Page, truth: GroundTruth) -> Iterator[Trial]:
    """Each page also stands in for one in an unknown language."""
    snapshot = index.snapshot()
    for may_identify in (True, False):
        own_words = snapshot.vocabulary.own_words() if may_identify else None
        text = PageText(page.arrays, snapshot.shard.alphabet, own_words, may_identify)
        if words := text.decoded():
            columns = defaultdict(list)
            for word in words:
                for name, value in text.evidence(word)[0].items():
                    columns[name].append(value)
            spans = np.array([(word.frames[0], word.frames[-1]) for word in words])
            kind = "known" if text.language else "unknown"
            yield _trial(kind, text, truth, [word.letters for word in words], spans, columns)
        text = PageText(page.arrays, snapshot.shard.alphabet, None, may_identify)
        yield _trial("counted", text, truth, *occurrences(text))


def _trial(
    kind: str, text: PageText, truth: GroundTruth, words: Sequence[str], spans: Integers, features: Features
) -> Trial:
    is_known, is_right = judged(truth, words, [_box(text, first, last) for first, last in spans.tolist()])
    kept = {name: np.broadcast_to(values, len(words))[is_known] for name, values in features.items()}
    return Trial(kind, kept, is_right[is_known])


def _box(text: PageText, first: int, last: int) -> Box:
    """A letter's square in the middle of a span of the page's frames, or of its first line."""
    page = text.page
    line = int(page.first_frames.searchsorted(first, "right")) - 1
    middle = (first + min(last, page.first_frames[line + 1])) / 2 - page.first_frames[line]
    size = round(float(page.lines["size"][line]))
    x, y = page.line(line).to_page(text.alphabet.along(middle, page.lines["frames"][line]), 0) - size
    return round(x), round(y), 2 * size, 2 * size


def _assistant_trials(index: Index, page: Page, truth: GroundTruth) -> Iterator[Trial]:
    snapshot, found = index.snapshot(), list(spots(truth, page.arrays, index.snapshot().shard.alphabet))
    random.Random(0).shuffle(found)
    collection = Scope.of([each for each in snapshot.pages() if Path(each.path).parent == Path(page.path).parent])
    misread, others = ([spot for spot in found if spot[2] == is_misread] for is_misread in (True, False))
    for box, letters, _ in misread[:MISREAD_SPOTS] + others[:OTHER_SPOTS]:
        request = Request("", Query(like=(Example(page.key, box),)), FAINTEST_VOTER, limit=VOTERS)
        results = request.run(snapshot, collection)
        texts, features = evidence((results, rank) for rank in range(len(results.scores)))
        yield Trial("assistant", features, np.array([words_of(text) == [letters] for text in texts], bool))
