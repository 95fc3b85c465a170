"""The choice of how lines are found, which index and lines share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from inkgrep.cli.extras import needing
from inkgrep.cli.terminal import progress_bar
from inkgrep.sources.access import Source

if TYPE_CHECKING:
    from inkgrep.lines.layouts import Layout


LINE_METHODS = click.Choice(["learned", "unsupervised"])


def layout_for(method: str, paths: Sequence[Source], for_reading: bool) -> "Layout":
    from inkgrep.lines.layouts import Learned
    from inkgrep.sources.listing import list_sources

    if method == "learned":
        return Learned()
    with needing("train"):
        from inkgrep.training.utls import learn_layout
    with progress_bar("Learning these pages' lines") as show:
        return replace(learn_layout(list_sources(paths).documents, show), for_reading=for_reading)
