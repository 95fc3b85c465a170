"""Notes as a file of JSON lines, to back them up or to merge a colleague's. docs/notes.md describes the format."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from inkgrep.errors import InkgrepError
from inkgrep.indexing.anchoring import LandmarkSource, carried
from inkgrep.notes.equivalence import twin_of
from inkgrep.recognition.landmarks import Landmarks
from inkgrep.sources.fingerprints import IndexedFile
from inkgrep.sources.names import common_folder
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import LONGEST_REMARK, LONGEST_TEXT, Kind, Note, list_notes, merge_notes, now
from inkgrep.store.pages import PageRecord, Version, all_pages
from inkgrep.system.saving import OwnFiles

FORMAT = 1

_Offset = Annotated[int, Field(ge=0, lt=1 << 30)]
_Length = Annotated[int, Field(ge=1, lt=1 << 30)]
_Number = Annotated[float, Field(allow_inf_nan=False)]


class _Header(BaseModel):
    type: Literal["inkgrep-notes"]
    format: int


class _OnVersion(BaseModel):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    page_number: _Length

    @property
    def version(self) -> Version:
        return Version(self.sha256, self.page_number)


class _NoteLine(_OnVersion):
    type: Literal["note"]
    kind: Kind
    page: str
    page_key: str = Field(pattern="^[0-9a-f]{16}-[0-9]{1,9}$")
    boxes: tuple[tuple[_Offset, _Offset, _Length, _Length], ...] = Field(min_length=1)
    query: str = ""
    text: str = Field("", max_length=LONGEST_TEXT)
    context: str = ""
    remark: str = Field("", max_length=LONGEST_REMARK)
    score: float | None = Field(None, ge=0, le=1)
    history: list[AwareDatetime] = Field(min_length=1)
    id: str = Field(pattern="^[0-9a-f]{32}$")


class _LandmarksLine(_OnVersion):
    type: Literal["landmarks"]
    size: tuple[_Length, _Length]
    words: list[tuple[str, _Number, _Number, _Number, _Number, _Number]]


_Line = _Header | _NoteLine | _LandmarksLine
_LINE: TypeAdapter[_Line] = TypeAdapter(Annotated[_Line, Field(discriminator="type")])


@dataclass(frozen=True)
class Imported:
    added: int
    updated: int
    """Notes that were here already, and whose remark has changed."""
    known: int
    """Notes that were here already just so."""
    detached: int
    """Those of the added notes whose writing is not in the index."""


def _name(page: PageRecord, root: Path) -> str:
    """Its scan's path from `root`. A page on a server has its shown name."""
    if not isinstance(page.path, Path):
        return page.name
    return (page.path.relative_to(root) if page.path.is_relative_to(root) else page.path).as_posix()


def export_notes(catalogue: Catalogue, path: Path) -> int:
    notes, landmarks = list_notes(catalogue), LandmarkSource(catalogue)
    root = common_folder(page.path for page in all_pages(catalogue) if page.path.name)
    lines: list[dict[str, Any]] = [{"type": "inkgrep-notes", "format": FORMAT}]
    for note in notes:
        lines.append(
            {"type": "note", "kind": note.kind, "page": _name(note.page, root), "page_number": note.version.number}
            | {
                field: getattr(note, field)
                for field in ("text", "remark", "query", "context", "score", "boxes", "history")
            }
            | {"id": note.uuid, "page_key": note.page.key, "sha256": note.version.hash}
        )
    for version in dict.fromkeys(note.version for note in notes):
        if found := landmarks.get(version):
            own = {"type": "landmarks", "sha256": version.hash, "page_number": version.number}
            lines.append(own | json.loads(found.to_json()))
    # A byte of a file name that is not UTF-8 becomes a JSON escape.
    content = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines).encode(errors="backslashreplace")
    OwnFiles().write(path, content, "this index's export of notes", source=catalogue.folder)
    return len(notes)


