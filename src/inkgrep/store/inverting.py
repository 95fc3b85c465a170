"""Building a segment's inverted index from its posteriors and embeddings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgrep.numeric.arrays import Bytes, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.embeddings import MIDDLE
from inkgrep.recognition.inlined import cost_of, is_first, symbol_of
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import Posteriors, best_symbols
from inkgrep.store.inverted_index import TIER_LIMITS, TRIGRAM_KEYS, ZONES, InvertedIndex

# Frames from one letter of a trigram to the next, at most. Gaps in tables are wider, but then start anew.
REACH = 16
# The most letters that are followed up after one. Only a line of noise has as many.
MOST_FOLLOWERS = 256
# Letters are packed as digits of a prime base, and scattered by Knuth's multiplicative hash.
_BASE, _MULTIPLIER, _SHIFT = 263, 2654435761, 13


def invert(arrays: PageArrays, alphabet: Alphabet) -> InvertedIndex:
    lists, lines, hashes, words = [], [], [], []
    kind = np.uint16 if len(arrays.lines) <= 1 << 16 else np.uint32
    for number in range(len(arrays.pages)):
        page = arrays.page(number)
        own_lists, own_lines = _trigrams(page.posteriors, page.first_frames, alphabet.letter_of)
        lists.append(own_lists.astype(np.uint16))
        lines.append((own_lines + arrays.first_lines[number]).astype(kind))
        own_hashes, own_words = _hashes(alphabet.letter_of[best_symbols(page.posteriors)[0]], page.embeddings)
        hashes.append(own_hashes)
        words.append(np.diff(own_words.searchsorted(page.first_frames)))
    keys = np.concatenate(lists)
    return InvertedIndex(
        np.concatenate(hashes),
        np.concatenate([[0], *words]).cumsum().astype(np.uint32),
        np.concatenate([[0], np.bincount(keys, minlength=2 * TRIGRAM_KEYS)]).cumsum().astype(np.uint32),
        np.concatenate(lines)[np.argsort(keys, kind="stable")],
    )


@kernel
def trigram_key(a: Any, b: Any, c: Any) -> Any:
    return ((a * _BASE + b) * _BASE + c) * _MULTIPLIER >> _SHIFT & TRIGRAM_KEYS - 1


@kernel
def _trigrams(posteriors: Posteriors, first_frames: Integers, letter_of: Integers) -> tuple[Integers, Integers]:
    """The postings list (twice the key, plus the tier) and the line of each probable trigram of a page."""
    # A gap is put before the page, as in the Viterbi search. That shift makes a closing gap count for the next line.
    posteriors = np.concatenate((posteriors[-1:], posteriors))
    firsts = np.concatenate(
        (np.zeros(1, np.int64), np.flatnonzero(is_first(posteriors[1:])) + 1, np.full(1, len(posteriors)))
    )
    letters = np.array([letter_of[symbol_of(entry)] for entry in posteriors])
    costs = np.array([cost_of(entry) for entry in posteriors])
    letters[:1], costs[:1] = GAP, 0
    cheapest, lists, lines = np.full(TRIGRAM_KEYS, np.inf), [], []
    seconds, thirds = np.empty((MOST_FOLLOWERS, 3)), np.empty((MOST_FOLLOWERS, 3))
    for line in range(len(first_frames) - 1):
        keys = []
        for frame in range(first_frames[line], first_frames[line + 1]):
            for a in range(firsts[frame], firsts[frame + 1]):
                if letters[a] == BLANK:
                    continue
                for b in range(_followers(firsts, letters, costs, frame, letters[a], costs[a], seconds)):
                    at, second, paid = int(seconds[b, 0]), int(seconds[b, 1]), seconds[b, 2]
                    for c in range(_followers(firsts, letters, costs, at, second, paid, thirds)):
                        key = trigram_key(letters[a], second, int(thirds[c, 1]))
                        if cheapest[key] == np.inf:
                            keys.append(key)
                        cheapest[key] = min(cheapest[key], thirds[c, 2])
        for key in keys:
            lists.append(2 * key + (cheapest[key] > TIER_LIMITS[0]))
            lines.append(line)
            cheapest[key] = np.inf
    return np.array(lists), np.array(lines)


@kernel
def _followers(
    firsts: Integers, letters: Any, costs: Any, frame: int, letter: int, paid: float, out: NDArray[Any]
) -> int:
    """The frame, letter and total cost of each letter that may come next after one. Returns how many."""
    # The two CTC states: the letter is still held, or a blank has followed it. Only then can it come again.
    count, held, ended = 0, paid, np.inf
    for later in range(frame + 1, min(frame + REACH, len(firsts) - 1)):
        still_held = now_ended = np.inf
        for entry in range(firsts[later], firsts[later + 1]):
            other, cost = letters[entry], min(held, ended) + costs[entry]
            if other == BLANK:
                now_ended = cost
                continue
            if other == letter == GAP:  # A run of gaps is one.
                still_held = cost
                continue
            if other == letter:
                still_held, cost = held + costs[entry], ended + costs[entry]
            if cost <= TIER_LIMITS[1] and count < len(out):
                out[count, 0], out[count, 1], out[count, 2] = later, other, cost
                count += 1
        held, ended = still_held, now_ended
        if min(held, ended) > TIER_LIMITS[1]:
            break
    return count


@kernel
def binary_hash(embeddings: Bytes) -> NDArray[np.uint64]:
    """Of a word's packed embeddings, from the frame of its first letter to that of its last."""
    bits, position = np.zeros(2, np.uint64), 0
    for zone in range(ZONES):
        start, end = len(embeddings) * zone // ZONES, -(-len(embeddings) * (zone + 1) // ZONES)
        for byte in range(embeddings.shape[1]):
            for shift in (4, 0):
                total = 0
                for frame in range(start, end):
                    total += embeddings[frame, byte] >> shift & 15
                bits[position // 64 % 2] ^= np.uint64(total > MIDDLE * (end - start)) << np.uint64(position % 64)
                position += 1
    return bits


@kernel
def _hashes(letters: Integers, embeddings: Bytes) -> tuple[NDArray[np.uint64], Integers]:
    """The binary hash and the first frame of each word, given each frame's best letter."""
    gaps = (letters == GAP).sum()
    hashes, starts = np.empty((gaps, 2), np.uint64), np.empty(gaps, np.int64)
    count, first, last = 0, -1, -1
    for frame in range(len(letters)):
        if letters[frame] > GAP:
            first, last = frame if first < 0 else first, frame
        elif letters[frame] == GAP and first >= 0:
            hashes[count], starts[count] = binary_hash(embeddings[first : last + 1]), first
            count, first = count + 1, -1
    return hashes[:count], starts[:count]
