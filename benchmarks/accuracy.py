"""Search accuracy on whole pages, as the scorer judges it."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np

import inkgrep
from inkgrep.evaluation.plot import plot
from inkgrep.recognition.recall import estimated_recall

# The examples of each letter that are searched for, and the first ranks whose precision is measured.
DRAWS, RANKS = 12, 5
# Enough hits for those ranks, once the ones that count neither way are left out.
FIRST_HITS = 12
SETS = ("washington", "iam-lines", "lyon-names", "tuebingen")


def _maps(scores):
    return " / ".join(str(each["mAP"]) for each in scores.values())


def words(bench):
    for name in SETS:
        ours = bench.score("words", name)["words"]
        yield (
            f"`words` mAP / pooled AP / calibration error, {name}",
            "{mAP} / {pooled_AP} / {calibration_error}".format(**ours),
        )
    yield ("`words` calibration error, lyon-names, on labelled lines only", _labelled_calibration(bench, "lyon-names"))
    for name in ("washington", "iam-words"):
        yield f"`boxes` mAP at 0.25 / 0.5, {name}", _maps(bench.score("boxes", name))


def _labelled_calibration(bench, name):
    """The printed headings of this register are labelled on few pages, and right hits on them count as wrong."""
    truth, index = bench.scorer.Truth(bench.data(name)), bench.index(name)
    targets, locate = truth.words()
    hits = {query: [hit.as_record() for hit in index.search(query, min_score=0.1)] for query in targets}
    return bench.scorer.judge(truth, (targets, lambda *hit: locate(*hit) or truth.SKIP), hits)["calibration_error"]


def names(bench):
    for name in SETS:
        yield (
            f"`names` found at 1 false hit / found by default / false by default, {name}",
            "{found_at_1} / {found_by_default} / {false_by_default}".format(**bench.score("names", name)["names"]),
        )
    for name in ("lyon-names", "tuebingen"):
        scores = bench.score("numbers", name)["numbers"]
        yield f"`numbers` mAP / calibration error, {name}", "{mAP} / {calibration_error}".format(**scores)


def recall(bench):
    for name in SETS:
        estimated, true, error = _recall(bench, name)
        yield f"recall, estimated / true / mean error a page, {name}", f"{estimated:.1f} / {true:.1f} / {error:.1f}"


def _recall(bench, name):
    """The estimated recall, the true one and their mean distance on a page, in percent, at the default threshold.

    Every word of three letters or more counts, on each line that holds it.
    """
    truth, index = bench.scorer.Truth(bench.data(name)), bench.index(name)
    (targets, locate), found = truth.by_token(), defaultdict(list)
    for query in (word for word in targets if len(word) >= 3):
        places = {locate(query, hit.page.stem, hit.as_record()) for hit in index.search(query)}
        for page, line in targets[query]:
            found[page].append((page, line) in places)
    shard = index.snapshot().shard
    pages = {page.path.stem: shard.page(shard.find(page.reading)) for page in index.snapshot().pages()}
    estimates = np.array([estimated_recall(shard.model, pages[page])[0] for page in found])
    frames, words = [len(pages[page].extents) for page in found], [len(own) for own in found.values()]
    true = np.array([np.mean(own) for own in found.values()])
    means = ((estimates, frames), (true, words), (abs(estimates - true), words))
    return (100 * np.average(values, weights=weights) for values, weights in means)


def reliability(bench):
    """Draws the plot of the docs."""
    results = {name: inkgrep.evaluate(bench.data(name)) for name in SETS}
    drawn = plot({name: (each.thresholds, each.bands) for name, each in results.items()}, "png")
    (Path(__file__).parents[1] / "docs/reliability.png").write_bytes(drawn)
    for name, each in results.items():
        figures = (each.mean_average_precision, each.letter_error_rate, each.calibration_error)
        yield (
            f"`evaluate`, {name}: mAP / letter errors / calibration error",
            " / ".join(f"{100 * x:.1f}" for x in figures),
        )


def parts(bench):
    for name in ("bentham-glyphs", "saint-gall"):
        yield f"`ngrams` 1 / 2 / 3, {name}", _maps(bench.score("ngrams", name))
    for name in ("iam-words", "lyon-names", "washington"):
        yield f"`suffixes`, {name}", _maps(bench.score("suffixes", name))


def pictures(bench):
    yield "`shapes` 1 / 2 / 3, bentham-glyphs", _maps(bench.score("shapes", "bentham-glyphs"))
    yield f"single letters, with {DRAWS} examples of each", _letters(bench)
    for name in ("washington", "iam-words", "greek", "arabic-words"):
        scores = bench.score("example", name)["example@0.25"]
        yield (f"`example@0.25` mAP / calibration error, {name}", "{mAP} / {calibration_error}".format(**scores))
        yield f"precision at 1 to {RANKS}, {name}", _precision(bench, name)


def _letters(bench):
    """The scorer takes one example of each letter, so a few odd ones move its figure by several points."""
    truth, index = bench.scorer.Truth(bench.data("bentham-glyphs")), bench.index("bentham-glyphs")
    letters, locate = truth.ngrams(1)

    def precision(letter, own):
        page, word, (left, right) = own
        _, top, _, bottom = bench.scorer.bounds(truth.word_items[page][word])
        hits = index.search(truth.like(page, left, top, right, bottom), limit=200, min_score=0)

        def place(query, page, hit):
            return truth.SKIP if (found := locate(query, page, hit)) == own else found

        task = {letter: letters[letter] - {own}}, place
        return bench.scorer.judge(truth, task, {letter: [hit.as_record() for hit in hits]})["mAP"]

    drawn = {
        k: random.Random(0).sample(sorted(own), min(DRAWS, len(own))) for k, own in letters.items() if len(own) > 1
    }
    return f"{np.mean([np.mean([precision(letter, own) for own in drawn[letter]]) for letter in drawn]):.1f}"


def _precision(bench, name):
    """The precision at each rank, over the examples whose word recurs at least that often."""
    truth, index = bench.scorer.Truth(bench.data(name)), bench.index(name)
    targets, locate = truth.example(0.25)
    shares = [[] for _ in range(RANKS)]
    for query, wanted in targets.items():
        hits = index.search(query, limit=FIRST_HITS, min_score=0)
        places = [locate(query, hit.page.stem, hit.as_record()) for hit in hits]
        places = [place for place in places if place is not truth.SKIP]
        for rank in range(min(RANKS, len(wanted))):
            shares[rank].append(len(wanted.intersection(places[: rank + 1])) / (rank + 1))
    return " / ".join(f"{100 * np.mean(each):.0f}" for each in shares)


def methods(bench):
    yield "`ngrams` 1 / 2 / 3, bentham-glyphs, phoc", _maps(bench.score("ngrams", "bentham-glyphs", "phoc"))
    for method in ("siamese", "letters", "phoc"):
        yield (f"`shapes` 1 / 2 / 3, bentham-glyphs, {method}", _maps(bench.score("shapes", "bentham-glyphs", method)))
        yield (
            f"`example@0.25`, washington, {method}",
            bench.score("example", "washington", method)["example@0.25"]["mAP"],
        )
