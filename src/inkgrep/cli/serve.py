"""The serve command."""

from collections.abc import Sequence
from pathlib import Path

import click

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.options import indexes_option, sources_argument
from inkgrep.cli.terminal import say
from inkgrep.sources.access import Source


@click.command(cls=Command)
@sources_argument(required=False)
@indexes_option
@click.option("--port", type=click.IntRange(0, 65535), default=8465, metavar="N", help="The port; 0 picks a free one.")
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Any but loopback makes it read-only."
)
@click.option("--writable", is_flag=True, help="Let readers on other machines add notes.")
@click.option("--show-remarks", is_flag=True, help="Show the remarks of saved hits on a read-only server.")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Also answer to this host name, as behind a proxy. That makes the server read-only.",
)
@click.option("--allow-origin", multiple=True, metavar="URL", help="Let a IIIF viewer on this site use the server.")
@click.option("--browser/--no-browser", default=True, help="Open it in a browser, if run from a terminal.")
def serve(
    sources: Sequence[Source],
    folders: Sequence[Path],
    port: int,
    host: str,
    writable: bool,
    show_remarks: bool,
    allow_host: Sequence[str],
    allow_origin: Sequence[str],
    browser: bool,
) -> None:
    """Open the reading room: search, browse and decipher in a browser.

    Any SOURCE is indexed in the background.
    """
    import os
    import sys
    import webbrowser
    from urllib.parse import quote

    from inkgrep.web.guard import Policy
    from inkgrep.web.server import run_server
    from inkgrep.web.state import AppState

    policy = Policy.for_address(host, writable, allow_host, allow_origin, show_remarks)
    indexes = [inkgrep.Index(folder) for folder in folders]
    state = AppState(indexes, policy, os.environ.get("INKGREP_TOKEN", ""))

    def announce(address: str) -> None:
        say(f"The reading room is at {address}  (Ctrl-C closes it)")
        say(f"To add and manage scans, open {address}?token={quote(state.owner.token)}  (keep this to yourself)")
        if not indexes[0].exists():
            say(f"There is no index at {indexes[0].folder} yet. It is made when scans are added.")
        if browser and sys.stderr.isatty():
            webbrowser.open(f"{address}?token={state.owner.ticket}")

    # Paths are made absolute, so that the files which are skipped can be named by their collections.
    given = [each.absolute() if isinstance(each, Path) else each for each in sources]
    run_server(state, given, host, port, announce)
