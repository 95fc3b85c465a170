"""The demo command."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.collection import index
from inkgrep.cli.search import search, write_sheet
from inkgrep.cli.terminal import say

SAMPLES = Path(inkgrep.__file__).with_name("samples")
QUERIES = ("harbour", '"fair wind"', "*burg", "meyer~", "/184[0-9]/", "smith NEAR 1851")
# The number of hits that each query shows in the terminal, and on the contact sheet.
LISTED_HITS, PICTURED_HITS = 5, 6
# A user's own scans are searched for their commonest words. Shorter words would mostly be articles and prepositions.
OWN_QUERIES, FEWEST_LETTERS = 4, 6


def demo(
    scans: Annotated[Path | None, typer.Argument(metavar="SCANS", help="Use these instead of the samples.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the index and the sheet go.")] = Path("inkgrep-demo"),
) -> None:
    """Index a few sample pages, search them, and show the result."""
    folder = out / ("scans.inkgrep" if scans else "samples.inkgrep")
    _show_command("index", scans or SAMPLES, "--index", folder)
    with suppress(typer.Exit):
        index([scans or SAMPLES], folder)
    indexed = inkgrep.Index(folder)
    queries = _common_words(indexed) if scans else QUERIES
    for query in queries:
        say("")
        _show_command("search", query, "--index", folder, "--limit", LISTED_HITS)
        with suppress(typer.Exit):
            search([query], [folder], limit=LISTED_HITS)
    say("")
    hits = [hit for query in queries for hit in indexed.search(query, limit=PICTURED_HITS)]
    write_sheet(out / "hits.html", "inkgrep demo", hits)
    say("Open it in a browser to see the hits in the handwriting.")


def _show_command(*arguments: object) -> None:
    say(f"$ inkgrep {shlex.join(map(str, arguments))}")


def _common_words(indexed: "inkgrep.Index") -> list[str]:
    words = [each.word for each in indexed.words() if each.word.isalpha() and len(each.word) >= FEWEST_LETTERS]
    return words[:OWN_QUERIES]
