"""Keeping notes on their ink when a page's pixels change."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from inkgrep.recognition.landmarks import Landmarks, register
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import Note, displaced_notes, endangered_versions, keep_landmarks, move_notes, stored_landmarks
from inkgrep.store.pages import PageRecord, Version
from inkgrep.store.readings import StoredReadings

CACHED_LANDMARKS = 64


class LandmarkSource:
    """The landmarks of any version that still has a reading, or has notes."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._readings = catalogue, StoredReadings(catalogue)
        self.get = functools.lru_cache(CACHED_LANDMARKS)(self._load)

    def _load(self, version: Version) -> Landmarks | None:
        if reading := self._readings.get(version):
            return Landmarks.of(*reading)
        stored = stored_landmarks(self._catalogue, version)
        return Landmarks.from_json(stored) if stored else None


def carried(notes: Iterable[Note], old: Landmarks | None, new: Landmarks | None, page: PageRecord) -> Iterator[Note]:
    """The notes whose ink `page` now shows, moved onto it. All are on the version whose landmarks are `old`."""
    if old and new and (registration := register(old, new)):
        for note in notes:
            if len(boxes := tuple(filter(None, map(registration.carry, note.boxes)))) == len(note.boxes):
                yield replace(note, page=page, version=page.version, boxes=boxes)


def carry_notes(catalogue: Catalogue, landmarks: LandmarkSource) -> None:
    """Move notes onto the present versions of their pages. Those whose ink is not there stay detached."""
    groups = defaultdict(list)
    for note in displaced_notes(catalogue):
        groups[note.page, note.version].append(note)
    for (page, version), notes in groups.items():
        move_notes(catalogue, carried(notes, landmarks.get(version), landmarks.get(page.version), page))


def preserve_landmarks(catalogue: Catalogue, landmarks: LandmarkSource) -> None:
    """Store the landmarks of the versions that have notes and are about to lose their readings."""
    found = {version: landmarks.get(version) for version in endangered_versions(catalogue)}
    keep_landmarks(catalogue, {version: each.to_json() for version, each in found.items() if each})
