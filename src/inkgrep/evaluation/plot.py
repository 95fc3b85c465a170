"""Evaluations as a picture: what each threshold finds, and how far the scores can be trusted."""

import io
from collections.abc import Mapping, Sequence

from inkgrep.evaluation.figures import ScoreBin, Threshold, calibration_error

MARK = "inkgrep evaluate"
FORMATS = ("svg", "png", "pdf")


def plot(sets: Mapping[str, tuple[Sequence[Threshold], Sequence[ScoreBin]]], format: str) -> bytes:
    """Precision and recall by threshold, beside a reliability diagram. Each named set of pages has a colour."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure((10, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    right.plot([0, 1], [0, 1], ":", color="grey")
    for number, (name, (thresholds, bands)) in enumerate(sets.items()):
        colour, scores = f"C{number}", [each.score for each in thresholds]
        precisions = [float("nan") if each.precision is None else each.precision for each in thresholds]
        left.plot(scores, precisions, ".-", color=colour)
        left.plot(scores, [each.recall for each in thresholds], ".--", color=colour)
        label = f"{name}: off by {100 * calibration_error(bands):.1f} points"
        right.plot([band.score for band in bands], [band.right for band in bands], "o-", color=colour, label=label)
    left.set(title="What each threshold finds", xlabel="lowest score shown")
    right.set(title="How far the scores can be trusted", xlabel="score", ylabel="hits that are right")
    for axes in (left, right):
        axes.set(xlim=(0, 1), ylim=(0, 1.02))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
    left.legend(["precision: hits that are right", "recall: words that are found"], frameon=False)
    right.legend(frameon=False)
    figure.savefig(file := io.BytesIO(), format=format, metadata={"Creator": MARK})
    return file.getvalue()
