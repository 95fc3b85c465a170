"""The JSON API for the index as a whole: its status, pages and words. docs/web.md describes it."""

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from inkgrep.hit import Hit
from inkgrep.index import MIN_SCORE
from inkgrep.page import Page
from inkgrep.web.page_list import PageList
from inkgrep.web.state import State

router = APIRouter(prefix="/api")

MOST_ROWS = 500
Rows = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Offset = Annotated[int, Query(ge=0)]


def hit_json(hit: Hit, pages: PageList) -> dict[str, Any]:
    return hit.as_record() | {
        "page": pages.name(hit.page),
        "page_key": hit.page_key,
        "page_version": str(hit.record.version),
        "context_box": hit.context_boxes[0],
        "context_boxes": hit.context_boxes,
        "context_parts": hit.context_parts(),
        "turns": hit.turns,
        "doubtful": hit.page_key in pages.places and pages.page(hit.page_key).is_hard,
    }


def page_json(page: Page, pages: PageList) -> dict[str, Any]:
    return {
        "key": page.key,
        "page_version": page.version,
        "page": pages.name(page.path),
        "page_number": page.number,
        "page_size": page.size,
        "doubtful": page.is_hard,
        "searchable": page.searchable,
    }


def download(content: bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/status")
def status(state: State) -> dict[str, Any]:
    """The collection's size and folders, and how far indexing has come."""
    pages, run = state.pages, state.indexing
    return {
        "name": pages.title,
        "pages": len(pages.pages),
        "doubtful_pages": pages.hard_count,
        "folders": Counter(map(pages.folder, pages.pages)),
        "writable": state.policy.is_writable,
        "min_score": MIN_SCORE,
        "indexing": {"files": run.files, "files_done": run.files_done} if run and state.is_indexing else None,
        "skipped": {
            pages.name(path.absolute()): pages.cleaned(cause)
            for path, cause in (run.skipped.copy() if run else {}).items()
        },
        "failure": pages.cleaned(state.failure),
    }


@router.get("/words")
def words(state: State, prefix: str = "", names: bool = False, limit: Rows = 50) -> list[dict[str, Any]]:
    """The collection's words, or its likely names and places, commonest first."""
    return [each.as_record() for each in state.index.words(prefix, names=names, limit=limit)]


@router.get("/pages")
def page_listing(
    state: State, folder: str = "", hard: bool = False, offset: Offset = 0, limit: Rows = 60
) -> dict[str, Any]:
    """In order; or only those that were hard to read, worst first."""
    pages = state.pages
    listed = pages.below(folder)
    if hard:
        listed = sorted((page for page in listed if page.is_hard), key=lambda page: page.searchable)
    return {"total": len(listed), "pages": [page_json(page, pages) for page in listed[offset : offset + limit]]}
