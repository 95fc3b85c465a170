"""The search command."""

import functools
import os
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.exceptions import Exit

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.options import PATH, format_option, indexes_option, probability, where_option, within_option
from inkgrep.cli.report import FORMATS, TABLE_ROWS, Report
from inkgrep.cli.terminal import complain, progress_bar, say
from inkgrep.errors import InkgrepError, QueryError

if TYPE_CHECKING:
    from inkgrep.system.threads import Progress

# A search that takes longer shows its progress.
QUICK_SECONDS = 1


# In `search a -b`, -b is part of the query.
@click.command(cls=Command, context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="[QUERY]...")
@indexes_option
@click.option("--queries", type=PATH, metavar="FILE", help="Run each line of FILE as a query.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"At most N hits for each query: by default {TABLE_ROWS} in a table, and otherwise all.",
)
@click.option("--min-score", type=probability, metavar="P", help="Hide hits that are less likely: by default 20%.")
@format_option(FORMATS)
@within_option
@where_option
@click.option("--sheet", type=PATH, metavar="FILE", help="Also write the hits' pictures as HTML.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write all hits as a spreadsheet.")
@click.option(
    "--summary", type=PATH, metavar="FILE", help="Also write a CSV row for every query, with hits or without."
)
@click.option(
    "--method",
    type=click.Choice(["letters", "phoc", "siamese"]),
    help="Use one method, not the best combination.",
)
def search(
    words: Sequence[str],
    folders: Sequence[Path],
    queries: Path | None,
    limit: int | None,
    min_score: float | None,
    output: str,
    within: Sequence[str],
    where: Sequence[str],
    sheet: Path | None,
    csv: Path | None,
    summary: Path | None,
    method: str | None,
) -> None:
    """Find words, patterns and look-alike pictures.

    \b
    orders               that word, whatever its case and accents
    '"fort cumberland"'  a phrase
    '*burg'  'sm?th'     * is any letters, ? any one
    '/m[ae][iy]er/'      a regular expression for a whole word
    meyer~  jean~        other spellings, abbreviations and forms too
    1905..1908           any number in that range
    a AND b              pages with both, like a b
    a OR b               either
    a NOT b              pages without b, like a -b
    a NEAR b             both in one table row, or in neighbouring lines
    '(a OR b) NEAR c'    brackets group
    like:PATH@x,y,w,h    what looks like that part of a picture

    Exits 0 with hits, 1 with none and 2 on an error.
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
    postpone_compiler(on_compile=_explain_the_wait)
    index, min_score = inkgrep.Library(folders), MIN_SCORE if min_score is None else min_score
    report = Report(output, limit, min_score, sheet, csv, summary, is_list=queries is not None)
    options: dict[str, Any] = {"within": within or None, "where": fields_wanted(where), "method": method}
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
        if output == "table" and not hits and (similar := index.similar_words(asked[0])):
            say(f"The collection has {', '.join(each.word for each in similar)}.")
    report.finish(queries.name if queries else asked[0])
    raise Exit(report.exit_code)


def _explain_the_wait() -> None:
    if sys.stderr.isatty():
        say("Getting ready. The first search of each kind after installing takes a few seconds.")


def _joined(words: Sequence[str]) -> str:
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
    due = time.monotonic() + QUICK_SECONDS
    bar = functools.cache(lambda: stack.enter_context(progress_bar("Searching")))
    return lambda done, total: bar()(done, total, "") if time.monotonic() > due else None
