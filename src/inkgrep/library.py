"""A library: one index or several, read as one."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from inkgrep.errors import QueryError, StoreError
from inkgrep.hit import Hit
from inkgrep.notes.notebook import Notebook
from inkgrep.page import Page
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example, Query
from inkgrep.sources.access import as_path
from inkgrep.sources.names import counting_order
from inkgrep.sources.spreadsheets import field_name
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.filters import Filter
from inkgrep.store.metadata import field_counts, listing_order
from inkgrep.store.snapshot import Snapshot
from inkgrep.store.snapshots import Snapshots, read_together
from inkgrep.store.vocabulary import ON_DEMAND, Vocabulary

if TYPE_CHECKING:
    from PIL.Image import Image

    from inkgrep.export.jobs import Format
    from inkgrep.export.runs import Exported
    from inkgrep.hits import Hits
    from inkgrep.numeric.boxes import Box
    from inkgrep.overview import Overview
    from inkgrep.search.searcher import Method
    from inkgrep.system.threads import Progress
    from inkgrep.words import WordCount

T = TypeVar("T")
PathLike: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = "Hit | Example | Image | Path"
Within: TypeAlias = str | Iterable[str | Page] | None
"""Globs that a scan's path must match, or pages. Any one of them is enough."""
Where: TypeAlias = Mapping[str, str | int | Iterable[str | int]] | None
"""For some fields of the catalogue data, the value that a page must have, or values of which it must have one."""

MIN_SCORE = 0.2
"""The default threshold. A wrong hit costs a glance, and a missed one may cost the ancestor."""


