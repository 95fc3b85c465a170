"""How many of a full scan's hits the candidate stage keeps, for generated queries of every kind."""

import os
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext
from itertools import pairwise
from unittest import mock

import numpy as np
from lxml import etree

import inkgrep
from inkgrep.language.text import words_of
from inkgrep.search.batches import everything
from inkgrep.search.image import candidates as image_candidates
from inkgrep.search.text import candidates as text_candidates

# Pages of each training set: easy and hard hands, tables, and scribes who break words without a sign.
PAGES = {
    "hooker": 50,
    "copiste": 25,
    "cremma17": 20,
    "cremma18": 25,
    "cremma19": 30,
    "cremma20": 10,
    "bronod": 10,
    "poilus": 25,
    "repertoires": 35,
    "vienna": 30,
    "swiss": 15,
    "stanford": 15,
    "timeus": 15,
    "peraire": 15,
    "mariages": 5,
    "iforal": 5,
    "ijsberg": 5,
    "fondue-de18": 15,
    "medieval-latin": 10,
}
QUERIES_A_KIND, LIMIT = int(os.environ.get("INKGREP_QUERIES", "30")), 20


def true_lines(files):
    """The text of each line of some PAGE files."""
    lines = (line for file in files for line in etree.parse(file).iter("{*}TextLine"))
    return [line.findtext("{*}TextEquiv/{*}Unicode") or "" for line in lines]


def generated_queries(lines, count, seed=0):
    """So many queries of each kind. Every word is drawn equally often, so most are rare, which is the hard case."""
    rng = random.Random(seed)
    rows = [row for row in map(words_of, lines) if "".join(row).isascii()]
    words = sorted({word for row in rows for word in row} - {"and", "or", "not", "near"})
    pairs = [pair for row in rows for pair in pairwise(row) if min(map(len, pair)) > 2]
    ends = [(line, words_of(line)[-1:] + words_of(after)[:1]) for line, after in pairwise(lines)]
    ends = [(line, parts) for line, parts in ends if len(parts) == 2 and "".join(parts).isascii()]

    def word(shortest, longest=30):
        return rng.choice([word for word in words if word.isalpha() and shortest <= len(word) <= longest])

    def replaced(word, *patterns):
        at = rng.randrange(1, len(word) - 1)
        return word[:at] + rng.choice(patterns).format(word[at]) + word[at + 1 :]

    def number():
        return rng.choice([word for word in words if word.isdigit() and len(word) <= 4])

    def phrase():
        row = rng.choice([row for row in rows if len(row) > 2])
        start = rng.randrange(len(row) - 1)
        return " ".join(row[start : start + rng.choice((2, 2, 3, 5))])

    kinds = {
        "word": lambda: word(5),
        "short word": lambda: word(1, 4),
        "misspelt word": lambda: replaced(word(5), *"aeinrst", ""),
        "number": lambda: rng.choice((number(), number()[:-1] + "?", f"{(n := int(number()))}..{n + 9}")),
        "part of a word": lambda: rng.choice(("*{1}", "{0}*", "*{0}*")).format(
            (own := word(6))[: rng.randint(2, 6)], own[-rng.randint(2, 6) :]
        ),
        "wildcard": lambda: replaced(rng.choice((own := word(4, 9), replaced(own, "?"), own[:3] + "*")), "?", "*"),
        "regex": lambda: "/{}/".format(
            rng.choice((f"{word(3)}|{word(6)}", replaced(word(5), "[{}ae]", "{}?", "{}+", ".{{1,2}}", "({}|ou)+")))
        ),
        "other spellings": lambda: f"{word(4, 10)}~",
        "phrase": lambda: f'"{phrase()}"',
        "phrase over a line's end": lambda: '"{} {}"'.format(*rng.choice(ends)[1]),
        "word over a line's end": lambda: '"{}{}"'.format(
            *rng.choice([parts for line, parts in ends if re.search("[-¬=]$", line)] * 20 + [p for _, p in ends[::9]])
        ),
        "combination": lambda: rng.choice(('"{}" "{}"', '"{}" OR "{}"', '"{}" NEAR "{}"', '"{1}" NOT "{0}s"')).format(
            *rng.choice(pairs)
        ),
    }
    return {kind: sorted({make() for _ in range(count)}) for kind, make in kinds.items()}


