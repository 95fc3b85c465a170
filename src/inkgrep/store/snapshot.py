"""An index at one moment."""

from dataclasses import dataclass

import numpy as np

from inkgrep.errors import StoreError
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.store.annotations import Annotations
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.notes import list_notes
from inkgrep.store.segments import Segment, SegmentInfo
from inkgrep.store.shard import Shard


@dataclass(frozen=True, eq=False)
class Snapshot:
    shard: Shard
    annotations: Annotations
    segments: dict[str, Segment]
    contents: object
    notes: object

    @classmethod
    def take(cls, catalogue: Catalogue, last: "Snapshot | None" = None) -> "Snapshot":
        """What has been committed by now. Whatever has not changed since `last` is reused."""
        with catalogue.transaction() as database:
            # No writer can commit while this reads, so no listed segment can be merged away under it.
            row = database.execute("SELECT value FROM settings WHERE name = 'model'").fetchone()
            if row is None:
                raise StoreError(f"{catalogue.folder} is still empty: add scans with `inkgrep index FOLDER`")
            listing = "SELECT live, name, bytes, checksum, modified FROM segments WHERE model = ? AND live"
            listed = database.execute(listing, row).fetchall()
            contents = (row, listed, database.execute("SELECT value FROM settings WHERE name = 'changes'").fetchone())
            notes = database.execute("SELECT count(*), max(id) FROM notes").fetchone()
            if last and (last.contents, last.notes) == (contents, notes):
                return last
            segments, live = {}, []
            for count, name, *rest in listed:
                segments[name] = (last and last.segments.get(name)) or Segment.open(
                    catalogue.segments, SegmentInfo(name, *rest)
                )
                live.append(np.ones(count, bool))
                if count < len(segments[name].readings):
                    ids = database.execute("SELECT id FROM pages WHERE segment = ?", (name,)).fetchall()
                    live[-1] = np.isin(segments[name].readings, ids)
        model = catalogue.model(row[0])
        shard = Shard(model, Alphabet.of(model), list(segments.values()), live)
        return cls(shard, Annotations(shard, list_notes(catalogue) if notes[0] else []), segments, contents, notes)
