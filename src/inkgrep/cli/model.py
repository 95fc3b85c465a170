"""The commands that make the shipped model. docs/shipped-model.md describes them."""

from pathlib import Path

import click

from inkgrep.cli.arguments import Group
from inkgrep.cli.extras import needing
from inkgrep.cli.options import PATH
from inkgrep.cli.terminal import say

_work_option = click.option(
    "--work", type=PATH, metavar="DIR", default=Path("work"), help="The folder for fonts, images and checkpoints."
)


@click.group(cls=Group)
def model() -> None:
    """Make the model that ships with inkgrep. Needs the train extra."""


@model.command()
@click.argument("data", type=PATH)
@_work_option
def prepare(data: Path, work: Path) -> None:
    """Cut the labelled pages, fetch fonts and synthesise text.

    DATA is a folder of sets of pages with PAGE files.
    """
    with needing("train"):
        from inkgrep.training.release.work_directory import ReleaseDirectory
    ReleaseDirectory(work).prepare(data)


@model.command()
@click.argument("network", type=click.Choice(["finder", "tutor", "encoder", "appearance"]))
@click.option(
    "--minutes",
    type=click.FloatRange(min=0),
    metavar="N",
    required=True,
    help="In all, with those of earlier runs.",
)
@click.option("--from", "start", type=PATH, metavar="MODEL", help="Start from this model's weights.")
@_work_option
def teach(network: str, minutes: float, start: Path | None, work: Path) -> None:
    """Train one network. If run again, it resumes from its checkpoint."""
    with needing("train"):
        from inkgrep.training.release.recipes import train_network
        from inkgrep.training.release.work_directory import ReleaseDirectory
    train_network(ReleaseDirectory(work), network, minutes, start, lambda report: say(str(report)))


@model.command()
@click.argument("out", type=PATH)
@_work_option
def release(out: Path, work: Path) -> None:
    """Quantise and calibrate the checkpoints, and write the model.

    OUT is the model's folder.
    """
    with needing("train"):
        from inkgrep.training.release.packaging import release_model
        from inkgrep.training.release.work_directory import ReleaseDirectory
    release_model(ReleaseDirectory(work), out, say)
