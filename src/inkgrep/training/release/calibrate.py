"""Fitting the probabilities of each kind of search, on transcribed pages that no network has learnt from."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from inkgrep.evaluation.figures import Judged
from inkgrep.index import Index
from inkgrep.model import Model
from inkgrep.numeric.arrays import Flags, Integers
from inkgrep.recognition.phoc import BY_STRING, LEAST_RATE, PhocHead, phoc_of_letters, regions
from inkgrep.recognition.transcript import Transcript
from inkgrep.search.batches import everything
from inkgrep.search.image.evidence import picture_evidence
from inkgrep.search.image.templates import Template
from inkgrep.search.phoc_windows import line_sums, pool
from inkgrep.search.query.terms import Words
from inkgrep.search.query.words import words_automaton
from inkgrep.search.scorer import Evidence
from inkgrep.search.searcher import Method
from inkgrep.search.text import letters
from inkgrep.search.text.phoc import string_evidence
from inkgrep.training.release.ground_truth import GroundTruth

QUERIES, SHORTLIST, PHOC_WINDOWS = 400, 300, 1500
# A query with more targets than this weighs no more than one with this many.
MANY = 60


@dataclass(frozen=True)
class Trial:
    """The judged evidence of one query."""

    kind: str
    names: list[str]
    features: NDArray[np.float64]
    is_right: Flags
    targets: int


def _part(rng: Generator, word: str, longest: int) -> str:
    length = int(rng.integers(1, longest + 1))
    start = rng.integers(max(1, len(word) + 1 - length))
    return word[start : start + length]


def string_trials(truth: GroundTruth) -> Iterator[Trial]:
    """Words of the key, and endings, beginnings and n-grams of them."""
    rng, words = np.random.default_rng(0), truth.text.split()
    patterns = [f" {word} " for word in rng.permutation(sorted(set(words)))[: 4 * QUERIES]]
    patterns += [_part(rng, f" {word} ", 5) for word in rng.choice(words, 2 * QUERIES)]
    for pattern in filter(str.strip, dict.fromkeys(patterns)):
        places, query = truth.places(pattern), f"*{pattern}*".replace("* ", "").replace(" *", "")
        shard, places = truth.scope(rng, places, int(rng.integers(len(places))))
        automaton = words_automaton(query, shard.alphabet)
        paths = letters.paths_in(shard, everything(shard), automaton, letters.widest_budget(automaton.length))
        yield _trial(truth, letters.letter_evidence(shard, paths, automaton), places)
        yield _trial(truth, string_evidence(shard, Words(query)), places)


def picture_trials(truth: GroundTruth) -> Iterator[Trial]:
    """Words and n-grams picked as a reader might point at them: the common ones more often."""
    rng = np.random.default_rng(0)
    for number, word in enumerate(rng.choice(truth.text.split(), 3 * QUERIES)):
        is_word = number % 3 > 0
        if len(places := truth.places(f" {word} " if is_word else _part(rng, word, 3))) < 2:
            continue
        own = int(rng.integers(len(places)))
        if not (selection := truth.selection(places[own])) or selection.is_whole != is_word:
            continue
        searched, targets = truth.scope(rng, places, own)
        targets = targets[targets[:, 0] != places[own, 0]]
        for method in (None, *get_args(Method)):
            evidence = picture_evidence(searched, Template.of(selection), [], method, SHORTLIST + len(targets))
            if len(evidence.matches) and len(targets):
                yield _trial(truth, evidence, targets, places[own : own + 1])


def _trial(truth: GroundTruth, evidence: Evidence, places: Integers, itself: Integers | None = None) -> Trial:
    counts, is_right = truth.judge(evidence.matches, places)
    if itself is not None:
        counts &= ~truth.judge(evidence.matches, itself)[1]
    table = np.column_stack([np.ones(counts.sum()), *evidence[counts].features.values()])
    return Trial(evidence.kind, ["bias", *evidence.features], table, is_right[counts], len(places))


def fit(judged: Sequence[Trial]) -> NDArray[np.float64]:
    """Logistic regression."""
    table = np.concatenate([trial.features for trial in judged])
    truth = np.concatenate([trial.is_right for trial in judged])
    weights = np.concatenate([np.full(len(trial.is_right), min(1, MANY / trial.targets)) for trial in judged])

    def loss(w: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = table @ w
        total = weights @ (np.logaddexp(0, logits) - truth * logits) + 0.005 * w @ w
        return float(total), (weights * (expit(logits) - truth)) @ table + 0.01 * w

    return minimize(loss, np.zeros(table.shape[1]), jac=True, method="BFGS").x


def mean_precision(judged: Sequence[Trial], weights: NDArray[np.float64]) -> float:
    """mAP. A place that is found twice counts twice, so this serves to compare, not to report."""
    queries = (Judged(trial.features @ weights, trial.is_right, trial.targets) for trial in judged)
    return float(np.mean([query.average_precision for query in queries]))


def fit_phoc_head(truth: GroundTruth) -> PhocHead:
    """The head whose PHOCs of the key's n-grams have the least cross-entropy with the true ones."""
    rng, shard, windows = np.random.default_rng(0), truth.shard, []
    for start in rng.integers(len(truth.text) - 3, size=PHOC_WINDOWS):
        gram = truth.text[start : start + rng.integers(1, 4)]
        spans = truth.frames[start : start + len(gram)]
        if gram.isalnum() and (widths := np.diff(spans)[:, 0].astype(np.float32)).all():
            where = shard.locate(spans[0, :1])
            numbers = [shard.alphabet.numbers[letter] for letter in gram]
            wanted = phoc_of_letters(numbers, widths, BY_STRING, len(shard.alphabet.letters))
            windows.append(
                (
                    Transcript(shard.arrays[where.segment[0]], int(where.line[0]), shard.alphabet),
                    int(where.frame[0]),
                    float(widths.sum()),
                    wanted,
                )
            )
    phocs = np.array([wanted for *_, wanted in windows])

    def loss(logarithms: NDArray[np.float64]) -> float:
        head, rates, parts = PhocHead(*np.exp(logarithms)), np.empty_like(phocs), regions(BY_STRING)
        for (line, first, width, _), own in zip(windows, rates, strict=True):
            pool(line_sums(line, shard.alphabet, head), first, width, parts, own)
        return float(np.where(phocs > 0, -np.log(-np.expm1(-rates - LEAST_RATE)), rates).sum(dtype=float))

    best = minimize(loss, np.log([2.0, 0.8, 1.2]), method="Nelder-Mead", options={"xatol": 0.01, "fatol": 0.5}).x
    return PhocHead(*np.exp(best).round(3).tolist())


def calibrate(model: Model, pages: Sequence[Path], say: Callable[[str], None]) -> dict[str, Any]:
    """For model.json: the PHOC head, and the weights of each regression."""
    kinds: dict[str, list[Trial]] = defaultdict(list)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = Index(folder)
        index.add(*pages, model=model)
        truth = GroundTruth.of(index)
        head = truth.shard.model.config["phoc"] = asdict(fit_phoc_head(truth))
        for trial in chain(string_trials(truth), picture_trials(truth)):
            kinds[trial.kind].append(trial)
    fitted = {kind: fit(judged) for kind, judged in sorted(kinds.items())}
    for kind, weights in fitted.items():
        say(f"{kind}: mAP {mean_precision(kinds[kind], weights):.1%} over {len(kinds[kind])} queries")
    named = {kind: dict(zip(kinds[kind][0].names, w.round(4).tolist(), strict=True)) for kind, w in fitted.items()}
    return {"phoc": head, "calibration": Model().config["calibration"] | named}
