"""What all requests share: the index, its pages by the names that readers see, and recent searches."""

import functools
import hashlib
import os
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Annotated, TypeAlias

from fastapi import Depends, HTTPException, Request
from PIL.Image import Image

from inkgrep.errors import QueryError
from inkgrep.hits import Hits
from inkgrep.index import Index
from inkgrep.indexing.update import Summary
from inkgrep.lines.strips import LARGEST_CROP
from inkgrep.scans.pages import decode_picture
from inkgrep.search.query.terms import Example
from inkgrep.store.catalogue import Page
from inkgrep.store.overview import LOW_CONFIDENCE
from inkgrep.store.snapshot import Snapshot
from inkgrep.web.guard import Policy

# A search keeps its best hits down to this score, so that the slider and paging need no new one.
FAINTEST, MOST_HITS, MOST_PICTURE_HITS = 0.05, 5000, 400
KEPT_UPLOADS = 32


@dataclass(frozen=True)
class Leaf:
    """A page as readers are shown it."""

    page: Page
    name: str
    """The scan's path below the folder that holds them all. The way to that folder is nobody else's business."""
    size: tuple[int, int]
    is_doubtful: bool

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


class PageList:
    """The pages of one snapshot, in order."""

    def __init__(self, index: Index, snapshot: Snapshot) -> None:
        records = {
            id: snapshot.shard.arrays[segment].pages[page].tolist() for id, (segment, page) in snapshot.shard.slots()
        }
        pages = [page for page in index.catalogue.pages() if page.id in records]
        try:
            self.root = Path(os.path.commonpath({page.path.parent for page in pages}))
        except ValueError:  # There are no pages, or they are on several Windows drives.
            self.root = Path()
        self.leaves = []
        for page in pages:
            width, height, lines, confidence = records[page.id]
            self.leaves.append(
                Leaf(page, self.name(page.path), (width, height), lines > 0 and confidence < LOW_CONFIDENCE)
            )
        self.places = {leaf.page.key: place for place, leaf in reversed(list(enumerate(self.leaves)))}

    def name(self, path: Path) -> str:
        name = path.as_posix().removeprefix(self.root.as_posix().rstrip("/") + "/")
        return os.fsencode(name).decode(errors="replace")

    def leaf(self, key: str) -> Leaf:
        if key not in self.places:
            raise HTTPException(404, "there is no such page in the index")
        return self.leaves[self.places[key]]

    def below(self, name: str) -> list[Leaf]:
        """The pages of a scan, or of all scans below a folder."""
        found = [leaf for leaf in self.leaves if not name or leaf.name == name or leaf.name.startswith(f"{name}/")]
        if name and not found:
            raise HTTPException(404, "there is no such folder or scan in the index")
        return found


class AppState:
    def __init__(self, index: Index, policy: Policy) -> None:
        self.index, self.policy = index, policy
        self.indexing: Summary | None = None
        """How far the scans that were given to `serve` have been read."""
        self.is_indexing, self.failure = False, ""
        self._uploads: OrderedDict[str, Image] = OrderedDict()
        self._shelf: tuple[object, PageList] | None = None
        self._turns = [Lock() for _ in range(64)]
        self._search = functools.lru_cache(64)(self._search_anew)

    @property
    def shelf(self) -> PageList:
        snapshot = self.index.snapshot()
        if self._shelf is None or self._shelf[0] != snapshot.contents:
            self._shelf = snapshot.contents, PageList(self.index, snapshot)
        return self._shelf[1]

    def search(self, query: str, within: str = "") -> Hits:
        """The best hits down to FAINTEST, in a folder or a scan of the shelf."""
        # A view asks several things of one search at once, and all but the first should find it done.
        with self._turns[hash((query, within)) % len(self._turns)]:
            return self._search(query, within, self.index.snapshot())

    def _search_anew(self, query: str, within: str, snapshot: Snapshot) -> Hits:
        shelf = self.shelf
        scope = str(shelf.root / within) if within and shelf.below(within) else None
        limit = MOST_PICTURE_HITS if "like:" in query else MOST_HITS
        return self.index.search(query, limit=limit, min_score=FAINTEST, within=scope, open_example=self.open_example)

    def upload(self, data: bytes) -> str:
        """Keep a picture in memory for a while. Returns the name by which `like:` takes it."""
        name = f"upload-{hashlib.sha256(data).hexdigest()[:16]}"
        self._uploads[name] = decode_picture(data, LARGEST_CROP)
        while len(self._uploads) > KEPT_UPLOADS:
            self._uploads.popitem(last=False)
        return name

    def open_example(self, example: Example) -> Example:
        """A request can name uploads and indexed pages. No path of its own ever reaches the disk."""
        name, shelf = Path(str(example.image)).as_posix(), self.shelf
        if upload := self._uploads.get(name):
            return Example(upload, example.box)
        if name in shelf.places:
            return Example(name, example.box)
        for leaf in shelf.leaves:
            if leaf.page.number == example.page_number and name in (leaf.name, leaf.page.path.as_posix()):
                return Example(leaf.page.key, example.box)
        if name.startswith("upload-"):
            raise QueryError("that picture is no longer kept: paste or drop it again")
        raise QueryError("like: takes only pages of the index here. To search by another picture, paste or drop it")


async def _state(request: Request) -> AppState:
    return request.app.state.state


State: TypeAlias = Annotated[AppState, Depends(_state)]
