"""Places: spans of frames with a similarity to a query. They become matches once they are scored."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkgrep.numeric.arrays import Integers, concatenate
from inkgrep.search.matches import Matches, best_overlap, distinct, make_matches

PLACE = np.dtype([("first", np.int64), ("last", np.int64), ("similarity", np.float32)])

Places: TypeAlias = NDArray[Any]
"""PLACE records. Their first and last frames are frame ids, but for those that a kernel has just found."""


def make_places(first: Integers, last: Integers, similarity: ArrayLike) -> Places:
    places = np.empty(len(first), PLACE)
    places["first"], places["last"], places["similarity"] = first, last, similarity
    return places


def concatenated(*groups: Places) -> Places:
    return concatenate(groups, PLACE)


def unsuppressed(places: Places) -> Places:
    """After non-maximum suppression, in the order of their frame ids."""
    return places[distinct(places["first"], places["last"], places["similarity"])]


def most_similar(places: Places, count: int) -> Places:
    """In the order of their frame ids."""
    if len(places) > count:
        places = places[np.argpartition(-places["similarity"], count)[:count]]
    return in_order(places)


def in_order(places: Places) -> Places:
    return places[np.lexsort((places["last"], places["first"]))]


def between_spikes(places: Places) -> Places:
    """A frame narrower at each end: a match within a word runs from its first letter's CTC spike to its last one's."""
    step = np.minimum(1, (places["last"] - places["first"]) // 2)
    return make_places(places["first"] + step, places["last"] - step, places["similarity"])


def best_centred(places: Places, others: Places, slack: ArrayLike) -> NDArray[np.float64]:
    """For each place, the highest similarity of the `others` with their middle within `slack` half frames, or 0."""

    def middles(own: Places, reach: Any) -> Matches:
        middle = own["first"] + own["last"]
        return make_matches(middle - reach, middle + reach, own["similarity"], False, False)

    return best_overlap(middles(places, slack), middles(others, 0))
