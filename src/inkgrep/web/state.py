"""What all requests share: the index, its page list, uploads and recent searches."""

import functools
import hashlib
from pathlib import Path
from threading import Lock
from typing import Annotated, TypeAlias

from cachetools import LRUCache
from fastapi import Depends, Request
from PIL.Image import Image

from inkgrep.errors import QueryError
from inkgrep.hits import Hits
from inkgrep.index import Index
from inkgrep.indexing.update import Summary
from inkgrep.lines.strips import LARGEST_CROP
from inkgrep.scans.pages import decode_picture
from inkgrep.search.query.parser import parse
from inkgrep.search.query.terms import Example
from inkgrep.store.snapshot import Snapshot
from inkgrep.web.guard import Policy
from inkgrep.web.page_list import PageList

# A search keeps its best hits down to this score, so that the slider and paging need no new one.
FAINTEST, MOST_HITS, MOST_PICTURE_HITS = 0.05, 5000, 400
KEPT_UPLOADS, KEPT_SEARCHES = 32, 64


class AppState:
    def __init__(self, index: Index, policy: Policy) -> None:
        self.index, self.policy = index, policy
        self.indexing: Summary | None = None
        """How far the scans that were given to `serve` have been read."""
        self.is_indexing, self.failure = False, ""
        self._uploads: LRUCache[str, Image] = LRUCache(KEPT_UPLOADS)
        self._uploads_lock = Lock()
        self._page_list: tuple[object, PageList] | None = None
        self._search_locks = [Lock() for _ in range(KEPT_SEARCHES)]
        self._search = functools.lru_cache(KEPT_SEARCHES)(self._search_anew)
        self._ranked = functools.lru_cache(KEPT_SEARCHES)(self._current)

    @property
    def pages(self) -> PageList:
        """It is kept while only notes change, so take a page's text from `index.page`."""
        contents = self.index.snapshot().contents
        if self._page_list is None or self._page_list[0] != contents:
            self._page_list = contents, PageList(self.index.pages())
        return self._page_list[1]

    def search(self, query: str, within: str = "", ranking: str = "") -> Hits:
        """The best hits down to FAINTEST, in a folder or a scan of the page list."""
        # A view asks several things of one search at once, and all but the first should find it done.
        with self._search_locks[hash((query, within)) % len(self._search_locks)]:
            return self._ranked(query, within, ranking) if ranking else self._current(query, within)

    def _current(self, query: str, within: str, ranking: str = "") -> Hits:
        return self._search(query, within, self.index.snapshot())

    def _search_anew(self, query: str, within: str, snapshot: Snapshot) -> Hits:
        scope = self.pages.below(within) if within else None
        limit = MOST_PICTURE_HITS if parse(query).is_by_picture else MOST_HITS
        return self.index.search(query, limit=limit, min_score=FAINTEST, within=scope, open_example=self.open_example)

    def upload(self, data: bytes) -> str:
        """Keep a picture in memory for a while. Returns the name by which `like:` takes it."""
        name, picture = f"upload-{hashlib.sha256(data).hexdigest()[:16]}", decode_picture(data, LARGEST_CROP)
        with self._uploads_lock:
            self._uploads[name] = picture
        return name

    def open_example(self, example: Example) -> Example:
        """A request can name uploads and indexed pages. No path of its own ever reaches the disk."""
        name, pages = Path(str(example.image)).as_posix(), self.pages
        with self._uploads_lock:
            if upload := self._uploads.get(name):
                return Example(upload, example.box)
        if name in pages.places:
            return Example(name, example.box)
        for page in pages.pages:
            if page.number == example.page_number and name in (pages.name(page.path), page.path.as_posix()):
                return Example(page.key, example.box)
        if name.startswith("upload-"):
            raise QueryError("that picture is no longer kept: paste or drop it again")
        raise QueryError("like: takes only pages of the index here. To search by another picture, paste or drop it")


async def _state(request: Request) -> AppState:
    return request.app.state.shared


State: TypeAlias = Annotated[AppState, Depends(_state)]
