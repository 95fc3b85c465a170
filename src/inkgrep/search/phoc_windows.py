"""Subword spotting with sliding PHOC windows, after Davis et al."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkgrep.numeric.arrays import Floats, Integers, spans
from inkgrep.numeric.kernels import fastmath_kernel
from inkgrep.recognition.alphabet import BLANK, Alphabet
from inkgrep.recognition.embeddings import unit
from inkgrep.recognition.inlined import cost_of, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.phoc import BY_EXAMPLE, BY_STRING, LEAST_RATE, RATES_A_NAT, PhocHead, phoc_of_letters, regions
from inkgrep.recognition.posteriors import Posteriors
from inkgrep.recognition.selection import Selection
from inkgrep.recognition.transcript import Transcript
from inkgrep.search.batches import Batch, everything
from inkgrep.search.places import PLACE, Places, concatenated, unsuppressed
from inkgrep.store.shard import Shard
from inkgrep.system.threads import Progress, parallel_map

# A window moves on by this share of its width, and by a frame at least.
STRIDE = 1 / 8
# A window is scored only if it holds this share of the query's letters, wherever in it they are.
LEAST_SHARE = 0.65
# The rate from which a letter counts as held. A picture has many likely letters, so it asks for more.
FAINT_IN_STRINGS, FAINT_IN_PICTURES = 0.002, 0.1
# A letter is one of the query's if it is at least this strong beside the strongest. That matters only for pictures.
LEAST_STRENGTH = 0.3


class _Query(NamedTuple):
    """All that the kernel needs to know of it. A column is a letter, or several that count alike."""

    phoc: Floats
    """(region, column)."""
    regions: Floats
    width: float
    """In frames."""
    column_of: Integers
    """For each symbol."""
    is_picture: bool
    """Windows are compared with a picture by cosine, and with a string by cross-entropy."""


def windows_of_string(shard: Shard, letters: Sequence[int], widths: Floats, on_progress: Progress | None) -> Places:
    """The best windows for some letters with their widths in frames. A similarity is a negative cross-entropy."""
    phoc = phoc_of_letters(letters, widths, BY_STRING, len(shard.alphabet.letters))
    # Cross-entropy treats all the letters that the string lacks alike, so they share the column after the blank's.
    own, columns = np.unique(letters), np.full(len(shard.alphabet.letters), BLANK + 1, np.int32)
    columns[BLANK], columns[own] = BLANK, BLANK + 2 + np.arange(len(own))
    phoc = np.ascontiguousarray(np.pad(phoc[:, own], ((0, 0), (BLANK + 2, 0))))
    query = _Query(phoc, regions(BY_STRING), float(widths.sum()), columns[shard.alphabet.letter_of], False)
    return _best_windows(shard, query, on_progress)


def windows_of_picture(shard: Shard, selection: Selection, on_progress: Progress | None) -> Places:
    """The best windows that are as wide as `selection`. A similarity is a cosine."""
    sums, parts = line_sums(selection.transcript, shard.alphabet, _head(shard)), regions(BY_EXAMPLE)
    width, rates = float(selection.last + 1 - selection.first), np.empty((len(parts), sums.shape[1]), np.float32)
    pool(sums, selection.first, width, parts, rates)
    phoc = unit(1 - np.exp(-rates.ravel())).reshape(rates.shape)
    return _best_windows(shard, _Query(phoc, parts, width, shard.alphabet.letter_of, True), on_progress)


def line_sums(line: Transcript, alphabet: Alphabet, head: PhocHead) -> Floats:
    """(frame + 2, letter): the prefix sums of one line's rates."""
    columns = len(alphabet.letters)
    return _prefix_sums(line.posteriors, len(line), alphabet.letter_of, columns, head.rates(), head.gaussian())


def _head(shard: Shard) -> PhocHead:
    return PhocHead(**shard.model.config["phoc"])


def _best_windows(shard: Shard, query: _Query, on_progress: Progress | None) -> Places:
    head, strengths = _head(shard), query.phoc.max(axis=0)
    wanted = np.flatnonzero(strengths > LEAST_STRENGTH * strengths.max())
    constants = query, wanted, strengths[wanted] / strengths[wanted].sum(), head.rates(), head.gaussian()

    def scan(batch: Batch) -> Places:
        arrays, lines = batch.arrays, spans(batch.runs[:, 0], batch.runs[:, 1] - batch.runs[:, 0])
        found = np.empty(arrays.lines["frames"][lines].sum() + len(lines), PLACE)
        count = _slide(arrays.posteriors, arrays.first_entries, arrays.first_frames, lines, *constants, found)
        return batch.placed(unsuppressed(found[:count]))

    return concatenated(*parallel_map(scan, everything(shard), on_progress))


