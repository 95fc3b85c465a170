"""Each numba kernel against a slow and obvious version."""

import re
from dataclasses import replace
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.language.forenames import forenames
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.recognition.embeddings import MIDDLE
from inkgrep.recognition.page_arrays import LINE, PAGE, PageArrays
from inkgrep.recognition.posteriors import UNLISTED, letter_costs, pack_posteriors
from inkgrep.search.batches import Batch, in_windows, merged
from inkgrep.search.image import candidates
from inkgrep.search.matches import distinct
from inkgrep.search.query.regex import regex_automaton
from inkgrep.search.query.variants import variants_automaton
from inkgrep.search.query.words import words_automaton
from inkgrep.search.text import lookup, viterbi
from inkgrep.search.text.letters import cheapest
from inkgrep.search.text.prefilter import Prefilter
from inkgrep.search.text.trigrams import TrigramLattice
from inkgrep.search.text.viterbi import best_paths
from inkgrep.store.inverted_index import TIER_LIMITS, ZONES
from inkgrep.store.inverting import binary_hash, invert, trigram_key
from inkgrep.store.segments import Segment
from inkgrep.store.shard import Shard

ALPHABET = Alphabet(["", " ", "a", "b", "c"])
SEEDS = st.integers(0, 10**6)


def random_line(seed, frames=7):
    rng = np.random.default_rng(seed)
    posteriors, counts = pack_posteriors(
        rng.normal(0, 2.5, (frames, 5)).astype(np.float32), np.array([frames]), ALPHABET
    )
    lines, embeddings = np.array([(10, 2, frames, counts[0])], LINE), rng.integers(0, 256, (frames, 12), np.uint8)
    return PageArrays(
        np.array([(99, 99, 1, 1)], PAGE),
        lines,
        np.float32([[0, 9], [50, 9]]),
        posteriors,
        np.ones(frames, np.uint8),
        embeddings,
    )


def every_path(line):
    """The cost and the text of each way through a line's frames."""
    costs = letter_costs(line.posteriors, ALPHABET)
    for path in product(*(np.flatnonzero(np.isfinite(row)).tolist() for row in costs[:-1])):
        text = "".join(ALPHABET.letters[letter] for letter, _ in groupby(path))
        yield sum(costs[frame, letter] for frame, letter in enumerate(path)), f" {text} "


@pytest.mark.parametrize(
    ("query", "pattern"),
    [
        ("ab", " ab "),
        ("aa", " aa "),
        ("*b", "b "),
        ("a*", " a"),
        ("*bb*", "bb"),
        ("a?", r" a\w "),
        ("a*c", r" a\w*c "),
        ("a b", " a +b "),
        ("/[^a]{2,3}/", " [bc]{2,3} "),
        ("/(ab|c)+a?/", " (ab|c)+a? "),
    ],
)
def test_the_cheapest_match_is_that_of_all_paths(query, pattern):
    automaton = regex_automaton(query[1:-1], ALPHABET) if query[0] == "/" else words_automaton(query, ALPHABET)
    for seed in range(6):
        line, budget = random_line(seed), UNLISTED - 1
        wanted = min((cost for cost, text in every_path(line) if re.search(pattern, text)), default=np.inf)
        found = best_paths(line, np.array([[0, 1]]), automaton, budget)["cost"].min(initial=np.inf)
        assert found == (wanted if wanted <= budget else np.inf)


