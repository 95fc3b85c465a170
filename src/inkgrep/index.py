"""The index: the one object that joins scans, readings and searches."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from inkgrep.errors import StoreError
from inkgrep.library import MIN_SCORE as MIN_SCORE
from inkgrep.library import Library, PathLike
from inkgrep.model import Model
from inkgrep.sources.spreadsheets import read_spreadsheet
from inkgrep.store.collections import Collection, select_collections
from inkgrep.store.models import keep_model
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.spreadsheets import apply_spreadsheet, describe_new_pages
from inkgrep.store.writer import writing

if TYPE_CHECKING:
    from threading import Event

    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.update import Summary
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
        """Read the new and changed scans among files and folders. The summary names those that were skipped.

        An index keeps the model that it was made with. Given one that reads otherwise, it reads all its pages again.
        `metadata` is a CSV file of catalogue data.
        Once `stop` is set, from any thread, the run ends after the few pages under way, and keeps what it has read.
        """
        from inkgrep.indexing.update import Update
        from inkgrep.sources.folders import find_scans
        from inkgrep.system.workers import Workers

        spreadsheet = read_spreadsheet(Path(metadata).expanduser()) if metadata else None
        given = [path for each in paths for path in _paths(each)]
        listing = find_scans(given)
        if model is not None:
            from inkgrep.recognition.recogniser import check_model

            check_model(model)
        with writing(self.catalogue, create=True) as writer:
            current = self.catalogue.setting("model")
            own = (
                self.catalogue.model(current) if current and not model else keep_model(self.catalogue, model or Model())
            )
            update = Update(writer, own, workers or Workers(), on_progress, stop)
            update.summary.skipped |= listing.unreadable
            update.summary.passed_over, update.summary.exports = listing.passed_over, listing.exports
            update.add([path for path in given if path.is_dir()], listing.scans, layout)
            if current not in (None, own.path.name):
                update.take_over()
            describe_new_pages(self.catalogue)
            if spreadsheet:
                update.summary.unmatched = apply_spreadsheet(self.catalogue, spreadsheet)
        return update.summary

    def collections(self) -> list[Collection]:
        """What has been given to `add`. There are none before the index is made."""
        if not self.catalogue.exists():
            return []
        with self.catalogue.transaction() as database:
            return select_collections(database, self.catalogue.locator())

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

    def remove(self, *paths: PathLike | Collection) -> list[Path]:
        """Take files, collections, and all below folders, out of the index. The scans stay. Returns the files."""
        from inkgrep.indexing.removal import remove

        self._snapshots.release()
        return remove(self.catalogue, [p if isinstance(p, Collection) else Path(p).expanduser() for p in paths])

    def snapshot(self) -> Snapshot:
        """The readings as they are committed now."""
        return self._snapshots.latest()


def _paths(given: PathLike | Collection) -> list[Path]:
    if not isinstance(given, Collection):
        return [Path(given).expanduser()]
    return [file for file in given.files if file.exists()] if given.kind == "files" else [given.source]
