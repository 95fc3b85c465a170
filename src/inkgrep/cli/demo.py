"""The demo command."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.collection import index
from inkgrep.cli.search import search
from inkgrep.cli.terminal import say

SAMPLES = Path(inkgrep.__file__).with_name("samples")
QUERIES = ("harbour", '"fair wind"', "*burg", "meyer~", "/184[0-9]/", "smith NEAR 1851")
# Hits of each query in the terminal and on the sheet.
LISTED, PICTURED = 5, 6
# A user's own scans are searched for so many words: the commonest among a sample of long ones.
OWN_QUERIES, SAMPLED = 4, 2000


def demo(
    scans: Annotated[Path | None, typer.Argument(metavar="[SCANS]", help="Your own scans, not the samples.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the index and the sheet go.")] = Path("inkgrep-demo"),
) -> None:
    """Index a few sample pages, search them, and show the result."""
    import shlex

    from inkgrep.cli.search import write_sheet

    folder = out / ("scans.inkgrep" if scans else "samples.inkgrep")
    say(f"$ inkgrep index {shlex.quote(str(scans or SAMPLES))} --index {folder}")
    with suppress(typer.Exit):
        index([scans or SAMPLES], folder)
    collection = inkgrep.Index(folder)
    queries = _common_words(collection) if scans else QUERIES
    for query in queries:
        say(f"\n$ inkgrep search {shlex.quote(query)} --index {folder} --limit {LISTED}")
        with suppress(typer.Exit):
            search([query], [folder], limit=LISTED)
    say("")
    write_sheet(
        out / "hits.html", "inkgrep demo", [hit for q in queries for hit in collection.search(q, limit=PICTURED)]
    )
    say("Open it in a browser to see the hits in the handwriting.")


def _common_words(collection: "inkgrep.Index") -> list[str]:
    """Some long words that the scans surely hold, in whatever language they are."""
    from collections import Counter

    words = Counter(hit.text.lower() for hit in collection.search("/[a-z]{6,}/", limit=SAMPLED) if hit.text.isalpha())
    return [word for word, _ in words.most_common(OWN_QUERIES)]
