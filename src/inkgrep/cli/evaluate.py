"""The evaluate command."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import inkgrep
from inkgrep.cli.arguments import Command
from inkgrep.cli.options import DEFAULT_INDEX, PATH, format_option, index_option, model_named
from inkgrep.cli.terminal import complain, printable, progress_bar, write_own
from inkgrep.language.plurals import counted
from inkgrep.system.saving import OwnFiles

if TYPE_CHECKING:
    from inkgrep.evaluation.evaluate import Evaluation

# How many of the queries that did worst are named.
HARDEST = 8
PLOT = "inkgrep's plot"


@click.command(cls=Command)
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@index_option()
@click.option("--model", metavar="FILE", help="The model to measure: by default the index's, or else the shipped one.")
@click.option("--use-lines", is_flag=True, help="Take the lines from the transcriptions instead of detecting them.")
@click.option(
    "--plot", "picture", type=PATH, metavar="FILE", default=Path("evaluation.svg"), help="The plot: SVG, PNG or PDF."
)
@format_option(["table", "json"])
def evaluate(
    paths: Sequence[Path], folder: Path, model: str | None, use_lines: bool, picture: Path, output: str
) -> None:
    """Measure search on pages that you have transcribed.

    A PATH is a transcribed scan or a folder of them. With none, the index's scans are taken.
    """
    from inkgrep.evaluation import plot
    from inkgrep.lines.layouts import Marked

    if (format := picture.suffix[1:].lower()) not in plot.FORMATS or not picture.parent.is_dir():
        raise click.UsageError("--plot takes an SVG, PNG or PDF file in a folder that exists")
    OwnFiles().check(picture, PLOT, source=plot.MARK, mark=plot.MARK)
    index, chosen = inkgrep.Index(folder), model_named(model)
    if chosen is None and (not paths or folder != DEFAULT_INDEX or index.catalogue.exists()):
        chosen = index.snapshot().shard.model
    scans = paths or [
        path for path in dict.fromkeys(page.path for page in index.pages()) if isinstance(path, Path) and path.exists()
    ]
    with progress_bar("Searching") as show:
        result = inkgrep.evaluate(*scans, model=chosen, layout=Marked() if use_lines else None, on_progress=show)
    for problem in result.problems:
        complain(f"skipped {problem}")
    if output == "json":
        tables = {name: [row._asdict() for row in getattr(result, name)] for name in ("thresholds", "bands")}
        print(json.dumps(asdict(result) | tables, ensure_ascii=False))
    else:
        _show(result)
    drawn = plot.plot({counted(result.pages, "page"): (result.thresholds, result.bands)}, format)
    write_own(picture, drawn, plot.MARK, PLOT)


def _show(result: "Evaluation") -> None:
    pages, words = counted(result.pages, "page"), counted(result.queries, "word")
    print(f"Searched {counted(result.lines, 'line')} on {pages} for {words}.\n")
    for name, value, meaning in (
        ("mAP", result.mean_average_precision, "100 means that all right hits come before any wrong one"),
        ("letter error rate", result.letter_error_rate, "per cent of the best reading; searching forgives many"),
        ("calibration error", result.calibration_error, "points between a score and how often it is right"),
    ):
        print(f"{name:<18} {100 * value:5.1f}  {meaning}")
    print("\nthreshold    hits  precision  recall")
    for score, hits, precision, recall in result.thresholds:
        print(f"{score:9.2f}  {hits:6,}  {'-' if precision is None else f'{precision:.1%}':>9}  {recall:6.1%}")
    if hardest := [word for word, precision in result.hardest[:HARDEST] if precision < 1]:
        print(printable(f"\nHardest words: {', '.join(hardest)}"))
