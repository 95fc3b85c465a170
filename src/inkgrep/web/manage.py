"""The JSON API of the Collections page. The guard lets only the owner's token reach what is below MANAGEMENT."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException
from fastapi.responses import FileResponse

from inkgrep.errors import ScanError
from inkgrep.export.pages import Format
from inkgrep.index import Index
from inkgrep.page import Page
from inkgrep.sources.names import as_text, common_folder
from inkgrep.web import disk, work
from inkgrep.web.api import task_json
from inkgrep.web.guard import MANAGEMENT
from inkgrep.web.state import AppState, State
from inkgrep.web.tasks import Task

router = APIRouter()

# Of each kind of fault, so many are named.
MOST_LISTED = 100

Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]


@dataclass(frozen=True)
class Collection:
    id: str
    name: str
    folder: str
    location: str
    index: Index
    pages: list[Page]

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.location)


def _collections(state: AppState) -> list[Collection]:
    found = []
    for number, index in enumerate(state.indexes):
        if index.exists() and (pages := index.pages()):
            root = common_folder(page.path for page in pages)
            folder = "" if root == state.pages.root else state.pages.name(root)
            found.append(
                Collection(f"{number}/{as_text(root.name)}", as_text(root.name), folder, str(root), index, pages)
            )
    return found


def _collection(state: AppState, id: str) -> Collection:
    if not (found := next((each for each in _collections(state) if each.id == id), None)):
        raise HTTPException(404, "that collection is no longer in the index")
    return found


def _index(state: AppState, number: int) -> Index:
    if number >= len(state.indexes):
        raise HTTPException(404, "there is no such index")
    return state.indexes[number]


def _task_json(task: Task) -> dict[str, Any]:
    download = task.file and f"api/exports/{task.id}"
    message = as_text(task.message[:1].upper() + task.message[1:])
    return task_json(task) | {"id": task.id, "phase": task.phase, "message": message, "download": download}


def _task(state: AppState, id: str) -> Task:
    if not (found := next((task for task in state.tasks.recent() if task.id == id), None)):
        raise HTTPException(404, "that task is no longer known: start it again")
    return found


@router.get("/api/collections")
def collections(state: State) -> list[dict[str, Any]]:
    """With no paths, since any reader may ask."""

    def searchable(pages: Sequence[Page]) -> float:
        return sum(page.searchable * page.line_count for page in pages) / (sum(page.line_count for page in pages) or 1)

    return [
        {"id": each.id, "name": each.name, "folder": each.folder, "pages": len(each.pages)}
        | {"searchable": searchable(each.pages), "hard_pages": sum(page.is_hard for page in each.pages)}
        for each in _collections(state)
    ]


@router.get("/api/exports/{id}")
def exported(state: State, id: str) -> FileResponse:
    """A link cannot send the token. The address is a capability instead: only the owner is told a task's id."""
    if not (file := _task(state, id).file):
        raise HTTPException(404, "that task has made no file")
    return FileResponse(file, filename=file.name)


@router.get(f"{MANAGEMENT}/faults")
def faults(state: State) -> dict[str, Any]:
    """Where each collection lies, and its files and pages that deserve distrust. This looks at every scan."""
    pages, overviews = state.pages, {index: index.info() for index in state.indexes if index.exists()}

    def of(collection: Collection) -> dict[str, Any]:
        def files(paths: Sequence[Path] | dict[Path, str]) -> dict[str, Any]:
            causes = paths if isinstance(paths, dict) else {}
            own = [path for path in paths if collection.holds(path)]
            listed = [{"page": pages.name(path), "remark": as_text(causes.get(path, ""))} for path in own[:MOST_LISTED]]
            return {"count": len(own), "listed": listed}

        def some(among: Sequence[Page]) -> dict[str, Any]:
            own = [page for page in among if collection.holds(page.path)]
            listed = [
                {"key": page.key, "page": pages.name(page.path), "page_number": page.number}
                | {"remark": f"{page.searchable:.0%} searchable" if page.line_count else ""}
                for page in own[:MOST_LISTED]
            ]
            return {"count": len(own), "listed": listed}

        about = overviews[collection.index]
        missing = set(about.missing)
        return {
            "missing": files(about.missing),
            "changed": files(about.changed),
            "unfinished": files(about.unfinished),
            "unreadable": files({path: cause for path, cause in about.skipped.items() if path not in missing}),
            "hard": some([page for page, _ in about.doubtful]),
            "blank": some(about.blank),
        }

    return {
        "collections": {
            each.id: {"location": as_text(each.location), "faults": of(each)} for each in _collections(state)
        },
        "indexes": [
            {
                "id": state.indexes.index(index),
                "name": as_text(index.folder.name),
                "is_adapted": getattr(about, "is_adapted", True),
            }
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
    if source.strip().lower().startswith(("http://", "https://")):
        return _task_json(work.add(state.tasks, index, [source.strip()]))
    if not source.strip() or not (path := disk.typed_path(source)).exists():
        raise ScanError(f"there is no such file or folder: {source}. An address must start with https:// or http://")
    if path.suffix.lower() == ".csv" and path.is_file():
        return _task_json(work.describe(state.tasks, index, path))
    return _task_json(work.add(state.tasks, index, [str(path)]))


@router.post(f"{MANAGEMENT}/rescan", status_code=202)
def rescan(state: State, collection: Text) -> dict[str, Any]:
    own = _collection(state, collection)
    return _task_json(work.add(state.tasks, own.index, [own.location], own.name))


@router.post(f"{MANAGEMENT}/remove", status_code=202)
def remove(state: State, collection: Text, missing: Annotated[int | None, Body(ge=1)] = None) -> dict[str, Any]:
    """A whole collection; or only its missing scans, if they are still as many as the owner has agreed to."""
    own = _collection(state, collection)
    if missing is None:
        return _task_json(work.remove(state.tasks, own.index, f"Removing {own.name}", [own.location]))
    paths = [path for path in own.index.info().missing if own.holds(path)]
    if len(paths) != missing:
        raise HTTPException(409, f"now {len(paths):,} are missing, not {missing:,}, so none was removed: look again")
    return _task_json(work.remove(state.tasks, own.index, f"Removing the missing scans of {own.name}", paths))


@router.post(f"{MANAGEMENT}/export", status_code=202)
def export(state: State, collection: Text, format: Annotated[Format, Body()]) -> dict[str, Any]:
    own = _collection(state, collection)
    return _task_json(work.export(state.tasks, own.index, own.name, own.pages, format))


@router.post(f"{MANAGEMENT}/adapt", status_code=202)
def adapt(state: State, index: Number = 0, minutes: Annotated[float, Body(gt=0, le=24 * 60)] = 5) -> dict[str, Any]:
    return _task_json(work.adapt(state.tasks, _index(state, index), minutes))


@router.post(f"{MANAGEMENT}/unadapt", status_code=202)
def undo_adaptation(state: State, index: Number = 0) -> dict[str, Any]:
    return _task_json(work.undo_adaptation(state.tasks, _index(state, index)))
