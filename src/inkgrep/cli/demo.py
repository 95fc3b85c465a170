"""The demo command."""

import shlex
from pathlib import Path

import click
from click.exceptions import Exit

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.collection import index
from inkgrep.cli.options import PATH
from inkgrep.cli.report import write_sheet
from inkgrep.cli.search import search
from inkgrep.cli.terminal import INTERRUPTED, say

SAMPLES = Path(inkgrep.__file__).with_name("samples")
QUERIES = ("harbour", '"fair wind"', "*burg", "meyer~", "/184[0-9]/", "smith NEAR 1851")
# The number of hits that each query shows in the terminal, and on the contact sheet.
LISTED_HITS, PICTURED_HITS = 5, 6
# A user's own scans are searched for their commonest words. Shorter words would mostly be articles and prepositions.
OWN_QUERIES, FEWEST_LETTERS = 4, 6


@click.command(cls=Command)
@click.argument("scans", required=False, type=PATH)
@click.option("--out", type=PATH, metavar="DIR", default=Path("inkgrep-demo"), help="Where the index and the sheet go.")
def demo(scans: Path | None, out: Path) -> None:
    """Index a few sample pages, search them, and show the result.

    With a folder of SCANS, it uses those instead.
    """
    folder = out / ("scans.inkgrep" if scans else "samples.inkgrep")
    _run(index, scans or SAMPLES, "--index", folder)
    indexed = inkgrep.Index(folder)
    queries = _common_words(indexed) if scans else QUERIES
    for query in queries:
        say("")
        _run(search, query, "--index", folder, "--limit", LISTED_HITS)
    say("")
    hits = [hit for query in queries for hit in indexed.search(query, limit=PICTURED_HITS)]
    write_sheet(out / "hits.html", "inkgrep demo", hits)
    say("Open it in a browser to see the hits in the handwriting.")


def _run(command: click.Command, *arguments: object) -> None:
    """Show a command line, and run it. That it finds nothing, or skips a file, does not end the demo."""
    words = list(map(str, arguments))
    say(f"$ inkgrep {command.name} {shlex.join(words)}")
    if command.main(words, standalone_mode=False, windows_expand_args=False) == INTERRUPTED:
        raise Exit(INTERRUPTED)


def _common_words(indexed: "inkgrep.Index") -> list[str]:
    words = [each.word for each in indexed.words() if each.word.isalpha() and len(each.word) >= FEWEST_LETTERS]
    return words[:OWN_QUERIES]
