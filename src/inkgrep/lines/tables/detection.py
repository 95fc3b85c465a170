"""Finding a page's tables: blocks between paragraphs, their columns, their rows, and whether they are tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inkgrep.lines.tables.columns import profile_of, separators, upright
from inkgrep.lines.tables.fragments import LEVEL, Fragments
from inkgrep.lines.tables.repeats import gutters
from inkgrep.lines.tables.rows import MOSTLY_CAPITALS, rows_of
from inkgrep.lines.tables.tokens import Tokens, cohesion, is_legible, is_name_or_number, middles
from inkgrep.numeric.arrays import Flags, Integers, run_lengths, run_starts

FEWEST_ROWS = 3
# Two columns prove less, so they need this many rows, of no more than this many lines on average.
FEWEST_PLAIN_ROWS, PLAIN_HEIGHT = 5, 1.4
# So many lines in a row make a paragraph, if each spans this share of the writing without a break.
PARAGRAPH, FULL_WIDTH = 3, 0.8
# And if less than this share of its words are names and numbers. German prose has about 0.4.
PROSE_NAMES = 0.6
# Words with less cohesion than this have a break between them.
BREAK = 0.5
# Of the lines of running text, more than this share are wrapped and start with a small letter.
FLOWING = 0.45
# A column of cells has at most this many letters a line, unless it holds names.
SHORT_CELL = 16
# And more than this many, unless it holds numbers: verse often has its initials set apart.
INITIAL = 2
# And this median confidence. Less is the edge of the facing page, or ink from the back.
READABLE = 0.7
# A column of numbers has them on this share of its lines. The rest may be its heading, ditto marks or misread.
NUMBERS = 0.35
# A column of names has them on this share of its lines, however long those are.
NAMES = 0.5
# In finding the width of the writing, one line in so many may stick out on each side.
LINES_AN_OUTLIER = 10


@dataclass(frozen=True)
class Table:
    """Each array has a value for each of its tokens."""

    tokens: Integers
    """Their numbers among the page's."""
    rows: Integers
    columns: Integers


def find_tables(tokens: Tokens) -> list[Table]:
    """From the top down, and along the writing."""
    return [table for block in _blocks(tokens) for table in _tables_in(tokens, block)]


def _blocks(tokens: Tokens) -> Iterator[Integers]:
    """The numbers of the tokens between each two paragraphs of running text."""
    starts = np.flatnonzero(run_starts(tokens["line"]))
    if len(starts) < FEWEST_ROWS:
        return
    counts = run_lengths(starts, len(tokens))
    left, right = tokens["left"][starts], tokens["right"][starts + counts - 1]
    outliers = len(starts) // LINES_AN_OUTLIER
    is_running = right - left > FULL_WIDTH * (np.sort(right)[-1 - outliers] - np.sort(left)[outliers])
    is_running &= np.add.reduceat(cohesion(tokens) < BREAK, starts, dtype=np.int64) == 1  # Its end is its only break.
    is_running &= np.add.reduceat(is_name_or_number(tokens), starts, dtype=np.int64) < PROSE_NAMES * counts
    y = np.add.reduceat(tokens["y"], starts) / counts
    order, window = np.argsort(y), np.ones(PARAGRAPH)
    steps = np.diff(y[order], prepend=-np.inf, append=np.inf)
    is_running = is_running[order] & (np.minimum(steps[:-1], steps[1:]) > LEVEL)  # No amount stands beside it.
    # A morphological opening.
    in_paragraph = np.convolve(np.convolve(is_running, window, "valid") == PARAGRAPH, window) > 0
    blocks = np.empty(len(starts), np.int64)
    blocks[order] = np.where(in_paragraph, 0, 1 + in_paragraph.cumsum())
    for block in np.flatnonzero(np.bincount(blocks)[1:] >= FEWEST_ROWS) + 1:
        yield np.flatnonzero((blocks == block).repeat(counts))


