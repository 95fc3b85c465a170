"""The search command."""

import functools
import json
import math
import os
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgrep.cli.terminal import (
    ERROR,
    INCOMPLETE,
    IndexesOption,
    WhereOption,
    WithinOption,
    complain,
    library_of,
    page_name,
    printable,
    progress_bar,
    say,
    write_own,
)
from inkgrep.errors import InkgrepError, QueryError
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep import Hit, Hits, LogEntry
    from inkgrep.research import Answer
    from inkgrep.system.threads import Progress

TABLE_ROWS, SHEET_HITS = 20, 1000


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


class Method(StrEnum):
    letters = "letters"
    phoc = "phoc"
    siamese = "siamese"


def _probability(text: str) -> float:
    """From 0.2, 0,2 or 20%."""
    try:
        value = float(text.strip().removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        hint = f"type {text}%" if 1 < value <= 100 and "%" not in text else "type it as 0.2 or as 20%"
        raise typer.BadParameter(f"{text} is no probability: {hint}")
    return value


def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY", show_default=False)] = None,
    folders: IndexesOption = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Run each line of FILE.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help=f"Hits a query. [table: {TABLE_ROWS}]")] = None,
    min_score: Annotated[
        float | None,
        typer.Option(parser=_probability, metavar="P", help="The lowest probability shown. [default: 20%]"),
    ] = None,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    within: WithinOption = None,
    where: WhereOption = None,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the hits' pictures as HTML.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write all hits for a spreadsheet.")] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a CSV row for every query, with hits or without.")
    ] = None,
    method: Annotated[Method | None, typer.Option(help="Use one method alone.")] = None,
) -> None:
    """Find words, patterns and look-alike pictures. Exits 0 with hits, 1 with none and 2 on an error.

    \b
    orders               that word, whatever its case and accents
    '"fort cumberland"'  a phrase
    '*burg'  'sm?th'     * is any letters, ? any one
    '/m[ae][iy]er/'      a regular expression for a whole word
    meyer~  jean~        other spellings, abbreviations and forms too
    1905..1908           any number in that range
    a AND b   a OR b     pages with both (as for a b), or with either
    a NOT b   a NEAR b   pages without b (as for a -b); both in one row or nearby lines
    '(a OR b) NEAR c'    brackets group
    like:PATH@x,y,w,h    what looks like that part of a picture
    """
    from inkgrep.library import MIN_SCORE
    from inkgrep.numeric.warm_start import postpone_compiler
    from inkgrep.research import answers
    from inkgrep.search.query.files import read_queries
    from inkgrep.store.filters import fields_wanted

    query = _joined(words) if words else None
    if (query is None) == (queries is None):
        raise QueryError("give either a QUERY or --queries FILE")
    asked = read_queries(queries) if queries else {0: query or ""}
    if not asked:
        raise QueryError(f"{queries} holds no query")
    postpone_compiler()
    index, min_score = library_of(folders), MIN_SCORE if min_score is None else min_score
    report = _Report(output, limit, min_score, sheet, csv, summary, is_list=queries is not None)
    options: dict[str, Any] = {
        "within": within or None,
        "where": fields_wanted(where or ()),
        "method": method.value if method else None,
    }
    options |= {"limit": report.hits_needed, "min_score": min_score}
    if queries:
        for line, (text, answer) in zip(asked, answers(index, asked.values(), **options), strict=True):
            if isinstance(answer, InkgrepError):
                complain(f"{queries}, line {line}: {answer}")
            report.add(text, answer)
    else:
        with ExitStack() as stack:
            hits = index.search(asked[0], **options, on_progress=_late_progress(stack))
        report.add(asked[0], hits)
        if output is Format.table and not hits and (similar := index.similar_words(asked[0])):
            say(f"The collection has {', '.join(each.word for each in similar)}.")
    report.finish(queries.name if queries else asked[0])
    raise typer.Exit(report.exit_code)


