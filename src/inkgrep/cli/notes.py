"""The commands for readers' verdicts and saved hits."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import inkgrep
from inkgrep.cli.arguments import Group
from inkgrep.cli.options import PATH, index_option
from inkgrep.cli.terminal import page_name, printable, say
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep.store.notes import Note


@click.group(cls=Group)
def notes() -> None:
    """List, back up and merge verdicts and saved hits."""


def describe(note: "Note") -> str:
    place = page_name(note.page.path, note.version.number) if note.page.path.name else "a scan that was removed"
    query = f" for {note.query}" if note.kind in ("confirmed", "rejected") else ""
    remark = f" [{' '.join(note.remark.split())}]" if note.remark else ""
    text = f": {shown}" if (shown := note.text or note.context) else ""
    return printable(f"{note.kind}{query} on {place}{text}{remark}")


@notes.command("list")
@index_option()
def listing(folder: Path) -> None:
    """List all notes, oldest first. Detached ones come last."""
    notebook = inkgrep.Index(folder).notes
    for note in notebook:
        print(describe(note))
    for note in notebook.detached():
        print(f"detached, {describe(note)}")


@notes.command()
@click.argument("file", type=PATH)
@index_option()
def export(file: Path, folder: Path) -> None:
    """Write all notes to a JSON Lines file, to keep or to send."""
    say(f"Wrote {counted(inkgrep.Index(folder).notes.export(file), 'note')} to {file}.")


@notes.command("import")
@click.argument("file", type=PATH)
@index_option()
def merge(file: Path, folder: Path) -> None:
    """Add the notes in a file that `notes export` wrote."""
    done = inkgrep.Index(folder).notes.merge(file)
    say(f"Added {counted(done.added, 'note')}, updated {done.updated:,}, and had {done.known:,} already.")
    if done.detached:
        say(f"Of those added, {done.detached:,} wait for their scans to be indexed. `inkgrep notes list` shows them.")
