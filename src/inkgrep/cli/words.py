"""The words command."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from click.exceptions import Exit

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.options import (
    format_option,
    indexes_option,
)
from inkgrep.cli.report import FORMATS
from inkgrep.cli.terminal import (
    INCOMPLETE,
    progress_bar,
    say,
)
from inkgrep.language.plurals import counted

TABLE_ROWS = 50


@click.command(cls=Command)
@click.argument("prefix", default="")
@indexes_option
@click.option("--names", is_flag=True, help="Only likely names and places.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"At most N words: by default {TABLE_ROWS} in a table, and otherwise all.",
)
@format_option(FORMATS)
def words(prefix: str, folders: Sequence[Path], names: bool, limit: int | None, output: str) -> None:
    """List the words or the names in the pages, commonest first.

    With a PREFIX, only those that start with it.
    """
    from inkgrep.export.table import write_row

    limit = limit or (TABLE_ROWS if output == "table" else None)
    with progress_bar("Counting words") as show:
        found = inkgrep.Library(folders).words(prefix, names=names, limit=limit and limit + 1, on_progress=show)
    if output == "csv":
        write_row(sys.stdout, ("word", "count", "pages"))
    width = max((len(each.word) for each in found[:limit]), default=0)
    for each in found[:limit]:
        if output == "table":
            print(f"{each.word:{width}}  {max(each.count, 1):7,.0f}  on {counted(each.pages, 'page')}")
        elif output == "csv":
            write_row(sys.stdout, each.as_record().values())
        else:
            print(json.dumps(each.as_record(), ensure_ascii=False))
    if not found:
        say("No such words were read with enough confidence. A search may still find some.")
    elif output == "table" and found[limit:]:
        say(f"These are the {limit:,} commonest, and there are more. --limit N shows them.")
    raise Exit(0 if found else INCOMPLETE)
