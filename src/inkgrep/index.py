"""The index: the one object that joins scans, readings and searches."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from inkgrep.errors import QueryError, StoreError
from inkgrep.hit import Hit
from inkgrep.model import Model
from inkgrep.notes.notebook import Notebook
from inkgrep.overview import Overview
from inkgrep.page import Page
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example, Query
from inkgrep.sources.names import matches_glob
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.models import keep_model
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.snapshots import Snapshots
from inkgrep.store.vocabulary import ON_DEMAND
from inkgrep.store.writer import writing

if TYPE_CHECKING:
    from PIL.Image import Image

    from inkgrep.export.pages import Format
    from inkgrep.export.runs import Exported
    from inkgrep.hits import Hits
    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.update import Summary
    from inkgrep.lines.layouts import Layout
    from inkgrep.recognition.transcript import Box
    from inkgrep.search.searcher import Method
    from inkgrep.system.threads import Progress
    from inkgrep.system.workers import Workers
    from inkgrep.words import WordCount

PathLike: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = "Hit | Example | Image | Path"
Within: TypeAlias = str | Iterable[str | Page] | None
"""Globs that a scan's path must match, or pages. Any one of them is enough."""

MIN_SCORE = 0.2
"""The default threshold. A wrong hit costs a glance, and a missed one may cost the ancestor."""


