"""The serve command."""

from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.terminal import DEFAULT_INDEX, IndexOption, say


def serve(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[FOLDER]...", help="Index these meanwhile.")] = None,
    folder: IndexOption = DEFAULT_INDEX,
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
    import sys
    import webbrowser

    from inkgrep.web.guard import Policy
    from inkgrep.web.server import run_server

    def announce(address: str) -> None:
        say(f"The reading room is at {address}  (Ctrl-C closes it)")
        if browser and sys.stderr.isatty():
            webbrowser.open(address)

    policy = Policy.for_address(host, writable, allow_host or (), allow_origin or (), show_remarks)
    run_server(inkgrep.Index(folder), paths or [], host, port, policy, announce)