def import_notes(catalogue: Catalogue, path: Path) -> Imported:
    lines, here = list(_read(path)), {note.uuid: note for note in list_notes(catalogue)}
    landmarks = {
        line.version: line.model_dump_json(include={"size", "words"})
        for line in lines
        if isinstance(line, _LandmarksLine)
    }
    incoming = list({line.id: line for line in lines if isinstance(line, _NoteLine)}.values())
    updated = [note for line in incoming if line.id in here and (note := _reconciled(here[line.id], line))]
    by_page = defaultdict(list)
    for note in here.values():
        by_page[note.page.id].append(note)
    placed = _placed([line for line in incoming if line.id not in here], landmarks, catalogue)
    added = [note for note in placed if not twin_of(note, by_page[note.page.id])]
    merge_notes(catalogue, updated + added, {n.version: landmarks[n.version] for n in added if n.version in landmarks})
    known = len(incoming) - len(added) - len(updated)
    return Imported(len(added), len(updated), known, sum(note.is_detached for note in added))


def _read(path: Path) -> Iterator[_Line]:
    try:
        rows = [(number, row) for number, row in enumerate(path.read_text("utf-8-sig").split("\n"), 1) if row.strip()]
    except UnicodeDecodeError:
        raise InkgrepError(f"{path} is not UTF-8 text, as `inkgrep notes export` writes it") from None
    if not rows or "inkgrep-notes" not in rows[0][1]:
        raise InkgrepError(f"{path} is not a file that `inkgrep notes export` wrote")
    for number, row in rows:
        try:
            line = _LINE.validate_python(json.loads(row))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"][1:2]), fault["msg"]])
            raise InkgrepError(f"{path}, line {number}: {cause}. Nothing was imported") from None
        except ValueError as error:
            raise InkgrepError(f"{path}, line {number}: {error}. Nothing was imported") from None
        if isinstance(line, _Header) and line.format > FORMAT:
            raise InkgrepError(f"{path} was written by a later inkgrep: upgrade to import it")
        yield line


def _history(line: _NoteLine) -> tuple[str, ...]:
    return tuple(time.astimezone(UTC).isoformat(timespec="microseconds") for time in line.history)


def _reconciled(own: Note, line: _NoteLine) -> Note | None:
    """With the later remark; or with both, if each side has edited it. None if it stays as it is."""
    ours, theirs = set(own.history), set(_history(line))
    if line.remark == own.remark or theirs < ours:
        return None
    if ours < theirs:
        return replace(own, remark=line.remark, history=_history(line))
    if line.remark in own.remark:
        return None
    return replace(own, remark=f"{own.remark}\n{line.remark}".strip(), history=(*sorted(ours | theirs), now()))


def _placed(lines: Sequence[_NoteLine], landmarks: dict[Version, str], catalogue: Catalogue) -> Iterator[Note]:
    """Each on the same file if it is here, or else on another scan of the same page and name, or else detached."""
    source, pages = LandmarkSource(catalogue), all_pages(catalogue)
    root = common_folder(page.path for page in pages if page.path.name)
    equal, namesakes, groups = defaultdict(list), defaultdict(list), defaultdict(list)
    for page in pages:
        equal[page.version].append(page)
        if page.is_attached:
            namesakes[page.path.stem.casefold()].append(page)
    by_key = {page.key: page for page in pages if page.is_attached}
    for line in lines:
        groups[line.page, line.page_key, line.version].append(line)
    for (name, key, version), own in groups.items():
        stranger = PageRecord(0, key, IndexedFile(root / name, version.hash), version.number, False, None)
        notes = [_note(line, stranger) for line in own]
        if same := sorted(
            equal[version],
            key=lambda page: (
                not page.is_attached,
                not f"/{_name(page, Path())}".endswith(f"/{name}"),
                page.key != key,
            ),
        ):
            yield from (replace(note, page=same[0]) for note in notes)
            continue
        old = Landmarks.from_json(landmarks[version]) if version in landmarks else None
        similar = sorted(namesakes[PurePosixPath(name).stem.casefold()], key=lambda page: page.number != version.number)
        for page in filter(None, [by_key.get(key), *similar] if old else []):
            if moved := {note.uuid: note for note in carried(notes, old, source.get(page.version), page)}:
                notes = [moved.get(note.uuid, replace(note, page=page)) for note in notes]
                break
        yield from notes


def _note(line: _NoteLine, page: PageRecord) -> Note:
    words = (line.query, line.text, line.context, line.remark)
    return Note(0, line.kind, page, line.version, line.boxes, *words, line.score, _history(line), line.id)