@fastmath_kernel
def _prefix_sums(
    posteriors: Posteriors, frames: int, column_of: Integers, columns: int, rates: Floats, gaussian: Floats
) -> Floats:
    """(frame + 2, column): the sum of each column's rates before each frame. The last row repeats the total."""
    reach = len(gaussian) // 2
    padded = np.zeros((frames + 2 + 2 * reach, columns), np.float32)
    frame, best = 0, 0.0
    for entry in posteriors:
        if is_first(entry):
            frame, best = frame + 1, neg_log_prob_of(entry)
        rate, column = rates[int(RATES_A_NAT * (best + cost_of(entry)) + 0.5)], column_of[symbol_of(entry)]
        if column != BLANK:
            for k in range(len(gaussian)):
                padded[frame + k, column] += rate * gaussian[k]
    sums = padded[reach : reach + frames + 2]
    # A cumulative sum down the columns, as one flat loop.
    flat = sums.ravel()
    later = flat[columns:]
    for k in range(len(later)):
        later[k] += flat[k]
    return sums


@fastmath_kernel
def pool(sums: Floats, first: int, width: float, parts: Floats, rates: Floats) -> None:
    """Fill `rates`, (region, column), for a window. The prefix sums are interpolated where a region splits a frame."""
    for region in range(len(parts)):
        start, end = (first + parts[region, 0] * width, first + parts[region, 1] * width)
        a, b = np.uint64(start), np.uint64(end)
        before, after, one = np.float32(start - a), np.float32(end - b), np.uint64(1)
        for k in range(rates.shape[1]):
            low = sums[a, k] + before * (sums[a + one, k] - sums[a, k])
            rates[region, k] = max(sums[b, k] + after * (sums[b + one, k] - sums[b, k]) - low, np.float32(0))


@fastmath_kernel
def _cosine(rates: Floats, wanted: Floats) -> float:
    """Between the PHOC of some `rates` and a `wanted` one of length 1."""
    dot, norm, one = np.float32(0), np.float32(0), np.float32(1)
    for k in range(len(rates)):
        # A rational approximation of 1 - exp(-rate), to within 0.03. Unlike exp, it is vectorised.
        attribute = one - one / (one + rates[k] * (one + np.float32(0.8) * rates[k]))
        dot, norm = dot + attribute * wanted[k], norm + attribute * attribute
    return float(dot / np.sqrt(norm + 1e-6))


@fastmath_kernel
def _cross_entropy(rates: Floats, wanted: Floats) -> float:
    """Of the PHOC of some `rates`, against a `wanted` one of zeros and ones."""
    absent, present = 0.0, 1.0
    for k in range(len(rates)):
        if wanted[k]:
            present *= 1 - np.exp(-rates[k] - np.float32(LEAST_RATE))
        else:
            absent += rates[k]
    return float(absent - np.log(present + 1e-300))


@fastmath_kernel
def _slide(
    posteriors: Posteriors,
    first_entries: Integers,
    first_frames: Integers,
    lines: Integers,
    query: _Query,
    wanted: Integers,
    shares: Floats,
    head_rates: Floats,
    gaussian: Floats,
    found: Places,
) -> int:
    """Fill `found` with the windows that hold enough of the `wanted` columns by their `shares`, and count them."""
    phoc, parts, width, column_of, is_picture = query
    faintest = FAINT_IN_PICTURES if is_picture else FAINT_IN_STRINGS
    rates = np.empty_like(phoc)
    flat_rates, flat_phoc, count = rates.ravel(), phoc.ravel(), 0
    for line in lines:
        offset, frames = first_frames[line], first_frames[line + 1] - first_frames[line]
        own = posteriors[first_entries[line] : first_entries[line + 1]]
        sums = _prefix_sums(own, frames, column_of, phoc.shape[1], head_rates, gaussian)
        for first in range(0, int(frames - width) + 1, max(1, int(STRIDE * width))):
            end, held = int(first + width + 1), 0.0
            for k in range(len(wanted)):
                held += shares[k] * (sums[end, wanted[k]] - sums[first, wanted[k]] > faintest)
            if held > LEAST_SHARE:
                pool(sums, first, width, parts, rates)
                place, count = found[count], count + 1
                place.first, place.last = offset + first, offset + first + round(width) - 1
                if is_picture:
                    place.similarity = _cosine(flat_rates, flat_phoc)
                else:
                    place.similarity = -_cross_entropy(flat_rates, flat_phoc)
    return count
