"""The index: the one object that joins scans, readings and searches."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from inkgrep.errors import StoreError
from inkgrep.library import Library, PathLike
from inkgrep.model import Model
from inkgrep.sources.access import Source, as_path, as_source, is_there
from inkgrep.sources.spreadsheets import read_spreadsheet
from inkgrep.store.collections import Collection
from inkgrep.store.models import keep_model
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.spreadsheets import apply_spreadsheet, describe_new_pages
from inkgrep.store.writer import writing

if TYPE_CHECKING:
    from threading import Event

    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.summary import Summary
    from inkgrep.lines.layouts import Layout
    from inkgrep.system.workers import Workers


class Index(Library):
    """A searchable collection of scans, kept in a folder. It can be searched while it grows.

    It is a library of one, to which this class adds all that writes.
    """

    def __init__(self, folder: PathLike) -> None:
        super().__init__([folder])
        (self._snapshots,) = self._members
        self.catalogue = self._snapshots.catalogue

    def __repr__(self) -> str:
        return f"Index({str(self.catalogue.folder)!r})"

    @property
    def folder(self) -> Path:
        return self.catalogue.folder

    def exists(self) -> bool:
        """False until scans have first been added."""
        return self.catalogue.exists() and bool(self.catalogue.setting("model"))

    def add(
        self,
        *paths: PathLike | Collection,
        layout: "Layout | None" = None,
        model: Model | None = None,
        metadata: PathLike | None = None,
        workers: "Workers | None" = None,
        on_progress: "Callable[[Summary], None] | None" = None,
        stop: "Event | None" = None,
    ) -> "Summary":
        """Read the new and changed scans in files, folders, ZIPs, METS files, and IIIF manifests and collections.

        An index keeps the model that it was made with. Given one that reads otherwise, it reads all its pages again.
        `metadata` is a CSV file of catalogue data.
        Once `stop` is set, from any thread, the run ends after the few pages under way, and keeps what it has read.
        """
        from inkgrep.indexing.listing import Listing
        from inkgrep.indexing.update import Update
        from inkgrep.sources.listing import list_sources
        from inkgrep.system.workers import Workers

        # Whatever can be refused is refused before the index is touched.
        spreadsheet = read_spreadsheet(as_path(metadata)) if metadata else None
        contents = list_sources([source for each in paths for source in _sources(each)], stop)
        if model:
            _check(model)
        with writing(self.catalogue, create=True) as writer:
            own, listing = self._own_model(model), Listing(writer, contents)
            update = Update(writer, own, workers or Workers(), on_progress, stop)
            with listing.recording(update.summary):
                # Workers turn each new page into lines and posteriors, in `indexing.jobs.read_pages`.
                # This process commits those to segments as they come, and links them to the pages that they show.
                update.read(listing, layout)
            if own.path.name != self.catalogue.setting("model"):
                update.take_over()
            describe_new_pages(self.catalogue)
            if spreadsheet:
                update.summary.unmatched = apply_spreadsheet(self.catalogue, spreadsheet)
        return update.summary

    def _own_model(self, given: Model | None) -> Model:
        """The index's copy of the model to read with: the given one, or else its current one, or the shipped one."""
        if not given and (current := self.catalogue.setting("model")):
            return self.catalogue.model(current)
        return keep_model(self.catalogue, given or Model())

    def collections(self) -> list[Collection]:
        """What has been given to `add`. There are none before the index is made."""
        return self.catalogue.collections() if self.catalogue.exists() else []

    def check(self, repair: bool = False) -> "Damage":
        """Verify the segments, the model and the count of pages. With `repair`, read what is lacking again."""
        from inkgrep.indexing.repair import find_damage, mend

        self._snapshots.release()
        damage = find_damage(self.catalogue)
        return mend(self.catalogue, damage) if repair and damage else damage

    def undo_adaptation(self) -> None:
        """Go back to the model and the readings from before the last `inkgrep.adapt`."""
        from inkgrep.indexing.update import Update
        from inkgrep.system.workers import Workers

        with writing(self.catalogue) as writer:
            if not (previous := self.catalogue.setting("previous")):
                raise StoreError(f"{self.catalogue.folder} has no adaptation to undo")
            Update(writer, self.catalogue.model(previous), Workers()).take_over()

    def remove(self, *paths: PathLike | Collection) -> list[Source]:
        """Take files, collections, and all below folders, out of the index. The scans stay. Returns the files."""
        from inkgrep.indexing.removal import remove

        self._snapshots.release()
        return remove(self.catalogue, [p if isinstance(p, Collection) else as_source(p) for p in paths])

    def snapshot(self) -> Snapshot:
        """The readings as they are committed now."""
        return self._snapshots.latest()


def _check(model: Model) -> None:
    from inkgrep.recognition.recogniser import check_model  # It loads ONNX Runtime, which otherwise only workers need.

    check_model(model)


def _sources(given: PathLike | Collection) -> list[Source]:
    if not isinstance(given, Collection):
        return [as_source(given)]
    return [file for file in given.files if is_there(file)] if given.kind == "files" else [given.source]
