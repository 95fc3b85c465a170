"""The commands that look after a collection: index, info, remove and check."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import inkgrep
from inkgrep.cli.extras import needing
from inkgrep.cli.layouts import LineMethod, layout_for
from inkgrep.cli.notes import describe
from inkgrep.cli.terminal import (
    DEFAULT_INDEX,
    INCOMPLETE,
    IndexOption,
    model_named,
    page_name,
    printable,
    progress_bar,
    report_skipped,
    say,
)
from inkgrep.errors import ScanError
from inkgrep.language.plurals import counted
from inkgrep.sources.access import as_source

if TYPE_CHECKING:
    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.summary import Summary

LISTED = 20


def _sources(help: str) -> Any:
    """As `Path`, an address would lose slashes."""
    return typer.Argument(metavar="SOURCE...", parser=as_source, help=help)


def index(
    paths: Annotated[
        list[Any], _sources("Scans, PDFs, folders, ZIPs, METS files, and IIIF manifests or collections, or their URLs.")
    ],
    folder: IndexOption = DEFAULT_INDEX,
    lines: Annotated[LineMethod | None, typer.Option(help="How to find lines. [default: learned]")] = None,
    use_lines: Annotated[bool, typer.Option("--use-lines", help="Take lines from PAGE or ALTO files.")] = False,
    use_text: Annotated[bool, typer.Option("--use-text", help="Take their transcriptions too.")] = False,
    words: Annotated[bool, typer.Option("--words", help="Each picture is one word, already cut out.")] = False,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help='Read all pages with it, or with "shipped".')
    ] = None,
    metadata: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Catalogue data: a CSV with a path column and any others.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes. [default: one a core]")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on a Dask cluster.")] = None,
) -> None:
    """Read scans into the index. Run again, it reads only what is new or changed."""
    from inkgrep.lines.layouts import Marked, OneWord
    from inkgrep.sources.folders import NONE_FOUND
    from inkgrep.system.workers import cluster

    if (lines is not None) + (use_lines or use_text) + words > 1:
        raise typer.BadParameter("give only one of --lines, --use-lines or --use-text, and --words")
    start = time.monotonic()
    use_lines |= use_text
    layout = (
        layout_for(lines, paths, True) if lines else Marked(use_text) if use_lines else OneWord() if words else None
    )
    with (
        needing("cluster") if scheduler else nullcontext(),
        cluster(scheduler) if scheduler else nullcontext(inkgrep.Workers(jobs)) as workers,
        progress_bar("Reading") as show,
    ):
        summary = inkgrep.Index(folder).add(
            *paths,
            layout=layout,
            model=model_named(model),
            metadata=metadata,
            workers=workers,
            on_progress=lambda summary: show(summary.done, summary.total, _remark(summary)),
        )
    report_skipped(summary.skipped)
    if others := summary.passed_over.most_common():
        kinds = ", ".join(f"{count:,} {suffix or 'with no extension'}" for suffix, count in others)
        say(f"Passed over {counted(summary.passed_over.total(), 'file')} of other kinds: {kinds}.")
    if summary.exports:
        say(f"Passed over {counted(len(summary.exports), 'file')} that inkgrep wrote, such as {summary.exports[0]}.")
    if lists := summary.unfetched:
        say(
            f"Passed over the pages on the web of {counted(len(lists), 'file')}, such as {page_name(lists[0])}."
            " To download those, name the file itself."
        )
    if gone := summary.withdrawn:
        say(f"Removed {counted(len(gone), 'page')} that the archive no longer lists, such as {gone[0]}.")
    if not summary.files and not summary.skipped:
        raise ScanError(NONE_FOUND)
    if use_lines and (unmarked := summary.layouts["learned"]):
        say(f"{counted(unmarked, 'file')} had no PAGE or ALTO file, so inkgrep found the lines itself.")
    say(
        f"Read {counted(summary.pages, 'page')} into {folder} in {time.monotonic() - start:.1f} s."
        f" Of {counted(summary.files, 'file')}, {summary.unchanged:,} unchanged and {len(summary.skipped):,} skipped."
    )
    if rows := summary.unmatched:
        first = f"line {rows[0].line}: {rows[0].path or 'no path'}"
        say(f"{counted(len(rows), 'row')} of {metadata} matched nothing in the index, such as {first}.")
    if summary.detached:
        say(f"Kept {counted(len(summary.detached), 'note')} detached, since the writing is no longer in the index:")
        for note in summary.detached[:LISTED]:
            say(f"  {describe(note)}")
    raise typer.Exit(INCOMPLETE if summary.skipped or summary.unmatched else 0)


def _remark(summary: "Summary") -> str:
    if summary.uncounted:
        return f"counting words, {counted(summary.uncounted, 'page')} left"
    return f"{summary.files_done}/{summary.files} files, {summary.pages} pages"


def info(
    folder: IndexOption = DEFAULT_INDEX,
    everything: Annotated[bool, typer.Option("--all", help=f"List more than {LISTED} of each kind.")] = False,
) -> None:
    """Show what the index holds, and its doubtful pages."""
    about = inkgrep.Index(folder).info()
    print(f"{folder}: {counted(about.pages, 'page')} in {counted(about.files, 'file')}, {counted(about.lines, 'line')}")
    print(f"{about.bytes / 1e6:.1f} MB of readings, format {about.format}, model {about.model}")
    print(f"About {about.searchable:.0%} of the words are searchable.")

    def section(title: str, rows: Sequence[str]) -> None:
        if rows:
            print(f"\n{title} ({len(rows):,}):", *rows[: None if everything else LISTED], sep="\n  ")
            if len(rows) > LISTED and not everything:
                print(f"  and {len(rows) - LISTED:,} more: --all lists them")

    section(
        "Hard to read, with the share of their words that a search finds",
        [f"{share:4.0%}  {page_name(page.path, page.number)}" for page, share in about.doubtful],
    )
    section("No writing found", [page_name(page.path, page.number) for page in about.blank])
    section("Could not be read", [f"{page_name(path)}: {printable(why)}" for path, why in about.skipped.items()])
    unfinished = [*map(printable, about.interrupted), *map(page_name, about.unfinished)]
    section("Not read to the end, so run `inkgrep index` again", unfinished)
    section("No longer there, so index their new folder or remove them", list(map(page_name, about.missing)))
    section("Changed since they were indexed, so run `inkgrep index` again", list(map(page_name, about.changed)))
    section("Detached notes, whose writing is no longer in the index", list(map(describe, about.detached)))


def remove(
    paths: Annotated[list[Any], _sources("Indexed files, folders of them, or anything else that `index` was given.")],
    folder: IndexOption = DEFAULT_INDEX,
) -> None:
    """Take scans out of the index. The scans themselves are not touched."""
    collection = inkgrep.Index(folder)
    before = len(collection.notes.detached())
    say(f"Removed {counted(len(collection.remove(*paths)), 'file')} from {folder}.")
    if kept := len(collection.notes.detached()) - before:
        say(f"Kept {counted(kept, 'note')} on them, detached until the scans are indexed again.")


def check(
    folder: IndexOption = DEFAULT_INDEX,
    repair: Annotated[bool, typer.Option("--repair", help="Read damaged and missing pages again.")] = False,
) -> None:
    """Verify the stored readings, the model and the count of pages. Exits 1 if damage remains."""
    damage = inkgrep.Index(folder).check(repair)
    _report(damage)
    report_skipped(damage.skipped)
    if not damage:
        say(f"{folder} is sound.")
    elif damage.remaining is None:
        say("`inkgrep check --repair` mends what it can.")
    elif damage.remaining:
        say("After the repair:")
        _report(damage.remaining)
    else:
        say(f"That has been repaired, and {folder} is sound.")
    raise typer.Exit(INCOMPLETE if (damage if damage.remaining is None else damage.remaining) else 0)


def _report(damage: "Damage") -> None:
    for segment, scans in damage.segments.items():
        example = f", such as {page_name(scans[0])}" if scans else ""
        say(f"{segment} is damaged. It held pages of {counted(len(scans), 'file')}{example}.")
    if scans := damage.incomplete:
        say(f"Pages are missing of {counted(len(scans), 'file')}, such as {page_name(scans[0])}.")
    for path in damage.model_files:
        say(f"{path} is damaged or missing. `inkgrep index SCANS --model MODEL`, or `--model shipped`, replaces it.")
