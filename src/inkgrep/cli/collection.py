"""The commands that look after a collection: index, info, remove and check."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.layouts import LineMethod, layout_for
from inkgrep.cli.terminal import (
    DEFAULT_INDEX,
    INCOMPLETE,
    IndexOption,
    PathsArgument,
    counted,
    model_named,
    needing,
    page_name,
    printable,
    progress_bar,
    report_skipped,
    say,
)
from inkgrep.errors import ScanError

LISTED = 20


def index(
    paths: PathsArgument,
    folder: IndexOption = DEFAULT_INDEX,
    lines: Annotated[LineMethod | None, typer.Option(help="How to find lines. [default: learned]")] = None,
    use_lines: Annotated[bool, typer.Option("--use-lines", help="Take lines from PAGE or ALTO files.")] = False,
    words: Annotated[bool, typer.Option("--words", help="Each picture is one word, already cut out.")] = False,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help='Read all pages with it, or with "shipped".')
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes. [default: one a core]")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on a Dask cluster.")] = None,
) -> None:
    """Read scans into the index. Run again, it reads only what is new or changed."""
    from inkgrep.lines.layouts import Marked, OneWord
    from inkgrep.sources.folders import NONE_FOUND
    from inkgrep.system.workers import cluster

    if (lines is not None) + use_lines + words > 1:
        raise typer.BadParameter("give only one of --lines, --use-lines and --words")
    start = time.monotonic()
    layout = layout_for(lines, paths, True) if lines else Marked() if use_lines else OneWord() if words else None
    with (
        needing("cluster") if scheduler else nullcontext(),
        cluster(scheduler) if scheduler else nullcontext(inkgrep.Workers(jobs)) as workers,
        progress_bar("Reading") as show,
    ):
        summary = inkgrep.Index(folder).add(
            *paths,
            layout=layout,
            model=model_named(model),
            workers=workers,
            on_progress=lambda s: show(s.files_done, s.files, f"{s.files_done}/{s.files} files, {s.pages} pages"),
        )
    report_skipped(summary.skipped)
    if not summary.files and not summary.skipped:
        raise ScanError(NONE_FOUND)
    if use_lines and (unmarked := summary.layouts["learned"]):
        say(f"{counted(unmarked, 'file')} had no PAGE or ALTO file, so inkgrep found the lines itself.")
    say(
        f"Read {counted(summary.pages, 'page')} into {folder} in {time.monotonic() - start:.1f} s."
        f" Of {counted(summary.files, 'file')}, {summary.unchanged:,} unchanged and {len(summary.skipped):,} skipped."
    )
    raise typer.Exit(INCOMPLETE if summary.skipped else 0)


def info(
    folder: IndexOption = DEFAULT_INDEX,
    everything: Annotated[bool, typer.Option("--all", help=f"List more than {LISTED} of each kind.")] = False,
) -> None:
    """Show what the index holds, and its doubtful pages."""
    about = inkgrep.Index(folder).info()
    print(f"{folder}: {counted(about.pages, 'page')} in {counted(about.files, 'file')}, {counted(about.lines, 'line')}")
    print(f"{about.bytes / 1e6:.1f} MB of readings, format {about.format}, model {about.model}")

    def section(title: str, rows: Sequence[str]) -> None:
        if rows:
            print(f"\n{title} ({len(rows):,}):", *rows[: None if everything else LISTED], sep="\n  ")
            if len(rows) > LISTED and not everything:
                print(f"  and {len(rows) - LISTED:,} more: --all lists them")

    section(
        "Read with little confidence, so searches may miss words here",
        [f"{confidence:4.0%}  {page_name(page.path, page.number)}" for page, confidence in about.doubtful],
    )
    section("No writing found", [page_name(page.path, page.number) for page in about.blank])
    section("Could not be read", [f"{page_name(path)}: {printable(why)}" for path, why in about.skipped.items()])
    section("Not read to the end, so run `inkgrep index` again", list(map(page_name, about.unfinished)))
    section("No longer there, so index their new folder or remove them", list(map(page_name, about.missing)))


def remove(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Indexed files, or folders of them.")],
    folder: IndexOption = DEFAULT_INDEX,
) -> None:
    """Take scans out of the index. The scans themselves are not touched."""
    say(f"Removed {counted(len(inkgrep.Index(folder).remove(*paths)), 'file')} from {folder}.")


def check(
    folder: IndexOption = DEFAULT_INDEX,
    repair: Annotated[bool, typer.Option("--repair", help="Read the pages of damaged segments again.")] = False,
) -> None:
    """Verify every stored reading against its checksum. Exits 1 if damage remains."""
    damage = inkgrep.Index(folder).check(repair)
    for segment, scans in damage.segments.items():
        say(f"{segment} is damaged. It held pages of {counted(len(scans), 'file')}, such as {page_name(scans[0])}.")
    report_skipped(damage.skipped)
    if not damage.segments:
        say(f"{folder} is sound.")
    else:
        say("Their pages were read again." if repair else "`inkgrep check --repair` reads those pages again.")
    raise typer.Exit(INCOMPLETE if damage.skipped or (damage.segments and not repair) else 0)