@dataclass
class _Report:
    """Prints each query's hits as they come, and gathers what the files need."""

    output: Format
    limit: int | None
    min_score: float
    sheet: Path | None
    csv: Path | None
    summary: Path | None
    is_list: bool
    exit_code: int = INCOMPLETE
    _pictured: "list[Hit]" = field(default_factory=list)
    _listed: "list[Hit]" = field(default_factory=list)
    _log: "list[LogEntry]" = field(default_factory=list)
    _notices: set[str] = field(default_factory=set)
    _coverage: str = ""

    @property
    def hits_needed(self) -> int | None:
        if self.summary:  # The log counts every hit, however few are shown.
            return None
        if self.limit or self.csv or self.output is not Format.table:
            return self.limit
        return SHEET_HITS if self.sheet else TABLE_ROWS

    def add(self, query: str, hits: "Answer") -> None:
        from inkgrep.research import LogEntry

        if self.summary or self.sheet:
            self._log.append(LogEntry.of(query, hits))
        if isinstance(hits, InkgrepError):
            self.exit_code = ERROR
            return
        if hits and self.exit_code == INCOMPLETE:
            self.exit_code = 0
        for notice in hits.notices:
            if notice not in self._notices:
                self._notices.add(notice)
                say(notice)
        self._coverage = self._coverage or (str(hits.coverage) if hits.are_few else "")
        if self.output is Format.table and self.is_list and self.summary and not self.limit:
            _show_entry(self._log[-1])
        elif self.output is Format.table:
            _show_table(query, hits, self.limit or TABLE_ROWS, self.min_score, titled=self.is_list)
        elif self.output is Format.jsonl:
            records = (hit.as_record() for hit in islice(hits, self.limit))
            sys.stdout.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        if self.csv or self.output is Format.csv:
            self._listed += hits[: self.limit]
        if self.sheet:
            self._pictured += hits[: self.limit or SHEET_HITS]
            if not self.limit and (hits.more or len(hits) > SHEET_HITS):
                say(f"The sheet holds the best {SHEET_HITS:,} hits for {query}. --limit N gives more.")

    def finish(self, title: str) -> None:
        from inkgrep import research
        from inkgrep.export import table

        if self.output is Format.csv:
            sys.stdout.writelines(table.csv_lines(self._listed))
        if self._coverage:
            say(f"{self._coverage} `inkgrep info` says more.")
        if self.summary:
            write_own(self.summary, research.log_spreadsheet(self._log), research.MARK, "a research log")
        if self.sheet:
            write_sheet(self.sheet, title, self._pictured, self._coverage, self._log if self.is_list else [])
        if self.csv and (self._listed or self.exit_code != ERROR):
            write_own(self.csv, table.spreadsheet(self._listed), table.MARK, "a list of hits")


def _joined(words: list[str]) -> str:
    """Several arguments as one query."""
    from inkgrep.search.query.hints import is_plain_text

    # That is grep's habit, or what a shell has made of *burg.
    if path := next((word for word in words[1:] if os.path.lexists(word)), None):
        raise QueryError(
            f"{path} is a file or a folder: to search only there, type --in {path}. Otherwise put the query in quotes"
        )
    if len(words) == 1:
        return words[0]
    # The shell has taken the quotes from a phrase.
    return " ".join(f'"{word}"' if " " in word.strip() and is_plain_text(word) else word for word in words)


def _late_progress(stack: ExitStack) -> "Progress":
    """A bar that appears only once a search has taken long enough to need one."""
    start = time.monotonic()
    bar = functools.cache(lambda: stack.enter_context(progress_bar("Searching")))
    return lambda done, total: bar()(done, total, "") if time.monotonic() - start > 1 else None


def _show_entry(entry: "LogEntry") -> None:
    found = f"{counted(entry.hits, 'hit')} on {counted(len(entry.pages), 'page')}" if entry.hits else "no hits"
    best = "" if entry.best_score is None else f"{entry.best_score:.0%}"
    typer.echo(f"{best:>4}  {printable(entry.query)}: {found}")


def _show_table(query: str, hits: "Hits", rows: int, min_score: float, titled: bool) -> None:
    if titled:
        print(typer.style(printable(query), bold=True) if sys.stdout.isatty() else printable(query))
    shown = hits[:rows]
    places = [f"{page_name(hit.page, hit.page_number)}@{','.join(map(str, hit.box))}" for hit in shown]
    for hit, place in zip(shown, places, strict=True):
        before, word, after = hit.row_parts()
        form = typer.style(f"  (as {printable(hit.form)})", dim=True) if hit.form else ""
        word = typer.style(word, "yellow", bold=True) if sys.stdout.isatty() else f"[{word}]"
        place = typer.style(place.ljust(max(map(len, places))), dim=True)
        typer.echo(f"{hit.score:4.0%}  {place}  {before}{word}{after}{form}")
    for file in dict.fromkeys(hit.record.file for hit in shown):
        if file.state() == "changed":
            say(f"{page_name(file.path)} has changed since it was indexed, so these places may be off: index it again.")
    if not hits:
        say(
            f"No hits for {query}"
            + (f" at {min_score:.0%} or more. --min-score 0.02 shows fainter ones." if min_score > 0.02 else ".")
        )
    elif hits.more or len(hits) > rows:
        say(f"There are more hits than {f'these {rows:,}' if rows > 1 else 'this one'}. --limit N shows them.")


def write_sheet(path: Path, title: str, hits: "list[Hit]", footer: str = "", log: "Sequence[LogEntry]" = ()) -> None:
    from inkgrep.export.sheet import MARK, contact_sheet

    nil, failed = [entry.query for entry in log if entry.is_nil], [entry.query for entry in log if entry.error]
    sheet = contact_sheet(title, hits, footer=footer, nil=nil, failed=failed)
    write_own(path, sheet.encode(errors="backslashreplace"), MARK, "a contact sheet")
