"""`inkgrep evaluate`: index transcribed pages afresh, search them for their own words, and judge the hits."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkgrep.errors import QueryError, ScanError
from inkgrep.evaluation.figures import THRESHOLDS, Judged, ScoreBin, Threshold, calibration_error
from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.index import Index
from inkgrep.library import PathLike
from inkgrep.lines.layouts import Layout, OneWord
from inkgrep.model import Model
from inkgrep.scans.transcribed import NONE_FOUND, Transcribed, find_transcribed
from inkgrep.sources.access import Source, as_path

# The number of queries, another sample of which moves mAP by about a point, and their fewest letters.
QUERIES, SHORTEST = 400, 3
# A query's hits are judged down to twice the number of relevant lines, and this many more.
FURTHER_HITS = 100

_Pages = Mapping[tuple[Source, int], GroundTruth]


@dataclass(frozen=True)
class Evaluation:
    """All shares run from 0 to 1. A hit is right if it lies on a line that holds the word."""

    pages: int
    lines: int
    queries: int
    mean_average_precision: float
    letter_error_rate: float
    """That of the transcript, with case, accents and punctuation left aside."""
    calibration_error: float
    """The mean distance between scores and the share of such hits that is right."""
    thresholds: list[Threshold]
    bands: list[ScoreBin]
    hardest: list[tuple[str, float]]
    """Every query with its average precision, the worst first."""
    problems: list[str]
    """What was skipped: each names its file, and the line in it."""


def evaluate(
    *paths: PathLike,
    model: Model | None = None,
    layout: Layout | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Measure a model, or the shipped one, on scans with PAGE or ALTO files or lines with .gt.txt files."""
    problems: list[str] = []
    found = find_transcribed([as_path(path) for path in paths], problems.append)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = Index(folder)
        pages = _read(index, found, model, layout, problems)
        targets = Counter(word for truth in pages.values() for words in truth.words for word in words)
        words = sorted(word for word in targets if len(word) >= SHORTEST and word.isalpha())
        if not words:
            raise ScanError("\n".join([*problems, NONE_FOUND]))
        judged: dict[str, Judged] = {}
        queries = random.Random(0).sample(words, min(QUERIES, len(words)))
        for word in queries:
            judged[word] = _judge(index, pages, word, targets[word])
            on_progress(len(judged), len(queries))
        wrong, letters = _letter_errors(index, pages)
    precisions = {word: each.average_precision for word, each in judged.items()}
    pooled = Judged.pooled(list(judged.values()))
    return Evaluation(
        pages=len(pages),
        lines=sum(bool(line.text) for truth in pages.values() for line in truth.lines),
        queries=len(judged),
        mean_average_precision=float(np.mean(list(precisions.values()))),
        letter_error_rate=wrong / letters,
        calibration_error=calibration_error(pooled.bands()),
        thresholds=[pooled.at(score) for score in THRESHOLDS],
        bands=pooled.bands(),
        hardest=sorted(precisions.items(), key=lambda pair: pair[::-1]),
        problems=problems,
    )


def _read(
    index: Index, found: Sequence[Transcribed], model: Model | None, layout: Layout | None, problems: list[str]
) -> _Pages:
    """Index those of `found` that have any text, and give their ground truth."""
    pages: dict[tuple[Source, int], GroundTruth] = {}
    scans = {False: set[Path](), True: set[Path]()}
    for each in found:
        if (read := each.read(problems.append)) and any(line.text for line in read[1]):
            as_indexed = index.catalogue.locator().named(each.scan)
            pages[as_indexed, each.number] = GroundTruth.of(read[1], len(read[0]))
            scans[each.is_line].add(each.scan)
    for is_line, own in scans.items():
        if own:
            summary = index.add(*own, model=model, layout=OneWord() if is_line else layout)
            problems += [f"{path}: {cause}" for path, cause in summary.skipped.items()]
    return pages


def _judge(index: Index, pages: _Pages, word: str, targets: int) -> Judged:
    """The hits of one query. A line counts once, for its best hit."""
    lines: dict[tuple[Source, int, int], tuple[float, bool]] = {}
    try:
        hits = index.search(word, min_score=0, limit=2 * targets + FURTHER_HITS)[:]
    except QueryError:  # The model cannot spell it.
        hits = []
    for hit in hits:
        if (truth := pages.get((hit.page, hit.page_number))) and (line := truth.line_at(hit.box)) is not None:
            is_right = word in truth.words[line]
            if is_right or word not in truth.halves[line]:
                lines.setdefault((hit.page, hit.page_number, line), (hit.score, is_right))
    table = np.array(list(lines.values()), float).reshape(-1, 2)
    return Judged(table[:, 0], table[:, 1] > 0, targets)


def _letter_errors(index: Index, pages: _Pages) -> tuple[int, int]:
    counts = [(0, 0)]
    for page in index.pages():
        if truth := pages.get((page.path, page.number)):
            counts.append(truth.letter_errors([word for line in page.lines for word in line.words]))
    return sum(wrong for wrong, _ in counts), max(sum(letters for _, letters in counts), 1)
