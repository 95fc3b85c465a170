"""Query by example with PHOC windows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.recognition.phoc import BY_EXAMPLE, PhocHead, regions
from inkgrep.recognition.selection import Selection
from inkgrep.search.phoc_windows import line_sums, pool, slide_windows
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress


def example_similarities(shard: Shard, selection: Selection, on_progress: Progress | None = None) -> NDArray[Any]:
    """Levels 2 to 5, compared by cosine, in windows as wide as the selection."""
    sums, width = (
        line_sums(selection.transcript, shard.alphabet, PhocHead(**shard.model.config["phoc"])),
        selection.last + 1 - selection.first,
    )
    wanted = np.empty((len(regions(BY_EXAMPLE)), sums.shape[1]), np.float32)
    pool(sums, selection.first, width, regions(BY_EXAMPLE), wanted)
    return slide_windows(shard, 1 - np.exp(-wanted), BY_EXAMPLE, float(width), True, on_progress)
