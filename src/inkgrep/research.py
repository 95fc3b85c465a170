"""A research log: what each query of a list found, and what its nil results are worth."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from inkgrep.errors import InkgrepError, QueryError, ScanError
from inkgrep.export.table import as_file, write_row
from inkgrep.sources.access import Source
from inkgrep.system.threads import thread_pool

if TYPE_CHECKING:
    from inkgrep.hits import Hits
    from inkgrep.page import Page

COLUMNS = ("query", "hits", "best_score", "pages", "searchable", "found_on", "notices", "error")
# How every log starts, by which a later one may replace it.
MARK = ",".join(COLUMNS) + "\r\n"
# A spreadsheet's cell holds 32,767 characters, and a reader wants far fewer.
MOST_PAGES_NAMED = 50
# Queries that are started ahead for each core, so that one slow query leaves none idle.
QUERIES_A_CORE = 4

Answer: TypeAlias = "Hits | InkgrepError"


class Searchable(Protocol):
    """An index, or a library of them."""

    @property
    def search(self) -> "Callable[..., Hits]": ...


@dataclass(frozen=True)
class LogEntry:
    """One query's line in the log. A query that could not be run has an `error`, and is no nil result."""

    query: str
    hits: int = 0
    best_score: float | None = None
    pages: "tuple[Page, ...]" = ()
    """Those with hits, in the order of their best ones."""
    searchable: float | None = None
    """The estimated share of the words on the searched pages that a search finds."""
    notices: tuple[str, ...] = ()
    """What the search left out, such as an index that could not read the query. They qualify a nil result."""
    error: str = ""

    @classmethod
    def of(cls, query: str, hits: Answer) -> "LogEntry":
        """`hits` must come from a search without a limit."""
        if isinstance(hits, InkgrepError):
            return cls(query, error=str(hits))
        pages = tuple({(page.path, page.number): page for page in hits.pages}.values())
        best_score = float(hits.scores[0]) if hits else None
        return cls(query, len(hits), best_score, pages, hits.coverage.searchable, tuple(hits.notices))

    @property
    def is_nil(self) -> bool:
        """Whether the query was run and found nothing."""
        return not self.hits and not self.error

    def as_record(self, name: Callable[[Source], str] = str) -> dict[str, Any]:
        """With the keys COLUMNS. What a query with an error did not measure is None. `name` names a scan."""
        named = self.pages[:MOST_PAGES_NAMED]
        places = [name(page.path) + (f"#{page.number}" if page.number > 1 else "") for page in named]
        if (others := len(self.pages) - len(places)) > 0:
            places.append(f"and {others} more")
        return {
            "query": self.query,
            "hits": None if self.error else self.hits,
            "best_score": self.best_score and round(self.best_score, 3),
            "pages": None if self.error else len(self.pages),
            "searchable": self.searchable and round(self.searchable, 3),
            "found_on": "; ".join(places),
            "notices": " ".join(self.notices),
            "error": self.error.partition("\n")[0],
        }


def research_log(index: Searchable, queries: Iterable[str], **options: Any) -> Iterator[LogEntry]:
    """An entry for each query, as soon as it has been run. `options` are those of `Index.search`, but for `limit`."""
    for query, answer in answers(index, queries, limit=None, **options):
        yield LogEntry.of(query, answer)


def answers(index: Searchable, queries: Iterable[str], **options: Any) -> Iterator[tuple[str, Answer]]:
    """Each query with its hits or its error, in order. The next few are run meanwhile, to keep every core busy."""

    def answer(query: str) -> tuple[str, Answer]:
        try:
            return query, index.search(query, **options)
        except (QueryError, ScanError) as error:
            return query, error

    with thread_pool() as threads:
        started = (threads.submit(answer, query) for query in queries)
        running = deque(islice(started, QUERIES_A_CORE * (os.cpu_count() or 1)))
        try:
            while running:
                done = running.popleft().result()
                running.extend(islice(started, 1))
                yield done
        finally:
            threads.shutdown(cancel_futures=True)


def log_spreadsheet(entries: Iterable[LogEntry], name: Callable[[Source], str] = str) -> bytes:
    """A whole CSV file."""
    write_row(file := io.StringIO(), COLUMNS)
    for entry in entries:
        write_row(file, entry.as_record(name).values())
    return as_file(file.getvalue())
