"""The shipped model on real handwriting. Each limit is a little worse than what it measures today."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import inkgrep
from inkgrep.evaluation.figures import Judged, calibration_error
from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.language.text import fold
from inkgrep.library import MIN_SCORE
from inkgrep.recognition.recall import estimated_recall
from inkgrep.scans.pages import read_grey
from inkgrep.scans.truth import read_truth

DATA = Path(os.environ.get("INKGREP_DATA", Path(__file__).parents[2] / "shared/data"))
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"no real handwriting in {DATA}: set INKGREP_DATA")


class Limits(NamedTuple):
    every: int
    """One page in this many is read."""
    mean_average_precision: float
    recall: float


SETS = {
    "washington": Limits(5, 0.975, 0.92),
    "iam-lines": Limits(5, 0.91, 0.81),
    "lyon-names": Limits(4, 0.87, 0.87),
    "tuebingen": Limits(4, 0.825, 0.64),
}
THOUSAND_PAGES = 200_000


class Collection:
    def __init__(self, name, folder, workers):
        self.limits, self.index, self.truth = SETS[name], inkgrep.Index(folder), {}
        scans = sorted(path for path in (DATA / "eval" / name).iterdir() if path.suffix in (".jpg", ".png", ".webp"))
        for scan in scans[:: self.limits.every]:
            height, width = read_grey(scan).shape
            self.truth[scan.name] = GroundTruth.of(read_truth(scan.with_suffix(".xml"), (width, height)), height)
        self.index.add(*scans[:: self.limits.every], workers=workers)
        self.lines = defaultdict(set)
        for page, truth in self.truth.items():
            for line, words in enumerate(truth.words):
                for word in words:
                    self.lines[word].add((page, line))
        self.words = [self.judged(word) for word in self.lines if len(word) >= 3 and word.isalpha()]

    def judged(self, word, min_score=0.02):
        """A line counts once, for its best hit."""
        best, wanted = {}, self.lines.get(word, set())
        for hit in self.index.search(word, min_score=min_score):
            truth = self.truth[hit.page.name]
            if (line := truth.line_at(hit.box)) is not None and word not in truth.halves[line]:
                best.setdefault((hit.page.name, line), hit.score)
        return Judged(np.array(list(best.values())), np.array([place in wanted for place in best], bool), len(wanted))


@pytest.fixture(scope="module")
def collections(tmp_path_factory, threads):
    return {name: Collection(name, tmp_path_factory.mktemp(name), threads) for name in SETS}


@pytest.fixture(params=SETS)
def collection(request, collections):
    return collections[request.param]


def test_words_are_ranked_well(collection):
    assert np.mean([word.average_precision for word in collection.words]) > collection.limits.mean_average_precision


def test_the_default_threshold_finds_them_and_the_estimate_says_how_many(collection):
    shard, recall = collection.index.snapshot().shard, Judged.pooled(collection.words).at(MIN_SCORE).recall
    assert recall > collection.limits.recall
    assert np.mean([estimated_recall(shard.model, each).mean() for each in shard.arrays]) == pytest.approx(
        recall, abs=0.1
    )


def test_absent_names_draw_few_hits(collection):
    names = [name for name in map(fold, (DATA / "surnames.txt").read_text("utf-8").split()[::4]) if name.isalpha()]
    absent = [name for name in names if name not in collection.lines]
    hits = sum(len(collection.judged(name, MIN_SCORE).scores) for name in absent)
    assert hits / len(absent) * THOUSAND_PAGES / sum(map(len, collection.lines.values())) < 4


def test_scores_of_words_are_probabilities(collections):
    """These words are all there, which a score does not assume. So it should err on the low side."""
    bands = Judged.pooled([word for each in collections.values() for word in each.words]).bands()
    assert calibration_error(bands) < 0.13
    assert all(band.right > band.score - 0.05 for band in bands)


def test_the_numbers_of_a_register_are_found_and_not_overrated(collections):
    register = collections["lyon-names"]
    numbers = [register.judged(word) for word in register.lines if len(word) >= 2 and word.isdigit()]
    assert np.mean([number.average_precision for number in numbers]) > 0.89
    assert calibration_error(Judged.pooled(numbers).bands()) < 0.09
