"""Finding damaged segments, and reading their pages again."""

from dataclasses import dataclass, field
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.indexing.update import Update
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.segments import SegmentInfo
from inkgrep.store.writer import writing
from inkgrep.system.workers import Workers


@dataclass
class Damage:
    segments: dict[Path, list[Path]] = field(default_factory=dict)
    """Each damaged segment, with the scans of which it held pages."""
    skipped: dict[Path, str] = field(default_factory=dict)
    """The scans that a repair could not read again, with the cause."""


def find_damage(catalogue: Catalogue) -> Damage:
    if (verdict := catalogue.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        raise StoreError(f"the catalogue in {catalogue.folder} is damaged ({verdict}): restore it from a backup")
    damage = Damage()
    for columns in catalogue.rows("SELECT name, bytes, checksum, modified FROM segments WHERE live"):
        info, held = SegmentInfo(*columns), "SELECT DISTINCT path FROM pages JOIN files USING (hash) WHERE segment = ?"
        # It holds nothing if a writer has merged it away meanwhile.
        if not info.is_intact(catalogue.segments, thorough=True) and (paths := catalogue.rows(held, info.name)):
            damage.segments[catalogue.segments / info.name] = [catalogue.real_path(path) for (path,) in paths]
    return damage


def mend(catalogue: Catalogue, damage: Damage) -> Damage:
    with writing(catalogue) as writer:
        held = "SELECT DISTINCT path, layout FROM pages JOIN files USING (hash) WHERE segment = ?"
        files = [file for segment in damage.segments for file in catalogue.rows(held, segment.name)]
        writer.drop_segments([segment.name for segment in damage.segments])
        update = Update(writer, catalogue.model(catalogue.setting("model") or ""), None)
        update.read_again(files, Workers())
    return Damage(damage.segments, update.summary.skipped)
