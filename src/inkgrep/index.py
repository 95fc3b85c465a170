"""The index: the one object that joins scans, readings and searches."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from inkgrep.errors import QueryError, StoreError
from inkgrep.hit import Hit
from inkgrep.model import Model
from inkgrep.notes import Notebook
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example, Query
from inkgrep.sources.folders import find_scans
from inkgrep.sources.names import matches_glob
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.overview import Overview
from inkgrep.store.snapshot import Snapshot

if TYPE_CHECKING:
    from PIL.Image import Image

    from inkgrep.export.runs import Exported, Format
    from inkgrep.hits import Hits
    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.update import Summary
    from inkgrep.lines.layouts import Layout
    from inkgrep.recognition.transcript import Box
    from inkgrep.search.searcher import Method
    from inkgrep.system.threads import Progress
    from inkgrep.system.workers import Workers

PathLike: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = "Hit | Example | Image | Path"

MIN_SCORE = 0.2
"""The default threshold. A wrong hit costs a glance, and a missed one may cost the ancestor."""


class Index:
    """A searchable collection of scans, kept in a folder. It can be searched while it grows."""

    def __init__(self, folder: PathLike) -> None:
        self.catalogue = Catalogue(Path(folder).expanduser())
        self.notes = Notebook(self)
        """Readers' verdicts on hits, and the hits that they saved."""
        self._snapshot: Snapshot | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.catalogue.folder)!r})"

    def add(
        self,
        *paths: PathLike,
        layout: "Layout | None" = None,
        model: Model | None = None,
        workers: "Workers | None" = None,
        on_progress: "Callable[[Summary], None] | None" = None,
    ) -> "Summary":
        """Read the new and changed scans among files and folders. The summary names those that were skipped.

        An index keeps the model that it was made with. Given another, it reads all its pages again.
        """
        from inkgrep.indexing.update import Update
        from inkgrep.store.writer import writing
        from inkgrep.system.workers import Workers

        listing = find_scans(Path(path).expanduser() for path in paths)
        scans, closed = listing.scans, listing.unreadable
        if model is not None:
            from inkgrep.recognition.recogniser import check_model

            check_model(model)
        with writing(self.catalogue, create=True) as writer:
            current = self.catalogue.setting("model")
            own = self.catalogue.model(current) if current and not model else writer.keep_model(model or Model())
            update = Update(writer, own, on_progress)
            update.summary.skipped |= closed
            if current not in (None, own.path.name):
                update.take_over(workers or Workers())
            return update.run(scans, layout, workers or Workers())

    def search(
        self,
        query: "str | Picture" = "",
        *,
        like: Sequence[Picture] = (),
        unlike: Sequence[Picture] = (),
        limit: int | None = None,
        min_score: float = MIN_SCORE,
        within: str | None = None,
        method: "Method | None" = None,
        on_progress: "Progress | None" = None,
        open_example: Callable[[Example], Example] = lambda example: example,
    ) -> "Hits":
        """Find a query, or places that look like pictures. `within` is a glob that the scans must match.

        `open_example` sees each example before any file is opened, and may replace or refuse it.
        """
        from inkgrep.hits import Hits
        from inkgrep.search.image.examples import select_example
        from inkgrep.search.results import Results
        from inkgrep.search.searcher import Searcher

        if not 0 <= min_score <= 1 or (limit is not None and limit < 1):
            raise QueryError("the lowest score must be from 0 to 1, and the limit at least 1")
        label, terms = _terms(query, like, unlike)
        everything = self.snapshot()
        shard = everything.shard if within is None else everything.shard.only(self._matching(within))
        search = Searcher(
            shard,
            everything.annotations,
            lambda e: select_example(open_example(e), self.catalogue, everything.shard),
            method,
            on_progress,
        )
        matches = search.run(terms, min_score, limit)
        return Hits(Results(label, matches, limit, self.catalogue, everything, within))

    def snap(self, example: Example) -> "Box":
        """The box that a search by `example` really looks for: whole words, or a window on its line."""
        from inkgrep.search.image.examples import select_example

        chosen = select_example(example, self.catalogue, self.snapshot().shard)
        box = chosen.transcript.box(chosen.first, chosen.last + 1, chosen.page.size(0))
        return box if chosen.is_on_page or example.box is None else example.box

    def check(self, repair: bool = False) -> "Damage":
        """Look for damaged segments. With `repair`, read their pages again."""
        from inkgrep.indexing.repair import find_damage, mend

        damage = find_damage(self.catalogue)
        return mend(self.catalogue, damage) if repair and damage.segments else damage

    def export(self, out: PathLike, format: "Format", on_progress: "Progress | None" = None) -> "Exported":
        """Write the best readings to the folder `out` as "page", "alto", "text" or "pdf"."""
        from inkgrep.export.runs import export_readings

        return export_readings(self.catalogue, self.snapshot(), Path(out), format, on_progress)

    def undo_adaptation(self) -> None:
        """Go back to the model and the readings from before the last `inkgrep.adapt`."""
        from inkgrep.indexing.update import Update
        from inkgrep.store.writer import writing
        from inkgrep.system.workers import Workers

        with writing(self.catalogue) as writer:
            if not (previous := self.catalogue.setting("previous")):
                raise StoreError(f"{self.catalogue.folder} has no adaptation to undo")
            Update(writer, self.catalogue.model(previous), None).take_over(Workers())

    def remove(self, *paths: PathLike) -> list[Path]:
        """Take files, and all below folders, out of the index. The scans stay. Returns the files."""
        from inkgrep.store.writer import writing

        with writing(self.catalogue) as writer:
            files = self.catalogue.files_below(map(Path, paths))
            writer.forget(files)
        return [self.catalogue.real_path(file) for file in files]

    def info(self) -> Overview:
        """What the index holds, and which pages and files deserve distrust."""
        return Overview.of(self.catalogue, self.snapshot())

    def snapshot(self) -> Snapshot:
        """The readings as they are committed now."""
        self._snapshot = Snapshot.take(self.catalogue, self._snapshot)
        return self._snapshot

    def _matching(self, glob: str) -> np.ndarray:
        ids = [page.id for page in self.catalogue.pages() if matches_glob(page.path, glob)]
        if not ids:
            raise QueryError(f"no indexed scan matches {glob!r}")
        return np.array(ids)


def _terms(query: "str | Picture", like: Sequence[Picture], unlike: Sequence[Picture]) -> tuple[str, Query]:
    """The whole query as text, or "" if it cannot be written down; and its terms."""
    text, like = (query, like) if isinstance(query, str) else ("", [query, *like])
    wanted, unwanted = tuple(map(_example, like)), tuple(map(_example, unlike))
    written = [(sign, example.written()) for sign, group in (("", wanted), ("-", unwanted)) for example in group]
    label = " ".join([text] * bool(text) + [f"{sign}{term}" for sign, term in written])
    return label if all(term for _, term in written) else "", parse(text, wanted, unwanted)


def _example(picture: Picture) -> Example:
    if isinstance(picture, Hit):
        return Example(picture.page, picture.match_box, picture.page_number)
    return picture if isinstance(picture, Example) else Example(picture)
