"""The candidate stage: which lines of a large index are worth the exact scorer's time."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import GAP
from inkgrep.recognition.inlined import cost_of, is_first
from inkgrep.recognition.selection import Selection
from inkgrep.search.batches import Batch, whole_pages
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.text.trigrams import trigrams_of
from inkgrep.store.inverted_index import InvertedIndex
from inkgrep.store.inverting import binary_hash
from inkgrep.store.shard import Shard
from inkgrep.system.threads import parallel_map

Candidates: TypeAlias = Integers
"""Each is twice a line id, plus 1 if the next line is to be read with it."""

# The first round has this many lines, and each further one GROWTH times as many.
FIRST_ROUND, GROWTH = 500, 2
# Few enough that even a first round keeps all cores busy.
LINES_A_BATCH = 200
# A faint trigram counts for this share of a sure one.
FAINT_SHARE = 0.6
# A line that has less than this share of the best line's merit is no candidate.
LEAST_SHARE = 0.1
# A line is read with the next one if a word may run on at less than this cost.
HYPHEN_COST = 3.5
# The words that are looked at for each place that a search by picture is to weigh.
WORDS_A_PLACE = 6


def _inverted(shard: Shard) -> dict[int, InvertedIndex]:
    return {n: s.inverted_index for n, s in enumerate(shard.segments) if s.inverted_index and shard.live[n].any()}


def uninverted(shard: Shard) -> list[Batch]:
    """The pages that have no signposts, and so are always scanned whole."""
    inverted = _inverted(shard)
    return [batch for n in range(len(shard.arrays)) if n not in inverted for batch in whole_pages(shard, n)]


def text_rounds(shard: Shard, automaton: Automaton) -> Iterator[Candidates] | None:
    """The signposted lines that may hold a match, in rounds of falling promise. None if all may."""
    inverted = _inverted(shard)
    grams = trigrams_of(automaton) if inverted else None
    return _rounds(shard, inverted, automaton, grams) if grams else None


def _rounds(
    shard: Shard, inverted: dict[int, InvertedIndex], automaton: Automaton, grams: dict[int, float]
) -> Iterator[Candidates]:
    keys = np.array(list(grams))
    holders = sum(posts.first_postings[2 * keys + 2] - posts.first_postings[2 * keys] for posts in inverted.values())
    lines = sum(len(shard.arrays[segment].lines) for segment in inverted)
    # Rare trigrams tell more; but between the branches of a pattern, that would favour the rarer word.
    rarity = np.log1p(lines / (holders + 1.0)) ** (automaton.is_chain)
    weights = (rarity * list(grams.values())).astype(np.float32)
    is_phrase = bool(np.isfinite(automaton.weights[:, GAP]).sum() > 2 - automaton.open_start - automaton.open_end)

    def merits(segment: int) -> tuple[Integers, Floats]:
        arrays, posts = shard.arrays[segment], inverted[segment]
        return _merits(
            *(posts.first_postings, posts.postings, keys, weights, is_phrase),
            *(arrays.posteriors, arrays.first_entries, arrays.first_lines, shard.live[segment]),
        )

    codes, values = zip(*parallel_map(merits, list(inverted)), strict=True)
    merit = np.concatenate(values)
    owners = np.concatenate(
        [2 * shard.line_ids(segment, code // 2) + code % 2 for segment, code in zip(inverted, codes, strict=True)]
    )
    kept, size = merit >= LEAST_SHARE * merit.max(initial=0), FIRST_ROUND
    merit, owners = merit[kept], owners[kept]
    while len(merit):
        best = np.argpartition(-merit, min(size, len(merit) - 1))[:size]
        yield owners[best]
        merit, owners, size = np.delete(merit, best), np.delete(owners, best), size * GROWTH


def similar_words(shard: Shard, selection: Selection, places: int) -> Candidates:
    """The lines whose words have the signatures most like that of a selected word."""
    inverted = _inverted(shard)
    if not inverted:
        return np.empty(0, np.int64)
    start = selection.page.first_frames[selection.line]
    first, last = selection.marks[0], selection.marks[-1]
    wanted, count = binary_hash(selection.page.embeddings[start + first : start + last + 1]), WORDS_A_PLACE * places

    def nearest(segment: int) -> Integers:
        posts = inverted[segment]
        return _distances(
            posts.hashes, posts.first_words, wanted, shard.arrays[segment].first_lines, shard.live[segment]
        )

    distances = parallel_map(nearest, list(inverted))
    nearer = np.sum([np.bincount(own, minlength=256) for own in distances], axis=0).cumsum()
    farthest = min(int(nearer.searchsorted(count)), 128)
    owners = [
        2 * shard.line_ids(n, np.flatnonzero(own <= farthest)) for n, own in zip(inverted, distances, strict=True)
    ]
    return np.concatenate(owners)


def batches_of(shard: Shard, owners: Candidates) -> list[Batch]:
    ids, runs_on = np.divmod(np.unique(owners), 2)
    segments, lines = shard.locate_lines(ids)
    runs = np.column_stack([lines, lines + 1 + runs_on])
    numbers, starts = np.unique(segments, return_index=True)
    return [
        Batch(shard.arrays[number], shard, number, own[k : k + LINES_A_BATCH])
        for number, own in zip(numbers.tolist(), np.split(runs, starts[1:]), strict=False)
        for k in range(0, len(own), LINES_A_BATCH)
    ]


@kernel
def _merits(
    first_postings: NDArray[np.uint32],
    postings: NDArray[np.uint16],
    keys: Integers,
    weights: Floats,
    is_phrase: bool,
    posteriors: NDArray[np.uint16],
    first_entries: Integers,
    first_lines: Integers,
    live: NDArray[np.bool_],
) -> tuple[Integers, Floats]:
    """The lines that hold some of the trigrams, coded like candidates, and the sum of their weights."""
    sums = np.zeros(first_lines[-1] + 1, np.float32)
    for k in range(len(keys)):
        for part in range(2):
            weight = weights[k] * np.float32(FAINT_SHARE if part else 1)
            for posting in range(first_postings[2 * keys[k] + part], first_postings[2 * keys[k] + part + 1]):
                sums[postings[posting]] += weight
    codes, merits, count, least = (
        np.empty(len(sums), np.int64),
        np.empty(len(sums), np.float32),
        0,
        LEAST_SHARE * sums.max() / 2,
    )
    for page in np.flatnonzero(live):
        for line in range(first_lines[page], first_lines[page + 1]):
            if sums[line] > least:
                runs_on = line + 1 < first_lines[page + 1] and sums[line + 1] > 0
                if runs_on and not is_phrase:
                    closing = posteriors[first_entries[line + 1] - 1]  # The blank that bridges the line's end.
                    runs_on = not is_first(closing) and cost_of(closing) < HYPHEN_COST
                codes[count], merits[count] = (
                    2 * line + runs_on,
                    sums[line] + runs_on * sums[line + 1] * np.float32(0.7),
                )
                count += 1
    return codes[:count], merits[:count]


@kernel
def _distances(
    hashes: NDArray[np.uint64],
    first_words: NDArray[np.uint32],
    wanted: NDArray[np.uint64],
    first_lines: Integers,
    live: NDArray[np.bool_],
) -> NDArray[np.uint8]:
    """For each line, the fewest bits in which one of its words differs from `wanted`; 255 if it has none."""
    words, flat = np.empty(len(hashes), np.uint8), hashes.ravel()
    high, low = wanted
    for word in range(len(words)):
        words[word] = _bits(flat[2 * word] ^ high) + _bits(flat[2 * word + 1] ^ low)
    lines = np.full(first_lines[-1], 255, np.uint8)
    for page in np.flatnonzero(live):
        for line in range(first_lines[page], first_lines[page + 1]):
            for word in range(first_words[line], first_words[line + 1]):
                lines[line] = min(lines[line], words[word])
    return lines


@kernel
def _bits(x: np.uint64) -> np.uint64:
    """The compiler knows this way of counting set bits, and makes one instruction of it."""
    x -= x >> np.uint64(1) & np.uint64(0x5555555555555555)
    x = (x & np.uint64(0x3333333333333333)) + (x >> np.uint64(2) & np.uint64(0x3333333333333333))
    return (x + (x >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)) * np.uint64(0x0101010101010101) >> np.uint64(56)