@pytest.mark.parametrize("seed", range(30))
def test_every_probable_trigram_is_posted(seed):
    line = random_line(seed)
    lists = np.flatnonzero(np.diff(invert(line, ALPHABET).first_postings))
    texts = {re.sub(" +", " ", text) for cost, text in every_path(line) if cost <= TIER_LIMITS[1]}
    wanted = {
        trigram_key(*(ALPHABET.numbers[c] for c in text[k : k + 3])) for text in texts for k in range(len(text) - 2)
    }
    assert wanted <= set((lists // 2).tolist())


AUTOMATA = [words_automaton(query, ALPHABET) for query in ("ab", "abca", "abba", "*bc", "a?b", "a*cb", "a b")] + [
    regex_automaton("(ab|c)+a?", ALPHABET),
    variants_automaton("abc", ALPHABET, forenames()),
]


def random_pages(pages, lines_a_page, frames):
    joined = PageArrays.join([random_line(seed, frames[seed % len(frames)]) for seed in range(pages * lines_a_page)])
    return replace(joined, pages=np.array([(99, 99, lines_a_page, 1)] * pages, PAGE))


@pytest.mark.parametrize("automaton", AUTOMATA)
def test_the_prefilter_is_a_lower_bound_and_a_close_one(automaton):
    page = random_pages(150, 3, (5, 9, 31, 32, 33, 70, 12))
    runs = np.arange(0, 450, 3)[:, None] + [0, 3]
    paths, least = best_paths(page, runs, automaton, 5), np.full(450, np.inf)
    np.minimum.at(least, page.first_frames.searchsorted(paths["last"], "right") - 1, paths["cost"])
    found, costs = Prefilter.of(automaton).bounds(page, runs, 5)
    bounds = np.full(450, np.inf)
    bounds[page.first_frames.searchsorted(found[:, 2]) - 1] = costs
    assert (bounds <= least).all()
    batch = in_windows(Batch(page, None, 0, runs), merged(found[:, 1:]))
    narrowed = best_paths(page, batch.runs, automaton, 5, batch.windows)
    assert cheapest(narrowed)["cost"].tolist() == cheapest(paths)["cost"].tolist()
    assert np.median(np.minimum(least, 5).reshape(-1, 3).min(1) - np.minimum(bounds, 5).reshape(-1, 3).min(1)) < 0.6


@pytest.mark.parametrize("automaton", AUTOMATA)
def test_traces_spell_their_paths_however_little_room_there_is_at_first(automaton, monkeypatch):
    page, runs = random_pages(1, 40, (9, 14)), np.array([[0, 40]])
    paths, traces = viterbi.traced_paths(page, runs, automaton, 4)
    assert len(paths) > 2 and paths.tolist() == best_paths(page, runs, automaton, 4).tolist()
    for k, own_cost in enumerate(traces.own_costs):
        spelt = [GAP] * (not automaton.open_start) + traces.letters[slice(*traces.starts[k : k + 2])].tolist()
        assert cost_of_spelling(automaton, spelt + [GAP] * (not automaton.open_end)) <= own_cost + 1e-4
    monkeypatch.setattr(viterbi, "FIRST_ROOM", 1)
    again, retraced = viterbi.traced_paths(page, runs, automaton, 4)
    assert again.tolist() == paths.tolist() and all(map(np.array_equal, retraced, traces))


def cost_of_spelling(automaton, letters):
    costs, arcs = {0: 0.0}, automaton.arcs()
    for letter in letters:
        steps = [
            (t, paid + arc + automaton.weights[t, letter]) for s, paid in costs.items() for t, arc in arcs[s].items()
        ]
        costs = dict(sorted(steps, reverse=True))
    return min((cost for state, cost in costs.items() if automaton.is_final[state]), default=np.inf)


@pytest.mark.parametrize("automaton", AUTOMATA)
def test_a_line_s_deficit_is_a_lower_bound(automaton):
    page = random_pages(1, 300, (5, 8, 12))
    segment = Segment(np.array([1]), page, invert(page, ALPHABET))
    shard = Shard(None, ALPHABET, [segment], [np.array([True])])
    found = lookup.look_up(shard, TrigramLattice.of(automaton, 4), automaton.gaps, np.inf)
    deficits = np.full(300, found.deficit_of_the_rest)
    deficits[found.runs[:, 0]] = found.deficits
    paths = best_paths(page, np.array([[0, 300]]), automaton, 4)
    lines = page.first_frames.searchsorted(paths["first"], "right") - 1
    assert len(lines) > 10 and deficits.max() > 0
    assert (deficits[lines] <= paths["cost"] + 1e-6).all()


def levels(embeddings):
    return np.stack([embeddings >> 4, embeddings & 15], axis=2).reshape(len(embeddings), -1) - MIDDLE


@given(SEEDS)
def test_binary_hashes_and_their_distance(seed):
    embeddings = random_line(seed, 2 * ZONES).embeddings
    signs = (levels(embeddings).reshape(ZONES, 2, -1).sum(axis=1) > 0).ravel()
    bits = binary_hash(embeddings)
    assert (np.unpackbits(bits.view(np.uint8), bitorder="little")[: len(signs)] == signs).all()
    distance = candidates._hamming_distances(
        bits[None], np.uint32([0, 1]), np.zeros(2, np.uint64), np.array([0, 1]), np.array([True])
    )
    assert distance.tolist() == [signs.sum()]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9)), max_size=12), SEEDS)
def test_a_span_stays_unless_a_better_one_covers_most_of_it(spans, seed):
    frames = [set(range(first - 1, first + length + 2)) for first, length in spans]
    merit = np.random.default_rng(seed).permutation(len(spans))
    wanted = {
        a
        for a, own in enumerate(frames)
        if not any(
            merit[b] > merit[a] and 2 * len(own & other) > min(len(own), len(other)) for b, other in enumerate(frames)
        )
    }
    first, length = np.array(spans, int).reshape(-1, 2).T
    assert set(distinct(first, first + length, merit).tolist()) == wanted
