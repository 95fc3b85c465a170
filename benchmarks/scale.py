"""Large indexes, made by repeating the readings of real pages with noise. Washington is hidden once in each."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import inkgrep
from benchmarks.bench import search_seconds, seconds, spread
from benchmarks.candidates import full_scan
from inkgrep.model import Model
from inkgrep.recognition.alphabet import GAP
from inkgrep.recognition.posteriors import frames_of, symbol_of
from inkgrep.sources.spreadsheets import read_spreadsheet
from inkgrep.store.documents import Document
from inkgrep.store.filters import Filter
from inkgrep.store.models import keep_model
from inkgrep.store.pages import Link, Version, link_pages
from inkgrep.store.spreadsheets import apply_spreadsheet
from inkgrep.store.writer import Reading, writing

SIZES = [int(size) for size in os.environ.get("INKGREP_SIZES", "1000 10000 100000").split()]
SOURCES = ("train", "iam-lines", "iam-words", "lyon-names", "saint-gall", "greek")
# In this share of a copy's frames the letters are swapped for others.
NOISE, COMMIT = 0.1, 2000
PARTS = 10
FILTERS = {
    "--in 17": Filter(("17",)),
    "--in 'copy-12*'": Filter(("copy-12*",)),
    "--in '*.jpg'": Filter(("*.jpg",)),
    "--where 'shelfmark=ms 17'": Filter(where=(("shelfmark", ("ms 17",)),)),
    "--where date=1750..1770": Filter(where=(("date", ("1750..1770",)),)),
}
SEARCHER = """
import sys, time, inkgrep.index
start = time.perf_counter()
index = inkgrep.Index(sys.argv[1])
index.snapshot()
print(time.perf_counter() - start)
for query in sys.argv[2:]:
    index.search(index.search(query, limit=100)[0], limit=100)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("RssAnon")))
