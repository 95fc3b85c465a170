"""When a new note says only what an earlier one does, as after a double click."""

from collections.abc import Sequence

from inkgrep.recognition.transcript import Box
from inkgrep.search.query.parser import parse_stored
from inkgrep.store.notes import Note

# A word's box moves a little once it is corrected, and is still the same place.
SAME_PLACE = 0.5


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    width, height = (max(0, min(a[k] + a[k + 2], b[k] + b[k + 2]) - max(a[k], b[k])) for k in (0, 1))
    return width * height / max(a[2] * a[3] + b[2] * b[3] - width * height, 1)


def twin_of(new: Note, others: Sequence[Note]) -> Note | None:
    """Among a page's notes, oldest first, one that says the same and has not been overruled."""
    for old in reversed(others):
        if old.version != new.version or overlap(old.box, new.box) < SAME_PLACE:
            continue
        if _statement(old) == _statement(new):
            return old
        if "saved" not in (old.kind, new.kind) and (old.kind != new.kind or old.text != new.text):
            return None
    return None


def _statement(note: Note) -> tuple[object, ...]:
    if note.kind in ("saved", "corrected", "transcribed"):
        return note.kind, note.text, note.remark, len(note.boxes)
    return note.kind, note.text, parse_stored(note.query).canonical()
