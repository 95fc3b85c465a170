"""Test-time augmentation, spent only where it pays: on the doubtful lines of hard pages, and on doubtful numbers."""

from collections.abc import Sequence

import numpy as np

from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Flags
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.encoder import Encoded, Encoder, best_probabilities, median_confidence

# A line below this confidence, on a page whose median is too, is also read at these heights.
HARD, HEIGHTS = 0.88, (0.85, 1.18)
# The context cannot help with a digit. A line with this share of them, one of which is less probable than SURE_DIGIT,
# is read again so much larger; and at the other heights too, if that gives other digits.
NUMERIC, SURE_DIGIT, DIGIT_ZOOM = 0.1, 0.97, 1.25


def reread(encoder: Encoder, page: Pyramid, encoded: Sequence[Encoded], is_digit: Flags) -> list[Encoded]:
    """A page's lines, some of them with better readings. `is_digit` has a flag for each symbol."""
    is_hard = median_confidence(encoded) < HARD
    numeric = [k for k, each in enumerate(encoded) if _has_doubtful_number(each, is_digit)]
    larger = dict(
        zip(numeric, encoder.encode(page, [encoded[k].line.zoomed(DIGIT_ZOOM) for k in numeric]), strict=True)
    )
    results = []
    for k, first in enumerate(encoded):
        last = larger.get(k, first)
        is_disputed = k in larger and _digits(last, is_digit) != _digits(first, is_digit)
        is_doubtful = not last.confidence >= HARD  # As is a line that has no confidence.
        results.append(encoder.averaged(last, HEIGHTS) if is_disputed or (is_hard and is_doubtful) else last)
    return results


def _has_doubtful_number(encoded: Encoded, is_digit: Flags) -> bool:
    if not is_digit[encoded.path].any():
        return False
    frames = emitting_frames(encoded.path)
    digits = frames[is_digit[encoded.path[frames]]]
    return len(digits) > NUMERIC * len(frames) and bool(best_probabilities(encoded.logits[digits]).min() < SURE_DIGIT)


def _digits(encoded: Encoded, is_digit: Flags) -> list[int]:
    """The symbols of its greedy reading that are digits."""
    symbols = encoded.path[emitting_frames(encoded.path)]
    return np.extract(is_digit[symbols], symbols).tolist()