class Index:
    """A searchable collection of scans, kept in a folder. It can be searched while it grows."""

    def __init__(self, folder: PathLike) -> None:
        self.catalogue = Catalogue(Path(folder).expanduser())
        self._snapshots = Snapshots(self.catalogue)
        self.notes = Notebook(self._snapshots)
        """Readers' verdicts on hits, and the hits that they saved."""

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

        An index keeps the model that it was made with. Given one that reads otherwise, it reads all its pages again.
        """
        from inkgrep.indexing.update import Update
        from inkgrep.sources.folders import find_scans
        from inkgrep.system.workers import Workers

        listing = find_scans(Path(path).expanduser() for path in paths)
        if model is not None:
            from inkgrep.recognition.recogniser import check_model

            check_model(model)
        with writing(self.catalogue, create=True) as writer:
            current = self.catalogue.setting("model")
            own = (
                self.catalogue.model(current) if current and not model else keep_model(self.catalogue, model or Model())
            )
            update = Update(writer, own, workers or Workers(), on_progress)
            update.summary.skipped |= listing.unreadable
            update.summary.passed_over, update.summary.exports = listing.passed_over, listing.exports
            update.run(listing.scans, layout)
            if current not in (None, own.path.name):
                update.take_over()
        return update.summary

    def search(
        self,
        query: "str | Picture" = "",
        *,
        like: Sequence[Picture] = (),
        unlike: Sequence[Picture] = (),
        limit: int | None = None,
        min_score: float = MIN_SCORE,
        within: Within = None,
        method: "Method | None" = None,
        on_progress: "Progress | None" = None,
        open_example: Callable[[Example], Example] = lambda example: example,
    ) -> "Hits":
        """Find a query, or places that look like pictures.

        `open_example` sees each example before any file is opened, and may replace or refuse it.
        """
        from inkgrep.hits import Hits
        from inkgrep.search.retrieval import Request

        if not 0 <= min_score <= 1 or (limit is not None and limit < 1):
            raise QueryError("the lowest score must be from 0 to 1, and the limit at least 1")
        request = Request(*_terms(query, like, unlike), min_score, limit, method, on_progress, open_example)
        filters = _filters(within)
        return Hits(
            self._snapshots.read(lambda now: request.run(now, None if filters is None else _select(now, filters)))
        )

    def snap(self, example: Example) -> "Box":
        """The box that a search by `example` really looks for: whole words, or a window on its line."""
        from inkgrep.search.image.examples import select_example

        chosen = self._snapshots.read(lambda snapshot: select_example(example, snapshot))
        box = chosen.transcript.box(chosen.first, chosen.last + 1, chosen.page.size(0))
        return box if chosen.is_on_page or example.box is None else example.box

    def pages(self, within: Within = None) -> list[Page]:
        """In natural order: 2 before 10."""
        filters = _filters(within)
        return self._snapshots.read(lambda now: [Page(record, now) for record in _select(now, filters)])

    def page(self, name: PathLike, number: int = 1) -> Page:
        """By its key, or by its scan and its number in that."""

        def find(snapshot: Snapshot) -> Page:
            if record := snapshot.page_by_key(str(name)) or snapshot.page_by_path(Path(name).expanduser(), number):
                return Page(record, snapshot)
            raise StoreError(f"the index has no page {number} of {name}")

        return self._snapshots.read(find)

    def words(
        self, prefix: str = "", *, names: bool = False, limit: int | None = None, on_progress: "Progress | None" = None
    ) -> "list[WordCount]":
        """The collection's words that start with `prefix`, commonest first; or only its likely names and places."""
        from inkgrep.words import list_words

        (vocabulary := self.snapshot().vocabulary).update(on_progress=on_progress)
        return list_words(vocabulary, prefix, names, limit)

    def similar_words(self, query: str) -> "list[WordCount]":
        """For a query of one word, others that are spelt nearly so and that the collection has."""
        from inkgrep.words import similar_words

        (vocabulary := self.snapshot().vocabulary).update(most=ON_DEMAND)
        return similar_words(vocabulary, parse(query))

    def check(self, repair: bool = False) -> "Damage":
        """Verify the segments, the model and the count of pages. With `repair`, read what is lacking again."""
        from inkgrep.indexing.repair import find_damage, mend

        self._snapshots.release()
        damage = find_damage(self.catalogue)
        return mend(self.catalogue, damage) if repair and damage else damage

    def export(
        self, out: PathLike, format: "Format", on_progress: "Progress | None" = None, within: Within = None
    ) -> "Exported":
        """Write the best readings to the folder `out` as "page", "alto", "tei", "text" or "pdf"."""
        from inkgrep.export.runs import export_readings

        snapshot = self.snapshot()
        chosen = _select(snapshot, _filters(within))
        return export_readings(snapshot, chosen, Path(out).expanduser(), format, on_progress)

    def undo_adaptation(self) -> None:
        """Go back to the model and the readings from before the last `inkgrep.adapt`."""
        from inkgrep.indexing.update import Update
        from inkgrep.system.workers import Workers

        with writing(self.catalogue) as writer:
            if not (previous := self.catalogue.setting("previous")):
                raise StoreError(f"{self.catalogue.folder} has no adaptation to undo")
            Update(writer, self.catalogue.model(previous), Workers()).take_over()

    def remove(self, *paths: PathLike) -> list[Path]:
        """Take files, and all below folders, out of the index. The scans stay. Returns the files."""
        from inkgrep.indexing.removal import remove

        self._snapshots.release()
        return remove(self.catalogue, [Path(path).expanduser() for path in paths])

    def info(self) -> Overview:
        """What the index holds, and which pages and files deserve distrust."""
        return self._snapshots.read(Overview.of)

    def snapshot(self) -> Snapshot:
        """The readings as they are committed now."""
        return self._snapshots.latest()


def _filters(within: Within) -> list[str | Page] | None:
    return None if within is None else [within] if isinstance(within, str) else list(within)


def _select(snapshot: Snapshot, filters: Sequence[str | Page] | None) -> list[PageRecord]:
    """Each glob must match some scan, by its name or through links. None selects all pages."""
    if filters is None:
        return snapshot.pages()
    chosen = {page.key for page in filters if isinstance(page, Page)}
    pages, locator = (
        snapshot.pages() if len(chosen) < len(filters) else snapshot.pages_by_key(chosen),
        snapshot.catalogue.locator(),
    )
    for glob in (each for each in filters if isinstance(each, str)):
        paths = {page.path for page in pages}
        paths = {path for path in paths if any(matches_glob(name, glob) for name in {path, locator.real(path)})}
        if not paths:
            raise QueryError(f"no indexed scan matches {glob!r}")
        chosen |= {page.key for page in pages if page.path in paths}
    return [page for page in pages if page.key in chosen]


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
