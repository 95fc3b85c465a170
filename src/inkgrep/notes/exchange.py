"""Notes as a file of JSON lines, to back them up or to merge a colleague's. docs/notes.md describes the format."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from inkgrep.errors import InkgrepError
from inkgrep.indexing.anchoring import LandmarkSource
from inkgrep.sources.names import common_folder
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import LONGEST_REMARK, LONGEST_TEXT, Kind, Note, list_notes, timestamp
from inkgrep.store.pages import PageRecord, Version, all_pages
from inkgrep.system.saving import OwnFiles

FORMAT = 1
# A note's record has these just as the note does.
_PLAIN_FIELDS = ("kind", "text", "remark", "query", "context", "score", "boxes")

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


class NoteRecord(_OnVersion):
    type: Literal["note"]
    kind: Kind
    page: str
    page_key: str = Field(pattern="^[0-9a-f]{16}-[0-9]{1,9}$")
    boxes: tuple[tuple[_Offset, _Offset, _Length, _Length], ...] = Field(min_length=1)
    query: str = ""
    text: str = Field("", max_length=LONGEST_TEXT)
    context: str = Field("", min_length=0)  # Only with a constraint does pydantic refuse a lone surrogate.
    remark: str = Field("", max_length=LONGEST_REMARK)
    score: float | None = Field(None, ge=0, le=1)
    history: list[AwareDatetime] = Field(min_length=1)
    id: str = Field(pattern="^[0-9a-f]{32}$")

    @property
    def times(self) -> tuple[str, ...]:
        """Its history as a `Note` has it."""
        return tuple(timestamp(time) for time in self.history)

    def on(self, page: PageRecord) -> Note:
        """As a note that is not stored yet."""
        fields = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        return Note(id=0, page=page, version=self.version, history=self.times, uuid=self.id, **fields)


class LandmarksRecord(_OnVersion):
    type: Literal["landmarks"]
    size: tuple[_Length, _Length]
    words: list[tuple[str, _Number, _Number, _Number, _Number, _Number]]


_Record = _Header | NoteRecord | LandmarksRecord
_RECORD: TypeAdapter[_Record] = TypeAdapter(Annotated[_Record, Field(discriminator="type")])


def export_notes(catalogue: Catalogue, path: Path) -> int:
    """Returns how many there are."""
    notes, landmarks, root = list_notes(catalogue), LandmarkSource(catalogue), scans_root(all_pages(catalogue))
    records = [{"type": "inkgrep-notes", "format": FORMAT}, *(_note_record(note, root) for note in notes)]
    for version in dict.fromkeys(note.version for note in notes):
        if found := landmarks.get(version):
            own = {"type": "landmarks", "sha256": version.hash, "page_number": version.number}
            records.append(own | json.loads(found.to_json()))
    text = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
    # A byte of a file name that is not UTF-8 becomes a JSON escape.
    content = text.encode(errors="backslashreplace")
    OwnFiles().write(path, content, "this index's export of notes", source=catalogue.folder)
    return len(notes)


def _note_record(note: Note, root: Path) -> dict[str, Any]:
    place = {"page": scan_name(note.page, root), "page_number": note.version.number}
    fields = {name: getattr(note, name) for name in _PLAIN_FIELDS}
    identity = {"history": note.history, "id": note.uuid, "page_key": note.page.key, "sha256": note.version.hash}
    return {"type": "note", **place, **fields, **identity}


def scans_root(pages: Sequence[PageRecord]) -> Path:
    """The folder from which the file names the scans, so that it gives away no more of their paths."""
    return common_folder(page.path for page in pages if page.path.name)


def scan_name(page: PageRecord, root: Path) -> str:
    """Its scan's path from `root`. A page on a server has its shown name."""
    if not isinstance(page.path, Path):
        return page.name
    return (page.path.relative_to(root) if page.path.is_relative_to(root) else page.path).as_posix()


def read_records(path: Path) -> Iterator[_Record]:
    """Raises at the first line that is not valid."""
    try:
        rows = [(number, row) for number, row in enumerate(path.read_text("utf-8-sig").split("\n"), 1) if row.strip()]
    except UnicodeDecodeError:
        raise InkgrepError(f"{path} is not UTF-8 text, as `inkgrep notes export` writes it") from None
    if not rows or "inkgrep-notes" not in rows[0][1]:
        raise InkgrepError(f"{path} is not a file that `inkgrep notes export` wrote")
    for number, row in rows:
        try:
            record = _RECORD.validate_python(json.loads(row))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"][1:2]), fault["msg"]])
            raise InkgrepError(f"{path}, line {number}: {cause}. Nothing was imported") from None
        except ValueError as error:
            raise InkgrepError(f"{path}, line {number}: {error}. Nothing was imported") from None
        if isinstance(record, _Header) and record.format > FORMAT:
            raise InkgrepError(f"{path} was written by a later inkgrep: upgrade to import it")
        yield record
