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
from inkgrep.search.request import Request
from inkgrep.search.results import Results
from inkgrep.store.notes import Note
from inkgrep.store.pages import PageRecord
from inkgrep.store.resolving import frame_range, spans_under
from inkgrep.store.snapshot import Scope, Snapshot

# A hit's box and the box of its matched letters overlap at least this much.
LEAST_OVERLAP = 0.1


def hit_at(note: Note, snapshot: Snapshot) -> Hit:
    """With the note's own boxes and score, and the text that the index reads there now."""
    page = snapshot.page_by_key(note.page.key) or note.page
    if not page.is_attached or page.version != note.version:
        raise StoreError(f"the writing of note {note.id} is no longer in the index")
    score = _score_now(note, page, snapshot) if note.score is None else note.score
    shard, slot = snapshot.shard, snapshot.shard.find(page.reading)
    if slot is None:  # The page's reading was lost.
        return _as_noted(note, page, (0, 0), score)
    arrays = shard.page(slot)
    if not (spans := spans_under(arrays, note.boxes, shard.alphabet)):
        return _as_noted(note, page, arrays.size(0), score)
    frames = np.array(frame_range(arrays, spans)) + shard.first_frame_id(slot.segment, shard.lines(slot).start)
    match = make_matches(frames[:1], frames[1:], score, False, False)
    hit = Results(note.query, match, 1, snapshot, Scope.of([page])).hit(0)
    contexts = hit.context_boxes + note.boxes[len(hit.context_boxes) :]
    return replace(hit, box=note.box, match_box=note.box, continued=note.boxes[1:], context_boxes=contexts)


def _as_noted(note: Note, page: PageRecord, page_size: tuple[int, int], score: float) -> Hit:
    """For a place where the index has no line."""
    return Hit(
        query=note.query,
        page=page.path,
        page_number=page.number,
        page_size=page_size,
        box=note.box,
        match_box=note.box,
        continued=note.boxes[1:],
        text=note.text,
        context=note.text,
        score=score,
        text_span=(0, len(note.text)),
        context_boxes=note.boxes,
        turns=0,
        record=page,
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
