"""Recognising a new note that only repeats an earlier one, as after a double click."""

from collections.abc import Sequence

from inkgrep.numeric.boxes import SAME_PLACE, overlap
from inkgrep.search.query.parser import parse_stored
from inkgrep.store.notes import Note


def duplicate_of(new: Note, others: Sequence[Note]) -> Note | None:
    """Among a page's notes, oldest first, one that says the same and has not been overruled."""
    for old in reversed(others):
        if old.version != new.version or overlap(old.box, new.box) < SAME_PLACE:
            continue
        if _statement(old) == _statement(new):
            return old
        # A different verdict in between has overruled any earlier one that the new note repeats.
        if "saved" not in (old.kind, new.kind) and (old.kind != new.kind or old.text != new.text):
            return None
    return None


def _statement(note: Note) -> tuple[object, ...]:
    """All that two notes on one place must share to say the same."""
    if note.kind in ("saved", "corrected", "transcribed"):
        return note.kind, note.text, note.remark, len(note.boxes)
    return note.kind, note.text, parse_stored(note.query).canonical()
