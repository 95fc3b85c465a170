"""Verifying the catalogue and the segments."""

import numpy as np

from inkgrep.errors import StoreError
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.segments import Segment, SegmentInfo


def verify_catalogue(catalogue: Catalogue) -> None:
    if (verdict := catalogue.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        raise StoreError(f"the catalogue in {catalogue.folder} is damaged ({verdict}): restore it from a backup")


def damaged_segments(catalogue: Catalogue) -> list[str]:
    """The names of those that fail their checksum, or lack a reading that the catalogue places in them."""
    damaged = []
    for info in catalogue.rows(
        "SELECT DISTINCT segment, bytes, checksum, modified FROM readings LEFT JOIN segments ON name = segment"
        " WHERE segment NOT NULL"
    ):
        try:
            held = Segment.open(catalogue.segments, SegmentInfo(*info), thorough=True).readings
        except StoreError:
            held = np.empty(0, np.int64)
        # Asked afterwards, since a writer may have merged the segment away meanwhile.
        if not np.isin(catalogue.rows("SELECT id FROM readings WHERE segment = ?", info[0]), held).all():
            damaged.append(info[0])
    return damaged
