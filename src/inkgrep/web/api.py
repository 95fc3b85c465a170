"""The JSON API for the index as a whole: its status, pages, catalogue data and words."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel

from inkgrep.hit import Hit
from inkgrep.indexing.summary import Summary
from inkgrep.library import MIN_SCORE
from inkgrep.page import Page
from inkgrep.sources.names import as_text
from inkgrep.store.filters import fields_wanted
from inkgrep.web.finding import find_pages
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State
from inkgrep.web.tasks import Task

router = APIRouter(prefix="/api")

MOST_ROWS = 500
# Four digits outside these years are far more often a sum or a serial number.
YEARS = frozenset(map(str, range(1400, 2031)))

Rows = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Offset = Annotated[int, Query(ge=0)]
Where = Annotated[tuple[str, ...], Query(max_length=32, description="FIELD=VALUE, as in date=1850..1870.")]


def hit_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    return hit.as_record() | {
        "page": pages.name(hit.page),
        "name": pages.full_name(hit.page),
        "page_key": hit.page_key,
        "page_version": str(hit.record.version),
        "context_box": hit.context_boxes[0],
        "context_boxes": hit.context_boxes,
        "context_parts": hit.context_parts(),
        "cells": hit.cells,
        "column": hit.column,
        "row_boxes": hit.row_boxes,
        "partners": hit.partners,
        "citation": hit.citation,
        "turns": hit.turns,
        "doubtful": hit.page_key in pages.places and pages.page(hit.page_key).is_hard,
        "is_missing": not hit.record.file.exists(),
    }


def page_json(page: Page, pages: PageList) -> dict[str, Any]:
    return {
        "key": page.key,
        "page_version": page.version,
        "page": pages.name(page.path),
        "name": pages.full_name(page.path),
        "page_number": page.number,
        "page_size": page.size,
        "turns": page.turns,
        "metadata": page.metadata,
        "doubtful": page.is_hard,
        "searchable": page.searchable,
        "is_missing": not page.record.file.exists(),
    }


def task_json(task: Task) -> dict[str, Any]:
    """What any reader may see of it."""
    return {name: getattr(task, name) for name in ("kind", "title", "done", "total", "seconds_left")}


def download(content: bytes, media_type: str, name: str) -> Response:
    parameter = f'filename="{name}"' if quote(name) == name else f"filename*=utf-8''{quote(name)}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": f"attachment; {parameter}"})


@router.get("/status")
def status(state: State, request: Request) -> dict[str, Any]:
    """The collection's size and folders, and how far indexing has come. An open tab keeps asking for it."""
    pages, task, manages = state.pages, state.tasks.current, state.owner.has_sent(request.headers)
    last = next((each for each in state.tasks.recent() if each.kind == "index" and each.begun.is_set()), None)
    run, failure = last.summary if last else Summary(), last.message if last and last.phase == "failed" else ""
    if not (manages or state.policy.is_private):
        failure = failure and "the person who started inkgrep can see why"
    return {
        "name": pages.title,
        "run": state.run,
        "contents": pages.digest,
        "pages": len(pages.pages),
        "doubtful_pages": pages.hard_count,
        "root": pages.root,
        "folders": pages.folders,
        "fields": list(pages.fields),
        "writable": state.policy.is_writable,
        "manages": manages,
        "min_score": MIN_SCORE,
        "task": task and task_json(task),
        "indexing": {"files": run.files, "files_done": run.files_done} if task and task.kind == "index" else None,
        "skipped": {pages.name(path): pages.cleaned(cause) for path, cause in run.skipped.copy().items()},
        "failure": as_text(failure),
    }


class Secret(BaseModel):
    token: str


@router.post("/sign-in")
async def sign_in(state: State, secret: Secret) -> dict[str, str]:
    """For the token in an address that the server has given out, the one that manages it."""
    if not (token := state.owner.sign_in(secret.token)):
        raise HTTPException(403, "that token is wrong or outdated: take the one that inkgrep printed last")
    return {"token": token}


@router.get("/fields")
def fields(state: State, name: str, limit: Rows = MOST_ROWS) -> list[str]:
    """The values of a field of the catalogue data."""
    return list(state.pages.fields.get(name, ()))[:limit]


@router.get("/words")
def words(
    state: State, prefix: str = "", names: bool = False, years: bool = False, limit: Rows = 50
) -> list[dict[str, Any]]:
    """The collection's words, or its likely names and places, or its years; commonest first."""
    if years:
        numbers = (each for digit in "12" for each in state.index.words(digit) if each.word in YEARS)
        found = sorted(numbers, key=lambda each: -each.count)[:limit]
    else:
        found = state.index.words(prefix, names=names, limit=limit)
    return [each.as_record() for each in found]


@router.get("/pages")
def page_listing(
    state: State,
    folder: str = "",
    where: Where = (),
    hard: bool = False,
    find: str = "",
    offset: Offset = 0,
    limit: Rows = 60,
) -> dict[str, Any]:
    """In order; or only those that were hard to read, worst first; or those with a name or number, best first."""
    pages = state.pages
    listed = pages.below(folder)
    if where:
        passing = set(state.index.pages(where=fields_wanted(where)))
        listed = [page for page in listed if page in passing]
    if find.strip():
        listed = find_pages(find, listed, pages, state.index)
    if hard:
        listed = sorted((page for page in listed if page.is_hard), key=lambda page: page.searchable)
    return {"total": len(listed), "pages": [page_json(page, pages) for page in listed[offset : offset + limit]]}
