import copy
import pickle
from dataclasses import replace

import pytest

import inkgrep


def test_a_hit_decodes_nothing_until_its_text_or_box_is_used(index, monkeypatch):
    monkeypatch.setattr("inkgrep.store.texts.Texts.transcript", None)
    hit = index.search("carpenter")[0]
    assert (hit.page.name, hit.page_number) == ("register.jpg", 1) and hit.score > 0.5
    monkeypatch.undo()
    assert (hit.text, hit.column) == ("carpenter", 1)
    with pytest.raises(AttributeError, match="boxes"):
        _ = hit.boxes


@pytest.mark.parametrize("copied", [replace, copy.copy, lambda hit: pickle.loads(pickle.dumps(hit))])
def test_a_copy_of_a_hit_is_whole(copied, index):
    hit, other = (index.search("smith NEAR 1872")[0] for _ in range(2))
    assert copied(hit) == other and hash(hit) == hash(other)


def test_a_hit_outlasts_its_page(own_index, scans):
    expected = own_index.search("carpenter")[0].as_record()
    hit = (fresh := inkgrep.Index(own_index.folder)).search("carpenter")[0]
    fresh.remove(scans / "register.jpg")
    assert not fresh.search("carpenter") and hit.as_record() == expected
