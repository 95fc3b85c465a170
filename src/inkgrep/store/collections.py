"""The catalogue's collections: what was given to an index, by name.

A document joins a collection when it is first recorded, and stays in it. So its shown name never changes.
"""

import functools
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inkgrep.sources.access import Source, is_there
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
    source: Source
    kind: Kind
    pages: int
    is_complete: bool = True
    """False while its new scans are being read, and after a run that was cut short, so that some may be lacking."""
    files: tuple[Path, ...] = field(default=(), repr=False)
    """For the kind "files", those below the folder `source` that were given."""

    def exists(self) -> bool:
        """Whether its source is still there. This looks at the disk, and takes an address for granted."""
        return not isinstance(self.source, Path) or is_there(self.source)


class Place(NamedTuple):
    """Where a document is shown."""

    collection: int
    name: str
    """Its path within the collection."""


class Places:
    """Gives new documents their places, and adds the collections that they need. It serves one transaction."""

    def __init__(self, database: sqlite3.Connection, locator: Locator) -> None:
        self._database, self._locator = database, locator
        rows = database.execute("SELECT location, id, kind FROM collections WHERE kind NOT IN ('mets', 'iiif')")
        self._known: dict[Path, tuple[int, Kind]] = {locator.path(location): (id, kind) for location, id, kind in rows}
        self.added: dict[int, Root] = {}
        self._named: set[int] = set()
        """The collections whose own roots were given."""

    def add_folders(self, roots: Iterable[Root]) -> None:
        """A folder or a ZIP needs no collection if it lies in one, or if some of its files are shown under one."""
        for folder, own_kind in sorted((self._locator.named_folder(Path(root.path)), root.kind) for root in roots):
            above = [self._known[parent] for parent in folder.parents if parent in self._known]
            if folder in self._known or not any(kind != "files" or self._holds(id, folder) for id, kind in above):
                self._add_folder(folder, own_kind)

    def of(self, documents: Iterable[Source], names: Mapping[Source, tuple[Root, str]]) -> dict[Source, Place]:
        """`names` places those that a manifest or a METS file lists, unless they are files of a folder's collection."""
        files, places, add = [], dict[Source, Place](), functools.cache(self._add)
        for each in documents:
            if isinstance(each, Path) and (each not in names or self._nearest(self._locator.named(each).parent)):
                files.append(each)
            else:
                root, name = names[each]
                places[each] = Place(add(root, self._locator.location(root.path)), name)
        places.update(self._of_files(files).items())
        return places

    def _of_files(self, files: Iterable[Path]) -> dict[Path, Place]:
        """Each file belongs to the nearest collection above it."""
        named = {file: self._locator.named(file) for file in files}
        loose = [path for path in named.values() if self._nearest(path.parent) is None]
        for folder in grouped(loose, self._locator.base):
            self._add_folder(folder, "files")
        folders = {folder: self._nearest(folder) for folder in {path.parent for path in named.values()}}
        return {
            file: Place(self._known[root][0], as_text("/".join(path.parts[len(root.parts) :])))
            for file, path in named.items()
            if (root := folders[path.parent])
        }

    def begin(self, places: Mapping[Source, Place]) -> set[int]:
        """Mark the collections that have new documents as incomplete. Returns those that reading these completes."""
        rows = self._database.execute("SELECT id, kind, is_complete FROM collections").fetchall()
        recorded = "SELECT * FROM documents WHERE location = ?"
        growing = set()
        for document, (id, _) in places.items():
            if (
                id not in growing
                and not self._database.execute(recorded, (self._locator.location(document),)).fetchall()
            ):
                growing.add(id)
        set_complete(self._database, growing, False)
        roots = [root for root, (id, kind) in self._known.items() if id in self._named and kind != "files"]
        inside = {id for path, (id, _) in self._known.items() if any(map(path.is_relative_to, roots))}
        touched = {place.collection for place in places.values()}
        partly = {id for id, kind, is_complete in rows if id in touched and (is_complete or kind == "files")}
        return self._named | inside | partly

    def _nearest(self, folder: Path) -> Path | None:
        for root in filter(self._known.__contains__, (folder, *folder.parents)):
            if root == folder or self._known[root][1] != "files" or not is_general(root, self._locator.base):
                return root
        return None

    def _holds(self, collection: int, folder: Path) -> bool:
        rows = self._database.execute("SELECT location FROM documents WHERE collection = ?", (collection,))
        return any(self._locator.path(location).is_relative_to(folder) for (location,) in rows)

    def _add_folder(self, folder: Path, kind: Kind) -> None:
        self._known[folder] = self._add(Root(folder, kind), self._locator.folder_location(folder)), kind

    def _add(self, root: Root, location: bytes) -> int:
        rows = self._database.execute("SELECT id FROM collections WHERE location = ?", (location,)).fetchall()
        if not rows:
            insert = "INSERT INTO collections (name, location, kind) VALUES (?, ?, ?) RETURNING id"
            rows = self._database.execute(insert, (_free_name(self._database, root), location, root.kind)).fetchall()
            self.added[rows[0][0]] = root
        self._named.add(id := int(rows[0][0]))
        self._database.execute("UPDATE collections SET kind = ?1 WHERE id = ?2 AND kind != ?1", (root.kind, id))
        return id


def set_complete(database: sqlite3.Connection, collections: Iterable[int], is_complete: bool) -> None:
    update = "UPDATE collections SET is_complete = ?1 WHERE id = ?2 AND is_complete != ?1"
    database.executemany(update, [(is_complete, id) for id in collections])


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
    whole = (folder for folder, files in groups if len(files) > 1 and not is_general(folder, locator.base))
    places.add_folders(Root(folder, "folder") for folder in whole)
    rows = [(*place, ids[Path(path)]) for path, place in places.of(ids, {}).items()]
    database.executemany("UPDATE documents SET collection = ?, name = ? WHERE id = ?", rows)


def select_collections(database: sqlite3.Connection, locator: Locator) -> list[Collection]:
    """In natural order of their names."""
    count = "SELECT collection, count(*) FROM documents JOIN pages ON document = documents.id GROUP BY collection"
    pages, found = dict(database.execute(count)), []
    for id, name, location, kind, is_complete in database.execute("SELECT * FROM collections").fetchall():
        own = "SELECT location FROM documents WHERE collection = ? ORDER BY location"
        files = tuple(locator.path(each) for (each,) in database.execute(own, (id,))) if kind == "files" else ()
        found.append(Collection(name, locator.source(location), kind, pages.get(id, 0), bool(is_complete), files))
    return sorted(found, key=lambda collection: counting_order(collection.name))
