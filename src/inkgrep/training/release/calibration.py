"""Fitting every regression of a new model, on transcribed pages that no network has learnt from."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from inkgrep.index import Index
from inkgrep.model import Model
from inkgrep.numeric.logistic import Weights
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.search.text.features import FALLING
from inkgrep.store.shard import Shard
from inkgrep.training.calibration.aligned_truth import AlignedTruth
from inkgrep.training.calibration.pictures import fit_phoc_head, phoc_trials, picture_trials
from inkgrep.training.calibration.regression import by_kind, fit
from inkgrep.training.calibration.text import FEATURES, recall_trials, text_trials

# Queries of each kind. More would change no score by a point.
TEXT_QUERIES, PICTURE_QUERIES = 1200, 2400


def calibrate(
    model: Model, pages: Sequence[Path], learnt_texts: Sequence[str], say: Callable[[str], None]
) -> dict[str, Any]:
    """For model.json: the PHOC head, and the weights of each regression."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        truth, shard = read_held_out(index := Index(folder), model, pages)
        head = shard.model.config["phoc"] = asdict(fit_phoc_head(truth))
        fitted = fit_text(truth, learnt_texts)
        trials = chain(
            phoc_trials(truth, shard, PICTURE_QUERIES), picture_trials(truth, index.snapshot(), PICTURE_QUERIES)
        )
        fitted |= {kind: fit(own, own[0].features) for kind, own in by_kind(trials).items()}
    say(f"Fitted {len(fitted)} regressions on {len(truth.text.split()):,} words.")
    return {"phoc": head, "calibration": fitted}


def read_held_out(index: Index, model: Model, pages: Sequence[Path]) -> tuple[AlignedTruth, Shard]:
    index.add(*pages, model=model)
    shard, scans = index.snapshot().shard, {page.reading: Path(page.path) for page in index.snapshot().pages()}
    in_order = [scans[reading] for reading, _ in shard.slots()]
    return AlignedTruth.of_scans(PageArrays.join(shard.arrays), shard.alphabet, in_order), shard


def fit_text(truth: AlignedTruth, learnt_texts: Sequence[str]) -> dict[str, Weights]:
    """The regressions of text queries, and that of a page's recall under them."""
    kinds = by_kind(text_trials(truth, learnt_texts, TEXT_QUERIES))
    fitted = {kind: fit(own, FEATURES[kind], FALLING) for kind, own in kinds.items()}
    pages = recall_trials(truth, fitted)
    return fitted | {"recall": fit(pages, pages[0].features)}
