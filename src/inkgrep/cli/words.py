"""The words command."""

import json
import sys
from typing import Annotated

import typer

from inkgrep.cli.search import Format
from inkgrep.cli.terminal import INCOMPLETE, IndexesOption, library_of, progress_bar, say
from inkgrep.language.plurals import counted

TABLE_ROWS = 50


def words(
    prefix: Annotated[
        str, typer.Argument(metavar="[PREFIX]", help="Only words that start so.", show_default=False)
    ] = "",
    folders: IndexesOption = None,
    names: Annotated[bool, typer.Option("--names", help="Only likely names and places.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help=f"[table: {TABLE_ROWS}; otherwise all]")] = None,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
) -> None:
    """List the collection's words, commonest first, with their expected counts."""
    from inkgrep.export.table import write_row

    limit = limit or (TABLE_ROWS if output is Format.table else None)
    with progress_bar("Counting words") as show:
        found = library_of(folders).words(prefix, names=names, limit=limit and limit + 1, on_progress=show)
    if output is Format.csv:
        write_row(sys.stdout, ("word", "count", "pages"))
    width = max((len(each.word) for each in found[:limit]), default=0)
    for each in found[:limit]:
        if output is Format.table:
            print(f"{each.word:{width}}  {max(each.count, 1):7,.0f}  on {counted(each.pages, 'page')}")
        elif output is Format.csv:
            write_row(sys.stdout, each.as_record().values())
        else:
            print(json.dumps(each.as_record(), ensure_ascii=False))
    if not found:
        say("No such words were read surely enough. A search may still find some.")
    elif output is Format.table and found[limit:]:
        say(f"These are the {limit:,} commonest, and there are more. --limit N shows them.")
    raise typer.Exit(0 if found else INCOMPLETE)
