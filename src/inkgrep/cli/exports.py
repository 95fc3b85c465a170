"""The commands that write files for other tools: lines and export."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.exceptions import Exit

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.layouts import LINE_METHODS, layout_for
from inkgrep.cli.options import PATH, format_option, indexes_option, where_option, within_option
from inkgrep.cli.terminal import INCOMPLETE, progress_bar, report_skipped, say
from inkgrep.errors import ScanError
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep.export.jobs import Format, XmlFormat
    from inkgrep.export.runs import Exported

_out_option = click.option("--out", type=PATH, metavar="DIR", required=True, help="Where the files go.")


@click.command(cls=Command)
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@_out_option
@click.option("--method", type=LINE_METHODS, default="learned", help="How to find lines.")
@format_option(["page", "alto"])
@click.option("--main-text", is_flag=True, help="Leave out glosses and marginal notes.")
@click.option("--draw", is_flag=True, help="Also write each page with its lines coloured.")
def lines(paths: Sequence[Path], out: Path, method: str, output: "XmlFormat", main_text: bool, draw: bool) -> None:
    """Find each line's outline, baseline and place in reading order.

    A PATH is a scan, a PDF or a folder of them.
    """
    from inkgrep.export.runs import export_lines
    from inkgrep.sources.folders import NONE_FOUND, find_scans

    listing = find_scans(paths)
    scans, unreadable = listing.scans, listing.unreadable
    if not scans and not unreadable:
        raise ScanError(NONE_FOUND)
    layout = layout_for(method, paths, for_reading=False)
    with progress_bar("Finding lines") as show:
        exported = export_lines(scans, out, output, layout, main_text, draw, show)
    exported.skipped.update(unreadable.items())
    _finish(exported, out)


@click.command(cls=Command)
@format_option(["page", "alto", "tei", "text", "pdf", "opensearch"], required=True)
@_out_option
@indexes_option
@within_option
@where_option
def export(output: "Format", out: Path, folders: Sequence[Path], within: Sequence[str], where: Sequence[str]) -> None:
    """Write the text as PAGE, ALTO, TEI, text, PDF or OpenSearch."""
    from inkgrep.store.filters import fields_wanted

    with progress_bar("Exporting") as show:
        exported = inkgrep.Library(folders).export(out, output, show, within or None, fields_wanted(where))
    _finish(exported, out)


def _finish(exported: "Exported", out: Path) -> None:
    report_skipped(exported.skipped)
    for notice in exported.notices:
        say(notice)
    say(f"Wrote {counted(len(exported.written), 'file')} to {out}.")
    raise Exit(INCOMPLETE if exported.skipped else 0)
