"""Telling one wide table from like tables that stand side by side, as on the facing pages of a register.

Like tables repeat one another, so the projection profiles of the writing and of its digits are both periodic.
"""

import numpy as np

from inkgrep.lines.tables.columns import BINS, FOOT
from inkgrep.lines.tables.tokens import LONGEST_CELL, Tokens, middles
from inkgrep.numeric.arrays import Floats, Integers

# The least autocorrelation of both profiles. On real double pages, like tables reach 0.7 and one table 0.4.
REPEATS = 0.6
# A page has no numbers to go by if less than this share of its letters are digits.
FEW_DIGITS = 0.03
# In letter widths: the profile of the writing is blurred over this much, and that of the digits over twice as much.
BLUR = 6
# In letter widths. Narrower repeats are more often columns of one table, such as a place and a year twice over.
NARROWEST_TABLE = 40
MOST_SIDE_BY_SIDE = 4
# The period, as shares of an equal part of the writing's width. A gutter adds to it.
PERIODS = (0.9, 1.25)
# In periods: the gutter lies between this far before the place where the next table starts, and that far after it.
GUTTER = (-0.12, 0.04)
# Less than this share of the lines cross it.
CLEAR = 0.4


def gutters(tokens: Tokens, writing: Floats, between: Floats) -> Floats:
    """The x between each two tables. `writing` is the tokens' profile, and `between` are its separators."""
    start, end = np.flatnonzero(writing > FOOT * writing.max())[[0, -1]]
    profiles = [_blurred(writing, BLUR)[start:end]]
    if tokens["digits"].sum() > FEW_DIGITS * tokens["letters"].sum():
        digits = np.bincount((middles(tokens) * BINS).astype(np.int64).clip(0), tokens["digits"], len(writing))
        profiles.append(_blurred(np.sqrt(digits), 2 * BLUR)[start:end])
    elif np.diff(between, prepend=start / BINS, append=end / BINS).max() < LONGEST_CELL:
        return np.empty(0)  # Evenly spaced columns of words are periodic too.
    for count in range(min(MOST_SIDE_BY_SIDE, len(between)), 1, -1):
        shortest, longest = (int((end - start) * share / count) for share in PERIODS)
        periods = np.arange(max(shortest, NARROWEST_TABLE * BINS), longest)
        fits = np.min([_autocorrelations(profile, periods) for profile in profiles], axis=0)
        if fits.max(initial=0) >= REPEATS:
            windows = (start + periods[fits.argmax()] * np.add.outer(range(1, count), GUTTER)).astype(np.int64)
            cuts = np.array([left + writing[left:right].argmin() for left, right in windows])
            if writing[cuts].max() < CLEAR * writing.max():
                return cuts / BINS
    return np.empty(0)


def _blurred(profile: Floats, letters: int) -> Floats:
    return np.convolve(profile, np.hanning(letters * BINS), "same")


def _autocorrelations(profile: Floats, lags: Integers) -> Floats:
    """Pearson's correlation between the profile and itself, where they overlap."""
    counts, sums, squares = len(profile) - lags, np.append(0, profile).cumsum(), np.append(0, profile**2).cumsum()
    head, tail = sums[counts], sums[-1] - sums[lags]
    covariances = np.correlate(profile, profile, "full")[len(profile) - 1 + lags] - head * tail / counts
    variances = (squares[counts] - head**2 / counts) * (squares[-1] - squares[lags] - tail**2 / counts)
    correlations: Floats = covariances / np.sqrt(variances.clip(1e-6))
    return correlations
