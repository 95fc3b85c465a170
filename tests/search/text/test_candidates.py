"""A search through the candidate stage must answer as a full scan does."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageFilter

import inkgrep
from benchmarks.candidates import as_if_large, full_scan, generated_queries, tally, true_lines
from inkgrep.search.batches import line_count, merged
from inkgrep.search.image import candidates as image_candidates
from inkgrep.search.text import candidates, letters
from inkgrep.store import merging
from tests.samples import DIARY, LETTER, REGISTER, like, picture, true_boxes

SCANS = (LETTER, REGISTER, DIARY)
QUERIES = generated_queries(true_lines(scan.with_suffix(".xml") for scan in SCANS), 12)


@pytest.fixture(scope="module")
def noisy(tmp_path_factory, threads):
    """The samples, and copies that are blurred and grainy enough to be misread."""
    folder, rng = tmp_path_factory.mktemp("noisy"), np.random.default_rng(0)
    for scan in SCANS:
        for blur in (1.5, 2.0, 2.4, 2.8):
            grey = np.asarray(picture(scan).convert("L").filter(ImageFilter.GaussianBlur(blur)))
            grainy = (grey + rng.normal(0, 6, grey.shape)).clip(0, 255).astype(np.uint8)
            Image.fromarray(grainy).save(folder / f"{scan.stem}-{blur}.png", compress_level=1)
    index = inkgrep.Index(tmp_path_factory.mktemp("large") / "index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "INVERTED_BYTES", 1)
        index.add(*SCANS, folder, workers=threads)
    assert all(segment.inverted_index for segment in index.snapshot().shard.segments)
    return index


@pytest.fixture
def lines_read(monkeypatch):
    """By the Viterbi search, since the list was last cleared."""
    counts, measured_paths = [], letters.measured_paths

    def counting(batches, *arguments):
        counts.extend(line_count(batch.runs) for batch in batches)
        return measured_paths(batches, *arguments)

    monkeypatch.setattr(letters, "measured_paths", counting)
    return counts


@pytest.mark.parametrize("kind", QUERIES)
def test_generated_queries_keep_their_hits(kind, noisy, lines_read):
    with full_scan():
        wanted = {query: list(noisy.search(query)) for query in QUERIES[kind]}
    scanned = sum(lines_read)
    for limit in (None, 3):
        lines_read.clear()
        with as_if_large():
            counts = sum((tally(hits, noisy.search(q, limit=limit), limit) for q, hits in wanted.items()), Counter())
        assert counts["sure kept"] >= 0.995 * counts["sure"] > 0
        assert counts["all kept"] >= 0.98 * counts["all"]
        assert sum(lines_read) < scanned / 2


@pytest.mark.parametrize("query", ["j??n OR m?n*", "1?", "*e*", "a", "/.a./", "/(the )+harbour/", r"/the[\w ]{3,9}of/"])
def test_the_prefilter_alone_loses_nothing_at_any_threshold(query, noisy, monkeypatch):
    monkeypatch.setattr(candidates, "FEWEST_LINES", 1)
    for min_score in (0, 0.2, 0.8):
        with full_scan():
            wanted = noisy.search(query, min_score=min_score).scores
        assert noisy.search(query, min_score=min_score).scores.tolist() == wanted.tolist()
        assert min_score or len(wanted)


def test_the_inverted_index_spares_most_lines_the_prefilter(noisy, monkeypatch):
    counts, prefiltered = [], candidates.Candidates._prefiltered
    monkeypatch.setattr(
        candidates.Candidates,
        "_prefiltered",
        lambda self, runs: counts.append(line_count(merged(runs))) or prefiltered(self, runs),
    )
    with as_if_large():
        assert noisy.search("newspapers")
    assert 0 < sum(counts) < sum(len(arrays.lines) for arrays in noisy.snapshot().shard.arrays) / 4


def test_a_top_k_search_stops_early_only_among_perfect_matches(noisy, lines_read, monkeypatch):
    everything, scanned = noisy.search("*e*"), sum(lines_read)
    lines_read.clear()
    monkeypatch.setattr(candidates, "PAINSTAKING_LINES", 0)
    with as_if_large():
        few = noisy.search("*e*", limit=3)
    assert sum(lines_read) < scanned / 4
    assert few.more and all("e" in hit.text.lower() and hit.score >= np.median(everything.scores) for hit in few)


def test_pictures(noisy, monkeypatch):
    # These pages repeat one another, so a word is in far more of the lines than in a real collection.
    monkeypatch.setattr(image_candidates, "SHARE_A_PLACE", 4e-4)
    for example in (like(LETTER, true_boxes("harbour")[0]), noisy.search("*burg", within="letter.jpg")[0]):
        for method in (None, "letters"):
            with full_scan():
                wanted = noisy.search(example, method=method, limit=10)
            with as_if_large():
                counts = tally(wanted, noisy.search(example, method=method, limit=20))
            assert counts["all kept"] == counts["all"] > 2


def test_a_search_reports_progress_and_can_be_stopped(index):
    def stop(done, total):
        raise KeyboardInterrupt(f"{done} of {total}")

    with pytest.raises(KeyboardInterrupt, match="1 of"):
        index.search("*e*", on_progress=stop)
