"""One search of several indexes: distributed top-k with an estimated threshold.

The indexes that have answered are a sample of all. Each further one is asked only for what would be among the best
if the rest were alike. Any for which that guess turns out too high is asked again, so the answer is exact.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from inkgrep.errors import QueryError
from inkgrep.hits import Hits
from inkgrep.search.results import Results
from inkgrep.search.retrieval import Request
from inkgrep.store.filters import Filter
from inkgrep.store.snapshot import Snapshot

# Parts of a search run on one core, so a second index fills the others. With more, the threshold would rise later.
INDEXES_AT_ONCE = 2
# Some indexes are expected to hold their even share of the best hits, and this many standard deviations more.
DEVIATIONS = 2.0


def search_all(request: Request, snapshots: Sequence[Snapshot], chosen: Filter) -> Hits:
    scopes, notices = chosen.scopes(snapshots)
    notices += [f"{name} has not been read to its end." for now in snapshots for name in now.incomplete_collections()]
    parts: dict[int, Results] = {}
    floors: dict[int, float] = {}
    refusals: dict[int, QueryError] = {}

    def threshold(rank: int | None) -> float:
        """The score of the best hit after `rank` others, or else the lowest that was asked for."""
        scores = Hits(list(parts.values())).scores if parts and rank else ()
        return float(scores[rank]) if rank and len(scores) > rank else request.min_score

    def run(number: int, floor: float, limit: int | None) -> None:
        try:
            part = replace(request, min_score=floor, limit=limit).run(snapshots[number], scopes[number], snapshots)
            # Below this, an index that has not given the whole limit may have further hits.
            is_whole = len(part.scores) == request.limit and part.more
            floors[number] = 0 if is_whole else math.nextafter(part.scores[-1], 2) if part.more else floor
            parts[number] = part
        except QueryError as error:
            refusals[number] = error

    def share(indexes: int) -> int | None:
        if request.limit is None or request.query.is_by_picture:  # That costs the same whatever its limit.
            return request.limit
        even = request.limit * indexes / len(snapshots)
        return min(math.ceil(even + DEVIATIONS * math.sqrt(even)), request.limit)

    def guess(number: int) -> None:
        # One hit beyond the share gives the next index its threshold.
        run(number, threshold(share(len(parts))), (own := share(1)) and own + (own != request.limit))

    _each(guess, range(len(snapshots)))
    if not parts:
        raise refusals[0]
    least = threshold(request.limit)
    unsure = [number for number, floor in floors.items() if floor > least]
    _each(lambda number: run(number, threshold(request.limit), request.limit), unsure)
    for number, error in sorted(refusals.items()):
        if snapshots[number].shard_of(scopes[number]):
            notices.append(f"{snapshots[number].catalogue.folder.name} was not searched: {error}")
    return Hits([parts[number] for number in sorted(parts)], request.limit, notices)


def _each(work: Callable[[int], None], numbers: Sequence[int]) -> None:
    if len(numbers) == 1:
        work(numbers[0])
    elif numbers:
        with ThreadPoolExecutor(INDEXES_AT_ONCE) as threads:
            list(threads.map(work, numbers))
