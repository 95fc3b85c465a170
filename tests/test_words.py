import json
import shutil

import pytest
from PIL import ImageFilter
from rapidfuzz.distance import Levenshtein

import inkgrep
from inkgrep.language.text import words_of
from inkgrep.recognition.transcript import Transcript
from inkgrep.store import word_database
from tests.samples import LETTER, picture, true_lines


def counts(index):
    return {each.word: (each.count, each.pages) for each in index.words()}


def test_words_names_and_completions(index, run):
    found = counts(index)
    assert found["harbour"] == (pytest.approx(3, abs=0.4), 2)
    assert {"the", "1846", "café", "Hamburg"} <= found.keys() and next(iter(found)) == "the"
    names = [each.word for each in index.words(names=True)]
    assert {"Hamburg", "Edinburgh"} <= set(names) and not {"Tomorrow", "The", "1846"} & set(names)
    assert [each.word for each in index.words("HARB")] == ["harbour"]
    lines = run("words", "--index", index.catalogue.folder, "--format", "jsonl", "--limit", 1).stdout.splitlines()
    assert [list(json.loads(line)) for line in lines] == [["word", "count", "pages"]]


def test_a_word_without_hits_is_told_of_similar_ones(index, run):
    assert index.similar_words("Petersberg")[0].word == "Petersburg"
    assert not index.similar_words("peters*")
    assert "has Edinburgh" in run("search", "edinborough", "--min-score", 0.9, "--index", index.catalogue.folder).stderr


def test_the_list_is_kept_up_as_pages_come_and_go(own_index, scans, threads):
    before = counts(own_index)
    own_index.remove(scans / "letter.jpg")
    assert "Edinburgh" not in counts(own_index) and counts(own_index)["harbour"][1] == 1
    own_index.add(scans, workers=threads)
    assert counts(own_index) == before


def test_indexing_counts_many_pages_itself(scans, index_of, monkeypatch):
    monkeypatch.setattr("inkgrep.indexing.update.ON_DEMAND", 1)
    assert next(index_of(scans).snapshot().vocabulary.commonest()).word == "the"


@pytest.mark.parametrize("harm", ["damaged", "unwritable"])
def test_the_list_survives_its_file(harm, own_index):
    before, path = counts(own_index), own_index.catalogue.folder / word_database.FILE
    path.unlink()
    path.write_bytes(b"no database" * 200) if harm == "damaged" else path.mkdir()
    assert counts(inkgrep.Index(own_index.catalogue.folder)) == before


@pytest.fixture(scope="module")
def blurred(tmp_path_factory, threads):
    folder = tmp_path_factory.mktemp("blurred")
    picture().filter(ImageFilter.GaussianBlur(3.3)).save(folder / "letter.png")
    shutil.copy(LETTER.with_name("diary.jpg"), folder)
    (index := inkgrep.Index(folder / "index")).add(folder / "letter.png", folder / "diary.jpg", workers=threads)
    return index


def test_decoding_mends_a_hard_page_and_knows_which_words_are_unsure(blurred):
    (page,), true = blurred.pages("letter.png"), words_of(" ".join(text for _, text in true_lines()))
    alphabet = blurred.snapshot().shard.alphabet
    greedy = " ".join(Transcript(page.arrays, line, alphabet).text for line in range(page.line_count))
    assert Levenshtein.distance(words_of(page.text), true) < 0.8 * Levenshtein.distance(words_of(greedy), true)
    words = [word for line in page.lines for word in line.words if words_of(word.text)]
    right, wrong = ([w.confidence for w in words if (words_of(w.text)[0] in true) == is_right] for is_right in (1, 0))
    assert len(wrong) >= 5
    assert sum(wrong) / len(wrong) < 0.6 < sum(right) / len(right)
    assert all(word.confidence + sum(p for _, p in word.alternatives) <= 1.001 for word in words)
    assert page.language == "en" and any(word.alternatives for word in words)


def test_the_assistant_keeps_capitals(index):
    (text, probability), *_ = index.search(index.search("Ham*", within="letter.jpg")[0]).readings()
    assert text == "Ham" and probability > 0.6
