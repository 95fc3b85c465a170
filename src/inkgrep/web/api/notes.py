"""The JSON API for verdicts and saved hits."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from inkgrep.export.citations import saved_as_zip
from inkgrep.numeric.boxes import overlap
from inkgrep.page import Page
from inkgrep.search.query.parser import LONGEST_QUERY
from inkgrep.search.query.quoting import with_paths_shown
from inkgrep.store.notes import Kind, Note
from inkgrep.web.api.downloads import download
from inkgrep.web.api.serialisers import hit_json
from inkgrep.web.page_list import PageList
from inkgrep.web.state import AppState, State

router = APIRouter(prefix="/api")

# A phrase of the longest query spans fewer lines.
MOST_LINES = 200

Coordinate = Annotated[int, Field(ge=0, lt=1 << 30)]
Length = Annotated[int, Field(ge=1, lt=1 << 30)]
Box = tuple[Coordinate, Coordinate, Length, Length]
NoteId = Annotated[int, Field(ge=0, lt=1 << 62)]


class NewNote(BaseModel):
    kind: Kind
    page_key: str
    page_version: str | None = None
    box: Box
    match_box: Box | None = None
    continued: tuple[Box, ...] = Field((), max_length=MOST_LINES)
    query: str = Field("", max_length=LONGEST_QUERY)
    score: float | None = Field(None, ge=0, le=1)
    text: str = Field("", description="A correction, the text of the line under the box, or a saved hit's remark.")


class Edit(BaseModel):
    remark: str


@router.post("/notes", status_code=201)
def add(state: State, new: NewNote) -> dict[str, int]:
    """Confirm, reject, correct or save the hit in a box, or transcribe its line."""
    notes, page, boxes = state.library.notes, state.pages.page(new.page_key), (new.box, *new.continued)
    if new.page_version not in (None, page.version):
        raise HTTPException(409, "this page has been indexed again since: search again")
    if new.kind == "transcribed":
        current = state.library.page(page.key)
        return {"id": notes.transcribe(current, _line_under(current, new.box), new.text)}
    place = Note(0, new.kind, page.record, page.record.version, boxes, new.query, "", score=new.score)
    hit = replace(notes.hit_at(place), match_box=new.match_box or new.box)
    if new.kind != "saved" and not hit.context:
        _line_under(state.library.page(page.key), new.box)  # It refuses a verdict on no writing.
    match new.kind:
        case "confirmed":
            return {"id": notes.confirm(hit)}
        case "rejected":
            return {"id": notes.reject(hit)}
        case "corrected":
            return {"id": notes.correct(hit, new.text)}
        case "saved":
            return {"id": notes.save(hit, new.text)}


def _line_under(page: Page, box: Box) -> int:
    """The line that fits the box best, as a whole or with one of its words. Slanted lines' boxes overlap."""
    fits = [max(overlap(box, own) for own in (line.box, *(word.box for word in line.words))) for line in page.lines]
    if not any(fits):
        raise HTTPException(400, "there is no writing in that box")
    return fits.index(max(fits))


@router.patch("/notes/{id}", status_code=204)
def edit(state: State, id: NoteId, new: Edit) -> None:
    state.library.notes.edit(id, new.remark)


@router.delete("/notes/{id}", status_code=204)
def undo(state: State, id: NoteId) -> None:
    state.keep_removed(state.library.notes.undo(id))


@router.post("/notes/{id}/restore", status_code=201)
def restore(state: State, id: NoteId) -> dict[str, int]:
    """Put back a note that this server deleted lately. It gets a new id."""
    if not (note := state.removed(id)):
        raise HTTPException(404, "that note can no longer be put back, since inkgrep has been restarted")
    return {"id": state.library.notes.restore(note)}


@router.get("/notes")
def listing(state: State, id: Annotated[frozenset[int], Query()] = frozenset()) -> list[dict[str, Any]]:
    """The verdicts and saved hits that are on their writing, newest first: all, or those with some ids."""
    notes, pages = state.library.notes, state.pages

    def with_hit(note: Note) -> dict[str, Any]:
        fields = _note_json(note, pages)
        return fields | {"hit": hit_json(notes.hit_at(note), pages) | {"query": fields["query"]}}

    wanted = [note for note in notes if not id or note.id in id]
    return list(map(with_hit, reversed(_as_shown(state, wanted))))


@router.get("/notes/places")
def places(state: State) -> list[dict[str, Any]]:
    """The same notes, oldest first, with only their boxes in place of their hits. This decodes no text."""
    pages = state.pages
    return [_note_json(note, pages) | {"boxes": note.boxes} for note in _as_shown(state, list(state.library.notes))]


@router.get("/notes/detached")
def detached(state: State) -> list[dict[str, Any]]:
    """The notes whose writing is no longer in the index, newest first."""
    pages = state.pages
    return [
        _note_json(note, pages)
        | {"context": note.context, "page": pages.name(note.page.path), "page_number": note.version.number}
        for note in _as_shown(state, state.library.notes.detached())[::-1]
    ]


@router.get("/saved.zip")
def saved(state: State) -> Response:
    """The saved hits with their crops, file names and page numbers."""
    notes = state.library.notes
    kept = [note for note in _as_shown(state, [*notes, *notes.detached()]) if note.kind == "saved"]
    cited = [(note, None if note.is_detached else notes.hit_at(note)) for note in kept]
    return download(saved_as_zip(cited, state.pages.name), "application/zip", "saved.zip")


def _as_shown(state: AppState, notes: list[Note]) -> list[Note]:
    """Without their remarks, unless the server shows those."""
    return notes if state.policy.shows_remarks else [replace(note, remark="") for note in notes]


def _note_json(note: Note, pages: PageList) -> dict[str, Any]:
    own = {name: getattr(note, name) for name in ("id", "uuid", "kind", "text", "remark")}
    return own | {"made": note.history[0], "page_key": note.page.key, "query": with_paths_shown(note.query, pages.name)}
