"""Query by string with PHOC windows."""

import numpy as np

from inkgrep.errors import QueryError
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats
from inkgrep.recognition.phoc import BY_STRING, phoc_of_letters
from inkgrep.search.matches import make_matches
from inkgrep.search.phoc_windows import slide_windows
from inkgrep.search.query.terms import Leaf, Words, normalised
from inkgrep.search.query.words import letter_number
from inkgrep.search.scorer import Evidence
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress


def string_evidence(shard: Shard, term: Leaf, on_progress: Progress | None = None) -> Evidence:
    """Levels 1 to 3, compared by cross-entropy. A word's end is one more letter: the gap."""
    words = normalised(shard.alphabet.reordered(term.text)) if isinstance(term, Words) and not term.variants else "?"
    inner, open_start, open_end = words.strip("*"), words[0] == "*", words[-1] == "*"
    if not inner or "*" in inner or "?" in inner:
        raise QueryError("--method phoc takes plain letters, with * only at the ends")
    gram = " " * (not open_start) + inner + " " * (not open_end)
    letters = [letter_number(letter, shard.alphabet) for letter in gram]
    widths = letter_widths(shard.model, gram)
    wanted = phoc_of_letters(letters, widths, BY_STRING, len(shard.alphabet.letters))
    found = slide_windows(shard, wanted, BY_STRING, float(widths.sum()), False, on_progress)
    # The match is the letters alone, from the middle of the first to the middle of the last.
    # A window of fixed width may fall short of its word, so both ends count as open.
    middles = (widths.cumsum() - widths / 2) / widths.sum()
    frames = found["last"] + 1 - found["first"]
    first, last = (
        found["first"] + (frames * middles[k]).astype(int) for k in (int(not open_start), -1 - (not open_end))
    )
    cost = -found["similarity"] / len(gram)
    features = {"cost": cost, "brevity": 1 / len(gram), "cost_by_brevity": cost / len(gram)}
    return Evidence("phoc string", make_matches(first, last, 1, True, True), features)


def letter_widths(model: Model, gram: str) -> Floats:
    """In frames. Together they make the best window for `gram`, which strips scale to each hand."""
    known = model.config["widths"]
    widths = np.array([known.get(letter, FRAMES_A_LETTER) for letter in gram], np.float32)
    return widths * np.float32(known.get(gram, widths.sum()) / widths.sum())
