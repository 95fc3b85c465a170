"""Merging segments, so that an index has few files, gives back dead space, and gets its signposts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.reading.alphabet import Alphabet
from inkgrep.reading.readings import Readings
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.segments import Seal, Segment

# Segments are merged once this many of about one size have gathered, up to a size that memory bears.
FAN_IN, LARGEST_BYTES = 6, 120_000_000
# From this size, about 170 pages, a segment has signposts. Less is scanned whole in a few milliseconds.
SIGNPOSTED_BYTES = 12_000_000
# A segment is written anew once this share of its pages is dead.
MOST_DEAD = 0.2


@dataclass(frozen=True)
class Merge:
    model: str
    seals: Sequence[Seal]

    def segment(self, catalogue: Catalogue) -> Segment:
        ids, pages = [], []
        for seal in self.seals:
            # Damage must not be copied into a new segment under a new, right checksum.
            old = Segment.open(catalogue.segments, seal, thorough=True)
            live = np.isin(old.page_ids, catalogue.rows("SELECT id FROM pages WHERE segment = ?", seal.name))
            ids.append(old.page_ids[live])
            pages += [old.readings.page(page) for page in np.flatnonzero(live).tolist()]
        readings = Readings.join(pages)
        if sum(seal.bytes for seal in self.seals) < SIGNPOSTED_BYTES:
            return Segment(np.concatenate(ids), readings)
        from inkgrep.store.signposting import make_signposts  # Small indexes never pay for loading numba.

        alphabet = Alphabet.of(catalogue.model(self.model))
        return Segment(np.concatenate(ids), readings, make_signposts(readings, alphabet))


def next_merge(catalogue: Catalogue) -> Merge | None:
    tiers: dict[tuple[str, int], list[Seal]] = defaultdict(list)
    plain: dict[str, list[Seal]] = defaultdict(list)
    listing = "SELECT model, 1.0 * live / pages, signposted, name, bytes, checksum, modified FROM segments WHERE live"
    for model, alive, is_signposted, *columns in catalogue.rows(f"{listing} ORDER BY bytes"):
        seal = Seal(*columns)
        if alive <= 1 - MOST_DEAD:
            return Merge(model, [seal])
        if not is_signposted:
            plain[model].append(seal)
            if sum(seal.bytes for seal in plain[model]) >= SIGNPOSTED_BYTES:
                return Merge(model, plain[model])
        if tier := int(math.log(LARGEST_BYTES / seal.bytes, FAN_IN)):
            tiers[model, tier].append(seal)
            if len(tiers[model, tier]) == FAN_IN:
                return Merge(model, tiers[model, tier])
    return None
