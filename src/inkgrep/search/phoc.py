"""Subword spotting with sliding PHOC windows, after Davis et al."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from inkgrep.arrays import Floats, Integers
from inkgrep.errors import QueryError
from inkgrep.lines.line import FRAMES_A_CODE
from inkgrep.model import Model
from inkgrep.reading.phoc import BY_EXAMPLE, BY_STRING, LEAST_RATE, phoc_of_letters, regions
from inkgrep.reading.readings import CODE_SCALE
from inkgrep.search.calibration import Evidence, features
from inkgrep.search.selection import Selection
from inkgrep.search.spots import distinct, make_spots
from inkgrep.search.sweep import Batch, Progress, everything, sweep
from inkgrep.search.warping import LIKENESS, as_likenesses, planes, project
from inkgrep.search.words import letter_number, plain
from inkgrep.store.snapshot import Snapshot

# A window moves on by this share of its width, and by a frame at least.
STRIDE = 1 / 8
# A window is scored only if it holds this share of the query's letters, wherever in it they are.
LEAST_SHARE = 0.6


def string_evidence(snapshot: Snapshot, text: str, on_progress: Progress | None = None) -> Evidence:
    """Levels 1 to 3, compared by cross-entropy. A word's end is one more letter: the gap."""
    words = plain(text)
    inner, open_start, open_end = words.strip("*"), words[0] == "*", words[-1] == "*"
    if not inner or "*" in inner or "?" in inner:
        raise QueryError("--method phoc takes plain letters, with * only at the ends")
    gram = " " * (not open_start) + inner + " " * (not open_end)
    letters = [letter_number(letter, snapshot.alphabet) for letter in gram]
    widths = letter_widths(snapshot.model, gram)
    wanted = phoc_of_letters(letters, widths, BY_STRING, len(snapshot.alphabet.letters))
    found = _windows(snapshot, wanted, BY_STRING, float(widths.sum()), False, on_progress)
    # The spot is the letters alone, from the middle of the first to the middle of the last.
    middles = (widths.cumsum() - widths / 2) / widths.sum()
    frames = found["last"] + 1 - found["first"]
    first, last = (
        found["first"] + (frames * middles[k]).astype(int) for k in (int(not open_start), -1 - (not open_end))
    )
    cost = -found["likeness"] / len(gram)
    return Evidence(
        "phoc string",
        make_spots(first, last, 1, open_start, open_end),
        features(cost, 1 / len(gram), cost / len(gram)),
    )


