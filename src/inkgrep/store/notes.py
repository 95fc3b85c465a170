"""What readers add to an index: verdicts on hits, and saved hits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from inkgrep.errors import StoreError
from inkgrep.recognition.transcript import Box
from inkgrep.store.catalogue import Catalogue, Page

Kind: TypeAlias = Literal["confirmed", "rejected", "corrected", "saved"]

LONGEST_TEXT, LONGEST_REMARK = 200, 10_000


@dataclass(frozen=True)
class Note:
    id: int
    kind: Kind
    page: Page
    box: Box
    query: str
    """The query that found the hit."""
    text: str
    """What the word says, if the verdict settles that. Of a saved hit, its reading at the time."""
    remark: str


def add_note(
    catalogue: Catalogue, kind: Kind, page: Path, number: int, box: Box, query: str, text: str, remark: str
) -> int:
    """Returns its id. It needs no writer's lock, so it works while pages are being indexed."""
    if len(text) > LONGEST_TEXT or len(remark) > LONGEST_REMARK:
        raise StoreError(f"a correction may have {LONGEST_TEXT} characters, and a note {LONGEST_REMARK:,}")
    with catalogue.transaction(write=True) as database:
        added = database.execute(
            "INSERT INTO notes (hash, number, x, y, width, height, kind, query, text, remark)"
            " SELECT hash, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM files WHERE path = ? AND hash IS NOT NULL RETURNING id",
            (number, *box, kind, query, text, remark, catalogue.stored_path(page)),
        ).fetchall()
    if not added:
        raise StoreError(f"{page} is not in the index")
    return int(added[0][0])


def delete_note(catalogue: Catalogue, id: int) -> None:
    with catalogue.transaction(write=True) as database:
        if not database.execute("DELETE FROM notes WHERE id = ?", (id,)).rowcount:
            raise StoreError(f"there is no note {id}")


def list_notes(catalogue: Catalogue) -> list[Note]:
    """Those on pages that are in the index now, oldest first."""
    rows = catalogue.rows(
        "SELECT notes.id, kind, min(path), number, hash, pages.id, x, y, width, height, query, text, remark"
        " FROM notes JOIN pages USING (hash, number) JOIN files USING (hash)"
        " WHERE model = (SELECT value FROM settings WHERE name = 'model') GROUP BY notes.id"
    )
    return [
        Note(id, kind, Page(catalogue.real_path(path), number, digest, page_id), (x, y, width, height), *words)
        for id, kind, path, number, digest, page_id, x, y, width, height, *words in rows
    ]
