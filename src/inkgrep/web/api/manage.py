"""The JSON API of the Collections page. The guard lets only the owner's token reach what is below MANAGEMENT."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException
from fastapi.responses import FileResponse

from inkgrep.coverage import Coverage
from inkgrep.errors import ScanError, StoreError
from inkgrep.export.jobs import Format
from inkgrep.index import Index
from inkgrep.overview import Overview
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text
from inkgrep.sources.remote import Remote, web_address
from inkgrep.store.snapshot import Scope
from inkgrep.web import disk, index_tasks
from inkgrep.web.api.serialisers import task_json
from inkgrep.web.guard import MANAGEMENT
from inkgrep.web.page_list import ServedCollection
from inkgrep.web.state import AppState, State
from inkgrep.web.task_queue import Task

router = APIRouter()

# So many files or pages are named for each kind of fault.
MOST_LISTED = 100
MOST_MINUTES = 24 * 60

Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]


def _collection(state: AppState, name: str) -> ServedCollection:
    if not (found := state.pages.collections.get(name)):
        raise StoreError(f"{name} is no longer in the index")
    return found


def _in_collection(served: ServedCollection, overview: Overview, paths: Iterable[Source]) -> list[Source]:
    return [path for path in paths if overview.names[path].partition("/")[0] == served.collection.name]


def _index(state: AppState, number: int) -> Index:
    if number >= len(state.indexes):
        raise HTTPException(404, "there is no such index")
    return state.indexes[number]


def _owners_task_json(task: Task) -> dict[str, Any]:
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
    """Each collection's size and coverage. It names no path, since any reader may ask."""

    def described(served: ServedCollection) -> dict[str, Any]:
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


def _faults_json(served: ServedCollection, overview: Overview) -> dict[str, Any]:
    def files(paths: Iterable[Source], causes: Mapping[Source, str] = {}) -> dict[str, Any]:
        own = _in_collection(served, overview, paths)
        listed = [{"name": overview.names[path], "remark": as_text(causes.get(path, ""))} for path in own[:MOST_LISTED]]
        return {"count": len(own), "listed": listed}

    def pages(among: Iterable[Page]) -> dict[str, Any]:
        own = [page for page in among if _in_collection(served, overview, [page.path])]
        listed = [
            {"key": page.key, "name": page.record.name, "page_number": page.number}
            | {"remark": f"{page.searchable:.0%} searchable" if page.line_count else ""}
            for page in own[:MOST_LISTED]
        ]
        return {"count": len(own), "listed": listed}

    missing = set(overview.missing)
    return {
        "missing": files(overview.missing),
        "changed": files(overview.changed),
        "unfinished": files(overview.unfinished),
        "unreadable": files((path for path in overview.skipped if path not in missing), overview.skipped),
        "hard": pages(page for page, _ in overview.doubtful),
        "blank": pages(overview.blank),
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
            {"id": state.indexes.index(index), "name": as_text(index.folder.name), "is_adapted": overview.is_adapted}
            for index, overview in overviews.items()
        ],
    }


@router.get(f"{MANAGEMENT}/disk")
def folder_listing(path: str = "") -> dict[str, Any]:
    """A folder of the server's machine; by default, the one that it was started in."""
    return disk.listing(disk.typed_path(path))


@router.get(f"{MANAGEMENT}/tasks")
def tasks(state: State) -> list[dict[str, Any]]:
    return [_owners_task_json(task) for task in state.tasks.recent()]


@router.post(f"{MANAGEMENT}/stop", status_code=204)
def stop(state: State, task: Text) -> None:
    _task(state, task).stop()


@router.post(f"{MANAGEMENT}/add", status_code=202)
def add(state: State, source: Text) -> dict[str, Any]:
    """A folder, a file or a IIIF address. A CSV file is taken as catalogue data."""
    index = state.indexes[0]
    if address := web_address(source):
        return _owners_task_json(index_tasks.add(state.tasks, index, [Remote(address)]))
    if not source.strip() or not (path := disk.typed_path(source)).exists():
        raise ScanError(f"there is no such file or folder: {source}. An address must start with https:// or http://")
    if path.suffix.lower() == ".csv" and path.is_file():
        return _owners_task_json(index_tasks.describe(state.tasks, index, path))
    return _owners_task_json(index_tasks.add(state.tasks, index, [path]))


@router.post(f"{MANAGEMENT}/rescan", status_code=202)
def rescan(state: State, collection: Text) -> dict[str, Any]:
    served = _collection(state, collection)
    return _owners_task_json(index_tasks.add(state.tasks, served.index, [served.collection]))


@router.post(f"{MANAGEMENT}/remove", status_code=202)
def remove(state: State, collection: Text, missing: Annotated[int | None, Body(ge=1)] = None) -> dict[str, Any]:
    """A whole collection; or only its missing scans, if they are still as many as the owner has agreed to."""
    served = _collection(state, collection)
    if missing is None:
        task = index_tasks.remove(state.tasks, served.index, f"Removing {served.name}", [served.collection])
        return _owners_task_json(task)
    overview = served.index.info()
    paths = _in_collection(served, overview, overview.missing)
    if len(paths) != missing:
        raise HTTPException(409, f"now {len(paths):,} are missing, not {missing:,}, so none was removed: look again")
    task = index_tasks.remove(state.tasks, served.index, f"Removing the missing scans of {served.name}", paths)
    return _owners_task_json(task)


@router.post(f"{MANAGEMENT}/export", status_code=202)
def export(state: State, collection: Text, format: Annotated[Format, Body()]) -> dict[str, Any]:
    served = _collection(state, collection)

    def pages() -> list[Page]:
        return _collection(state, collection).pages

    return _owners_task_json(index_tasks.export(state.tasks, served.index, served.name, pages, format))


@router.post(f"{MANAGEMENT}/adapt", status_code=202)
def adapt(
    state: State, index: Number = 0, minutes: Annotated[float, Body(gt=0, le=MOST_MINUTES)] = 5
) -> dict[str, Any]:
    return _owners_task_json(index_tasks.adapt(state.tasks, _index(state, index), minutes))


@router.post(f"{MANAGEMENT}/unadapt", status_code=202)
def undo_adaptation(state: State, index: Number = 0) -> dict[str, Any]:
    return _owners_task_json(index_tasks.undo_adaptation(state.tasks, _index(state, index)))
