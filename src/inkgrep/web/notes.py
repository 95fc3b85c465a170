"""The JSON API for verdicts and saved hits."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from inkgrep.export.citations import saved_as_zip
from inkgrep.search.query.parser import LONGEST_QUERY
from inkgrep.store.annotations import place
from inkgrep.store.notes import Kind, Note
from inkgrep.web.api import download, hit_json
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

Pixels = Annotated[int, Field(ge=0, le=1 << 30)]


class NewNote(BaseModel):
    kind: Kind
    page_key: str
    box: tuple[Pixels, Pixels, Pixels, Pixels]
    match_box: tuple[Pixels, Pixels, Pixels, Pixels] | None = None
    continued: list[Any] = []
    query: str = Field("", max_length=LONGEST_QUERY)
    text: str = Field("", description="A correction, or a saved hit's remark.")


@router.post("/notes", status_code=201)
def add(state: State, new: NewNote) -> dict[str, int]:
    """Confirm, reject, correct or save the hit in a box."""
    notes, note = (
        state.index.notes,
        Note(0, new.kind, state.shelf.leaf(new.page_key).page, new.box, new.query, "", ""),
    )
    hit = replace(notes.hit_at(note), match_box=new.match_box or new.box, continued=tuple(new.continued))
    if new.kind != "saved" and place(state.index.snapshot().shard, note) is None:
        raise HTTPException(400, "there is no writing in that box")
    match new.kind:
        case "confirmed":
            return {"id": notes.confirm(hit)}
        case "rejected":
            return {"id": notes.reject(hit)}
        case "corrected":
            return {"id": notes.correct(hit, new.text)}
        case "saved":
            return {"id": notes.save(hit, new.text)}


@router.delete("/notes/{id}", status_code=204)
def undo(state: State, id: Annotated[int, Field(ge=0, lt=1 << 62)]) -> None:
    state.index.notes.undo(id)


@router.get("/notes")
def listing(state: State) -> list[dict[str, Any]]:
    """All verdicts and saved hits, newest first."""
    notes, shelf = state.index.notes, state.shelf
    return [
        {"id": note.id, "kind": note.kind, "remark": note.remark, "hit": hit_json(notes.hit_at(note), shelf)}
        for note in reversed(list(notes))
    ]


@router.get("/saved.zip")
def saved(state: State) -> Response:
    """The saved hits with their crops, file names and page numbers."""
    return download(saved_as_zip(state.index.notes.saved(), state.shelf.name), "application/zip", "saved.zip")
