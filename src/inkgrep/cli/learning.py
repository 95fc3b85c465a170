"""The commands that teach a model a user's own pages: train and adapt."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.extras import needing
from inkgrep.cli.options import PATH, index_option, model_named
from inkgrep.cli.terminal import say
from inkgrep.language.plurals import counted


@click.command(cls=Command)
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--out", type=PATH, metavar="MODEL", required=True, help="The model file to write.")
@index_option("Also learn from this index's transcribed lines.", default=None)
@click.option("--minutes", default=10.0, metavar="N", help="Take at most this long.")
@click.option("--from", "start", metavar="MODEL", help="Start from this model: by default the shipped one.")
@click.option("--words", is_flag=True, help="Learn from a folder of pictures for each word.")
def train(
    paths: Sequence[Path], out: Path, folder: Path | None, minutes: float, start: str | None, words: bool
) -> None:
    """Teach a model your hand or script.

    A PATH is a scan with a PAGE, ALTO or .gt.txt file, or a folder of them. If it is interrupted, training resumes
    when it is run again.
    """
    if words and folder:
        raise click.UsageError("--words learns from pictures, not from an --index")
    if not paths and not folder:
        raise click.UsageError("give a PATH or an --index to learn from")
    index = inkgrep.Index(folder) if folder else None
    with needing("train"):
        learn = inkgrep.train_words if words else partial(inkgrep.train, index=index)
    trained = learn(*paths, out=out, minutes=minutes, start=model_named(start), say=say)
    before, after = 100 * trained.error_before, 100 * trained.error_after
    held_out = f"{counted(trained.held_out, 'picture' if words else 'line')} held out"
    if not words:
        print(f"On {held_out}, {after:.1f}% of letters are read wrong. Before training: {before:.1f}%.")
    elif trained.held_out:
        print(f"On {held_out}, mAP is {100 - after:.1f}. Before training: {100 - before:.1f}.")
    if trained.problems:
        say(f"{counted(len(trained.problems), 'fault')} in the files, named above, had to be skipped.")
    say(f"Wrote {out}. Use it with: inkgrep index SCANS --model {out}")


@click.command(cls=Command)
@index_option()
@click.option("--minutes", default=5.0, metavar="N", help="Train for at most this long.")
@click.option("--undo", is_flag=True, help="Go back to before the last adaptation.")
def adapt(folder: Path, minutes: float, undo: bool) -> None:
    """Learn the hands in an index, without any transcription.

    All its pages are then read again.
    """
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
