"""The JSON API for the index as a whole: its status, pages, catalogue data and words."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from inkgrep.indexing.summary import Summary
from inkgrep.library import MIN_SCORE
from inkgrep.sources.names import as_text
from inkgrep.store.filters import fields_wanted
from inkgrep.web.api.parameters import MOST_ROWS, Limit, Offset, Where
from inkgrep.web.api.serialisers import page_json, task_json
from inkgrep.web.page_lookup import find_pages
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

# Four digits outside these years are far more often a sum or a serial number.
YEARS = frozenset(map(str, range(1400, 2031)))


@router.get("/status")
def status(state: State, request: Request) -> dict[str, Any]:
    """The library's size and folders, and how far indexing has come. An open tab keeps asking for it."""
    pages, task, manages = state.pages, state.tasks.current, state.owner.has_sent(request.headers)
    indexing = next((each for each in state.tasks.recent() if each.kind == "index" and each.begun.is_set()), None)
    summary, failure = indexing.summary if indexing else Summary(), ""
    if indexing and indexing.phase == "failed":
        # The message may hold a path.
        may_see = manages or state.policy.is_private
        failure = indexing.message if may_see else "the person who started inkgrep can see why"
    return {
        "name": pages.title,
        "run": state.run_id,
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
        "indexing": {"files": summary.files, "files_done": summary.files_done}
        if task and task.kind == "index"
        else None,
        "skipped": {pages.name(path): pages.cleaned(cause) for path, cause in summary.skipped.copy().items()},
        "failure": as_text(failure),
    }


class Secret(BaseModel):
    token: str


@router.post("/sign-in")
async def sign_in(state: State, secret: Secret) -> dict[str, str]:
    """Exchange the token of an address that the server has given out for the owner's token."""
    if not (token := state.owner.sign_in(secret.token)):
        raise HTTPException(403, "that token is wrong or outdated: take the one that inkgrep printed last")
    return {"token": token}


@router.get("/fields")
def fields(state: State, name: str, limit: Limit = MOST_ROWS) -> list[str]:
    """The values of a field of the catalogue data."""
    return list(state.pages.fields.get(name, ()))[:limit]


@router.get("/words")
def words(
    state: State, prefix: str = "", names: bool = False, years: bool = False, limit: Limit = 50
) -> list[dict[str, Any]]:
    """The library's words, or its likely names and places, or its years; commonest first."""
    if years:
        numbers = (each for digit in "12" for each in state.library.words(digit) if each.word in YEARS)
        found = sorted(numbers, key=lambda each: -each.count)[:limit]
    else:
        found = state.library.words(prefix, names=names, limit=limit)
    return [each.as_record() for each in found]


@router.get("/pages")
def page_listing(
    state: State,
    folder: str = "",
    where: Where = (),
    hard: bool = False,
    find: str = "",
    offset: Offset = 0,
    limit: Limit = 60,
) -> dict[str, Any]:
    """The pages in order. With `find`, those with that name or number, best first. With `hard`, the worst first."""
    pages = state.pages
    listed = pages.below(folder)
    if where:
        passing = set(state.library.pages(where=fields_wanted(where)))
        listed = [page for page in listed if page in passing]
    if find.strip():
        listed = find_pages(find, listed, pages, state.library)
    if hard:
        listed = sorted((page for page in listed if page.is_hard), key=lambda page: page.searchable)
    return {"total": len(listed), "pages": [page_json(page, pages) for page in listed[offset : offset + limit]]}
