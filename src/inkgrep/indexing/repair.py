"""Finding damage to an index, and mending it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from inkgrep.indexing.update import Update
from inkgrep.sources.access import Source
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.documents import documents_in, incomplete_documents
from inkgrep.store.integrity import damaged_segments, verify_catalogue
from inkgrep.store.models import damaged_model_files, restore_model_files
from inkgrep.store.writer import writing
from inkgrep.system.workers import Workers


@dataclass(frozen=True)
class Damage:
    """It is false if the index is sound."""

    segments: dict[Path, list[Source]]
    """Each damaged segment, with the scans of which it held pages."""
    incomplete: list[Source]
    """The scans of which the index lacks pages, as after an interrupted run or repair."""
    model_files: list[Path]
    """The damaged files of the index's models."""
    skipped: dict[Source, str] = field(default_factory=dict)
    """The scans that a repair could not read again, with the cause."""
    remaining: "Damage | None" = None
    """What a repair has left."""

    def __bool__(self) -> bool:
        return bool(self.segments or self.incomplete or self.model_files)


def find_damage(catalogue: Catalogue) -> Damage:
    verify_catalogue(catalogue)
    return Damage(
        {
            catalogue.segments / name: [each.path for each in documents_in(catalogue, name)]
            for name in damaged_segments(catalogue)
        },
        [document.path for document in incomplete_documents(catalogue, catalogue.setting("model") or "")],
        list(damaged_model_files(catalogue)),
    )


def mend(catalogue: Catalogue, damage: Damage) -> Damage:
    """Drop the damaged segments, restore the model's files, and read what is then lacking."""
    with writing(catalogue) as writer:
        writer.drop_segments([segment.name for segment in damage.segments])
        restore_model_files(catalogue)
        model = catalogue.model(catalogue.setting("model") or "")
        update = Update(writer, model, Workers())
        if not any(path.parent == model.path for path in damaged_model_files(catalogue)):
            update.complete()
    return replace(damage, skipped=update.summary.skipped, remaining=find_damage(catalogue))
