"""The tokens of a page's greedy reading, with their places. All lines are done at once, since searches wait for it."""

import statistics

import numpy as np

from inkgrep.lines.line import MARGIN
from inkgrep.lines.order import LEAST_COSINE, axes_of_runs
from inkgrep.lines.tables.tokens import TOKEN, Tokens
from inkgrep.numeric.arrays import Floats, Integers, Points, run_lengths, run_starts
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import best_entries, neg_log_prob_of, symbol_of


def page_tokens(page: PageArrays, alphabet: Alphabet) -> tuple[Tokens, Integers]:
    """The tokens, and the frame of the space before each. Lines that run across the page's writing have no tokens."""
    symbols = symbol_of(entries := best_entries(page.posteriors))
    is_space = symbols == alphabet.symbols.index(" ")
    is_space[page.first_frames[1:] - 1] = True
    frames = np.flatnonzero((symbols != BLANK) & ~is_space & run_starts(symbols))
    if not len(frames):
        return np.empty(0, TOKEN), frames
    spaces_before = is_space.cumsum()[frames]
    starts = np.flatnonzero(run_starts(spaces_before))
    counts = run_lengths(starts, len(frames))
    letters = alphabet.letter_of[symbols[frames]]

    tokens = np.empty(len(starts), TOKEN)
    lines = tokens["line"] = page.first_frames.searchsorted(frames[starts], "right") - 1
    tokens["letters"] = np.add.reduceat(letters > GAP, starts, dtype=np.int32)
    tokens["digits"] = np.add.reduceat(alphabet.is_digit[letters], starts, dtype=np.int32)
    tokens["is_capital"] = alphabet.is_capital[symbols[frames[starts]]]
    probabilities = np.exp(-neg_log_prob_of(entries[frames]).astype(np.float32))
    tokens["confidence"] = np.add.reduceat(probabilities, starts) / counts

    axes = axes_of_runs(page.runs)
    points = page.points @ (
        axes.T * [-1 if alphabet.right_to_left else 1, 1] / statistics.median(page.lines["size"].tolist())
    )
    # A symbol's CTC spike lies about in its middle, and its ink a frame further on each side.
    edges = np.array([frames[starts] - 1, frames[starts + counts - 1] + 2]) - page.first_frames[lines]
    x, y = _on_curves(page, points, lines, alphabet.along(edges, page.lines["frames"][lines]))
    tokens["left"], tokens["right"], tokens["y"] = x.min(axis=0), x.max(axis=0), y.mean(axis=0)
    spaces = np.append(0, np.flatnonzero(is_space))[spaces_before[starts]]
    is_level = (page.runs @ axes[0] >= LEAST_COSINE * np.hypot(*page.runs.T))[lines]
    return tokens[is_level], spaces[is_level]


def _on_curves(page: PageArrays, points: Points, lines: Integers, along: Floats) -> tuple[Floats, Floats]:
    """`Line.to_page` for many lines, in the space of `points`: the curves are interpolated as one."""
    knots = np.append(0, np.hypot(*(page.points[1:] - page.points[:-1]).T).cumsum(dtype=np.float64))
    start, end = knots[page.first_points[lines]], knots[page.first_points[lines + 1] - 1]
    wanted = start + (along - MARGIN) * page.lines["size"][lines]
    within = wanted.clip(start, end)
    return np.interp(within, knots, points[:, 0]), np.interp(within, knots, points[:, 1])
