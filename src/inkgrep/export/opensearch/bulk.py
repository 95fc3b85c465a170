"""Bulk files, with a document for each page."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from inkgrep.export.opensearch.likely_words import LikelyWord, LikelyWords
from inkgrep.export.opensearch.mapping import DECIMALS, mapping
from inkgrep.language.years import years_of
from inkgrep.page import Page
from inkgrep.sources.remote import Remote
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.system.saving import OwnFiles
from inkgrep.system.threads import Progress

# A bulk file is one request. OpenSearch takes up to 100 MB, but holds each request in its heap.
BULK_BYTES = 10_000_000
# Lucene's whitespace tokenizer cuts a token after 255 characters, which could part a reading from its probability.
LONGEST_READING = 100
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
        yield _json_line({"index": {"_id": page.key}}) + _json_line(document)
        if on_progress:
            on_progress(done, len(chosen))


def _json_line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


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
