"""Merging segments, so that an index has few files, gives back dead space, and gets its inverted index."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.segments import Segment, SegmentInfo

# Segments are merged once this many of about one size have gathered, up to a size that memory bears.
FAN_IN, LARGEST_BYTES = 6, 120_000_000
# From this size, about 170 pages, a segment has an inverted index. Less is scanned whole in a few milliseconds.
INVERTED_BYTES = 12_000_000
# A segment is written anew once this share of its readings is dead.
MOST_DEAD = 0.2


@dataclass(frozen=True)
class Merge:
    model: str
    infos: Sequence[SegmentInfo]

    def segment(self, catalogue: Catalogue) -> Segment:
        ids, pages = [], []
        for info in self.infos:
            # Damage must not be copied into a new segment under a new, right checksum.
            old = Segment.open(catalogue.segments, info, thorough=True)
            live = np.isin(old.readings, catalogue.rows("SELECT id FROM readings WHERE segment = ?", info.name))
            ids.append(old.readings[live])
            pages += [old.arrays.page(page) for page in np.flatnonzero(live).tolist()]
        arrays = PageArrays.join(pages)
        if sum(info.bytes for info in self.infos) < INVERTED_BYTES:
            return Segment(np.concatenate(ids), arrays)
        from inkgrep.store.inverting import invert  # Small indexes never pay for loading numba.

        alphabet = Alphabet.of(catalogue.model(self.model))
        return Segment(np.concatenate(ids), arrays, invert(arrays, alphabet))


def next_merge(catalogue: Catalogue) -> Merge | None:
    tiers: dict[tuple[str, int], list[SegmentInfo]] = defaultdict(list)
    uninverted: dict[str, list[SegmentInfo]] = defaultdict(list)
    listing = "SELECT model, 1.0 * live / pages, inverted, name, bytes, checksum, modified FROM segments WHERE live"
    for model, alive, is_inverted, *columns in catalogue.rows(f"{listing} ORDER BY bytes"):
        info = SegmentInfo(*columns)
        if alive <= 1 - MOST_DEAD:
            return Merge(model, [info])
        if not is_inverted:
            uninverted[model].append(info)
            if sum(info.bytes for info in uninverted[model]) >= INVERTED_BYTES:
                return Merge(model, uninverted[model])
        if tier := int(math.log(LARGEST_BYTES / info.bytes, FAN_IN)):
            tiers[model, tier].append(info)
            if len(tiers[model, tier]) == FAN_IN:
                return Merge(model, tiers[model, tier])
    return None


def stored_bytes(catalogue: Catalogue) -> int:
    return int(catalogue.rows("SELECT coalesce(sum(bytes), 0) FROM segments")[0][0])