def _tables_in(page: Tokens, own: Integers, may_be_several: bool = True) -> Iterator[Table]:
    """Those among some of the page's tokens, which are given by their numbers."""
    legible = is_legible(page[own])
    if legible.sum() < 2 * FEWEST_ROWS:
        return
    tokens = upright(page[own], legible)
    if not len(between := separators(profile := profile_of(tokens[legible]))):
        return
    if may_be_several and len(cuts := gutters(tokens[legible], profile, between)):
        parts = cuts.searchsorted(middles(tokens))
        for part in range(len(cuts) + 1):
            yield from _tables_in(page, own[parts == part], may_be_several=False)
        return
    fragments = Fragments.of(tokens, between)
    rows = rows_of(fragments)
    for edge in (0, len(between)):
        if _flows_past(fragments, rows, edge):
            yield from _tables_in(page, own[fragments.column[fragments.of_token] != edge], may_be_several)
            return
    # Titles and footers have no two cells, so the table reaches from the first row that has to the last.
    cells, starts_cell = np.zeros((rows.max() + 1, len(between) + 1), bool), fragments.is_apart & fragments.is_legible
    cells[rows[starts_cell], fragments.column[starts_cell]] = True
    if len(proper := np.flatnonzero(cells.sum(axis=1) > 1)) < FEWEST_ROWS:
        return
    inside = (proper[0] <= rows) & (rows <= proper[-1])
    if _is_table(fragments, inside, cells[proper]):
        kept = fragments.of_token[inside[fragments.of_token]]
        yield Table(own[inside[fragments.of_token]], rows[kept] - proper[0], fragments.column[kept])


def _flows_past(fragments: Fragments, rows: Integers, column: int) -> bool:
    """Whether a column is a text of its own, as on a facing page: where rows start, it is in mid-sentence."""
    own = np.flatnonzero(fragments.column == column)
    firsts = own[run_starts(rows[own])]
    goes_on = fragments.is_wrapped[firsts] & ~fragments.is_capital[firsts] & ~fragments.is_number[firsts]
    return len(firsts) >= FEWEST_PLAIN_ROWS and bool(goes_on.mean() > FLOWING)


def _is_table(fragments: Fragments, inside: Flags, cells: Flags) -> bool:
    """Whether enough columns hold cells, rather than prose and notes in its margin. `cells` is (row, column)."""
    usual = np.flatnonzero(cells.sum(axis=0) >= max(FEWEST_ROWS, len(cells) / 2))
    kinds = Counter(_kind(fragments, inside & (fragments.column == column)) for column in usual)
    short, long = kinds["numbers"] + kinds["names"] + kinds["words"], kinds["entries"] + kinds["prose"]
    if not kinds["numbers"] and not kinds["names"] and not kinds["entries"]:
        return False
    if short >= 3 or (short == 2 and long and kinds["numbers"]):
        return True
    if len(cells) < FEWEST_PLAIN_ROWS:
        return False
    # A text with numbered paragraphs, or with a list of names beside it, is no table.
    is_plain = bool(np.bincount(fragments.column[inside]).max() < PLAIN_HEIGHT * len(cells))
    if kinds["numbers"]:
        return short == 2 or (long == 1 and (is_plain or not kinds["prose"]))
    return is_plain and short > 0 and short + long == 2 and not kinds["prose"]


def _kind(fragments: Fragments, own: Flags) -> Literal["numbers", "names", "words", "entries", "prose", "noise"]:
    """What a column holds. Names are short words, and entries long lines, that start with a capital."""
    letters, has_capitals = np.median(fragments.letters[own]), fragments.is_capital[own].mean() > MOSTLY_CAPITALS
    if letters > SHORT_CELL and fragments.is_name[own].mean() < NAMES:
        return "entries" if has_capitals else "prose"
    if np.median(fragments.confidence[own]) < READABLE:
        return "noise"
    if fragments.is_number[own].mean() >= NUMBERS:
        return "numbers"
    return "noise" if letters <= INITIAL else "names" if has_capitals else "words"
