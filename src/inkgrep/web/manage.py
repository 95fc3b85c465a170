"""The JSON API of the Collections page. The guard lets only the owner's token reach what is below MANAGEMENT."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException
from fastapi.responses import FileResponse

from inkgrep.coverage import Coverage
from inkgrep.errors import ScanError, StoreError
from inkgrep.export.pages import Format
from inkgrep.index import Index
from inkgrep.overview import Overview
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text
from inkgrep.sources.remote import Remote, web_address
from inkgrep.store.snapshot import Scope
from inkgrep.web import disk, work
from inkgrep.web.api import task_json
from inkgrep.web.guard import MANAGEMENT
from inkgrep.web.page_list import Served
from inkgrep.web.state import AppState, State
from inkgrep.web.tasks import Task

router = APIRouter()

# Of each kind of fault, so many are named.
MOST_LISTED = 100

Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]


def _collection(state: AppState, name: str) -> Served:
    if not (found := state.pages.collections.get(name)):
        raise StoreError(f"{name} is no longer in the index")
    return found


def _own(served: Served, about: Overview, paths: Iterable[Source]) -> list[Source]:
    return [path for path in paths if about.names[path].partition("/")[0] == served.collection.name]


def _index(state: AppState, number: int) -> Index:
    if number >= len(state.indexes):
        raise HTTPException(404, "there is no such index")
    return state.indexes[number]


def _task_json(task: Task) -> dict[str, Any]:
    download = task.file and f"api/exports/{task.id}"
    message = "stopping…" if task.stopping.is_set() and not task.is_over else as_text(task.message)
    message = message[:1].upper() + message[1:]
    return task_json(task) | {"id": task.id, "phase": task.phase, "message": message, "download": download}


def _task(state: AppState, id: str) -> Task:
    if not (found := next((task for task in state.tasks.recent() if task.id == id), None)):
        raise HTTPException(404, "that task is no longer known: start it again")
    return found


@router.get("/api/collections")
def collections(state: State) -> list[dict[str, Any]]:
    """With no paths, since any reader may ask."""

    def described(served: Served) -> dict[str, Any]:
        coverage = Coverage.of([(served.index.snapshot(), Scope.of([page.record for page in served.pages]))])
        return {
            "name": served.name,
            "kind": served.collection.kind,
            "is_complete": served.collection.is_complete,
            "pages": len(served.pages),
            "searchable": coverage.searchable,
            "hard_pages": coverage.hard_count,
        }

    return list(map(described, state.pages.collections.values()))


@router.get("/api/exports/{id}")
def exported(state: State, id: str) -> FileResponse:
    """A link cannot send the token. The address is a capability instead: only the owner is told a task's id."""
    if not (file := _task(state, id).file):
        raise HTTPException(404, "that task has made no file")
    return FileResponse(file, filename=file.name)


def _faults_json(served: Served, about: Overview) -> dict[str, Any]:
    def files(paths: Iterable[Source], causes: Mapping[Source, str] = {}) -> dict[str, Any]:
        own = _own(served, about, paths)
        listed = [{"name": about.names[path], "remark": as_text(causes.get(path, ""))} for path in own[:MOST_LISTED]]
        return {"count": len(own), "listed": listed}

    def pages(among: Iterable[Page]) -> dict[str, Any]:
        own = [page for page in among if _own(served, about, [page.path])]
        listed = [
            {"key": page.key, "name": page.record.name, "page_number": page.number}
            | {"remark": f"{page.searchable:.0%} searchable" if page.line_count else ""}
            for page in own[:MOST_LISTED]
        ]
        return {"count": len(own), "listed": listed}

    missing = set(about.missing)
    return {
        "missing": files(about.missing),
        "changed": files(about.changed),
        "unfinished": files(about.unfinished),
        "unreadable": files((path for path in about.skipped if path not in missing), about.skipped),
        "hard": pages(page for page, _ in about.doubtful),
        "blank": pages(about.blank),
    }


