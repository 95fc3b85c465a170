"""Fragments: the parts of lines that lie in one column. A cell has one for each of its lines."""

from dataclasses import dataclass

import numpy as np

from inkgrep.lines.tables.levelling import aligned, straightened
from inkgrep.lines.tables.tokens import LONGEST_CELL, Tokens, cohesion, is_legible, is_name_or_number, middles
from inkgrep.numeric.arrays import Flags, Floats, Integers, run_lengths, run_starts

# A fragment is a number or a date if at least this share of its letters are digits.
DIGITS = 0.25
# And it is a name if at most this share of them are in words such as "de" or "the".
OTHER_WORDS = 0.25
# In letter widths: two fragments that are closer in height than this are level.
LEVEL = 1.0
# In letter widths: a fragment that starts within this of its column's edge was written to start there.
FLUSH = 1.5
# In letter widths, the room that a word needs at a line's end besides its own width.
SLACK = 2.0
# In pitches: a line that lies further below another does not continue it.
NEXT_LINE = 1.5


@dataclass(frozen=True)
class Fragments:
    """Sorted by column, and then by height. Each array but the first has a value for each."""

    of_token: Integers
    """The fragment of each token."""
    column: Integers
    y: Floats
    """In pitches, which are the distance between lines that follow one another closely. A row is level in it."""
    letters: Integers
    confidence: Floats
    is_legible: Flags
    is_number: Flags
    is_capital: Flags
    """Of its first letter."""
    is_name: Flags
    """Whether nearly all of it is names and numbers."""
    is_apart: Flags
    """Whether it does not just go on from the words on its left, as a heading does across the columns."""
    is_wrapped: Flags
    """Whether it goes on from a long line above, which had no room left for its first word."""

    @classmethod
    def of(cls, tokens: Tokens, between: Floats) -> "Fragments":
        """`between` are the separators of the columns."""
        columns = between.searchsorted(middles(tokens))
        is_first = run_starts(tokens["line"]) | run_starts(columns)
        starts = np.flatnonzero(is_first)
        order = np.lexsort((tokens["y"][starts], columns[starts]))
        firsts, column = tokens[starts[order]], columns[starts[order]]

        def total(values: Floats | Integers | Flags) -> Floats:
            sums: Floats = np.add.reduceat(values, starts, dtype=np.float64)[order]
            return sums

        counts, letters = run_lengths(starts, len(tokens))[order], total(tokens["letters"]).astype(np.int64)
        y = total(straightened(tokens)) / counts
        y /= _pitch(y, column)
        right = np.maximum.reduceat(tokens["right"], starts)[order]
        is_flush = abs(firsts["left"] - np.append(0, between)[column]) < FLUSH
        return cls(
            of_token=np.argsort(order)[is_first.cumsum() - 1],
            column=column,
            y=aligned(y, column),
            letters=letters,
            confidence=total(tokens["confidence"]) / counts,
            is_legible=total(is_legible(tokens)) > 0,
            is_number=total(tokens["digits"]) >= DIGITS * np.maximum(letters, 1),
            is_capital=firsts["is_capital"],
            is_name=total(tokens["letters"] * ~is_name_or_number(tokens)) <= OTHER_WORDS * letters,
            is_apart=(cohesion(tokens)[starts[order] - 1] < 1) | (is_flush & is_name_or_number(firsts)),
            is_wrapped=_wraps(column, y, right, firsts["right"] - firsts["left"], letters),
        )


def _pitch(y: Floats, column: Integers) -> float:
    """The lower quartile of the steps down the columns, since many of them skip lines."""
    steps = np.diff(y)[np.diff(column) == 0]
    steps = np.sort(steps[steps > LEVEL])
    return float(steps[len(steps) // 4]) if len(steps) else LEVEL


def _wraps(column: Integers, y: Floats, right: Floats, first_widths: Floats, letters: Integers) -> Flags:
    """`Fragments.is_wrapped`, from the right end of each fragment and the width of its first word."""
    counts = np.bincount(column)[column]
    edge = right[np.lexsort((right, column))][column.searchsorted(column) + counts * 3 // 4]  # The upper quartile.
    is_full = (letters[:-1] > LONGEST_CELL) & (right[:-1] + first_widths[1:] + SLACK > edge[1:])
    return np.append(False, is_full & (np.diff(y) < NEXT_LINE) & (np.diff(column) == 0))
