"""What all requests share: the indexes, their page list, tasks, uploads and recent searches."""

import functools
import hashlib
import os
import secrets
from collections.abc import Sequence
from threading import Lock
from typing import Annotated, Any, TypeAlias

from cachetools import LRUCache
from fastapi import Depends, Request
from PIL.Image import Image

from inkgrep.errors import QueryError
from inkgrep.hits import Hits
from inkgrep.index import Index
from inkgrep.library import Library
from inkgrep.lines.strips import LARGEST_CROP
from inkgrep.scans.pages import decode_picture
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example
from inkgrep.store.filters import fields_wanted
from inkgrep.store.notes import Note
from inkgrep.web.guard import Policy
from inkgrep.web.owner import Owner
from inkgrep.web.page_list import PageList
from inkgrep.web.tasks import Tasks

# A search keeps its best hits down to this score, so that the slider and paging need no new one.
FAINTEST, MOST_HITS, MOST_PICTURE_HITS = 0.05, 5000, 400
KEPT_UPLOADS, KEPT_SEARCHES, KEPT_REMOVED = 32, 64, 1000

Conditions: TypeAlias = tuple[str, ...]
"""On catalogue data, each as FIELD=VALUE."""


class AppState:
    def __init__(self, indexes: Index | Sequence[Index], policy: Policy, token: str = "") -> None:
        self.indexes = [indexes] if isinstance(indexes, Index) else list(indexes)
        """New scans go to the first."""
        self.index, self.policy = Library(self.indexes), policy
        self.owner, self.tasks = Owner(token), Tasks()
        self.run = secrets.token_hex(4)
        """An open tab tells by this that the server has been started again."""
        self._uploads: LRUCache[str, Image] = LRUCache(KEPT_UPLOADS)
        self._removed: LRUCache[int, Note] = LRUCache(KEPT_REMOVED)
        self._uploads_lock, self._removed_lock, self._pages_lock = Lock(), Lock(), Lock()
        self._page_list = PageList()
        self._search_locks = [Lock() for _ in range(KEPT_SEARCHES)]
        self._at_revision = functools.lru_cache(KEPT_SEARCHES)(lambda revision, *search: self._search(*search))
        self._at_ranking = functools.lru_cache(KEPT_SEARCHES)(lambda ranking, *search: self._current(*search))

    @property
    def pages(self) -> PageList:
        """It is kept while only notes change, so take a page's text from `index.page`."""
        with self._pages_lock:
            is_there = self._page_list.revision or self.indexes[0].exists()
            if is_there and (revision := self.index.revision[0]) != self._page_list.revision:
                self._page_list = PageList(self.indexes, revision)
            return self._page_list

    def search(self, query: str, within: str = "", ranking: str = "", where: Conditions = ()) -> Hits:
        """The best hits down to FAINTEST, in a folder or a scan. Calls with one `ranking` get the same hits."""
        search = query, within, where
        # Lock striping: a view asks several things of one search at once, and only the first should run it.
        with self._search_locks[hash(search) % len(self._search_locks)]:
            return self._at_ranking(ranking, *search) if ranking else self._current(*search)

    def _current(self, query: str, within: str, where: Conditions) -> Hits:
        return self._at_revision(self.index.revision, query, within, where)

    def _search(self, query: str, within: str, where: Conditions) -> Hits:
        limit = MOST_PICTURE_HITS if parse(query).is_by_picture else MOST_HITS
        return self.index.search(query, limit=limit, min_score=FAINTEST, **self.options(within, where))

    def options(self, within: str, where: Conditions) -> dict[str, Any]:
        """The arguments that every search by a request must be given."""
        scope = self.pages.below(within) if within else None
        return {"within": scope, "where": fields_wanted(where), "open_example": self.open_example}

    def keep_removed(self, note: Note) -> None:
        """For a while, so that it can be put back."""
        with self._removed_lock:
            self._removed[note.id] = note

    def removed(self, id: int) -> Note | None:
        with self._removed_lock:
            return self._removed.get(id)

    def upload(self, data: bytes) -> str:
        """Keep a picture in memory for a while. Returns the name by which `like:` takes it."""
        name, picture = f"upload-{hashlib.sha256(data).hexdigest()[:16]}", decode_picture(data, LARGEST_CROP)
        with self._uploads_lock:
            self._uploads[name] = picture
        return name

    def open_example(self, example: Example) -> Example:
        """A request can name uploads and indexed pages. No path of its own ever reaches the disk."""
        name, pages = str(example.image).replace(os.sep, "/"), self.pages
        with self._uploads_lock:
            if upload := self._uploads.get(name):
                return Example(upload, example.box)
        if name in pages.places:
            return Example(name, example.box)
        for page in pages.pages:
            names = pages.name(page.path), pages.full_name(page.path), str(page.path).replace(os.sep, "/")
            if page.number == example.page_number and name in names:
                return Example(page.key, example.box)
        if name.startswith("upload-"):
            raise QueryError("that picture is no longer kept: paste or drop it again")
        raise QueryError("like: takes only pages of the index here. To search by another picture, paste or drop it")


async def _state(request: Request) -> AppState:
    return request.app.state.shared


State: TypeAlias = Annotated[AppState, Depends(_state)]
