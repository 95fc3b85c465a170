"""Tokens: what stands between the spaces of a page's greedy reading."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Flags, Floats

TOKEN = np.dtype(
    [
        ("line", "i4"),
        *(("left", "f4"), ("right", "f4"), ("y", "f4")),
        *(("letters", "i4"), ("digits", "i4")),  # Digits count as letters too, and punctuation as neither.
        ("is_capital", "?"),  # Of its first letter.
        ("confidence", "f4"),
    ]
)

Tokens: TypeAlias = NDArray[Any]
"""A TOKEN record each, line after line. Positions are in letter widths, with x along the writing and y down."""

# In letter widths, between the ink of two tokens: a space between words is narrower, and one between cells wider.
SPACE, WIDE_SPACE = 1.5, 6.0
# The mean probability of the symbols of a short token that is writing.
LEGIBLE = 0.7
# In letters: a column whose lines are longer holds running text.
LONGEST_CELL = 24


def middles(tokens: Tokens) -> Floats:
    middle: Floats = (tokens["left"] + tokens["right"]) / 2
    return middle


def cohesion(tokens: Tokens) -> Floats:
    """For each token, 1 if the next follows it as in a sentence, 0 if it lies far off or in another line."""
    lines, cohesions = tokens["line"], np.zeros(len(tokens))
    gaps = tokens["left"][1:] - tokens["right"][:-1]
    cohesions[:-1] = np.interp(gaps, (SPACE, WIDE_SPACE), (1, 0)) * (lines[1:] == lines[:-1])
    return cohesions


def is_legible(tokens: Tokens) -> Flags:
    """Which are writing. Stains, rules and stamps are read as a doubtful letter or two."""
    legible: Flags = (tokens["letters"] > 2) | (tokens["confidence"] > LEGIBLE) | (tokens["digits"] > 1)
    return legible


def is_name_or_number(tokens: Tokens) -> Flags:
    marked: Flags = tokens["is_capital"] | (tokens["digits"] > 0)
    return marked
