"""`Index.notes`: adding, listing and undoing notes."""

import heapq
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from inkgrep.errors import QueryError, StoreError
from inkgrep.hit import Hit
from inkgrep.notes.equivalence import duplicate_of
from inkgrep.numeric.boxes import Box
from inkgrep.page import Page
from inkgrep.search.query.parser import parse
from inkgrep.sources.access import as_path
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import Kind, Note, add_note, delete_note, detached_notes, edit_remark, list_notes, restore_note
from inkgrep.store.pages import PageRecord, has_page
from inkgrep.store.snapshots import Snapshots

if TYPE_CHECKING:
    from inkgrep.notes.importing import Imported


class Notebook:
    """Each method that adds a note returns its id, which `undo` takes. A later verdict overrules an earlier."""

    def __init__(self, indexes: Sequence[Snapshots]) -> None:
        self._indexes = indexes

    def __iter__(self) -> Iterator[Note]:
        """Oldest first, without those that are detached."""
        return (note for note in self._listed(list_notes) if not note.is_detached)

    def detached(self) -> list[Note]:
        """The notes whose writing is no longer in the index. Each returns to it if it is indexed again."""
        return self._listed(detached_notes)

    def confirm(self, hit: Hit) -> int:
        """The hit is right. For a query of plain words, that also corrects the reading."""
        from inkgrep.search.verdicts import settled_text

        return self._add("confirmed", hit, settled_text(_checked_query(hit), hit.text))

    def reject(self, hit: Hit) -> int:
        """The hit is wrong: its query no longer finds it."""
        _checked_query(hit)
        return self._add("rejected", hit)

    def correct(self, hit: Hit, text: str) -> int:
        """What stands in the hit's boxes reads `text`, for every query and every export."""
        return self._add("corrected", hit, _tidied(text))

    def transcribe(self, page: Page, line: int, text: str) -> int:
        """`page.lines[line]` reads `text`, for every query and every export."""
        if not -page.line_count <= line < page.line_count:
            raise QueryError(f"{page.path.name} has {page.line_count} lines, which are counted from 0")
        own, record = page.lines[line], page.record
        note = Note(
            0, "transcribed", record, record.version, (own.box,), query="", text=_tidied(text), context=own.text
        )
        return self._store(note)

    def save(self, hit: Hit, remark: str = "") -> int:
        """Keep the hit. That changes no search."""
        return self._add("saved", hit, hit.text, remark)

    def edit(self, id: int, remark: str) -> None:
        """Replace a note's remark."""
        index, own = self._split_id(id)
        if not edit_remark(index.catalogue, own, remark):
            raise StoreError(f"there is no note {id}")

    def undo(self, id: int) -> Note:
        """Delete a note. Returns it, for `restore`."""
        index, own = self._split_id(id)
        if (note := delete_note(index.catalogue, own)) is None:
            raise StoreError(f"there is no note {id}")
        return replace(note, id=id)

    def restore(self, note: Note) -> int:
        """Put back what `undo` returned, in its old place among the verdicts."""
        number = note.id % len(self._indexes)
        return self._id(number, restore_note(self._indexes[number].catalogue, note))

    def saved(self) -> list[tuple[Note, Hit]]:
        """Each saved hit as the index reads it now, oldest first."""
        return [(note, self.hit_at(note)) for note in self if note.kind == "saved"]

    def hit_at(self, note: Note) -> Hit:
        """The hit that a note is on, with the note's own boxes and the score that it had."""
        from inkgrep.notes.hits import hit_at

        return self._indexes[self._holder(note.page)].read(lambda snapshot: hit_at(note, snapshot))

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write all notes to a file, the detached ones too. Returns how many."""
        from inkgrep.notes.exchange import export_notes

        return export_notes(self._only_catalogue(), as_path(path))

    def merge(self, path: str | os.PathLike[str]) -> "Imported":
        """Add the notes of an exported file, all or none. Those that are here already are not added again."""
        from inkgrep.notes.importing import import_notes

        return import_notes(self._only_catalogue(), as_path(path))

    def _add(self, kind: Kind, hit: Hit, text: str = "", remark: str = "") -> int:
        # A verdict that settles no text is about the matched letters, and not about their whole word.
        is_on_letters = kind == "rejected" or (kind == "confirmed" and not text)
        boxes = _checked_boxes([hit.match_box if is_on_letters else hit.box, *hit.continued], hit.page_size)
        if not 0 <= hit.score <= 1:
            raise QueryError("a hit's score must be from 0 to 1")
        return self._store(
            Note(0, kind, hit.record, hit.record.version, boxes, hit.query, text, hit.context, remark, hit.score)
        )

    def _store(self, note: Note) -> int:
        number = self._holder(note.page)
        return self._id(number, add_note(self._indexes[number].catalogue, note, partial(duplicate_of, note)))

    def _holder(self, page: PageRecord) -> int:
        """The number of the index that has the page."""
        for number, index in enumerate(self._indexes):
            if has_page(index.catalogue, page):
                return number
        raise StoreError(f"{page.path.name} is not in the index")

    def _id(self, number: int, own: int) -> int:
        """The ids of several indexes are interleaved."""
        return own * len(self._indexes) + number

    def _split_id(self, id: int) -> tuple[Snapshots, int]:
        """The note's index, and its id there."""
        own, number = divmod(id, len(self._indexes))
        return self._indexes[number], own

    def _listed(self, select: Callable[[Catalogue], list[Note]]) -> list[Note]:
        lists = (
            [replace(note, id=self._id(number, note.id)) for note in select(index.catalogue)]
            for number, index in enumerate(self._indexes)
        )
        return list(heapq.merge(*lists, key=lambda note: note.history[0]))

    def _only_catalogue(self) -> Catalogue:
        if len(self._indexes) > 1:
            raise StoreError("notes are exported and imported for one index at a time")
        return self._indexes[0].catalogue


def _tidied(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise QueryError("a correction needs at least one letter or digit")
    return " ".join(text.split())


def _checked_query(hit: Hit) -> str:
    """Raises unless a later search can parse it, since a verdict would otherwise apply to nothing."""
    if not hit.query:
        raise QueryError("a verdict needs a query that can be written down, and this one held an image in memory")
    parse(hit.query).canonical()
    return hit.query


def _checked_boxes(boxes: Sequence[Sequence[float]], page_size: tuple[int, int]) -> tuple[Box, ...]:
    """Rounded, and cut off at the page's edge."""
    rounded = []
    for box in boxes:
        x, y, width, height = map(round, box) if len(box) == 4 and all(map(math.isfinite, box)) else (0, 0, 0, 0)
        if min(width, height) < 1 or not (0 <= x < page_size[0] and 0 <= y < page_size[1]):
            raise QueryError(f"a note needs a box on the page, with a width and a height, and not {list(box)}")
        rounded.append((x, y, min(width, page_size[0] - x), min(height, page_size[1] - y)))
    return tuple(rounded)
