"""The JSON API for searching a list of queries."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from inkgrep.errors import InkgrepError, QueryError
from inkgrep.hit import Hit
from inkgrep.library import MIN_SCORE
from inkgrep.research import LogEntry, answers, log_spreadsheet, research_log
from inkgrep.search.query.files import queries_in
from inkgrep.web.api.downloads import csv_download, hits_download
from inkgrep.web.api.parameters import MOST_CONDITIONS
from inkgrep.web.ordered_hits import OrderedHits
from inkgrep.web.state import LOWEST_SCORE, AppState, State

router = APIRouter(prefix="/api/list")

MOST_QUERIES = 1000


class QueryList(BaseModel):
    list: str = Field(description="A query on each line.")
    min_score: float = Field(MIN_SCORE, ge=LOWEST_SCORE, le=1)
    folder: str = ""
    where: tuple[str, ...] = Field((), max_length=MOST_CONDITIONS)

    def queries(self) -> tuple[str, ...]:
        """The list's queries, without repeats."""
        queries = tuple(dict.fromkeys(queries_in(self.list).values()))
        if not 0 < len(queries) <= MOST_QUERIES:
            raise QueryError(f"a list needs from 1 to {MOST_QUERIES:,} queries, and this has {len(queries):,}")
        return queries

    def options(self, state: AppState) -> dict[str, Any]:
        return {"min_score": self.min_score, **state.search_options(self.folder, self.where)}


class QueryListSlice(QueryList):
    offset: int = Field(0, ge=0)
    limit: int = Field(MOST_QUERIES, ge=1)


@router.post("")
def log(state: State, asked: QueryListSlice) -> dict[str, Any]:
    """The research log's entries for some of the queries."""
    queries, pages = asked.queries(), state.pages

    def entry_json(entry: LogEntry) -> dict[str, Any]:
        missing = sum(not page.record.file.exists() for page in entry.pages)
        return entry.as_record(pages.name) | {"missing_pages": missing}

    entries = research_log(state.library, queries[asked.offset :][: asked.limit], **asked.options(state))
    return {"total": len(queries), "entries": list(map(entry_json, entries))}


@router.post("/log.csv")
def log_csv(state: State, asked: QueryList) -> Response:
    entries = research_log(state.library, asked.queries(), **asked.options(state))
    return csv_download(log_spreadsheet(entries, state.pages.name), ["research log", asked.folder, *asked.where])


@router.post("/hits.csv")
def hits_csv(state: State, asked: QueryList) -> Response:
    """The hits of all the queries that the log has no error for."""

    def listed() -> Iterator[Hit]:
        options = asked.options(state)
        for _, hits in answers(state.library, asked.queries(), **options):
            if not isinstance(hits, InkgrepError):
                yield from (hits[rank] for rank in OrderedHits.of(hits, asked.min_score, "score").ranks)

    return hits_download(listed(), state.pages, ["hits of a list", asked.folder, *asked.where])
