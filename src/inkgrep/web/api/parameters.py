"""The parameters that several routes share."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias

from fastapi import Depends, HTTPException, Query, Request

from inkgrep.hits import Hits
from inkgrep.library import MIN_SCORE
from inkgrep.web.advice import finished
from inkgrep.web.ordered_hits import Order, OrderedHits
from inkgrep.web.state import LOWEST_SCORE, State

MOST_ROWS, MOST_CONDITIONS = 500, 32
# nginx's status for a request whose client has gone. Nobody receives it.
CLIENT_CLOSED = 499

Limit = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Offset = Annotated[int, Query(ge=0)]
Where = Annotated[tuple[str, ...], Query(max_length=MOST_CONDITIONS, description="FIELD=VALUE, as in date=1850..1870.")]


async def _watch_connection(request: Request) -> AsyncIterator[Callable[..., None]]:
    """A progress callback that raises once the client has gone, as it does at each keystroke."""

    async def disconnection() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    def stop_if_disconnected(*progress: int) -> None:
        if watcher.done():
            raise HTTPException(CLIENT_CLOSED, "the client has gone")

    watcher = asyncio.create_task(disconnection())
    try:
        yield stop_if_disconnected
    finally:
        watcher.cancel()


@dataclass
class SearchParameters:
    """What decides a list of hits."""

    state: State
    stop_if_disconnected: Annotated[Callable[..., None], Depends(_watch_connection)]
    q: str
    min_score: Annotated[float, Query(ge=0, le=1)] = MIN_SCORE
    order: Order = "score"
    folder: str = ""
    where: Where = ()
    ranking: str = ""
    """Any token. Requests that share one see the same hits in the same order, whatever verdicts come between."""
    partial: bool = False
    """Whether the query may be half typed."""

    # No cached_property: Python 3.11 holds one lock for all instances while it computes, so searches would queue.
    _hits: Hits | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.q = finished(self.q) if self.partial else self.q

    @property
    def hits(self) -> Hits:
        """From the cache of searches, so also those below `min_score`."""
        if self._hits is None:
            self._hits = self.state.search(self.q, self.folder, self.ranking, self.where, self.stop_if_disconnected)
        return self._hits

    def top(self, limit: int | None) -> Hits:
        """The best hits above `min_score`, from a search of their own."""
        options = self.state.search_options(self.folder, self.where)
        min_score = max(self.min_score, LOWEST_SCORE)
        return self.state.library.search(
            self.q, limit=limit, min_score=min_score, on_progress=self.stop_if_disconnected, **options
        )

    def ordered(self) -> OrderedHits:
        return OrderedHits.of(self.hits, self.min_score, self.order)

    @property
    def is_cut_short(self) -> bool:
        """Whether `hits` lacks some that are above `min_score`."""
        return bool(self.hits.more and self.hits.scores[-1] >= self.min_score)


Search: TypeAlias = Annotated[SearchParameters, Depends()]
