from itertools import cycle

import numpy as np
import pytest

import inkgrep
from inkgrep.errors import ScanError, StoreError
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.training.data.packs import ImagePack
from inkgrep.training.data.sampler import strips_of
from inkgrep.training.finetuning.collection import indexed_strips, pseudo_labelled
from inkgrep.training.finetuning.rescoring import confident_runs, rescore, tokens_of
from inkgrep.training.networks.weights import trunk_for
from tests.samples import assert_on, picture, true_boxes

pytestmark = pytest.mark.usefixtures("steps")


@pytest.fixture(autouse=True)
def few_words(monkeypatch):
    """Loading the word lists of forty languages would take most of these tests' time."""
    monkeypatch.setattr("inkgrep.training.finetuning.unigrams.LANGUAGES", ["de", "en", "fr"])
    monkeypatch.setattr("inkgrep.training.finetuning.unigrams.KNOWN_WORDS", 20_000)


def labels(index, folder):
    """What the shipped model would learn from the pages that have verdicts."""
    ImagePack.write(folder / "lines", indexed_strips(index, 0))
    alphabet = Alphabet.of(model := inkgrep.Model())
    lines, trunk = strips_of(ImagePack(folder / "lines")), trunk_for(model, alphabet.symbols)
    return [record for _, record in pseudo_labelled(lines, trunk, alphabet)]


def state(index):
    return index.info().model, [(hit.box, hit.score) for hit in index.search("*e*")]


def test_adapting_reads_again_and_can_be_undone(own_index, scans, monkeypatch):
    # Drawn pages leave nothing to gain, so the check is told what to find.
    errors = cycle([0.2, 0.1])
    monkeypatch.setattr("inkgrep.training.finetuning.adapt.character_error_rates", lambda *_: {"pseudo": next(errors)})
    before = state(own_index)
    assert inkgrep.adapt(own_index, minutes=0.2).is_kept
    assert state(own_index)[0] != before[0] and not (own_index.catalogue.folder / "adapting").exists()
    assert_on(own_index.search("harbour", min_score=0.5, within="letter.jpg"), true_boxes("harbour"))
    picture().rotate(1).save(scans / "later.png")
    own_index.add(scans)
    own_index.undo_adaptation()
    assert own_index.search("harbour", within="later.png")
    own_index.remove(scans / "later.png")
    assert state(own_index) == before
    with pytest.raises(StoreError, match="no adaptation"):
        own_index.undo_adaptation()


def test_a_worse_model_is_not_kept(own_index, monkeypatch):
    monkeypatch.setattr("inkgrep.training.finetuning.adapt.LEARNING_RATE", 1.0)
    before = state(own_index)
    adapted = inkgrep.adapt(own_index, minutes=0.2)
    assert not adapted.is_kept and "old model stays" in adapted.reason and state(own_index) == before


def test_too_little_writing_or_a_missing_scan_changes_nothing(own_index, scans):
    own_index.remove(scans / "register.jpg", scans / "diary.jpg")
    assert "Too little" in inkgrep.adapt(own_index).reason
    (scans / "letter.jpg").unlink()
    with pytest.raises(ScanError, match=r"letter\.jpg is gone"):
        inkgrep.adapt(own_index)


def test_verdicts_overrule_the_reading(own_index, tmp_path):
    first, second = own_index.search("harbour", within="letter.jpg", limit=2)
    own_index.notes.correct(first, "Hamburg")
    own_index.notes.reject(second)
    records = labels(own_index, tmp_path)
    assert [record["symbols"] for record in records if record["set"] == "settled"] == ["Hamburg"]
    learnt = " ".join(record["symbols"] for record in records)
    assert "harbour" not in learnt and "Monday" in learnt


def test_a_transcribed_line_is_learnt_whole(own_index, tmp_path):
    own_index.notes.transcribe(own_index.page(own_index.search("sister")[0].page_key), 1, "My poor sister,")
    settled = [record["symbols"] for record in labels(own_index, tmp_path) if record["set"] == "settled"]
    assert settled == ["My poor sister,"]


def test_a_doubtful_word_is_spelt_as_its_language_would():
    alphabet = Alphabet(["", " ", "T", *"abcdefghijklmnopqrstuvwxyz"])
    frames = [alphabet.symbols.index(s) for letter in "Thcir house would have been" for s in (letter, "")]
    logits = 12 * np.eye(len(alphabet.symbols), dtype=np.float32)[frames]
    logits[4, alphabet.symbols.index("e")] = 11
    rescore([tokens := tokens_of(logits, alphabet)], alphabet)
    assert list(confident_runs(tokens)) == [(0, len(frames), "Their house would have been")]
