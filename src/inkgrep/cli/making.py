"""The commands that make the shipped model. docs/shipped-model.md describes them."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from inkgrep.cli.extras import needing
from inkgrep.cli.terminal import say

app = typer.Typer(help="Make the model that ships with inkgrep. Needs the train extra.", no_args_is_help=True)

Work: TypeAlias = Annotated[Path, typer.Option(metavar="DIR", help="For fonts, images and checkpoints.")]
WORK = Path("work")


class Network(StrEnum):
    finder = "finder"
    tutor = "tutor"
    encoder = "encoder"
    appearance = "appearance"


@app.command()
def prepare(data: Annotated[Path, typer.Argument(help="Sets of pages with PAGE files.")], work: Work = WORK) -> None:
    """Cut the labelled pages, fetch fonts and synthesise text."""
    with needing("train"):
        from inkgrep.training.release.work_directory import ReleaseDirectory
    ReleaseDirectory(work).prepare(data)


@app.command()
def teach(
    network: Network,
    minutes: Annotated[float, typer.Option(min=0, help="In all, with those of the checkpoint.")],
    start: Annotated[Path | None, typer.Option("--from", metavar="MODEL", help="Start from its weights.")] = None,
    work: Work = WORK,
) -> None:
    """Train one network. Run again, it goes on from its checkpoint."""
    with needing("train"):
        from inkgrep.training.release.recipes import train_network
        from inkgrep.training.release.work_directory import ReleaseDirectory
    train_network(ReleaseDirectory(work), network.value, minutes, start, lambda report: say(str(report)))


@app.command()
def release(out: Annotated[Path, typer.Argument(help="The model's folder.")], work: Work = WORK) -> None:
    """From the checkpoints, through quantisation, to a calibrated model."""
    with needing("train"):
        from inkgrep.training.release.packaging import release_model
        from inkgrep.training.release.work_directory import ReleaseDirectory
    release_model(ReleaseDirectory(work), out, say)
