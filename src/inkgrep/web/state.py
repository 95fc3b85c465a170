"""What all requests share: the indexes, their page list, tasks, uploads and recent searches."""

import hashlib
import os
import secrets
import time
from collections.abc import Callable, Hashable, Sequence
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
from inkgrep.system.threads import Progress
from inkgrep.web.guard import Policy
from inkgrep.web.owner import Owner
from inkgrep.web.page_list import PageList
from inkgrep.web.task_queue import TaskQueue

# A search keeps its best hits down to this score, so that the slider and paging need no new one.
LOWEST_SCORE, MOST_HITS, MOST_PICTURE_HITS = 0.05, 5000, 400
KEPT_UPLOADS, KEPT_SEARCHES, KEPT_REMOVED = 32, 128, 1000
# Tiles and crops come by the dozen, so they look for changes of the index only this often, in seconds.
RECHECK_SECONDS = 1

Conditions: TypeAlias = tuple[str, ...]
"""Conditions on catalogue data, each as FIELD=VALUE."""


class AppState:
    def __init__(self, indexes: Index | Sequence[Index], policy: Policy, token: str = "") -> None:
        self.indexes = [indexes] if isinstance(indexes, Index) else list(indexes)
        """New scans go to the first."""
        self.library, self.policy = Library(self.indexes), policy
        self.owner, self.tasks = Owner(token), TaskQueue()
        self.run_id = secrets.token_hex(4)
        """An open tab tells by this that the server has been started again."""
        self._uploads: LRUCache[str, Image] = LRUCache(KEPT_UPLOADS)
        self._removed: LRUCache[int, Note] = LRUCache(KEPT_REMOVED)
        self._searches: LRUCache[Hashable, Hits] = LRUCache(KEPT_SEARCHES)
        """By their ranking token, and by the revision that they were made at."""
        self._caches_lock, self._pages_lock = Lock(), Lock()
        self._search_locks = [Lock() for _ in range(KEPT_SEARCHES)]
        self._page_list, self._checked_at = PageList(), 0.0

    @property
    def pages(self) -> PageList:
        """The current page list. It is kept while only notes change, so take a page's text from `library.page`."""
        with self._pages_lock:
            has_index = self._page_list.revision or self.indexes[0].exists()
            if has_index and (revision := self.library.revision[0]) != self._page_list.revision:
                self._page_list = PageList(self.indexes, revision)
            self._checked_at = time.monotonic()
            return self._page_list

    def recent_pages(self, key: str, version: str) -> PageList:
        """The last page list, if it has this version of a page and was current a moment ago. Else the current one."""
        pages, is_recent = self._page_list, time.monotonic() - self._checked_at < RECHECK_SECONDS
        return pages if is_recent and key in pages.positions and pages.page(key).version == version else self.pages

    def search(
        self,
        query: str,
        within: str = "",
        ranking: str = "",
        where: Conditions = (),
        on_progress: Progress | None = None,
    ) -> Hits:
        """The best hits down to LOWEST_SCORE, in a folder or a scan. Calls with one `ranking` get the same hits."""
        search = query, within, where

        def run() -> Hits:
            limit = MOST_PICTURE_HITS if parse(query).is_by_picture else MOST_HITS
            options = self.search_options(within, where)
            return self.library.search(query, limit=limit, min_score=LOWEST_SCORE, on_progress=on_progress, **options)

        def current() -> Hits:
            return self._cached((self.library.revision, search), run)

        # Lock striping: a view asks several things of one search at once, and only the first should run it.
        with self._search_locks[hash(search) % len(self._search_locks)]:
            return self._cached((ranking, search), current) if ranking else current()

    def _cached(self, key: Hashable, search: Callable[[], Hits]) -> Hits:
        with self._caches_lock:
            hits = self._searches.get(key)
        if hits is None:
            hits = search()
            with self._caches_lock:
                self._searches[key] = hits
        return hits

    def search_options(self, within: str, where: Conditions) -> dict[str, Any]:
        """The arguments that every search by a request must be given."""
        scope = self.pages.below(within) if within else None
        return {"within": scope, "where": fields_wanted(where), "open_example": self.open_example}

    def keep_removed(self, note: Note) -> None:
        """Keep a deleted note for a while, so that it can be put back."""
        with self._caches_lock:
            self._removed[note.id] = note

    def removed(self, id: int) -> Note | None:
        with self._caches_lock:
            return self._removed.get(id)

    def upload(self, data: bytes) -> str:
        """Keep a picture in memory for a while. Returns the name by which `like:` takes it."""
        name, picture = f"upload-{hashlib.sha256(data).hexdigest()[:16]}", decode_picture(data, LARGEST_CROP)
        with self._caches_lock:
            self._uploads[name] = picture
        return name

    def open_example(self, example: Example) -> Example:
        """Resolve the name of an upload or an indexed page. No path from a request ever reaches the disk."""
        name, pages = str(example.image).replace(os.sep, "/"), self.pages
        with self._caches_lock:
            if upload := self._uploads.get(name):
                return Example(upload, example.box)
        if name in pages.positions:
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
