import itertools
import math
import zlib
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.language.beam_search import Beam, Frames, beam_search
from inkgrep.language.identification import identify
from inkgrep.language.lexicon import GAP_LABEL, PROBABILITIES, SPELT, build_trie, labels_of, lexicons
from inkgrep.language.own_words import NO_OWN_WORDS, OwnWords
from inkgrep.language.word_model import LanguageModel
from inkgrep.recognition.page_decoder import BEAM, MIXTURE, NO_MIXTURE

LETTERS = ["", " ", *SPELT]


def frames_of(rows):
    """Each row maps letters to probabilities."""
    rows = [sorted(row.items(), key=lambda pair: -pair[1]) for row in rows]
    labels, probabilities = zip(*((LETTERS.index(letter), p) for row in rows for letter, p in row), strict=True)
    return Frames(np.cumsum([0, *map(len, rows)]), np.array(labels, np.int64), np.array(probabilities, float))


def written(*parts):
    """Clear letters, and dicts for those that are not."""
    rows = [row for part in parts for row in ([part] if isinstance(part, dict) else [{c: 1} for c in part])]
    return frames_of([each for row in rows for each in (row, {"": 1})])


def decoded(frames, language="en", own=NO_OWN_WORDS):
    model = LanguageModel(lexicons()[language], own.trie, MIXTURE)
    best = beam_search(frames, range(len(frames.starts) - 1), model, BEAM)[0]
    return "".join(LETTERS[label] for label in best.labels).strip()


@given(
    st.lists(
        st.dictionaries(st.sampled_from(["", " ", "a", "b"]), st.floats(0.1, 1), min_size=1), min_size=1, max_size=5
    )
)
def test_a_wide_beam_sums_all_the_paths_of_each_text(rows):
    totals = defaultdict(float)
    for path in itertools.product(*(row.items() for row in rows)):
        text = "".join(letter for letter, _ in itertools.groupby(letter for letter, _ in path))
        totals[" ".join(text.split())] += math.prod(p for _, p in path)
    model = LanguageModel(lexicons()["en"], NO_OWN_WORDS.trie, NO_MIXTURE)
    found = beam_search(frames_of(rows), range(len(rows)), model, Beam(400, pruning=1e-12), count=400)
    assert {"".join(LETTERS[c] for c in h.labels).strip(): math.exp(h.ctc_log_prob) for h in found} == pytest.approx(
        totals
    )
    assert all(h.frames == sorted(h.frames) and h.labels[-1:] in ([], [GAP_LABEL]) for h in found)


@given(st.dictionaries(st.text("abc1", min_size=1, max_size=4), st.floats(0.001, 0.05)))
def test_a_trie_has_the_probability_of_each_word_and_prefix(words):
    trie, ids = build_trie(words)
    for word, probability in words.items():
        labels = np.array([LETTERS.index(letter) for letter in word])
        assert trie.find(labels) == ids[word]
        assert PROBABILITIES[trie.word_costs[ids[word]]] == pytest.approx(probability, rel=0.06)
        mass = sum(p for other, p in words.items() if other[0] == word[0])
        assert PROBABILITIES[trie.prefix_costs[trie.find(labels[:1])]] == pytest.approx(min(mass, 1), rel=0.06)


def test_doubtful_letters_and_gaps_are_settled_by_the_words():
    assert decoded(written("the ", {"b": 0.8, "c": 0.2}, "ompanies")) == "the companies"
    assert decoded(written("i", {"": 0.7, " ": 0.3}, "should")) == "i should"
    assert decoded(written("united ", {"s": 0.5, "p": 0.5}, {"l": 0.6, "t": 0.4}, "ates")) == "united states"


def test_an_old_spelling_and_a_number_stay():
    assert decoded(written("il est", {"o": 0.95, "a": 0.05}, "it"), "fr") == "il estoit"
    assert decoded(written("190", {"7": 0.55, "2": 0.45})) == "1907"


def test_a_word_is_not_lost_because_its_gap_is_spread_over_many_frames():
    rows = [{"1": 1}, {"9": 1}, {"0": 1}, {"2": 0.72, " ": 0.28}, *[{"": 0.8, " ": 0.2}] * 12]
    frames, model = frames_of(rows), LanguageModel(lexicons()["en"], NO_OWN_WORDS.trie, NO_MIXTURE)
    assert beam_search(frames, range(len(rows)), model, BEAM)[0].labels == labels_of("1902 ")


def test_the_collection_s_own_words_count_but_not_a_single_one():
    frames = written({"b": 0.6, "h": 0.4}, "ozzleby")
    assert decoded(frames, own=OwnWords.of([("hozzleby", 1, 1)])) == "bozzleby"
    assert decoded(frames, own=OwnWords.of([("hozzleby", 5, 5)])) == "hozzleby"


@pytest.mark.parametrize("counts", [[], [("harbour", 3, 0), ("hamburg", 4, 3)]])
def test_own_words_survive_as_bytes_unless_those_are_damaged(counts):
    own = OwnWords.of(counts)
    copy = OwnWords.from_bytes(content := own.to_bytes())
    assert all(np.array_equal(a, b) and a.dtype == b.dtype for a, b in zip(own.trie, copy.trie, strict=True))
    assert [copy.is_capitalised(labels_of(word)) for word in ("hamburg", "harbour", "x")] == [
        bool(counts),
        False,
        False,
    ]
    with pytest.raises(zlib.error):
        OwnWords.from_bytes(content[:-5] + b"\x07" + content[-4:])


@given(st.lists(st.dictionaries(st.sampled_from(["", " ", *"aint"]), st.floats(0.1, 1), min_size=1), max_size=6))
def test_the_best_text_is_that_of_an_exhaustive_search_with_the_same_model(rows):
    frames, model = frames_of([{"": 1}, *rows]), LanguageModel(lexicons()["en"], NO_OWN_WORDS.trie, MIXTURE)
    span = range(len(rows) + 1)
    shares = {tuple(h.labels): h.share for h in beam_search(frames, span, model, Beam(300, 1e-9), count=300)}
    assert shares[tuple(beam_search(frames, span, model, BEAM)[0].labels)] > max(shares.values()) / 3


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "the captain has given orders that nobody shall leave the ship"),
        ("fr", "nous avons trouve une maison dans laquelle ils demeurent depuis longtemps"),
        ("de", "wurde dem ehelichen sohne dieses burgers nach seiner geburt getauft"),
        ("nl", "heeft verklaard dat zijn vrouw heden morgen bevallen van eene dochter"),
        (None, "baptizatus fuit filius legitimus honesti viri eiusque coniugis patrini fuerunt"),
        (None, "dzialo sie we wsi dnia trzeciego stycznia roku tysiac osiemset"),
        (None, "harbour"),
    ],
)
def test_a_language_is_identified_only_if_it_is_known(language, text):
    starts, labels, probabilities = written(f"{text} ")
    path, probabilities = labels[starts[:-1]], probabilities[starts[:-1]]
    assert identify(path, probabilities) == language
    if " " in text:  # A long page is judged by a sample of its words.
        assert identify(np.tile(path, 20), np.tile(probabilities, 20)) == language
