"""Subword spotting with sliding PHOC windows, after Davis et al."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import fastmath_kernel
from inkgrep.recognition.alphabet import BLANK, Alphabet
from inkgrep.recognition.inlined import cost_of, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.phoc import LEAST_RATE, RATES_A_NAT, PhocHead, regions
from inkgrep.recognition.posteriors import Posteriors
from inkgrep.recognition.transcript import Transcript
from inkgrep.search.batches import Batch, everything
from inkgrep.search.matches import SIMILARITY, as_similarities, distinct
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


def line_sums(line: Transcript, alphabet: Alphabet, head: PhocHead) -> Floats:
    """(frame + 2, letter): the prefix sums of one line's rates."""
    return _prefix_sums(
        line.posteriors, len(line), alphabet.letter_of, len(alphabet.letters), head.rates(), head.bell()
    )


def slide_windows(
    shard: Shard, wanted: Floats, levels: Sequence[int], width: float, cosine: bool, on_progress: Progress | None
) -> NDArray[Any]:
    """The best windows, as SIMILARITY records: by cosine with the PHOC `wanted`, or else by negative cross-entropy."""
    head, column_of = PhocHead(**shard.model.config["phoc"]), shard.alphabet.letter_of
    if cosine:
        wanted = wanted / np.float32(np.linalg.norm(wanted) + 1e-6)
    else:
        # Cross-entropy treats all the letters that the string lacks alike, so they share a column.
        own = np.flatnonzero(wanted.any(axis=0))
        columns = np.where(wanted.any(axis=0), wanted.any(axis=0).cumsum() + 1, np.arange(wanted.shape[1]) != BLANK)
        column_of, wanted = (columns[column_of].astype(np.int32), np.pad(wanted[:, own], ((0, 0), (2, 0))).copy())

    def scan(batch: Batch) -> NDArray[Any]:
        arrays = batch.arrays
        found = _slide(
            *(arrays.posteriors, arrays.first_entries, arrays.first_frames, batch.runs, column_of),
            *(head.rates(), head.bell(), wanted, regions(levels), width, cosine),
        )
        return batch.placed(found[distinct(found["first"], found["last"], found["similarity"])])

    return np.concatenate([np.empty(0, SIMILARITY), *parallel_map(scan, everything(shard), on_progress)])


@fastmath_kernel
def _prefix_sums(
    posteriors: Posteriors, frames: int, column_of: Integers, columns: int, rates: Floats, bell: Floats
) -> Floats:
    """(frame + 2, column): the rates of each column's letters summed up to each frame, and once more."""
    reach = len(bell) // 2
    padded = np.zeros((frames + 2 + 2 * reach, columns), np.float32)
    frame, best = 0, 0.0
    for entry in posteriors:
        if is_first(entry):
            frame, best = frame + 1, neg_log_prob_of(entry)
        rate, column = rates[int(RATES_A_NAT * (best + cost_of(entry)) + 0.5)], column_of[symbol_of(entry)]
        if column != BLANK:
            for k in range(len(bell)):
                padded[frame + k, column] += rate * bell[k]
    sums = padded[reach : reach + frames + 2]
    flat = sums.ravel()
    later = flat[columns:]
    for k in range(len(later)):
        later[k] += flat[k]
    return sums


@fastmath_kernel
def pool(sums: Floats, first: int, width: float, parts: Floats, rates: Floats) -> None:
    """Each column's rate in each region of a window: a few additions, however wide it is."""
    for region in range(len(parts)):
        start, end = (first + parts[region, 0] * width, first + parts[region, 1] * width)
        a, b = np.uint64(start), np.uint64(end)
        before, after, one = np.float32(start - a), np.float32(end - b), np.uint64(1)
        for k in range(rates.shape[1]):
            low = sums[a, k] + before * (sums[a + one, k] - sums[a, k])
            rates[region, k] = max(sums[b, k] + after * (sums[b + one, k] - sums[b, k]) - low, np.float32(0))


@fastmath_kernel
def _cosine(rates: Floats, wanted: Floats) -> float:
    dot = norm = np.float32(0)
    for k in range(len(rates)):
        # 1 - exp(-rate) to within 0.03, in a form that the vector units can do.
        attribute = np.float32(1) - np.float32(1) / (
            np.float32(1) + rates[k] * (np.float32(1) + np.float32(0.8) * rates[k])
        )
        dot, norm = dot + attribute * wanted[k], norm + attribute * attribute
    return float(dot / np.sqrt(norm + 1e-6))


@fastmath_kernel
def _cross_entropy(rates: Floats, wanted: Floats) -> float:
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
    runs: Integers,
    column_of: Integers,
    head: Floats,
    bell: Floats,
    wanted: Floats,
    parts: Floats,
    width: float,
    cosine: bool,
) -> NDArray[Any]:
    shares = np.array([wanted[:, column].max() for column in range(wanted.shape[1])])
    present = np.flatnonzero(shares > LEAST_STRENGTH * shares.max())
    least = LEAST_SHARE * shares[present].sum()
    faintest = FAINT_IN_PICTURES if cosine else FAINT_IN_STRINGS
    rates = np.empty_like(wanted)
    flat_rates, flat_wanted = rates.ravel(), wanted.ravel()
    found = []
    for first_line, end_line in runs:
        for line in range(first_line, end_line):
            offset, frames = first_frames[line], first_frames[line + 1] - first_frames[line]
            sums = _prefix_sums(
                posteriors[first_entries[line] : first_entries[line + 1]],
                frames,
                column_of,
                wanted.shape[1],
                head,
                bell,
            )
            for first in range(0, int(frames - width) + 1, max(1, int(STRIDE * width))):
                end, held = int(first + width + 1), 0.0
                for k in range(len(present)):
                    held += shares[present[k]] * (sums[end, present[k]] - sums[first, present[k]] > faintest)
                if held > least:
                    pool(sums, first, width, parts, rates)
                    similarity = (
                        _cosine(flat_rates, flat_wanted) if cosine else -_cross_entropy(flat_rates, flat_wanted)
                    )
                    found.append((offset + first, offset + first + round(width) - 1, similarity))
    return as_similarities(found)
