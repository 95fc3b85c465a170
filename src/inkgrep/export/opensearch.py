"""A mapping and bulk files for OpenSearch: a document for each page, with its words as nested documents.

A word's readings are terms whose frequencies are their probabilities, and a scripted similarity makes those the scores.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from inkgrep.export.likely_words import LikelyWord, LikelyWords
from inkgrep.language.text import fold, is_letter, is_mark
from inkgrep.language.years import years_of
from inkgrep.page import Page
from inkgrep.sources.remote import Remote
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.system.saving import OwnFiles
from inkgrep.system.threads import Progress

# A bulk file is one request. OpenSearch takes up to 100 MB, but holds each request in its heap.
BULK_BYTES = 10_000_000
# A probability is written with this many decimals. Without its point, it is the term's frequency.
DECIMALS = 4
# OpenSearch's own limits are 10,000 words to a page, which a map or a register may exceed, and 100 hits in it.
MOST_WORDS, MOST_HITS_IN_PAGE = 100_000, 1000
# Lucene's longest term is 32,766 bytes, and a character may take four.
LONGEST_KEYWORD = 8191
# Its whitespace tokenizer cuts a token after 255 characters, which could part a reading from its probability.
LONGEST_READING = 100
# The code points that queries are folded in: the alphabets from Latin to extended Greek, and the Latin ligatures.
FOLDED = (range(0x2000), range(0xFB00, 0xFB07))
_KIND = "inkgrep's export of this index"


def write_bulk_files(
    snapshot: Snapshot, chosen: Sequence[PageRecord], out: Path, on_progress: Progress | None = None
) -> list[Path]:
    """They replace an earlier export of the same index as a whole, so that no outdated page is loaded with them."""
    out.mkdir(parents=True, exist_ok=True)
    own, source = OwnFiles(), snapshot.catalogue.folder
    for path in (earlier := list(out.glob("pages-[0-9]*.ndjson"))):
        own.check(path, _KIND, source)
    own.write(path := out / "mapping.json", json.dumps(mapping(), indent=1, ensure_ascii=False).encode(), _KIND, source)
    written = [path]
    for path in earlier:
        path.unlink()
    for number, content in enumerate(_batches(_actions(snapshot, chosen, on_progress)), 1):
        own.write(path := out / f"pages-{number:05}.ndjson", content, _KIND, source)
        written.append(path)
    return written


def mapping() -> dict[str, Any]:
    """The body of the request that creates an index."""
    stored = {"index": False, "doc_values": False}
    keyword = {"type": "keyword", "ignore_above": LONGEST_KEYWORD}
    numbers, text = {"type": "integer", **stored}, {"type": "text", "index": False}
    readings = {
        "type": "text",
        "analyzer": "readings",
        "search_analyzer": "query",
        "similarity": "probability",
        "index_options": "freqs",
        "norms": False,
    }
    word = {"text": text, "line": numbers, "box": numbers, "continued": numbers, "readings": readings}
    analysis = {
        "char_filter": {
            "no_point": {"type": "mapping", "mappings": [". => "]},
            "fold": {"type": "mapping", "mappings": _folding_rules()},
        },
        "tokenizer": {"words": {"type": "pattern", "pattern": r"[^\p{L}\p{N}\p{M}]+"}},
        "analyzer": {
            "readings": {"char_filter": ["no_point"], "tokenizer": "whitespace", "filter": ["delimited_term_freq"]},
            "query": {"char_filter": ["fold"], "tokenizer": "words"},
        },
        "normalizer": {"folded": {"char_filter": ["fold"]}},
    }
    score = f"return query.boost * doc.freq / {10**DECIMALS}.0;"
    return {
        "mappings": {
            "date_detection": False,
            "dynamic_templates": [
                {"fields": {"path_match": "metadata.*", "mapping": keyword | {"normalizer": "folded"}}}
            ],
            "properties": {
                "page": keyword,
                "page_number": {"type": "integer"},
                "page_key": keyword,
                "page_size": numbers,
                "canvas": keyword,
                "manifest": keyword,
                "citation": text,
                "metadata": {"type": "object"},
                "years": {"type": "integer_range"},
                "lines": text,
                "words": {"type": "nested", "properties": word},
            },
        },
        "settings": {
            "index.mapping.nested_objects.limit": MOST_WORDS,
            "index.max_inner_result_window": MOST_HITS_IN_PAGE,
            "similarity": {"probability": {"type": "scripted", "script": {"source": score}}},
            "analysis": analysis,
        },
    }


def _folding_rules() -> list[str]:
    """`fold` as a table, since OpenSearch's own folding knows only Latin unless it has the ICU plugin."""
    characters = (each for each in map(chr, chain(*FOLDED)) if is_letter(each) or is_mark(each))
    folded = ((character, fold(character)) for character in characters)
    return [f"{old} => {new}" for old, new in folded if new != old and (not new or is_letter(new))]


def _actions(snapshot: Snapshot, chosen: Sequence[PageRecord], on_progress: Progress | None) -> Iterator[bytes]:
    """Two lines for each page. They name no index, so that the address that they are sent to does."""
    words = LikelyWords(snapshot)
    for done, record in enumerate(chosen, 1):
        page, (lines, own) = Page(record, snapshot), words.of(record)
        document = {
            # The files are made to be published, so they hold no absolute path.
            "page": record.name,
            "page_number": page.number,
            "page_key": page.key,
            "page_size": page.size,
            **_canvas(page),
            "citation": page.citation,
            # To OpenSearch, a full stop in a name parts an object from its field.
            "metadata": {name.replace(".", "_"): value for name, value in page.metadata.items()},
            "years": [{"gte": first, "lte": last} for first, last in years_of(page.metadata.get("date", ""))],
            "lines": lines,
            "words": list(map(_word, own)),
        }
        action = {"index": {"_id": page.key}}
        yield "".join(
            json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in (action, document)
        ).encode()
        if on_progress:
            on_progress(done, len(chosen))


def _canvas(page: Page) -> dict[str, str]:
    if isinstance(canvas := page.path, Remote) and canvas.manifest:
        return {"canvas": str(canvas), "manifest": canvas.manifest}
    return {}


def _word(word: LikelyWord) -> dict[str, Any]:
    ranked = sorted(word.readings.items(), key=lambda item: -item[1])
    readings = " ".join(f"{text}|{chance:.{DECIMALS}f}" for text, chance in ranked if len(text) <= LONGEST_READING)
    continued = {"continued": word.boxes[1:]} if word.boxes[1:] else {}
    return {"text": word.text, "line": word.line, "box": word.boxes[0], **continued, "readings": readings}


def _batches(actions: Iterable[bytes]) -> Iterator[bytes]:
    batch = bytearray()
    for action in actions:
        if batch and len(batch) + len(action) > BULK_BYTES:
            yield bytes(batch)
            batch.clear()
        batch += action
    if batch:
        yield bytes(batch)
