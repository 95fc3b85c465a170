"""Every kind of query through Python, the web API and the command line, on one page and on the training pages."""

import os
import shutil
import time
from itertools import islice

import httpx
import numpy as np

import inkgrep
from benchmarks.bench import command, search_seconds, seconds, serving, spread

WORDS = "testament maison lettre orders garden plants novembre ceste dominus paris december toujours herr jean with"
FORENAMES = "jean joseph william johann marie anna pierre margaret thomas hendrik"
VERDICTS, VERDICTS_A_WORD = 3000, 10
LONG = "je soussigné donne et lègue à ma femme tous les biens meubles et immeubles que je possède"
QUERIES = {
    "word": WORDS.split(),
    "suffix or prefix": ["*ment", "*tion", "*burg", "*ing", "comm*", "wash*"],
    "one or two letters": ["*e*", "*th*", "*q*", "*ou*", "a"],
    "pattern": ["sm?th", "/m[ae][iy]er/", "/(le|la|les)/", "m*n", "/1[6-9][0-9]{2}/", "c??t*"],
    "wide pattern": ["?????", "/.{8,}/", "*a*e*", "/[a-m]+/", "*"],
    "other spellings": ["meyer~", "schmidt~", "lefebvre~", "jean~"],
    "phrase or two words": ['"mon cher"', '"dear sir"', "lettre paris", "jean NEAR marie", "lettre -paris"],
    "very long": [f'"{LONG}"', LONG, " OR ".join(WORDS.split()), "anticonstitutionnellement~"],
}


def _examples(index, queries):
    hits = (index.search(query, limit=1, min_score=0) for query in queries)
    return [f"like:{hit.page_key}@{','.join(map(str, hit.match_box))}" for found in hits for hit in found]


def queries(bench):
    one, large = inkgrep.Index(bench.work / "one.inkgrep"), bench.index("train")
    one.add(large.pages()[700].path)
    for size, index in (("one page", one), (f"{len(large.pages()):,} pages", large)):
        pictures = {
            "word by example": _examples(index, WORDS.split()[:8]),
            "letters by example": _examples(index, ("*ou*", "*ent*", "*ss*", "*g*")),
        }
        start = time.perf_counter()
        with serving(index) as address, httpx.Client(base_url=address, timeout=60) as client:
            client.get("api/search", params={"q": "the"}).raise_for_status()
            yield f"`serve` to its first answer, {size}", f"{time.perf_counter() - start:.1f} s"
            for kind, asked in (QUERIES | pictures).items():
                yield f"{kind}, {size}: Python / web / command", " / ".join(_three_ways(index, client, asked))
            yield from _images(index, client, size)
    for method, asked in (
        ("phoc", ["*th*", "*ing*", "*e*", "*our*"]),
        *((m, pictures["word by example"]) for m in ("siamese", "phoc", "letters")),
    ):
        yield (
            f"`--method {method}`, {asked[0].split(':')[0]}",
            spread([_in_python(large, query, method=method) for query in asked]),
        )
    for name, options in (
        ("CSV", ["--format", "csv"]),
        ("JSONL", ["--format", "jsonl"]),
        ("a sheet", ["--sheet", bench.work / "sheet.html"]),
    ):
        taken = command("search", "*ment", "--index", large.catalogue.folder, *options)
        yield f"the {len(large.search('*ment')):,} hits of `*ment` as {name}", f"{taken:.1f} s"
    yield "`inkgrep --help`", spread([command("--help") for _ in range(9)])


def names(bench):
    """Other spellings, a list of names, and a search among many verdicts."""
    index, surnames = bench.index("train"), (bench.shared / "data/surnames.txt")
    size, some = f"{len(index.pages()):,} pages", surnames.read_text("utf-8").split()[::50]
    for kind, asked in (("surname~", some), ("forename~", FORENAMES.split())):
        index.search(f"{asked[0]}~")
        wall, cpu = zip(*(_timed(index, f"{name}~") for name in asked), strict=True)
        yield f"`{kind}`, top 20, {size}", f"{spread(wall)}; CPU time {spread(cpu)}"
        yield "the same with their text", spread([_in_python(index, f"{name}~") for name in asked])
    for name, options in (("a summary", ["--summary", bench.work / "log.csv"]), ("JSONL", ["--format", "jsonl"])):
        before = os.times()
        taken = command("search", "--queries", surnames, "--index", index.folder, *options)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        yield f"2,000 surnames from `--queries` as {name}, {size}", f"{taken:.1f} s; CPU time {cpu:.1f} s"
    yield from verdicts(bench)


def verdicts(bench):
    unjudged, copy = bench.index("train"), bench.work / "verdicts.inkgrep"
    if not copy.exists():  # Beside the original, since an index finds its scans by relative paths.
        notes = inkgrep.Index(shutil.copytree(unjudged.folder, copy)).notes
        common = (each.word for each in unjudged.words(limit=5000) if len(each.word) > 4 and each.word.isascii())
        hits = (hit for word in common for hit in unjudged.search(f'"{word}"', limit=VERDICTS_A_WORD))
        for number, hit in enumerate(islice(hits, VERDICTS)):
            (notes.reject if number % 3 == 2 else notes.confirm)(hit)
    judged = inkgrep.Index(copy)
    own = list(dict.fromkeys(note.query for note in judged.notes))
    others = [word for word in WORDS.split() if f'"{word}"' not in {query.lower() for query in own}]
    others += (bench.shared / "data/surnames.txt").read_text("utf-8").split()[::100]
    for kind, asked in (("other words", others), ("words with verdicts of their own", own[::10])):
        times = [[min(_timed(index, query)[1] for _ in range(2)) for index in (unjudged, judged)] for query in asked]
        without, among = np.median(times, axis=0)
        yield f"CPU time among {VERDICTS:,} verdicts against none, {kind}", f"{among / without:.2f}×"


def _timed(index, query):
    """The seconds on the clock and of CPU time that it takes to find the top 20."""
    start = time.process_time()
    return seconds(index.search, query, limit=20), time.process_time() - start


def _in_python(index, query, **options):
    return search_seconds(index, query, limit=20, **options)[1]


def _three_ways(index, client, asked):
    """The median in ms, and the worst."""
    index.search(asked[0], limit=20)
    for times in (
        [_in_python(index, query) for query in asked],
        [seconds(lambda q: client.get("api/search", params={"q": q}).raise_for_status(), query) for query in asked],
        [command("search", query, "--index", index.catalogue.folder) for query in asked[:3]],
    ):
        yield f"{1000 * np.median(times):.0f} ({1000 * max(times):.0f})"


def _images(index, client, size):
    hits = list({hit.page_key: hit for hit in index.search("*e*", limit=40)}.values())[:10]

    def fetching(address):
        return spread(
            [
                seconds(
                    lambda h: client.get(f"iiif/image/{h.page_key}/{address(h)}/0/default.jpg").raise_for_status(), hit
                )
                for hit in hits
            ]
        )

    yield f"first crop of a page, {size}", fetching(lambda hit: f"{','.join(map(str, hit.context_boxes[0]))}/!600,600")
    yield f"a tile of it, {size}", fetching(lambda hit: "0,0,512,512/512,")
