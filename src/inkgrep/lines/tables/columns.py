"""Columns: the valleys of a vertical projection profile of the tokens."""

import numpy as np

from inkgrep.lines.tables.tokens import Tokens, cohesion
from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.numeric.kernels import kernel

# Bins of the profile to a letter width.
BINS = 2
# The slopes by which columns may lean from the perpendicular to the writing, as in a photograph.
LEANS = np.linspace(-0.06, 0.06, 9)
# A space between words counts as this much of a token, so that the words of a date stay in one column.
SPACE_WEIGHT = 0.4
# A valley falls to these shares of the lower and of the higher peak beside it.
BELOW_LOWER, BELOW_HIGHER = 0.6, 0.27
# And it is at least this many tokens deep.
LEAST_DEPTH = 2.5
# A column starts where the profile has climbed this share of the way from the valley to its peak.
FOOT = 0.15


def upright(tokens: Tokens, counted: Flags) -> Tokens:
    """The tokens sheared so that the profile of the `counted` ones has the sharpest edges, with the leftmost at 0."""
    shifts = LEANS[:, None] * (tokens["y"] - tokens["y"].mean())
    shifts -= (tokens["left"] + shifts).min(axis=1, keepdims=True)
    profiles = _profiles(tokens[counted], shifts[:, counted])
    best = shifts[((profiles[:, BINS:] - profiles[:, :-BINS]) ** 2).sum(axis=1).argmax()]
    tokens = tokens.copy()
    tokens["left"] += best
    tokens["right"] += best
    return tokens


def profile_of(tokens: Tokens) -> Floats:
    """For each bin, how many lines of some `upright` tokens have writing there."""
    profile: Floats = _profiles(tokens, np.zeros((1, len(tokens))))[0]
    return profile


def separators(profile: Floats) -> Floats:
    """The x between each two columns."""
    _mark_valleys(profile, is_separator := np.zeros(len(profile), bool))
    return np.flatnonzero(is_separator) / BINS


def _profiles(tokens: Tokens, shifts: Floats) -> Floats:
    """(lean, bin), from each token's shift as (lean, token)."""
    starts, ends = (((tokens[edge] + shifts) * BINS).astype(np.int64, order="C") for edge in ("left", "right"))
    profiles = np.zeros((len(shifts), ends.max() + 2))
    _project(starts, ends, SPACE_WEIGHT * cohesion(tokens), profiles)
    return profiles


@kernel
def _project(starts: Integers, ends: Integers, spaces: Floats, profiles: Floats) -> None:
    for lean in range(len(profiles)):
        for k in range(len(spaces)):
            for at in range(starts[lean, k], ends[lean, k] + 1):
                profiles[lean, at] += 1
            for at in range(ends[lean, k] + 1, starts[lean, k + 1] if spaces[k] else 0):
                profiles[lean, at] += spaces[k]


@kernel
def _mark_valleys(profile: Floats, is_separator: Flags) -> None:
    """Minima by their topographic prominence. Each is moved right, since cells mostly have ragged right edges."""
    for at in range(1, len(profile) - 1):
        floor = left = right = profile[at]
        start, end = at - 1, at + 1
        while start >= 0 and profile[start] >= floor:
            left, start = max(left, profile[start]), start - 1
        while end < len(profile) and profile[end] > floor:
            right, end = max(right, profile[end]), end + 1
        lower, higher = min(left, right), max(left, right)
        if floor <= min(BELOW_LOWER * lower, BELOW_HIGHER * higher, lower - LEAST_DEPTH):
            foot = at
            while profile[foot] <= min(floor + FOOT * (right - floor) + 1, lower - 1):
                foot += 1
            is_separator[max(at, foot - BINS)] = True
