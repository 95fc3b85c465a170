"""The candidate stage of a search by picture: which lines of a large index are worth the time warping.

It takes a fixed share of the lines, so the share of hits that it keeps does not fall as the index grows.
"""

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.search.batches import Batch, Runs, batches_of, everything, joined, singly
from inkgrep.search.image.templates import Template
from inkgrep.search.text.lookup import indexed_lines, inverted_segments, look_up, unindexed_pages
from inkgrep.search.text.trigrams import TrigramLattice
from inkgrep.store.inverting import binary_hash
from inkgrep.store.shard import Shard
from inkgrep.system.threads import parallel_map

# Up to this many lines, about 2,000 pages, every frame is compared.
SCANNED_LINES = 70_000
# Beyond that, each place of the shortlist adds this share of the lines by their words' binary hashes, and as many again
# by their trigrams: 5% for 500 places. `python -m benchmarks SHARED candidates` measures what this loses.
SHARE_A_PLACE = 1e-4
# From this share on, a scan is about as quick.
LARGEST_SHARE = 1 / 3
# Hashes and trigrams say too little of an example with fewer frames, which is two letters, or a lower confidence.
FEWEST_FRAMES, LEAST_CONFIDENCE = 8, 0.6
# The trigrams are those of the example's letters within this many nats of its best path.
LATTICE_BUDGET = 5.0
# The Hamming distance of a line without words, which is more than any hash has bits.
NO_WORD = 255


def candidate_batches(shard: Shard, template: Template, places: int) -> list[Batch]:
    """The lines to scan for a shortlist of so many `places`."""
    lines = indexed_lines(shard)
    share = SHARE_A_PLACE * places
    is_distinctive = len(template.embeddings) >= FEWEST_FRAMES and template.confidence >= LEAST_CONFIDENCE
    # Only whole words are hashed.
    if lines <= SCANNED_LINES or share >= LARGEST_SHARE or not (is_distinctive and template.selection.is_whole):
        return everything(shard)
    count = round(max(share * lines, LARGEST_SHARE * SCANNED_LINES))
    runs = [unindexed_pages(shard), _nearest_hashes(shard, template, count)]
    if lattice := TrigramLattice.of(template.automaton(shard.alphabet), LATTICE_BUDGET):
        runs.append(singly(look_up(shard, lattice, 0, np.inf).runs[:count, 0]))
    return batches_of(shard, joined(runs))


def _nearest_hashes(shard: Shard, template: Template, count: int) -> Runs:
    """The `count` lines with the words whose binary hashes are nearest to the example's, and any that tie."""
    inverted, selection = inverted_segments(shard), template.selection
    start = selection.page.first_frames[selection.line]
    wanted = binary_hash(selection.page.embeddings[start + selection.marks[0] : start + selection.marks[-1] + 1])

    def distances_in(segment: int) -> Bytes:
        index, first_lines = inverted[segment], shard.arrays[segment].first_lines
        return _hamming_distances(index.hashes, index.first_words, wanted, first_lines, shard.live[segment])

    distances = dict(zip(inverted, parallel_map(distances_in, list(inverted)), strict=True))
    # A counting sort finds the distance of the last line that is taken.
    nearer = np.sum([np.bincount(own, minlength=NO_WORD + 1) for own in distances.values()], axis=0).cumsum()
    farthest = min(int(nearer.searchsorted(count)), NO_WORD - 1)
    return joined(singly(shard.line_ids(n, np.flatnonzero(own <= farthest))) for n, own in distances.items())


@kernel
def _hamming_distances(
    hashes: NDArray[np.uint64],
    first_words: NDArray[np.uint32],
    wanted: NDArray[np.uint64],
    first_lines: Integers,
    live: NDArray[np.bool_],
) -> NDArray[np.uint8]:
    """For each line, the fewest bits in which one of its words differs from `wanted`; NO_WORD if it has none."""
    words, flat = np.empty(len(hashes), np.uint8), hashes.ravel()
    high, low = wanted
    for word in range(len(words)):
        words[word] = _popcount(flat[2 * word] ^ high) + _popcount(flat[2 * word + 1] ^ low)
    lines = np.full(first_lines[-1], NO_WORD, np.uint8)
    for page in np.flatnonzero(live):
        for line in range(first_lines[page], first_lines[page + 1]):
            for word in range(first_words[line], first_words[line + 1]):
                lines[line] = min(lines[line], words[word])
    return lines


@kernel
def _popcount(x: np.uint64) -> np.uint64:
    """LLVM recognises this idiom, and compiles it to one instruction."""
    x -= x >> np.uint64(1) & np.uint64(0x5555555555555555)
    x = (x & np.uint64(0x3333333333333333)) + (x >> np.uint64(2) & np.uint64(0x3333333333333333))
    return (x + (x >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)) * np.uint64(0x0101010101010101) >> np.uint64(56)
