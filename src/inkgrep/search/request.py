"""A search of one snapshot or of several, from the parsed query to its results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from inkgrep.recognition.selection import Selection
from inkgrep.search.query.terms import Example, Query
from inkgrep.search.results import Results
from inkgrep.search.searcher import Method, Searcher
from inkgrep.store.snapshot import Scope, Snapshot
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
    _selections: dict[tuple[Example, str], Selection] = field(default_factory=dict)
    """Each example is read once for each model."""

    def run(self, snapshot: Snapshot, scope: Scope | None = None, others: Sequence[Snapshot] = ()) -> Results:
        """An example may be on a page of one of the `others`."""

        def select(example: Example) -> Selection:
            from inkgrep.search.image.examples import select_among

            if (key := (example, snapshot.model_name)) not in self._selections:
                self._selections[key] = select_among(self.open_example(example), snapshot, others)
            return self._selections[key]

        shard, folder = snapshot.shard_of(scope), snapshot.catalogue.folder
        searcher = Searcher(shard, snapshot.annotations, select, self.method, self.on_progress, folder)
        return Results(self.text, searcher.run(self.query, self.min_score, self.limit), self.limit, snapshot, scope)
