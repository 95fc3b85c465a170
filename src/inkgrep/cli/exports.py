"""The commands that write files for other tools: lines and export."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from inkgrep.cli.layouts import LineMethod, layout_for
from inkgrep.cli.terminal import (
    INCOMPLETE,
    IndexesOption,
    PathsArgument,
    WhereOption,
    WithinOption,
    library_of,
    progress_bar,
    report_skipped,
    say,
)
from inkgrep.errors import ScanError
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep.export.runs import Exported

OutOption: TypeAlias = Annotated[Path, typer.Option(metavar="DIR", help="Where the files go.")]


class XmlFormat(StrEnum):
    page = "page"
    alto = "alto"


class Format(StrEnum):
    page = "page"
    alto = "alto"
    tei = "tei"
    text = "text"
    pdf = "pdf"
    opensearch = "opensearch"


def lines(
    paths: PathsArgument,
    out: OutOption,
    method: LineMethod = LineMethod.learned,
    output: Annotated[XmlFormat, typer.Option("--format")] = XmlFormat.page,
    main_text: Annotated[bool, typer.Option("--main-text", help="Leave out glosses and marginal notes.")] = False,
    draw: Annotated[bool, typer.Option("--draw", help="Also write each page with its lines coloured.")] = False,
) -> None:
    """Find each line's outline, baseline and place in reading order."""
    from inkgrep.export.runs import export_lines
    from inkgrep.sources.folders import NONE_FOUND, find_scans

    listing = find_scans(paths)
    scans, closed = listing.scans, listing.unreadable
    if not scans and not closed:
        raise ScanError(NONE_FOUND)
    layout = layout_for(method, paths, for_reading=False)
    with progress_bar("Finding lines") as show:
        exported = export_lines(scans, out, output.value, layout, main_text, draw, show)
    exported.skipped.update(closed.items())
    _finish(exported, out)


def export(
    output: Annotated[Format, typer.Option("--format")],
    out: OutOption,
    folders: IndexesOption = None,
    within: WithinOption = None,
    where: WhereOption = None,
) -> None:
    """Write the best readings as PAGE, ALTO, TEI, text or PDF, or the likely ones for OpenSearch."""
    from inkgrep.store.filters import fields_wanted

    with progress_bar("Exporting") as show:
        exported = library_of(folders).export(out, output.value, show, within or None, fields_wanted(where or ()))
    _finish(exported, out)


def _finish(exported: "Exported", out: Path) -> None:
    report_skipped(exported.skipped)
    for notice in exported.notices:
        say(notice)
    say(f"Wrote {counted(len(exported.written), 'file')} to {out}.")
    raise typer.Exit(INCOMPLETE if exported.skipped else 0)
