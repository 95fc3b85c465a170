"""Query by string with PHOC windows."""

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.search.matches import make_matches
from inkgrep.search.phoc_windows import windows_of_string
from inkgrep.search.query.terms import Leaf, Phrase, normalised
from inkgrep.search.query.words import letter_number
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress


def string_features(shard: Shard, term: Leaf, on_progress: Progress | None = None) -> UnscoredMatches:
    """A word's end is one more letter: the gap."""
    gram = _gram(term, shard.alphabet)
    widths = letter_widths(shard.model, gram)
    found = windows_of_string(shard, [letter_number(letter, shard.alphabet) for letter in gram], widths, on_progress)
    # The match runs from the middle of the first letter to the middle of the last, without the gaps.
    # A window of fixed width may fall short of its word, so both ends count as open.
    middles = ((widths.cumsum() - widths / 2) / widths.sum())[[letter != " " for letter in gram]]
    frames = found["last"] + 1 - found["first"]
    first, last = (found["first"] + (frames * middle).astype(int) for middle in middles[[0, -1]])
    cost = -found["similarity"] / len(gram)
    features = {"cost": cost, "brevity": 1 / len(gram), "cost_by_brevity": cost / len(gram)}
    return UnscoredMatches("phoc string", make_matches(first, last, 1, True, True), features)


def _gram(term: Leaf, alphabet: Alphabet) -> str:
    """The term's letters, with a space at each end that has no *."""
    words = normalised(alphabet.reordered(term.text)) if isinstance(term, Phrase) and not term.variants else ""
    inner = words.strip("*")
    if not inner.strip() or "*" in inner or "?" in inner:
        raise QueryError("--method phoc takes plain letters, with * only at the ends")
    return " " * (not words.startswith("*")) + inner + " " * (not words.endswith("*"))


def letter_widths(model: Model, gram: str) -> Floats:
    """In frames. They add up to the best window width for `gram`, in any hand, since strips are scaled to it."""
    known = model.config["widths"]
    widths = np.array([known.get(letter, FRAMES_A_LETTER) for letter in gram], np.float32)
    return widths * np.float32(known.get(gram, widths.sum()) / widths.sum())
