"""The catalogue's notes: verdicts on hits, and saved hits. They need no writer's lock, so they work during indexing."""

import json
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from inkgrep.errors import StoreError
from inkgrep.numeric.boxes import Box
from inkgrep.sources.locations import Locator
from inkgrep.store.catalogue import Catalogue, Database
from inkgrep.store.pages import PageRecord, Version, add_page, select_pages

Kind: TypeAlias = Literal["confirmed", "rejected", "corrected", "transcribed", "saved"]

LONGEST_TEXT, LONGEST_REMARK = 2000, 10_000

# These hold the fields of a `Note` as they are.
_PLAIN_COLUMNS = ("kind", "text", "context", "remark", "score", "uuid")
# Parts of conditions on a row of `notes`, in which `own` is the note's page.
_ATTACHED_PAGE = "SELECT * FROM pages AS own WHERE own.id = page AND own.document NOT NULL"
_SAME_VERSION = "(own.hash, own.number) = (notes.hash, notes.number)"


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(time: datetime) -> str:
    """In a form that sorts by time."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Note:
    """A verdict or a saved hit."""

    id: int
    kind: Kind
    page: PageRecord
    version: Version = field(repr=False)
    """What the boxes were drawn on."""
    boxes: tuple[Box, ...]
    """One for each line that the hit lies on."""
    query: str
    """The query that found the hit."""
    text: str
    """What the word says, if the verdict settles that. Of a saved hit, its reading at the time."""
    context: str = ""
    """The reading of its line at the time."""
    remark: str = ""
    score: float | None = None
    """Of the hit at the time, if that is known."""
    history: tuple[str, ...] = field(default_factory=lambda: (now(),), repr=False)
    """When it was written, and each time that its remark was edited."""
    uuid: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)
    """Its name in every index that it is imported to."""

    @property
    def box(self) -> Box:
        return self.boxes[0]

    @property
    def is_detached(self) -> bool:
        """Whether the writing that it was made on is no longer in the index."""
        return not self.page.is_attached or self.version != self.page.version


def select_notes(database: Database, locator: Locator, condition: str = "1", *values: object) -> list[Note]:
    """Those that meet an SQL `condition` with its `values`, oldest first."""
    own = f"pages.id IN (SELECT page FROM notes WHERE {condition})"
    pages = {page.id: page for page in select_pages(database, locator, own, *values)}
    cursor = database.cursor()
    cursor.row_factory = sqlite3.Row  # type: ignore[assignment]
    rows = cursor.execute(f"SELECT * FROM notes WHERE {condition} ORDER BY json_extract(history, '$[0]'), id", values)
    return [
        Note(
            page=pages[row["page"]],
            version=Version(row["hash"], row["number"]),
            boxes=tuple(map(tuple, json.loads(row["boxes"]))),
            query=row["query"].decode(errors="surrogatepass"),
            history=tuple(json.loads(row["history"])),
            **{name: row[name] for name in ("id", *_PLAIN_COLUMNS)},
        )
        for row in rows
    ]


def _notes(catalogue: Catalogue, condition: str) -> list[Note]:
    with catalogue.transaction() as database:
        return select_notes(database, catalogue.locator(), condition)


def list_notes(catalogue: Catalogue) -> list[Note]:
    return _notes(catalogue, "1")


def detached_notes(catalogue: Catalogue) -> list[Note]:
    return _notes(catalogue, f"NOT EXISTS ({_ATTACHED_PAGE} AND {_SAME_VERSION})")


def displaced_notes(catalogue: Catalogue) -> list[Note]:
    """Those that lie on an earlier version of a page that is in the index."""
    return _notes(catalogue, f"EXISTS ({_ATTACHED_PAGE} AND NOT {_SAME_VERSION})")


def _changing(catalogue: Catalogue) -> AbstractContextManager[Database]:
    """A transaction after which every open index reads the notes again."""
    return catalogue.transaction(write=True, counts_as="note_changes")


def add_note(catalogue: Catalogue, note: Note, duplicate_among: Callable[[Sequence[Note]], Note | None]) -> int:
    """Returns its id. If `duplicate_among` finds one among its page's notes, returns that one's and adds nothing."""
    _check(note.text, note.remark)
    with _changing(catalogue) as database:
        pages = select_pages(database, catalogue.locator(), "pages.id = ?", note.page.id)
        if not pages or not pages[0].is_attached or pages[0].version != note.version:
            raise StoreError(f"{note.page.path.name} has changed or left the index: search again")
        duplicate = duplicate_among(select_notes(database, catalogue.locator(), "page = ?", note.page.id))
        return duplicate.id if duplicate else _write(database, note, note.page.id)


def _write(database: Database, note: Note, page: int) -> int:
    """Returns its id. A note that is there already takes only the remark and the history."""
    row = {
        "page": page,
        "hash": note.version.hash,
        "number": note.version.number,
        "boxes": json.dumps(note.boxes),
        "query": note.query.encode(errors="surrogatepass"),  # It may name a file whose name is not UTF-8.
        "history": json.dumps(note.history),
        **{name: getattr(note, name) for name in _PLAIN_COLUMNS},
    }
    rows = database.execute(
        f"INSERT INTO notes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        " ON CONFLICT DO UPDATE SET remark = excluded.remark, history = excluded.history RETURNING id",
        tuple(row.values()),
    )
    return int(rows.fetchall()[0][0])


def _check(text: str, remark: str) -> None:
    if len(text) > LONGEST_TEXT or len(remark) > LONGEST_REMARK:
        raise StoreError(f"a correction may have {LONGEST_TEXT:,} characters, and a remark {LONGEST_REMARK:,}")
    try:
        (text + remark).encode()
    except UnicodeEncodeError:
        raise StoreError("the note holds half of a character, and cannot be stored") from None


def edit_remark(catalogue: Catalogue, id: int, remark: str) -> bool:
    """Returns whether there is such a note."""
    _check("", remark)
    update = "UPDATE notes SET remark = ?, history = json_insert(history, '$[#]', ?) WHERE id = ?"
    with _changing(catalogue) as database:
        return bool(database.execute(update, (remark, now(), id)).rowcount)


def delete_note(catalogue: Catalogue, id: int) -> Note | None:
    """Returns it, if there was one."""
    with _changing(catalogue) as database:
        notes = select_notes(database, catalogue.locator(), "id = ?", id)
        database.execute("DELETE FROM notes WHERE id = ?", (id,))
        return notes[0] if notes else None


def restore_note(catalogue: Catalogue, note: Note) -> int:
    """Returns its new id. A detached page that went with its last note is added again."""
    page, location = note.page, catalogue.locator().location(note.page.path)
    with _changing(catalogue) as database:
        row = database.execute("SELECT id FROM pages WHERE key = ?", (page.key,)).fetchone()
        return _write(database, note, row[0] if row else add_page(database, page.key, location, page.version))


def move_notes(catalogue: Catalogue, notes: Iterable[Note]) -> None:
    """Store their new versions and boxes."""
    rows = [(*note.version, json.dumps(note.boxes), note.id) for note in notes]
    with _changing(catalogue) as database:
        database.executemany("UPDATE notes SET hash = ?, number = ?, boxes = ? WHERE id = ?", rows)


def merge_notes(catalogue: Catalogue, notes: Iterable[Note], landmarks: dict[Version, str]) -> None:
    """Add or update notes from elsewhere, all or none. A page whose id is 0 is added as a detached one."""
    added: dict[PageRecord, int] = {}
    locator = catalogue.locator()
    with _changing(catalogue) as database:
        for note in notes:
            if not (page := note.page).id and page not in added:
                added[page] = add_page(database, page.key, locator.location(page.path), page.version)
            _write(database, note, page.id or added[page])
        _keep(database, landmarks)


def stored_landmarks(catalogue: Catalogue, version: Version) -> str | None:
    """As JSON. They are kept for a version that has notes and no longer a reading."""
    rows = catalogue.rows("SELECT words FROM landmarks WHERE (hash, number) = (?, ?)", *version)
    return rows[0][0] if rows else None


def endangered_versions(catalogue: Catalogue) -> list[Version]:
    """Those that have notes and no landmarks, and that no document holds any more."""
    rows = catalogue.rows(
        "SELECT hash, number FROM notes WHERE hash NOT IN (SELECT hash FROM documents WHERE hash NOT NULL)"
        " EXCEPT SELECT hash, number FROM landmarks"
    )
    return [Version(*row) for row in rows]


def keep_landmarks(catalogue: Catalogue, landmarks: dict[Version, str]) -> None:
    with catalogue.transaction(write=True) as database:
        _keep(database, landmarks)


def _keep(database: Database, landmarks: dict[Version, str]) -> None:
    rows = [(*version, words) for version, words in landmarks.items()]
    database.executemany("INSERT OR IGNORE INTO landmarks VALUES (?, ?, ?)", rows)
