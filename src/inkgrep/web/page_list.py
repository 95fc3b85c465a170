"""The pages of one revision, in order, under the names that readers see.

A scan's full name starts with its collection's, and never changes. Its short name leaves out the folder that holds all
the scans, so it changes when one is added beside that. Requests may give either.
"""

import hashlib
import os
import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fastapi import HTTPException

from inkgrep.index import Index
from inkgrep.library import Library
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text
from inkgrep.store.collections import Collection


@dataclass(frozen=True)
class ServedCollection:
    """A collection of one of the server's indexes."""

    name: str
    """Its own, followed by its index's if another index has a collection of that name."""
    collection: Collection
    index: Index
    pages: list[Page] = field(default_factory=list)


class PageList:
    def __init__(self, indexes: Sequence[Index] = (), revision: str = "") -> None:
        self.revision = revision
        self.digest = revision and hashlib.sha256(revision.encode()).hexdigest()[:16]
        self.fields = Library(indexes).fields() if indexes else {}
        self.collections: dict[str, ServedCollection] = {}
        self._names: dict[Source, str] = {}
        self.pages = list(dict.fromkeys(page for index in indexes for page in self._add_index(index)))
        self.positions = {page.key: position for position, page in enumerate(self.pages)}
        """By each page's key, its index in `pages`."""
        self.hard_count = sum(page.is_hard for page in self.pages)
        folders = {name.rpartition("/")[0] for name in self._names.values()}
        self.root = posixpath.commonpath(folders or [""])
        """The full name of the folder that holds all the scans, or "" if they are in several collections."""
        self.folders = Counter(self.name(page.path).rpartition("/")[0] for page in self.pages)
        """By each folder's short name, the number of pages directly in it."""

    def _add_index(self, index: Index) -> list[Page]:
        """Register an index's collections and its scans' names. Returns its pages."""
        # Pages are listed first, so that each one's collection is known even while some are being added.
        pages, by_name = index.pages(), {}
        for collection in index.collections():
            name = collection.name
            while name in self.collections:
                name += f" ({as_text(index.folder.stem)})"
            by_name[collection.name] = self.collections[name] = ServedCollection(name, collection, index)
        for page in pages:
            name, _, rest = page.record.name.partition("/")
            if served := by_name.get(name):
                served.pages.append(page)
            self._names.setdefault(page.path, f"{served.name if served else name}/{rest}")
        return pages

    @property
    def title(self) -> str:
        return self.root.rpartition("/")[2]

    def full_name(self, path: Source) -> str:
        """A file's name from its collection's on, also if it has no page. It holds no path of the server's."""
        if name := self._names.get(path):
            return name
        for served in self.collections.values():
            if str(path).startswith(source := f"{served.collection.source}{os.sep}"):
                return as_text(f"{served.name}/{str(path).removeprefix(source).replace(os.sep, '/')}")
        return as_text(path.name)

    def name(self, path: Source) -> str:
        """A file's short name."""
        return self.full_name(path).removeprefix(f"{self.root}/")

    def cleaned(self, message: str) -> str:
        """A message as valid text, without the paths of the collections."""
        for served in self.collections.values():
            message = message.replace(f"{served.collection.source}{os.sep}", "")
        return as_text(message)

    def page(self, key: str) -> Page:
        if key not in self.positions:
            raise HTTPException(404, "there is no such page in the index")
        return self.pages[self.positions[key]]

    @cached_property
    def _below(self) -> dict[str, list[Page]]:
        """The pages, by the full name of each scan and of each folder above it."""
        below: dict[str, list[Page]] = {}
        for page in self.pages:
            name = self._names[page.path]
            while name:
                below.setdefault(name, []).append(page)
                name = name.rpartition("/")[0]
        return below

    def resolve(self, name: str) -> str:
        """The full name of a folder or a scan, from its full name, its short one, or an earlier short one."""
        for prefixes in ([""], [self.root], self.collections):
            found = [full for prefix in prefixes if (full := f"{prefix}/{name}".strip("/")) in self._below]
            if len(found) == 1:
                return found[0]
        raise HTTPException(404, "there is no such folder or scan in the index")

    def below(self, name: str) -> list[Page]:
        """The pages of a scan, or of all scans below a folder."""
        return self._below[self.resolve(name)] if name else self.pages
