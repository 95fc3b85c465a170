"""The commands for readers' verdicts and saved hits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import inkgrep
from inkgrep.cli.terminal import DEFAULT_INDEX, IndexOption, page_name, printable, say
from inkgrep.language.plurals import counted

if TYPE_CHECKING:
    from inkgrep.store.notes import Note

app = typer.Typer(help="List, back up and merge verdicts and saved hits.", no_args_is_help=True)


def describe(note: "Note") -> str:
    place = page_name(note.page.path, note.version.number) if note.page.path.name else "a scan that was removed"
    query = f" for {note.query}" if note.kind in ("confirmed", "rejected") else ""
    remark = f" [{' '.join(note.remark.split())}]" if note.remark else ""
    return printable(f"{note.kind}{query} on {place}: {note.text or note.context}{remark}")


@app.command("list")
def listing(folder: IndexOption = DEFAULT_INDEX) -> None:
    """Show every note, oldest first, and then those whose writing is no longer in the index."""
    notes = inkgrep.Index(folder).notes
    for note in notes:
        print(describe(note))
    for note in notes.detached():
        print(f"detached, {describe(note)}")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="It holds lines of JSON.")], folder: IndexOption = DEFAULT_INDEX
) -> None:
    """Write all notes to a file, to keep or to send."""
    say(f"Wrote {counted(inkgrep.Index(folder).notes.export(file), 'note')} to {file}.")


@app.command("import")
def merge(
    file: Annotated[Path, typer.Argument(help="As `notes export` wrote it.")], folder: IndexOption = DEFAULT_INDEX
) -> None:
    """Add the notes of a backup or a colleague to those that are here."""
    done = inkgrep.Index(folder).notes.merge(file)
    say(f"Added {counted(done.added, 'note')}, updated {done.updated:,}, and had {done.known:,} already.")
    if done.detached:
        say(f"Of those added, {done.detached:,} wait for their scans to be indexed. `inkgrep notes list` shows them.")
