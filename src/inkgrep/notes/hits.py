"""From a note back to a hit."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkgrep.errors import QueryError, ScanError, StoreError
from inkgrep.hit import Hit
from inkgrep.numeric.boxes import overlap
from inkgrep.search.matches import make_matches
from inkgrep.search.query.parser import parse_stored
from inkgrep.search.query.terms import Example, Query
from inkgrep.search.results import Results
from inkgrep.search.retrieval import Request
from inkgrep.store.annotations import extent, spans_under
from inkgrep.store.notes import Note
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Scope, Snapshot

# A hit's box and the box of its matched letters overlap at least this much.
LEAST_OVERLAP = 0.1


def hit_at(note: Note, snapshot: Snapshot) -> Hit:
    page = snapshot.page_by_key(note.page.key) or note.page
    if not page.is_attached or page.version != note.version:
        raise StoreError(f"the writing of note {note.id} is no longer in the index")
    score = _score_now(note, page, snapshot) if note.score is None else note.score
    own = {"box": note.box, "match_box": note.box, "continued": note.boxes[1:]}
    shard, slot = snapshot.shard, snapshot.shard.find(page.reading)
    if slot and (spans := spans_under(arrays := shard.page(slot), note.boxes, shard.alphabet)):
        first, last = np.add(extent(arrays, spans), shard.first_frame_id(slot.segment, shard.lines(slot).start))[
            :, None
        ]
        hit = Results(note.query, make_matches(first, last, score, False, False), 1, snapshot, Scope.of([page])).hit(0)
        contexts = hit.context_boxes + note.boxes[len(hit.context_boxes) :]
        return replace(hit, **own, context_boxes=contexts)  # type: ignore[arg-type]
    # No line lies there in this reading, or the page's reading was lost.
    size = shard.page(slot).size(0) if slot else (0, 0)
    return Hit(
        *(note.query, page.path, page.number, size, note.box, note.box, note.boxes[1:]),
        *(note.text, note.text, score, (0, len(note.text)), note.boxes, 0, page),
    )


def _score_now(note: Note, page: PageRecord, snapshot: Snapshot) -> float:
    """For a note that was stored without its score. It is 0 if the query no longer finds the place."""

    def indexed(example: Example) -> Example:
        """A note may come from anybody, so it opens no file but the index's own scans."""
        name = str(example.image)
        if not (snapshot.page_by_key(name) or snapshot.page_by_path(Path(name), example.page_number)):
            raise QueryError(f"{name} is not in the index")
        return example

    if (query := parse_stored(note.query)) == Query():
        return float(note.kind in ("corrected", "transcribed"))
    with suppress(QueryError, ScanError):
        results = Request(note.query, query, 0, open_example=indexed).run(snapshot, Scope.of([page]))
        hits = map(results.hit, range(len(results.scores)))
        return next((hit.score for hit in hits if overlap(hit.box, note.box) >= LEAST_OVERLAP), 0.0)
    return 0.0
