"""A reader's verdicts and saved hits, as `Index.notes`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.hit import Hit
from inkgrep.store.annotations import place
from inkgrep.store.notes import Kind, Note, add_note, delete_note, list_notes

if TYPE_CHECKING:
    from inkgrep.index import Index


class Notebook:
    """Each method that adds a note returns its id, which `undo` takes. A later verdict overrules an earlier."""

    def __init__(self, index: "Index") -> None:
        self._index, self._catalogue = index, index.catalogue

    def __iter__(self) -> Iterator[Note]:
        return iter(list_notes(self._catalogue))

    def confirm(self, hit: Hit) -> int:
        """The hit is right. For a query of plain words, that also corrects the reading."""
        from inkgrep.search.verdicts import settled_word

        return self._add("confirmed", hit, "" if hit.continued else settled_word(self._query(hit), hit.text))

    def reject(self, hit: Hit) -> int:
        """The hit is wrong: its query no longer finds it."""
        self._query(hit)
        return self._add("rejected", hit)

    def correct(self, hit: Hit, text: str) -> int:
        """What stands in the hit's box reads `text`, for every query and every export."""
        if not any(character.isalnum() for character in text):
            raise QueryError("a correction needs at least one letter or digit")
        return self._add("corrected", hit, " ".join(text.split()))

    def save(self, hit: Hit, remark: str = "") -> int:
        return self._add("saved", hit, hit.text, remark)

    def undo(self, id: int) -> None:
        delete_note(self._catalogue, id)

    def saved(self) -> list[tuple[Note, Hit]]:
        """Each saved hit as the index reads it now, oldest first."""
        return [(note, self.hit_at(note)) for note in self if note.kind == "saved"]

    def hit_at(self, note: Note) -> Hit:
        """The hit that a note is on. It has the note's own box, and a score of 1."""
        from inkgrep.search.matches import make_matches
        from inkgrep.search.results import Results

        snapshot = self._index.snapshot()
        if placed := place(snapshot.shard, note):
            matches = make_matches(np.array([placed.first]), np.array([placed.last]), 1, False, False)
            hit = Results(note.query, matches, 1, self._catalogue, snapshot, None).hit(0)
            return replace(hit, page=note.page.path, box=note.box, match_box=note.box)
        segment, page = snapshot.shard.find(note.page.id) or (0, 0)
        size, box, text = snapshot.shard.arrays[segment].size(page), note.box, note.text
        return Hit(
            note.query,
            note.page.path,
            note.page.number,
            size,
            box,
            box,
            (),
            text,
            text,
            1.0,
            (0, len(text)),
            box,
            0,
            note.page.key,
        )

    def _add(self, kind: Kind, hit: Hit, text: str = "", remark: str = "") -> int:
        box = hit.match_box if kind == "rejected" or (kind == "confirmed" and not text) else hit.box
        return add_note(self._catalogue, kind, hit.page, hit.page_number, box, hit.query, text, remark)

    @staticmethod
    def _query(hit: Hit) -> str:
        from inkgrep.search.query.parser import parse

        if not hit.query:
            raise QueryError("a verdict needs a query that can be written down, and this one held an image in memory")
        parse(hit.query)
        return hit.query
