from inkgrep.language import lexicon
from inkgrep.numeric.records import map_arrays
from inkgrep.training.calibration.decoder import calibrate_decoder
from inkgrep.training.release import lexicons


def test_a_lexicon_gains_the_words_of_its_own_sets_and_tells_names(tmp_path, monkeypatch):
    monkeypatch.setattr(lexicons, "WORDS", {"da": 300})
    monkeypatch.setattr(lexicons, "SETS", {"da": "own"})
    lines = [("own", "kiøbte af Zebedeus")] * 2 + [("own", "og " * 2000), ("other", "qq qq")]
    lexicons.write_lexicons(lines, "", tmp_path)
    arrays = map_arrays(tmp_path / "da.npy")
    trie = lexicon.Trie(**{name: arrays[name] for name in lexicon.Trie._fields})

    def is_common(word):
        labels = lexicon.labels_of(word)
        return arrays["is_common"][trie.find(labels)] if trie.has_word(labels) else None

    assert [is_common(word) for word in ("kiobte", "zebedeus", "qq")] == [True, False, None]


def test_the_decoder_is_calibrated_with_the_features_that_the_shipped_weights_have(index):
    fitted, shipped = calibrate_decoder(index), lexicon.confidence_weights()
    assert {"known", "unknown", "counted"} <= fitted.keys()
    assert all(weights.keys() == shipped[kind].keys() for kind, weights in fitted.items())
