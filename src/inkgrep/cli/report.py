"""What the search command prints and writes."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkgrep.cli.terminal import (
    ERROR,
    INCOMPLETE,
    page_name,
    printable,
    say,
    write_own,
)
from inkgrep.errors import InkgrepError
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep import Hit, Hits, LogEntry
    from inkgrep.research import Answer

FORMATS = ("table", "jsonl", "csv")
# The hits of each query that a table and a contact sheet hold, unless there is a limit.
TABLE_ROWS, SHEET_HITS = 20, 1000
# The threshold that is suggested when nothing was found.
LOWER_SCORE = 0.02


@dataclass
class Report:
    """Prints each query's hits as they come, and gathers what the files need."""

    output: str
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
        if self.limit or self.csv or self.output != "table":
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
        if self.output == "table" and self.is_list and self.summary and not self.limit:
            _show_entry(self._log[-1])
        elif self.output == "table":
            _show_table(query, hits, self.limit or TABLE_ROWS, self.min_score, titled=self.is_list)
        elif self.output == "jsonl":
            records = (hit.as_record() for hit in islice(hits, self.limit))
            sys.stdout.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        if self.csv or self.output == "csv":
            self._listed += hits[: self.limit]
        if self.sheet:
            self._pictured += hits[: self.limit or SHEET_HITS]
            if not self.limit and (hits.more or len(hits) > SHEET_HITS):
                say(f"The sheet holds the best {SHEET_HITS:,} hits for {query}. --limit N gives more.")

    def finish(self, title: str) -> None:
        from inkgrep import research
        from inkgrep.export import table

        if self.output == "csv":
            sys.stdout.writelines(table.csv_lines(self._listed))
        if self._coverage:
            say(f"{self._coverage} `inkgrep info` says more.")
        if self.summary:
            write_own(self.summary, research.log_spreadsheet(self._log), research.MARK, "a research log")
        if self.sheet:
            write_sheet(self.sheet, title, self._pictured, self._coverage, self._log if self.is_list else [])
        if self.csv and (self._listed or self.exit_code != ERROR):
            write_own(self.csv, table.spreadsheet(self._listed), table.MARK, "a list of hits")


def _show_entry(entry: "LogEntry") -> None:
    found = f"{counted(entry.hits, 'hit')} on {counted(len(entry.pages), 'page')}" if entry.hits else "no hits"
    best = "" if entry.best_score is None else f"{entry.best_score:.0%}"
    click.echo(f"{best:>4}  {printable(entry.query)}: {found}")


def _show_table(query: str, hits: "Hits", rows: int, min_score: float, titled: bool) -> None:
    if titled:
        print(click.style(printable(query), bold=True) if sys.stdout.isatty() else printable(query))
    shown = hits[:rows]
    places = [f"{page_name(hit.page, hit.page_number)}@{','.join(map(str, hit.box))}" for hit in shown]
    for hit, place in zip(shown, places, strict=True):
        before, word, after = hit.row_parts()
        form = click.style(f"  (as {printable(hit.form)})", dim=True) if hit.form else ""
        word = click.style(word, "yellow", bold=True) if sys.stdout.isatty() else f"[{word}]"
        place = click.style(place.ljust(max(map(len, places))), dim=True)
        click.echo(f"{hit.score:4.0%}  {place}  {before}{word}{after}{form}")
    for file in dict.fromkeys(hit.record.file for hit in shown):
        if file.state() == "changed":
            say(f"{page_name(file.path)} has changed since it was indexed, so these places may be off: index it again.")
    if not hits:
        advice = f" at {min_score:.0%} or more. --min-score {LOWER_SCORE} shows fainter ones"
        say(f"No hits for {query}{advice if min_score > LOWER_SCORE else ''}.")
    elif hits.more or len(hits) > rows:
        say(f"There are more hits than {f'these {rows:,}' if rows > 1 else 'this one'}. --limit N shows them.")


def write_sheet(path: Path, title: str, hits: "list[Hit]", footer: str = "", log: "Sequence[LogEntry]" = ()) -> None:
    from inkgrep.export.sheet import MARK, contact_sheet

    nil, failed = [entry.query for entry in log if entry.is_nil], [entry.query for entry in log if entry.error]
    sheet = contact_sheet(title, hits, footer=footer, nil=nil, failed=failed)
    write_own(path, sheet.encode(errors="backslashreplace"), MARK, "a contact sheet")
