"""The commands that look after a collection: index, info and remove."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.terminal import (
    DEFAULT_INDEX,
    INCOMPLETE,
    IndexOption,
    complain,
    counted,
    page_name,
    printable,
    progress_bar,
    say,
)
from inkgrep.errors import ScanError

LISTED = 20


def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Scans, PDFs, and folders of them.")],
    folder: IndexOption = DEFAULT_INDEX,
    words: Annotated[
        bool, typer.Option("--words", help="Each picture is one word, already cut out.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes. [default: one a core]")
    ] = None,
) -> None:
    """Read scans into the index. Run again, it reads only what is new or changed."""
    from inkgrep.lines.layouts import OneWord

    start = time.monotonic()
    with progress_bar("Reading") as show:
        summary = inkgrep.Index(folder).add(
            *paths,
            layout=OneWord() if words else None,
            workers=inkgrep.Workers(jobs),
            on_progress=lambda s: show(
                s.files_done, s.files, f"{s.files_done}/{s.files} files, {s.pages} pages"
            ),
        )
    for path, cause in summary.skipped.items():
        complain(f"skipped {page_name(path)}: {cause}")
    if not summary.files and not summary.skipped:
        raise ScanError("found no JPEG, PNG, TIFF, WebP, JPEG 2000 or PDF files there")
    say(
        f"Read {counted(summary.pages, 'page')} into {folder} in {time.monotonic() - start:.1f} s."
        f" Of {counted(summary.files, 'file')}, {summary.unchanged:,} unchanged and {len(summary.skipped):,} skipped."
    )
    raise typer.Exit(INCOMPLETE if summary.skipped else 0)


def info(
    folder: IndexOption = DEFAULT_INDEX,
    everything: Annotated[bool, typer.Option("--all", help=f"List more than {LISTED} of each kind.")] = False,
) -> None:
    """Show what the index holds, and on which pages "no hits" means little."""
    about = inkgrep.Index(folder).info()
    print(
        f"{folder}: {counted(about.pages, 'page')} in {counted(about.files, 'file')}, {counted(about.lines, 'line')}"
    )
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
    section(
        "Could not be read", [f"{page_name(path)}: {printable(why)}" for path, why in about.skipped.items()]
    )
    section("Not read to the end, so run `inkgrep index` again", list(map(page_name, about.unfinished)))
    section("No longer there, so index their new folder or remove them", list(map(page_name, about.missing)))


def remove(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Indexed files, or folders of them.")
    ],
    folder: IndexOption = DEFAULT_INDEX,
) -> None:
    """Take scans out of the index. The scans themselves are not touched."""
    say(f"Removed {counted(len(inkgrep.Index(folder).remove(*paths)), 'file')} from {folder}.")
