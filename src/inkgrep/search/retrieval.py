"""A search of one snapshot, from the parsed query to its results."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from inkgrep.search.image.examples import select_example
from inkgrep.search.query.terms import Example, Query
from inkgrep.search.results import Results
from inkgrep.search.searcher import Method, Searcher
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.system.threads import Progress


@dataclass(frozen=True)
class Request:
    text: str
    """The query as hits quote it."""
    query: Query
    min_score: float
    limit: int | None = None
    method: Method | None = None
    on_progress: Progress | None = None
    open_example: Callable[[Example], Example] = lambda example: example

    def run(self, snapshot: Snapshot, within: Collection[PageRecord] | None = None) -> Results:
        shard = snapshot.shard if within is None else snapshot.shard.only(np.array([page.reading for page in within]))
        searcher = Searcher(
            shard,
            snapshot.annotations,
            lambda example: select_example(self.open_example(example), snapshot),
            self.method,
            self.on_progress,
        )
        return Results(self.text, searcher.run(self.query, self.min_score, self.limit), self.limit, snapshot, within)
