"""One search of several indexes: distributed top-k with an estimated threshold.

The indexes that have answered are a sample of all. Each further one is asked only for what would be among the best
if the rest were alike. Any for which that guess turns out too high is asked again, so the answer is exact.
"""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from inkgrep.errors import QueryError
from inkgrep.hits import Hits
from inkgrep.search.request import Request
from inkgrep.search.results import Results
from inkgrep.store.filters import Filter
from inkgrep.store.snapshot import Scope, Snapshot
from inkgrep.system.threads import thread_pool

# Parts of a search run on one core, so a second index fills the others. With more, the threshold would rise later.
INDEXES_AT_ONCE = 2
# With this many indexes for each core, it is quicker to give each index one core, and hand no work between threads.
MANY_A_CORE = 3
# Some indexes are expected to hold their even share of the best hits, and this many standard deviations more.
DEVIATIONS = 2.0


def search_all(request: Request, snapshots: Sequence[Snapshot], chosen: Filter) -> Hits:
    scopes, notices = chosen.scopes(snapshots)
    notices += [f"{name} has not been read to its end." for now in snapshots for name in now.incomplete_collections()]
    search = _Federation(request, snapshots, scopes)
    _each(search.ask_for_share, range(len(snapshots)))
    if not search.results:
        raise search.refusals[0]
    _each(search.ask_for_all, search.unfinished())
    for number, error in sorted(search.refusals.items()):
        if snapshots[number].shard_of(scopes[number]):
            notices.append(f"{snapshots[number].catalogue.folder.name} was not searched: {error}")
    return Hits([results for _, results in sorted(search.results.items())], request.limit, notices)


class _Federation:
    """The answers so far. Indexes are named by their numbers."""

    def __init__(self, request: Request, snapshots: Sequence[Snapshot], scopes: Sequence[Scope | None]) -> None:
        self._request, self._snapshots, self._scopes = request, snapshots, scopes
        self.results: dict[int, Results] = {}
        self.refusals: dict[int, QueryError] = {}
        self._complete_from: dict[int, float] = {}
        """The score from which each index has given all its hits that can matter."""

    def ask_for_share(self, number: int) -> None:
        limit = self._share(1)
        if limit and limit != self._request.limit:
            limit += 1  # One hit beyond the share gives the next index its threshold.
        self._ask(number, self._score_after(self._share(len(self.results))), limit)

    def ask_for_all(self, number: int) -> None:
        self._ask(number, self._score_after(self._request.limit), self._request.limit)

    def unfinished(self) -> list[int]:
        """The indexes that may have further hits among the best."""
        threshold = self._score_after(self._request.limit)
        return [number for number, score in self._complete_from.items() if score > threshold]

    def _ask(self, number: int, min_score: float, limit: int | None) -> None:
        request = replace(self._request, min_score=min_score, limit=limit)
        try:
            results = request.run(self._snapshots[number], self._scopes[number], self._snapshots)
        except QueryError as error:
            self.refusals[number] = error
            return
        if not results.more:
            self._complete_from[number] = min_score
        elif len(results.scores) == self._request.limit:
            self._complete_from[number] = 0
        else:  # Further hits may tie with its last.
            self._complete_from[number] = math.nextafter(results.scores[-1], math.inf)
        self.results[number] = results

    def _share(self, indexes: int) -> int | None:
        """How many of the best hits so many of the indexes are expected to hold at most."""
        limit = self._request.limit
        if limit is None or self._request.query.is_by_picture:  # That costs the same whatever its limit.
            return limit
        even = limit * indexes / len(self._snapshots)
        return min(math.ceil(even + DEVIATIONS * math.sqrt(even)), limit)

    def _score_after(self, rank: int | None) -> float:
        """That of the best hit so far after `rank` others, or else the lowest that was asked for."""
        if rank and self.results and len(scores := Hits(list(self.results.values())).scores) > rank:
            return float(scores[rank])
        return self._request.min_score


def _each(work: Callable[[int], None], numbers: Sequence[int]) -> None:
    if len(numbers) == 1:
        work(numbers[0])
    elif numbers:
        are_many = len(numbers) >= MANY_A_CORE * (os.cpu_count() or 1)
        with thread_pool() if are_many else ThreadPoolExecutor(INDEXES_AT_ONCE) as threads:
            list(threads.map(work, numbers))
