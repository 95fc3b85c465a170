import numpy as np
import pytest

from inkgrep import Example
from inkgrep.recognition.embeddings import MIDDLE, STEPS
from inkgrep.search.batches import batches_of, page_runs
from inkgrep.search.image import retrieval
from inkgrep.search.image.coarse import paired, similarity_peaks
from inkgrep.search.image.examples import select_example
from inkgrep.search.image.templates import Template
from inkgrep.search.image.warping import WARP_COST, warp


def search_for(index, query, most):
    hit, snapshot = index.search(query)[0], index._read(list)[0]
    template = Template.of(select_example(Example(hit.page, hit.match_box), snapshot))
    return retrieval.PictureSearch(snapshot.shard, template, most, None)


@pytest.mark.parametrize("query", ["*e*", "*ou*", "harbour"])
def test_the_coarse_scan_gives_the_peaks_of_plain_warping(query, index):
    search = search_for(index, query, 1)
    arrays, pairs = search.shard.arrays[0], paired(search.template.embeddings)
    levels = np.stack([arrays.embeddings >> 4, arrays.embeddings & 15], axis=2).reshape(len(arrays.embeddings), -1)
    wanted = []
    for line in range(len(arrays.lines)):
        start, end = arrays.first_frames[line : line + 2]
        means = ((levels[start : end - 1 : 2] + levels[start + 1 : end : 2]) / 2 - MIDDLE) / STEPS
        sums, starts = warp((pairs @ means.T).astype(np.float32), np.zeros(len(means), np.float32), WARP_COST)
        peaks = [t for t in range(len(sums)) if 0.4 * len(pairs) < sums[t] == sums[max(t - 1, 0) : t + 2].max()]
        wanted += [(start + 2 * starts[t], start + 2 * t + 1, sums[t] / len(pairs)) for t in peaks]
    found = similarity_peaks(arrays, np.arange(len(arrays.lines))[:, None] + [0, 1], pairs, 0.4)
    assert len(wanted) > 2 and np.allclose(found.tolist(), wanted, rtol=0, atol=1e-5)


def test_no_place_starts_in_the_line_before(index):
    shard, pairs = search_for(index, "*e*", 1).shard, paired(search_for(index, "harbour", 1).template.embeddings)
    found = similarity_peaks(shard.arrays[0], page_runs(shard, [0]), pairs, -1)
    starts, ends = shard.locate(found["first"]), shard.locate(found["last"])
    assert (starts.frame == 0).sum() > 5 and (starts.line == ends.line).all()


def test_raising_the_floor_between_rounds_loses_no_place(index, monkeypatch):
    search = search_for(index, "*e*", 12)
    at_once = retrieval.by_embeddings(search)
    pages = batches_of(search.shard, page_runs(search.shard, range(len(search.shard.arrays))), lines_a_batch=1)
    monkeypatch.setattr(retrieval, "candidate_batches", lambda *_: pages)
    monkeypatch.setattr(retrieval, "FIRST_ROUND", 1)
    assert len(pages) > 2 and len(at_once) == 12
    assert retrieval.by_embeddings(search).tolist() == at_once.tolist()


@pytest.mark.parametrize(("query", "scans"), [("*e*", 0), ("*burg", 1)])
def test_the_posteriors_are_scanned_only_for_a_rare_shape(query, scans, index, monkeypatch):
    by_letters, calls = retrieval.by_letters, []
    monkeypatch.setattr(retrieval, "by_letters", lambda search: calls.append(search) or by_letters(search))
    assert len(retrieval.by_letters_and_embeddings(search_for(index, query, 20))) >= 20
    assert len(calls) == scans