"""


def _noisy(rng, page, alphabet):
    symbols = alphabet.symbol_of
    swaps = np.concatenate([symbols[: GAP + 1], rng.permutation(symbols[GAP + 1 :])])[alphabet.letter_of].astype(
        np.uint16
    )
    is_swapped = (rng.random(len(page.extents)) < NOISE)[frames_of(page.posteriors)]
    own = symbol_of(page.posteriors)
    posteriors = np.where(is_swapped, page.posteriors - own + swaps[own], page.posteriors)
    return replace(
        page,
        posteriors=posteriors,
        embeddings=page.embeddings ^ rng.integers(0, 256, page.embeddings.shape, np.uint8) & 0x11,
    )


def _grow(bench, index, size, part=0):
    """Of several parts, only the first holds Washington."""
    rng, small = np.random.default_rng([size, part]), bench.index("washington")
    sources = [page.arrays for name in SOURCES for page in bench.index(name).pages()]
    alphabet = small.snapshot().shard.alphabet
    with writing(index.catalogue, create=True) as writer:
        model, locator = keep_model(index.catalogue, Model()).path.name, index.catalogue.locator()
        while (count := len(index.snapshot().shard)) < size:
            pages = {} if count or part else {page.path: page.arrays for page in small.pages()}
            for number in range(count + len(pages), min(count + COMMIT, size)):
                path = bench.work / f"copies/{part}/{number // 500}/copy-{number}.jpg"
                pages[path] = _noisy(rng, sources[rng.integers(len(sources))], alphabet)
            documents = [Document(locator.location(path), path, rng.bytes(32).hex()) for path in pages]
            readings = [Reading(Version(own.hash, 1), 1, "learned", pages[own.path]) for own in documents]
            writer.commit(model, documents, readings)
            link_pages(index.catalogue, [Link(own.location, Version(own.hash, 1), None) for own in documents])
            writer.merge()


def _map(bench, truth, task, index, **options):
    hits = {}
    for query in task[0]:
        found = index.search(query, **options)
        hits[query] = [found[k].as_record() for k, page in enumerate(found.pages) if page.path.stem in truth.lines]
    return bench.scorer.judge(truth, task, hits)["mAP"]


def _spreads(times):
    return " / ".join(map(spread, zip(*times, strict=True)))


def _loss(whole, narrowed):
    return f"{whole - narrowed:.1f} ({whole} to {narrowed})"


def _adding(bench, large):
    def add(index, scans):
        taken = seconds(index.add, *scans)
        index.remove(*scans)
        return taken

    large.words(limit=1)  # Its made-up pages have not had their words counted, which adding would otherwise do.
    scans = sorted(bench.data("arabic").glob("*.webp"))[:10]
    with tempfile.TemporaryDirectory() as empty:
        return f"{add(large, scans) / add(inkgrep.Index(Path(empty, 'index')), scans):.2f}×"


def scale(bench):
    truth, index = bench.scorer.Truth(bench.data("washington")), inkgrep.Index(bench.work / "large.inkgrep")
    words, examples = (
        (dict(list(targets.items())[::step]), locate)
        for (targets, locate), step in ((truth.words(), 4), (truth.example(0.25), 8))
    )
    for size in SIZES:
        _grow(bench, index, size)
        for kind, asked in (("word", words[0]), ("suffix", truth.suffixes()[0]), ("example", examples[0])):
            index.search(next(iter(asked)), limit=100)
            times = [search_seconds(index, query, limit=100) for query in asked]
            yield f"{size:,} pages: {kind} query, top 100 / with their text", _spreads(times)
        searcher = [sys.executable, "-c", SEARCHER, index.catalogue.folder, "orders", "*ment", "with"]
        opening, memory = map(float, subprocess.run(searcher, check=True, stdout=subprocess.PIPE).stdout.split())
        yield (
            f"{size:,} pages: opening / a searcher's own memory",
            f"{1000 * opening:.0f} ms / {memory / 1000:.0f} MB",
        )
        yield f"{size:,} pages: adding 10 pages, against an empty index", _adding(bench, index)
        # A word's score does not depend on the other pages, so Washington alone stands for the full scan.
        fewer = dict(list(words[0].items())[:: 1 + size // 60_000]), words[1]
        maps = (_map(bench, truth, fewer, each) for each in (bench.index("washington"), index))
        yield f"{size:,} pages: mAP lost, {len(fewer[0])} words at the default threshold", _loss(*maps)
        few = dict(list(examples[0].items())[:: 1 + size // 40_000]), examples[1]
        with full_scan():
            whole = _map(bench, truth, few, index, limit=400, min_score=0)
        yield (
            f"{size:,} pages: mAP lost, {len(few[0])} examples, top 400",
            _loss(whole, _map(bench, truth, few, index, limit=400, min_score=0)),
        )


def library(bench):
    """Filters on the largest index, and ten indexes of a tenth of its size against it."""
    whole = inkgrep.Index(bench.work / "large.inkgrep")
    parts = [inkgrep.Index(bench.work / f"part-{part}.inkgrep") for part in range(PARTS)]
    _grow(bench, whole, SIZES[-1])
    for part, index in enumerate(parts):
        _grow(bench, index, SIZES[-1] // PARTS, part)
    rows = (f"copies/0/{box},MS {box},{1700 + box}\n" for box in range(SIZES[-1] // 500))
    (sheet := bench.work / "boxes.csv").write_text("path,shelfmark,date\n" + "".join(rows))
    apply_spreadsheet(whole.catalogue, read_spreadsheet(sheet))
    taken = seconds(inkgrep.Index(whole.folder).snapshot().columns)
    yield "the first filter after pages or fields have changed", f"{1000 * taken:.0f} ms more"
    for name, chosen in FILTERS.items():
        snapshots = [inkgrep.Index(whole.folder).snapshot()]
        first, again = (seconds(chosen.scopes, snapshots) for _ in range(2))
        pages = len(chosen.scopes(snapshots)[0][0].pages)
        yield f"{name}, {pages:,} pages: in a new process / again", f"{1000 * first:.0f} / {1000 * again:.0f} ms"
    words, medians = list(bench.scorer.Truth(bench.data("washington")).words()[0])[::8], []
    for name, each in (("one index", whole), (f"{PARTS} indexes", inkgrep.Library(parts))):
        search_seconds(each, "orders", limit=100)
        times = [search_seconds(each, word, limit=100) for word in words]
        medians.append(np.median(times, axis=0))
        yield f"word query, top 100 / with their text, {name}", _spreads(times)
    yield "their ratios", " / ".join(f"{ratio:.2f}×" for ratio in medians[1] / medians[0])
