"""The commands that look after a collection: index, info, remove and check."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.exceptions import Exit

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.extras import needing
from inkgrep.cli.layouts import LINE_METHODS, layout_for
from inkgrep.cli.notes import describe
from inkgrep.cli.options import PATH, index_option, model_named, sources_argument
from inkgrep.cli.terminal import INCOMPLETE, page_name, printable, progress_bar, report_skipped, say
from inkgrep.errors import ScanError
from inkgrep.language.plurals import counted
from inkgrep.sources.access import Source

if TYPE_CHECKING:
    from inkgrep.indexing.repair import Damage
    from inkgrep.indexing.summary import Summary

# The rows that a list shows, unless all are asked for.
LISTED = 20


@click.command(cls=Command)
@sources_argument()
@index_option()
@click.option("--lines", type=LINE_METHODS, help="How to find lines: by default learned.")
@click.option("--use-lines", is_flag=True, help="Take lines from PAGE or ALTO files.")
@click.option("--use-text", is_flag=True, help="Take their transcriptions as well as their lines.")
@click.option("--words", is_flag=True, help="Each picture is one word, already cut out.")
@click.option("--model", metavar="FILE", help='Switch to this model, or to "shipped", and read all pages again.')
@click.option("--metadata", type=PATH, metavar="FILE", help="Catalogue data: a CSV with a path column and any others.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use: by default one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Read the pages on this Dask cluster.")
def index(
    sources: Sequence[Source],
    folder: Path,
    lines: str | None,
    use_lines: bool,
    use_text: bool,
    words: bool,
    model: str | None,
    metadata: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Read scans into the index.

    A SOURCE is a scan, a PDF, a folder, a ZIP, or the file or address of a METS document or a IIIF manifest or
    collection. If run again, it reads only what is new or changed.
    """
    from inkgrep.lines.layouts import Marked, OneWord
    from inkgrep.sources.folders import NONE_FOUND
    from inkgrep.system.workers import cluster

    if (lines is not None) + (use_lines or use_text) + words > 1:
        raise click.UsageError("give only one of --lines, --use-lines or --use-text, and --words")
    start = time.monotonic()
    use_lines |= use_text
    layout = layout_for(lines, sources, for_reading=True) if lines else None
    if use_lines or words:
        layout = OneWord() if words else Marked(use_text)
    with (
        needing("cluster") if scheduler else nullcontext(),
        cluster(scheduler) if scheduler else nullcontext(inkgrep.Workers(jobs)) as workers,
        progress_bar("Reading") as show,
    ):
        summary = inkgrep.Index(folder).add(
            *sources,
            layout=layout,
            model=model_named(model),
            metadata=metadata,
            workers=workers,
            on_progress=lambda summary: show(summary.done, summary.total, _remark(summary)),
        )
    _report_left_out(summary)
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
    raise Exit(INCOMPLETE if summary.skipped or summary.unmatched else 0)


def _report_left_out(summary: "Summary") -> None:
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


def _remark(summary: "Summary") -> str:
    if summary.uncounted:
        return f"counting words, {counted(summary.uncounted, 'page')} left"
    return f"{summary.files_done}/{summary.files} files, {summary.pages} pages"


@click.command(cls=Command)
@index_option()
@click.option("--all", "everything", is_flag=True, help=f"List more than {LISTED} of each kind.")
def info(folder: Path, everything: bool) -> None:
    """Show what the index holds, and which pages were hard to read."""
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


@click.command(cls=Command)
@sources_argument()
@index_option()
def remove(sources: Sequence[Source], folder: Path) -> None:
    """Take scans out of the index.

    A SOURCE is an indexed file, a folder of them, or anything else that `index` was given. The scans themselves are
    not touched.
    """
    collection = inkgrep.Index(folder)
    before = len(collection.notes.detached())
    say(f"Removed {counted(len(collection.remove(*sources)), 'file')} from {folder}.")
    if kept := len(collection.notes.detached()) - before:
        say(f"Kept {counted(kept, 'note')} on them, detached until the scans are indexed again.")


@click.command(cls=Command)
@index_option()
@click.option("--repair", is_flag=True, help="Read damaged and missing pages again.")
def check(folder: Path, repair: bool) -> None:
    """Check the index for damage. Exits 1 if any remains."""
    damage = inkgrep.Index(folder).check(repair)
    _report_damage(damage)
    report_skipped(damage.skipped)
    if not damage:
        say(f"{folder} is sound.")
    elif damage.remaining is None:
        say("`inkgrep check --repair` mends what it can.")
    elif damage.remaining:
        say("After the repair:")
        _report_damage(damage.remaining)
    else:
        say(f"That has been repaired, and {folder} is sound.")
    raise Exit(INCOMPLETE if (damage if damage.remaining is None else damage.remaining) else 0)


def _report_damage(damage: "Damage") -> None:
    for segment, scans in damage.segments.items():
        example = f", such as {page_name(scans[0])}" if scans else ""
        say(f"{segment} is damaged. It held pages of {counted(len(scans), 'file')}{example}.")
    if scans := damage.incomplete:
        say(f"Pages are missing of {counted(len(scans), 'file')}, such as {page_name(scans[0])}.")
    for path in damage.model_files:
        say(f"{path} is damaged or missing. `inkgrep index SCANS --model MODEL`, or `--model shipped`, replaces it.")