@router.get(f"{MANAGEMENT}/faults")
def faults(state: State) -> dict[str, Any]:
    """Where each collection lies, and its files and pages that deserve distrust. This looks at every scan."""
    collections, overviews = state.pages.collections, {each: each.info() for each in state.indexes if each.exists()}
    return {
        "collections": {
            name: {"location": as_text(str(served.collection.source)), "exists": served.collection.exists()}
            | {"faults": _faults_json(served, overviews[served.index])}
            for name, served in collections.items()
        },
        "indexes": [
            {"id": state.indexes.index(index), "name": as_text(index.folder.name), "is_adapted": about.is_adapted}
            for index, about in overviews.items()
        ],
    }


@router.get(f"{MANAGEMENT}/disk")
def folder_listing(path: str = "") -> dict[str, Any]:
    """A folder of the server's machine; by default, the one that it was started in."""
    return disk.listing(disk.typed_path(path))


@router.get(f"{MANAGEMENT}/tasks")
def tasks(state: State) -> list[dict[str, Any]]:
    return [_task_json(task) for task in state.tasks.recent()]


@router.post(f"{MANAGEMENT}/stop", status_code=204)
def stop(state: State, task: Text) -> None:
    _task(state, task).stop()


@router.post(f"{MANAGEMENT}/add", status_code=202)
def add(state: State, source: Text) -> dict[str, Any]:
    """A folder, a file or a IIIF address. A CSV file is taken as catalogue data."""
    index = state.indexes[0]
    if address := web_address(source):
        return _task_json(work.add(state.tasks, index, [Remote(address)]))
    if not source.strip() or not (path := disk.typed_path(source)).exists():
        raise ScanError(f"there is no such file or folder: {source}. An address must start with https:// or http://")
    if path.suffix.lower() == ".csv" and path.is_file():
        return _task_json(work.describe(state.tasks, index, path))
    return _task_json(work.add(state.tasks, index, [path]))


@router.post(f"{MANAGEMENT}/rescan", status_code=202)
def rescan(state: State, collection: Text) -> dict[str, Any]:
    own = _collection(state, collection)
    return _task_json(work.add(state.tasks, own.index, [own.collection]))


@router.post(f"{MANAGEMENT}/remove", status_code=202)
def remove(state: State, collection: Text, missing: Annotated[int | None, Body(ge=1)] = None) -> dict[str, Any]:
    """A whole collection; or only its missing scans, if they are still as many as the owner has agreed to."""
    own = _collection(state, collection)
    if missing is None:
        return _task_json(work.remove(state.tasks, own.index, f"Removing {own.name}", [own.collection]))
    about = own.index.info()
    paths = _own(own, about, about.missing)
    if len(paths) != missing:
        raise HTTPException(409, f"now {len(paths):,} are missing, not {missing:,}, so none was removed: look again")
    return _task_json(work.remove(state.tasks, own.index, f"Removing the missing scans of {own.name}", paths))


@router.post(f"{MANAGEMENT}/export", status_code=202)
def export(state: State, collection: Text, format: Annotated[Format, Body()]) -> dict[str, Any]:
    own = _collection(state, collection)
    return _task_json(work.export(state.tasks, own.index, own.name, lambda: _collection(state, own.name).pages, format))


@router.post(f"{MANAGEMENT}/adapt", status_code=202)
def adapt(state: State, index: Number = 0, minutes: Annotated[float, Body(gt=0, le=24 * 60)] = 5) -> dict[str, Any]:
    return _task_json(work.adapt(state.tasks, _index(state, index), minutes))


@router.post(f"{MANAGEMENT}/unadapt", status_code=202)
def undo_adaptation(state: State, index: Number = 0) -> dict[str, Any]:
    return _task_json(work.undo_adaptation(state.tasks, _index(state, index)))
