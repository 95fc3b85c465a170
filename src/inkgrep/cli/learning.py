"""The commands that teach a model a user's own pages: train and adapt."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import inkgrep
from inkgrep.cli.extras import needing
from inkgrep.cli.terminal import DEFAULT_INDEX, IndexOption, model_named, say
from inkgrep.language.plurals import counted


def train(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Transcribed scans, and folders of them.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--index", metavar="DIR", help="Learn from its transcribed lines too.")
    ] = None,
    minutes: Annotated[float, typer.Option(metavar="N", help="How long it may take.")] = 10,
    start: Annotated[str | None, typer.Option("--from", metavar="MODEL", help="[default: shipped]")] = None,
    words: Annotated[bool, typer.Option("--words", help="Learn from a folder of pictures for each word.")] = False,
) -> None:
    """Teach a model your hand or script. It learns from PAGE, ALTO or .gt.txt files, and resumes if interrupted."""
    if words and folder:
        raise typer.BadParameter("--words learns from pictures, not from an --index")
    if not paths and not folder:
        raise typer.BadParameter("give a PATH or an --index to learn from")
    index = inkgrep.Index(folder) if folder else None
    with needing("train"):
        learn = inkgrep.train_words if words else partial(inkgrep.train, index=index)
    trained = learn(*paths or [], out=out, minutes=minutes, start=model_named(start), say=say)
    before, after = 100 * trained.error_before, 100 * trained.error_after
    held_out = f"{counted(trained.held_out, 'picture' if words else 'line')} held out"
    if not words:
        print(f"On {held_out}, {after:.1f}% of letters are read wrong. Before training: {before:.1f}%.")
    elif trained.held_out:
        print(f"On {held_out}, mAP is {100 - after:.1f}. Before training: {100 - before:.1f}.")
    if trained.problems:
        say(f"{counted(len(trained.problems), 'fault')} in the files, named above, had to be skipped.")
    say(f"Wrote {out}. Use it with: inkgrep index SCANS --model {out}")


def adapt(
    folder: IndexOption = DEFAULT_INDEX,
    minutes: Annotated[float, typer.Option(metavar="N", help="How long it may learn.")] = 5,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to before the last adaptation.")] = False,
) -> None:
    """Let the model get used to an index's pages. It needs no transcription, and reads them again."""
    index = inkgrep.Index(folder)
    if undo:
        index.undo_adaptation()
        say(f"{folder} has its earlier model and readings again.")
        return
    with needing("train"):
        learn = inkgrep.adapt
    adapted = learn(index, minutes=minutes, say=say)
    print(adapted.reason)
    say("`inkgrep adapt --undo` takes this back." if adapted.is_kept else f"{folder} is as it was.")
