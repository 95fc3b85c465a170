"""Merging a file of notes into an index: finding each note's page, and reconciling edited remarks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from inkgrep.errors import InkgrepError
from inkgrep.indexing.anchoring import LandmarkSource, carried
from inkgrep.notes.equivalence import duplicate_of
from inkgrep.notes.exchange import LandmarksRecord, NoteRecord, read_records, scan_name, scans_root
from inkgrep.recognition.landmarks import Landmarks
from inkgrep.sources.fingerprints import IndexedFile
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import LONGEST_REMARK, Note, list_notes, merge_notes, now
from inkgrep.store.pages import PageRecord, Version, all_pages

Item = TypeVar("Item")
Key = TypeVar("Key")


@dataclass(frozen=True)
class Imported:
    """How many notes an import has added, and what became of the others."""

    added: int
    updated: int
    """Notes that were here already, and whose remark has changed."""
    known: int
    """Notes that were here already just so."""
    detached: int
    """Those of the added notes whose writing is not in the index."""


def import_notes(catalogue: Catalogue, path: Path) -> Imported:
    records, here = list(read_records(path)), {note.uuid: note for note in list_notes(catalogue)}
    incoming = list({record.id: record for record in records if isinstance(record, NoteRecord)}.values())
    landmarks = {
        record.version: record.model_dump_json(include={"size", "words"})
        for record in records
        if isinstance(record, LandmarksRecord)
    }
    updated = [note for record in incoming if record.id in here and (note := _reconciled(here[record.id], record))]
    placed = _placed([record for record in incoming if record.id not in here], landmarks, catalogue)
    by_page = _grouped(here.values(), lambda note: note.page.id)
    added = [note for note in placed if not duplicate_of(note, by_page[note.page.id])]
    needed = {note.version: landmarks[note.version] for note in added if note.version in landmarks}
    merge_notes(catalogue, updated + added, needed)
    known = len(incoming) - len(added) - len(updated)
    return Imported(len(added), len(updated), known, sum(note.is_detached for note in added))


def _reconciled(own: Note, record: NoteRecord) -> Note | None:
    """With the later remark; or with both, if each side has edited it. None if it stays as it is."""
    ours, theirs = set(own.history), set(record.times)
    if record.remark == own.remark or theirs < ours:
        return None
    if ours < theirs:
        return replace(own, remark=record.remark, history=record.times)
    if record.remark in own.remark:
        return None
    if len(both := f"{own.remark}\n{record.remark}".strip()) > LONGEST_REMARK:
        raise InkgrepError(
            f"the remark on “{own.text}” in {own.page.name} was edited on both sides, and the two together have more"
            f" than {LONGEST_REMARK:,} characters: shorten one. Nothing was imported"
        )
    return replace(own, remark=both, history=(*sorted(ours | theirs), now()))


def _placed(records: Sequence[NoteRecord], landmarks: dict[Version, str], catalogue: Catalogue) -> Iterator[Note]:
    """Each on the same file if it is here, or else on another scan of the same page and name, or else detached."""
    source, pages = LandmarkSource(catalogue), all_pages(catalogue)
    root, attached = scans_root(pages), {page.key: page for page in pages if page.is_attached}
    equal = _grouped(pages, lambda page: page.version)
    namesakes = _grouped(attached.values(), lambda page: page.path.stem.casefold())
    for (name, key, version), own in _grouped(records, lambda each: (each.page, each.page_key, each.version)).items():
        if equal[version]:
            same = _likeliest(equal[version], name, key)
            yield from (record.on(same) for record in own)
            continue
        unknown = PageRecord(0, key, IndexedFile(root / name, version.hash), version.number, False, None)
        notes = [record.on(unknown) for record in own]
        if version in landmarks:
            similar = namesakes[PurePosixPath(name).stem.casefold()]
            similar = sorted(similar, key=lambda page: page.number != version.number)
            candidates = [attached[key], *similar] if key in attached else similar
            notes = _carried_over(notes, Landmarks.from_json(landmarks[version]), candidates, source)
        yield from notes


def _likeliest(equal: Sequence[PageRecord], name: str, key: str) -> PageRecord:
    """Of some pages with the same pixels: one that is in the index, then one of that name, then that with the key."""
    return max(
        equal,
        key=lambda page: (page.is_attached, f"/{scan_name(page, Path())}".endswith(f"/{name}"), page.key == key),
    )


def _carried_over(notes: list[Note], old: Landmarks, pages: Sequence[PageRecord], source: LandmarkSource) -> list[Note]:
    """To the first of `pages` that shows the writing of any of them. Those that it does not show stay detached."""
    for page in pages:
        if moved := {note.uuid: note for note in carried(notes, old, source.get(page.version), page)}:
            return [moved.get(note.uuid, replace(note, page=page)) for note in notes]
    return notes


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """A key that no item has gives an empty list."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
