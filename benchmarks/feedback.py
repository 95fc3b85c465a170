"""What two confirmations and two rejections do to the other hits of their query."""

import os
import random
import shutil

import numpy as np

import inkgrep

TASKS = {"numbers": ("lyon-names", "tuebingen"), "words": ("lyon-names", "tuebingen", "washington", "iam-lines")}
QUERIES_A_SET = int(os.environ.get("INKGREP_QUERIES", "60"))
# The hits that are scored for each query, and its verdicts of each kind.
HITS, VERDICTS = 400, 2


def _placed(truth, locate, query, hits):
    """The best hit at each place that the ground truth can judge."""
    best = {}
    for rank, hit in enumerate(hits):
        place = locate(query, hit.page.stem, {"box": hit.box})
        if place is not truth.SKIP:
            best.setdefault(rank if place is None else place, hit)
    return best


def _trial(index, truth, locate, query, targets):
    """The other hits' scores and truth, before and after verdicts on the best right and the best wrong ones."""
    before = _placed(truth, locate, query, index.search(query, min_score=0, limit=HITS))
    right, wrong = ([place for place in before if (place in targets) == side][:VERDICTS] for side in (True, False))
    if len(right + wrong) < 2 * VERDICTS:
        return None
    notes = [index.notes.confirm(before[place]) for place in right]
    notes += [index.notes.reject(before[place]) for place in wrong]
    after = _placed(truth, locate, query, index.search(query, min_score=0, limit=HITS))
    for note in notes:
        index.notes.undo(note)
    judged = [before[place] for place in right + wrong]
    return [
        [
            (hit.score, place in targets)
            for place, hit in hits.items()
            if place not in right and not any((hit.page, hit.box) == (other.page, other.box) for other in judged)
        ]
        for hits in (before, after)
    ]


def measure(scorer, index, truth, task):
    """mAP and calibration error before and after, over the queries that have enough right and wrong hits."""
    targets, locate = getattr(truth, task)()
    queries = sorted(query for query, places in targets.items() if len(places) > VERDICTS)
    queries = random.Random(0).sample(queries, min(QUERIES_A_SET, len(queries)))
    trials = {query: trial for query in queries if (trial := _trial(index, truth, locate, query, targets[query]))}
    maps, errors = [], []
    for stage in zip(*trials.values(), strict=True):  # Before the verdicts, and after.
        wanted = (len(targets[query]) - VERDICTS for query in trials)
        maps.append(100 * np.mean(list(map(scorer.average_precision, stage, wanted))))
        errors.append(100 * scorer.calibration_error([hit for hits in stage for hit in hits]))
    return (
        f"mAP {maps[0]:.1f} to {maps[1]:.1f}, {(maps[1] - maps[0]) / (100 - maps[0]):.0%} of the error removed;"
        f" calibration error {errors[0]:.1f} to {errors[1]:.1f}; {len(trials)} queries"
    )


def feedback(bench):
    for task, names in TASKS.items():
        for name in names:
            # Beside the original, since an index finds its scans by relative paths.
            copy = bench.work / f"{name}-feedback.inkgrep"
            shutil.copytree(bench.index(name).folder, copy, dirs_exist_ok=True)
            truth = bench.scorer.Truth(bench.data(name))
            yield f"{task}, {name}", measure(bench.scorer, inkgrep.Index(copy), truth, task)
            shutil.rmtree(copy)
