"""Looking up one version's reading, whichever model made it and whether or not a page still has it."""

from collections.abc import Callable
from functools import cache

import numpy as np

from inkgrep.errors import ModelError, StoreError
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.pages import Version
from inkgrep.store.segments import Segment, SegmentInfo


class StoredReadings:
    """Readings by their versions. No segment stays mapped, since Windows could not delete one after a merge."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._alphabet: Callable[[str], Alphabet] = cache(lambda model: Alphabet.of(catalogue.model(model)))

    def get(self, version: Version) -> tuple[PageArrays, Alphabet] | None:
        """The version's latest reading that is not damaged, with its model's alphabet."""
        with self._catalogue.transaction() as database:
            for id, model, *info in database.execute(
                "SELECT id, readings.model, name, bytes, checksum, modified FROM readings JOIN segments"
                " ON name = segment WHERE (hash, number) = (?, ?) ORDER BY id DESC",
                version,
            ).fetchall():
                try:
                    segment = Segment.open(self._catalogue.segments, SegmentInfo(*info))
                    page = segment.arrays.page(int(np.flatnonzero(segment.readings == id)[0]))
                    return PageArrays.join([page]), self._alphabet(model)
                except (StoreError, ModelError):
                    continue
        return None
