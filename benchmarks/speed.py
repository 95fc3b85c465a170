"""Indexing against RapidOCR in the same run, and searching 1,500 pages."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.bench import command, megabytes, seconds, spread

WORDS = "testament maison lettre orders garden plants novembre ceste dominus paris december toujours herr jean with"
QUERIES = {
    "word": WORDS.split(),
    "suffix or prefix": ["*ment", "*tion", "*burg", "*ing", "comm*", "wash*"],
    "one or two letters": ["*e*", "*th*", "*q*", "*ou*"],
    "pattern": ["sm?th", "/m[ae][iy]er/", "/(le|la|les)/", "m*n", "/1[6-9][0-9]{2}/", "c??t*"],
    "other spellings": ["meyer~", "schmidt~", "lefebvre~", "jean~"],
    "phrase or two words": ['"mon cher"', '"dear sir"', "lettre paris", "jean NEAR marie", "lettre -paris"],
}


def indexing(bench):
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch, "pages")
        pages.mkdir()
        for path in bench.data("washington").glob("*.jpg"):
            with Image.open(path) as page:
                for copy in range(5):
                    page.crop((copy, copy, *page.size)).save(pages / f"{path.stem}-{copy}.jpg", quality=80)
        peer = bench.tool("peer.py", pages, "--time-only", python=bench.peer_python)["seconds_per_page"] * 100
        taken = command("index", pages, "--index", Path(scratch, "index"))
        memory = megabytes("index", pages, "--index", Path(scratch, "again"))
    yield ("`index` on 100 full-size pages", f"{peer / taken:.1f}× RapidOCR ({taken:.1f} s against {peer:.0f} s)")
    yield "memory of the largest indexing process", f"{memory:.0f} MB"


def queries(bench):
    for name in ("washington", "train"):
        snapshot = bench.index(name).snapshot()
        whole = bench.index(name).info().bytes / len(snapshot) / 1000
        codes = sum(readings.codes.nbytes for readings in snapshot.readings) / len(snapshot) / 1000
        yield f"index size a page, {name}: without codes / whole", f"{whole - codes:.0f} / {whole:.0f} KB"
    index = bench.index("train")

    def timed(asked, **options):
        index.search(asked[0], limit=20, **options)
        return spread([seconds(lambda query: list(index.search(query, limit=20, **options)), query) for query in asked])

    for kind, asked in QUERIES.items():
        yield f"{kind}, on {len(snapshot):,} pages", timed(asked)
    yield "n-gram, phoc", timed(["*th*", "*ing*", "*e*", "*our*"], method="phoc")
    words = [index.search(word, limit=1)[0] for word in WORDS.split()[:8]]
    for method in (None, "siamese", "phoc", "letters"):
        yield f"word by example, {method or 'default'}", timed(words, method=method)
    yield (
        "part of a word by example",
        timed([index.search(f"*{gram}*", limit=1)[0] for gram in ("ou", "ent", "ss", "g")]),
    )
    times = [command("search", word, "--index", index.catalogue.folder) for word in WORDS.split()[:7]]
    yield "the whole `search` command", f"{np.median(times[1:]):.2f} s"
    yield "`inkgrep --help`", f"{np.median([command('--help') for _ in range(5)]):.2f} s"