class Library:
    """Indexes, or their folders, that are searched as one. They may have different models."""

    def __init__(self, indexes: "Iterable[Library | PathLike]") -> None:
        members: dict[Path, Snapshots] = {}
        for index in [indexes] if isinstance(indexes, str | os.PathLike) else indexes:
            own = index._members if isinstance(index, Library) else [Snapshots(Catalogue(as_path(index)))]
            members |= {each.catalogue.folder: each for each in own}
        if not members:
            raise StoreError("a library needs at least one index")
        self._members: list[Snapshots] = list(members.values())
        self.notes = Notebook(self._members)
        """Readers' verdicts on hits, and the hits that they saved."""

    def __repr__(self) -> str:
        return f"Library({[str(each.catalogue.folder) for each in self._members]})"

    def search(
        self,
        query: "str | Picture" = "",
        *,
        like: Sequence[Picture] = (),
        unlike: Sequence[Picture] = (),
        limit: int | None = None,
        min_score: float = MIN_SCORE,
        within: Within = None,
        where: Where = None,
        method: "Method | None" = None,
        on_progress: "Progress | None" = None,
        open_example: Callable[[Example], Example] = lambda example: example,
    ) -> "Hits":
        """Find a query, or places that look like pictures.

        `open_example` sees each example before any file is opened, and may replace or refuse it.
        """
        from inkgrep.federation import search_all
        from inkgrep.search.request import Request

        if not 0 <= min_score <= 1 or (limit is not None and limit < 1):
            raise QueryError("the lowest score must be from 0 to 1, and the limit at least 1")
        request = Request(*_terms(query, like, unlike), min_score, limit, method, on_progress, open_example)
        chosen = _filter(within, where)
        return self._read(lambda snapshots: search_all(request, snapshots, chosen))

    def snap(self, example: Example) -> "Box":
        """The box that a search by `example` really looks for: whole words, or a window on its line."""
        from inkgrep.search.image.examples import holder_of, select_example

        chosen = self._read(lambda snapshots: select_example(example, holder_of(example, snapshots)))
        box = chosen.transcript.box(chosen.first, chosen.last + 1, chosen.page.size(0))
        return box if chosen.is_on_page or example.box is None else example.box

    def pages(self, within: Within = None, where: Where = None) -> list[Page]:
        """Index by index, and in natural order: 2 before 10."""
        chosen = _filter(within, where)

        def select(snapshots: Sequence[Snapshot]) -> list[Page]:
            scoped = zip(snapshots, chosen.scopes(snapshots)[0], strict=True)
            return list(dict.fromkeys(Page(record, now) for now, scope in scoped for record in now.pages(scope)))

        return self._read(select)

    def page(self, name: PathLike, number: int = 1) -> Page:
        """By its key, or by its scan and its number in that."""

        def find(snapshots: Sequence[Snapshot]) -> Page:
            for now in snapshots:
                if record := now.page_named(name, number):
                    return Page(record, now)
            raise StoreError(f"the index has no page {number} of {name}")

        return self._read(find)

    def fields(self) -> dict[str, dict[str, int]]:
        """The catalogue data: for each field, its values in order, with the number of pages that have each."""
        fields: dict[str, dict[str, int]] = defaultdict(dict)
        counts = [row for each in self._members for row in field_counts(each.catalogue)]
        for name, value, pages in sorted(counts, key=lambda row: (listing_order(row[0]), counting_order(row[1]))):
            fields[name][value] = fields[name].get(value, 0) + pages
        return dict(fields)

    def words(
        self, prefix: str = "", *, names: bool = False, limit: int | None = None, on_progress: "Progress | None" = None
    ) -> "list[WordCount]":
        """The collection's words that start with `prefix`, commonest first; or only its likely names and places."""
        from inkgrep.words import list_words

        return list_words(self._vocabularies(on_progress=on_progress), prefix, names, limit)

    def similar_words(self, query: str) -> "list[WordCount]":
        """For a query of one word, others that are spelt nearly so and that the collection has."""
        from inkgrep.words import similar_words

        return similar_words(self._vocabularies(ON_DEMAND / len(self._members)), parse(query))

    def export(
        self,
        out: PathLike,
        format: "Format",
        on_progress: "Progress | None" = None,
        within: Within = None,
        where: Where = None,
        copy_images: bool = False,
    ) -> "Exported":
        """Write the best readings to the folder `out`. Of several indexes, each gets a folder in that.

        With `copy_images`, XML refers to copies of the scans beside it, so that the folder can be sent.
        """
        from inkgrep.export.runs import Exported, export_readings

        snapshots, exported, folder = self._read(list), Exported(), as_path(out)
        scopes, exported.notices = _filter(within, where).scopes(snapshots)
        if all(scope is not None and not len(scope.pages) for scope in scopes):
            raise QueryError("no page passes that filter")
        for number, (now, scope) in enumerate(zip(snapshots, scopes, strict=True), 1):
            own = folder / f"{number}-{now.catalogue.folder.stem}" if len(snapshots) > 1 else folder
            if pages := now.pages(scope):
                part = export_readings(now, pages, own, format, on_progress, copy_images)
                exported.written += part.written
                exported.skipped |= part.skipped
        return exported

    def info(self) -> "Overview":
        """What it holds, and which pages and files deserve distrust."""
        from inkgrep.overview import Overview

        return self._read(Overview.of)

    @property
    def revision(self) -> tuple[str, str]:
        """For caches. The first part changes with the pages and their catalogue data, and the second with the notes."""
        snapshots = self._read(list)
        return repr([each.contents for each in snapshots]), repr([each.notes for each in snapshots])

    def _vocabularies(self, most: float = float("inf"), on_progress: "Progress | None" = None) -> list[Vocabulary]:
        vocabularies = [snapshot.vocabulary for snapshot in self._read(list)]
        for vocabulary in vocabularies:
            vocabulary.update(most, on_progress=on_progress)
        return vocabularies

    def _read(self, reader: Callable[[Sequence[Snapshot]], T]) -> T:
        return read_together(self._members, reader)


def _filter(within: Within, where: Where) -> Filter:
    wanted: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for name, values in (where or {}).items():
        wanted[field_name(name)] += tuple(map(str, [values] if isinstance(values, str | int) else values))
    if within is None:
        return Filter(where=tuple(wanted.items()))
    given = [within] if isinstance(within, str) else list(within)
    keys = frozenset(page.key for page in given if isinstance(page, Page))
    return Filter(tuple(glob for glob in given if isinstance(glob, str)), keys, tuple(wanted.items()))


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
