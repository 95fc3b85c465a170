"""The catalogue's collections: what was given to an index, by name.

A document joins a collection when it is first recorded, and stays in it. So its shown name never changes.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inkgrep.sources.locations import Locator
from inkgrep.sources.names import as_text, counting_order
from inkgrep.sources.roots import Kind, Root, grouped, is_general

SHOWN_NAME = "(SELECT name FROM collections WHERE id = collection) || '/' || documents.name"
"""In SQL, for a row of `documents`."""


@dataclass(frozen=True)
class Collection:
    """`Index.add` takes it to look for new and changed scans, and `Index.remove` to take its pages out."""

    name: str
    """Unique in its index. The shown names of its pages start with it."""
    source: Path
    kind: Kind
    pages: int
    files: tuple[Path, ...] = field(default=(), repr=False)
    """For the kind "files", those below the folder `source` that were given."""

    def exists(self) -> bool:
        """Whether its source is still there. This looks at the disk."""
        return self.source.exists()


class Place(NamedTuple):
    """Where a document is shown."""

    collection: int
    name: str
    """Its path within the collection."""


class Places:
    """Gives new documents their places, and adds the collections that they need. It serves one transaction."""

    def __init__(self, database: sqlite3.Connection, locator: Locator) -> None:
        self._database, self._locator = database, locator
        rows = database.execute("SELECT location, id, kind FROM collections")
        self._known: dict[Path, tuple[int, Kind]] = {locator.path(location): (id, kind) for location, id, kind in rows}
        self.added: dict[int, Root] = {}

    def add_folders(self, folders: Iterable[Path]) -> None:
        """A folder needs no collection if it lies in one, or if some of its files are shown under one above it."""
        for folder in sorted(map(self._locator.named_folder, folders)):
            above = [self._known[parent] for parent in folder.parents if parent in self._known]
            if folder in self._known or not any(kind != "files" or self._holds(id, folder) for id, kind in above):
                self._add(Root(folder, "folder"))

    def of_files(self, files: Iterable[Path]) -> dict[Path, Place]:
        """Each file belongs to the nearest collection above it."""
        named = {file: self._locator.named(file) for file in files}
        loose = [path for path in named.values() if self._nearest(path.parent) is None]
        for folder in grouped(loose, self._locator.base):
            self._add(Root(folder, "files"))
        folders = {folder: self._nearest(folder) for folder in {path.parent for path in named.values()}}
        return {
            file: Place(self._known[root][0], as_text("/".join(path.parts[len(root.parts) :])))
            for file, path in named.items()
            if (root := folders[path.parent])
        }

    def _nearest(self, folder: Path) -> Path | None:
        for root in filter(self._known.__contains__, (folder, *folder.parents)):
            if root == folder or self._known[root][1] != "files" or not is_general(root, self._locator.base):
                return root
        return None

    def _holds(self, collection: int, folder: Path) -> bool:
        rows = self._database.execute("SELECT location FROM documents WHERE collection = ?", (collection,))
        return any(self._locator.path(location).is_relative_to(folder) for (location,) in rows)

    def _add(self, root: Root) -> None:
        [(id,)] = self._database.execute(
            "INSERT INTO collections (name, location, kind) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (location) DO UPDATE SET kind = ?3 RETURNING id",
            (_free_name(self._database, root), self._locator.folder_location(root.path), root.kind),
        ).fetchall()
        if root.path not in self._known:
            self.added[id] = root
        self._known[root.path] = id, root.kind


def _free_name(database: sqlite3.Connection, root: Root, own: int | None = None) -> str:
    taken = {name.casefold() for (name,) in database.execute("SELECT name FROM collections WHERE id IS NOT ?", (own,))}
    return next(name for name in root.names() if name.casefold() not in taken)


def drop_empty_collections(database: sqlite3.Connection, locator: Locator) -> None:
    """A folder stays while a collection inside it has documents, since it is what finds new ones beside that."""
    rows = database.execute(
        "SELECT id, location, kind, EXISTS (SELECT * FROM documents WHERE collection = collections.id) FROM collections"
    ).fetchall()
    above = {parent for _, location, _, is_used in rows if is_used for parent in locator.path(location).parents}
    for id, location, kind, is_used in rows:
        if not is_used and not (kind == "folder" and locator.path(location) in above):
            database.execute("DELETE FROM collections WHERE id = ?", (id,))


def take_freed_names(database: sqlite3.Connection, added: dict[int, Root]) -> None:
    """A folder that was moved gets its old name back, once its pages have left the old collection."""
    for id, root in added.items():
        rename = "UPDATE collections SET name = ?1 WHERE id = ?2 AND name != ?1"
        database.execute(rename, (_free_name(database, root, id), id))


def infer_collections(database: sqlite3.Connection, locator: Locator) -> None:
    """For documents whose roots were not recorded. Several files in a folder of their own count as that folder."""
    ids = {locator.path(location): id for id, location in database.execute("SELECT id, location FROM documents")}
    places = Places(database, locator)
    groups = grouped(ids, locator.base).items()
    places.add_folders(folder for folder, files in groups if len(files) > 1 and not is_general(folder, locator.base))
    rows = [(*place, ids[path]) for path, place in places.of_files(ids).items()]
    database.executemany("UPDATE documents SET collection = ?, name = ? WHERE id = ?", rows)


def select_collections(database: sqlite3.Connection, locator: Locator) -> list[Collection]:
    """In natural order of their names."""
    count = "SELECT collection, count(*) FROM documents JOIN pages ON document = documents.id GROUP BY collection"
    pages, found = dict(database.execute(count)), []
    for id, name, location, kind in database.execute("SELECT id, name, location, kind FROM collections").fetchall():
        own = "SELECT location FROM documents WHERE collection = ? ORDER BY location"
        files = tuple(locator.path(each) for (each,) in database.execute(own, (id,))) if kind == "files" else ()
        found.append(Collection(name, locator.path(location), kind, pages.get(id, 0), files))
    return sorted(found, key=lambda collection: counting_order(collection.name))