@contextmanager
def full_scan():
    def rounds(self, is_top_k):
        yield everything(self._shard), np.inf

    with (
        mock.patch.object(text_candidates.Candidates, "rounds", rounds),
        mock.patch.object(image_candidates, "SCANNED_LINES", np.inf),
    ):
        yield


@contextmanager
def as_if_large():
    """However small the index, use its inverted index, its prefilter and several rounds."""
    with (
        mock.patch.multiple(text_candidates, SCANNED_LINES=0, FEWEST_LINES=1, FIRST_ROUND=8),
        mock.patch.object(image_candidates, "SCANNED_LINES", 0),
    ):
        yield


def tally(wanted, found, limit=None):
    """How many `wanted` hits there are and how many were found: in all, and of those that score 50% or more."""
    boxes, counts = defaultdict(list), Counter()
    for hit in found:
        boxes[hit.page, hit.page_number].append(hit.match_box)
    for hit in wanted[:limit]:
        x, y, width, height = hit.match_box
        is_kept = any(
            0 <= x + width / 2 - left <= across and 0 <= y + height / 2 - top <= down
            for left, top, across, down in boxes[hit.page, hit.page_number]
        )
        counts.update({"all": 1, "all kept": is_kept})
        counts.update({"sure": 1, "sure kept": is_kept} if hit.score >= 0.5 else {})
    return counts


def _shares(counts):
    return ", ".join(f"{100 * counts[f'{k} kept'] / max(counts[k], 1):.1f}% of {counts[k]:,}" for k in ("sure", "all"))


def _pictures(index, queries):
    """Whole words as examples."""
    hits = (hit for query in queries for hit in index.search(query, limit=1))
    return [f"like:{hit.page_key}@{','.join(map(str, hit.box))}" for hit in hits if not hit.continued]


def measure(index, lines):
    queries = generated_queries(lines, QUERIES_A_KIND)
    queries["picture"] = _pictures(index, queries["word"] + queries["short word"])
    yield "kept of the hits that score 50%, and 20%", f"as it is / as on a large index / with `--limit {LIMIT}` too"
    for kind, asked in queries.items():
        counts, seconds = defaultdict(Counter), Counter()
        for query in asked:
            results = {}
            for way, setting, limit in (
                ("scan", full_scan, None),
                ("as it is", nullcontext, None),
                ("large", as_if_large, None),
                ("limit", as_if_large, LIMIT),
            ):
                with setting():
                    start = time.process_time()
                    hits = index.search(query, limit=limit)
                    seconds[way] += time.process_time() - start
                results[way] = list(hits)
                counts[way] += tally(results["scan"], results[way], limit)
        shares = " / ".join(_shares(counts[way]) for way in ("as it is", "large", "limit"))
        yield f"{kind} ({len(asked)})", f"{shares}; {seconds['scan'] / seconds['as it is']:.1f}× as fast as a scan"


def candidates(bench):
    scans = []
    for name, count in PAGES.items():
        own = sorted(path for path in (bench.data("train") / name).iterdir() if path.suffix != ".xml")
        scans += [own[k * len(own) // count] for k in range(count)]
    index = inkgrep.Index(bench.work / "candidates.inkgrep")
    # Every segment gets an inverted index, so that no page is scanned merely because it came last.
    with mock.patch("inkgrep.store.merging.INVERTED_BYTES", 1):
        index.add(*scans)
    yield from measure(index, true_lines(scan.with_suffix(".xml") for scan in scans))
