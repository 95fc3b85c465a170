"""The serve command."""

from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.terminal import DEFAULT_INDEX, IndexesOption, say


def serve(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Index these meanwhile.")] = None,
    folders: IndexesOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8465,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any other than this machine's own is read-only.")
    ] = "127.0.0.1",
    writable: Annotated[bool, typer.Option("--writable", help="Let readers on other machines add notes.")] = False,
    show_remarks: Annotated[bool, typer.Option("--show-remarks", help="Show notes' remarks though read-only.")] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that the server goes by.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose IIIF viewer may read.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in a browser, if run from a terminal.")] = True,
) -> None:
    """Open the reading room: search, browse and decipher in a browser."""
    import os
    import sys
    import webbrowser
    from urllib.parse import quote

    from inkgrep.sources.access import as_source
    from inkgrep.web.guard import Policy
    from inkgrep.web.server import run_server
    from inkgrep.web.state import AppState

    policy = Policy.for_address(host, writable, allow_host or (), allow_origin or (), show_remarks)
    indexes = [inkgrep.Index(folder) for folder in folders or [DEFAULT_INDEX]]
    state = AppState(indexes, policy, os.environ.get("INKGREP_TOKEN", ""))

    def announce(address: str) -> None:
        say(f"The reading room is at {address}  (Ctrl-C closes it)")
        say(f"To add and manage scans, open {address}?token={quote(state.owner.token)}  (keep this to yourself)")
        if not indexes[0].exists():
            say(f"There is no index at {indexes[0].folder} yet. It is made when scans are added.")
        if browser and sys.stderr.isatty():
            webbrowser.open(f"{address}?token={state.owner.ticket}")

    # Paths are made absolute, so that the files which are skipped can be named by their collections.
    given = [each.absolute() if isinstance(each, Path) else each for each in map(as_source, sources or ())]
    run_server(state, given, host, port, announce)