def example_likenesses(
    snapshot: Snapshot, selection: Selection, on_progress: Progress | None = None
) -> NDArray[Any]:
    """Levels 2 to 5, compared by cosine, in windows as wide as the selection."""
    start = int(selection.page.first_frames[selection.line]) // FRAMES_A_CODE
    codes = selection.page.codes[start : start + len(selection.transcript) // FRAMES_A_CODE]
    head = _head(snapshot.model)
    sums, width = _prefix_sums(codes, head, np.arange(len(head))), selection.last + 1 - selection.first
    wanted = np.empty((len(regions(BY_EXAMPLE)), sums.shape[1]), np.float32)
    _pool(sums, selection.first, width, regions(BY_EXAMPLE), wanted)
    return _windows(snapshot, 1 - np.exp(-wanted), BY_EXAMPLE, float(width), True, on_progress)


def letter_widths(model: Model, gram: str) -> Floats:
    """In frames. Together they make the best window for `gram`, which strips scale to each hand."""
    known = model.facts["widths"]
    widths = np.array([known.get(letter, known["n"]) for letter in gram], np.float32)
    return widths * np.float32(known.get(gram, widths.sum()) / widths.sum())


def _head(model: Model) -> Floats:
    """(letter, dimension + 1): the weights for stored codes, and the bias."""
    head = np.array(model.facts["phoc"], np.float32)
    head[:, :-1] /= CODE_SCALE
    return head


def _windows(
    snapshot: Snapshot,
    wanted: Floats,
    levels: Sequence[int],
    width: float,
    cosine: bool,
    on_progress: Progress | None,
) -> NDArray[Any]:
    head, columns = _head(snapshot.model), np.arange(wanted.shape[1])
    if cosine:
        wanted = wanted / np.float32(np.linalg.norm(wanted) + 1e-6)
    else:
        # Cross-entropy treats all the letters that the string lacks alike, so they share a column.
        _, kept, columns = np.unique(columns * wanted.any(axis=0), return_index=True, return_inverse=True)
        wanted = np.ascontiguousarray(wanted[:, kept])

    def scan(batch: Batch) -> NDArray[Any]:
        readings = batch.readings
        found = _slide(
            readings.codes,
            readings.first_frames,
            batch.runs,
            head,
            columns,
            wanted,
            regions(levels),
            width,
            cosine,
        )
        found = found[distinct(found["first"], found["last"], found["likeness"])]
        found["first"], found["last"] = batch.addresses(found["first"]), batch.addresses(found["last"])
        return found  # type: ignore[no-any-return]

    return np.concatenate([np.empty(0, LIKENESS), *sweep(scan, everything(snapshot), on_progress)])


@njit(cache=True, nogil=True, fastmath=True)
def _prefix_sums(codes: NDArray[np.int8], head: Floats, columns: Integers) -> Floats:
    """(code + 2, column): the rates of each column's letters summed up to each code, and once more."""
    turned, own = planes(codes), np.empty(len(codes), np.float32)
    rates = np.zeros((columns.max() + 1, len(codes)), np.float32)
    for letter in range(len(head)):
        project(turned, head[letter, :-1], own)
        row, bias = rates[columns[letter]], head[letter, -1]
        for t in range(len(codes)):
            row[t] += max(own[t] + bias, np.float32(0))
    sums = np.zeros((len(codes) + 2, len(rates)), np.float32)
    for t in range(len(codes)):
        for column in range(len(rates)):
            sums[t + 1, column] = sums[t, column] + rates[column, t]
    sums[-1] = sums[-2]
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _pool(sums: Floats, first: int, width: float, parts: Floats, rates: Floats) -> None:
    """Each column's rate in each region of a window: a few additions, however wide it is."""
    for region in range(len(parts)):
        start, end = (
            (first + parts[region, 0] * width) / FRAMES_A_CODE,
            (first + parts[region, 1] * width) / FRAMES_A_CODE,
        )
        a, b = np.uint64(start), np.uint64(end)
        before, after, one = np.float32(start - a), np.float32(end - b), np.uint64(1)
        for k in range(rates.shape[1]):
            low = sums[a, k] + before * (sums[a + one, k] - sums[a, k])
            rates[region, k] = max(sums[b, k] + after * (sums[b + one, k] - sums[b, k]) - low, np.float32(0))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cosine(rates: Floats, wanted: Floats) -> float:
    dot = norm = np.float32(0)
    for k in range(len(rates)):
        # 1 - exp(-rate) to within 0.03, in a form that the vector units can do.
        attribute = np.float32(1) - np.float32(1) / (
            np.float32(1) + rates[k] * (np.float32(1) + np.float32(0.8) * rates[k])
        )
        dot, norm = dot + attribute * wanted[k], norm + attribute * attribute
    return float(dot / np.sqrt(norm + 1e-6))


@njit(cache=True, nogil=True, fastmath=True)
def _cross_entropy(rates: Floats, wanted: Floats) -> float:
    absent, present = 0.0, 1.0
    for k in range(len(rates)):
        if wanted[k]:
            present *= 1 - np.exp(-rates[k] - np.float32(LEAST_RATE))
        else:
            absent += rates[k]
    return float(absent - np.log(present + 1e-300))


@njit(cache=True, nogil=True, fastmath=True)
def _slide(
    codes: NDArray[np.int8],
    first_frames: Integers,
    runs: Integers,
    head: Floats,
    columns: Integers,
    wanted: Floats,
    parts: Floats,
    width: float,
    cosine: bool,
) -> NDArray[Any]:
    shares = np.array([wanted[:, column].max() for column in range(wanted.shape[1])])
    telling = np.flatnonzero(shares > 0.3 * shares.max())
    least = LEAST_SHARE * shares[telling].sum()
    rates = np.empty_like(wanted)
    flat_rates, flat_wanted = rates.ravel(), wanted.ravel()
    found = []
    for first_line, end_line in runs:
        offset = first_frames[first_line]
        sums = _prefix_sums(
            codes[offset // FRAMES_A_CODE : first_frames[end_line] // FRAMES_A_CODE], head, columns
        )
        for line in range(first_line, end_line):
            begin, stop = first_frames[line] - offset, first_frames[line + 1] - offset
            for first in range(begin, int(stop - width) + 1, max(1, int(STRIDE * width))):
                start, end, held = first // FRAMES_A_CODE, int(first + width + 1) // FRAMES_A_CODE, 0.0
                for k in range(len(telling)):
                    held += shares[telling[k]] * min(sums[end, telling[k]] - sums[start, telling[k]], 1.0)
                if held > least:
                    _pool(sums, first, width, parts, rates)
                    likeness = (
                        _cosine(flat_rates, flat_wanted)
                        if cosine
                        else -_cross_entropy(flat_rates, flat_wanted)
                    )
                    found.append((offset + first, offset + first + round(width) - 1, likeness))
    return as_likenesses(found)
