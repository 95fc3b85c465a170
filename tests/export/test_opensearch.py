"""What can be told without a server. live_opensearch.py has the rest."""

import json

import pytest

from inkgrep.errors import InkgrepError
from inkgrep.export.opensearch import bulk
from tests.samples import LETTER, overlap, true_boxes


def documents(index, out, **filters):
    _, *bulks = index.export(out, "opensearch", **filters).written
    lines = [json.loads(line) for bulk in bulks for line in bulk.read_bytes().splitlines()]
    assert [action["index"]["_id"] for action in lines[::2]] == [page["page_key"] for page in lines[1::2]]
    return lines[1::2]


def places(page, word):
    """The probability of `word` in each word that may say it, with that word."""
    readings = [(dict(each.split("|") for each in own["readings"].split()), own) for own in page["words"]]
    return [(float(own[word]), written) for own, written in readings if word in own]


def test_words_have_their_likely_readings_and_their_boxes(index, tmp_path):
    (page,) = documents(index, tmp_path, within="letter.jpg")
    assert (page["page"], page["page_size"]) == ("samples/letter.jpg", [1400, 1300])
    assert {*page, "canvas", "manifest"} == set(
        json.loads((tmp_path / "mapping.json").read_bytes())["mappings"]["properties"]
    )
    probability, word = max(places(page, "orders"), key=lambda place: place[0])
    assert 0.8 < probability < 1 and overlap(word["box"], true_boxes("orders")[0]) > 0.5
    assert "orders" in page["lines"][word["line"]]
    assert sum(len(word["readings"].split()) for word in page["words"]) > 2 * len(page["words"])
    assert str(LETTER.parent) not in json.dumps(page)


def test_a_broken_word_is_one_and_two_words_may_be(index, tmp_path):
    pages = {page["page_key"]: page for page in documents(index, tmp_path)}
    hit = index.search("merchant", within="letter.jpg")[0]
    ((_, word),) = [place for place in places(pages[hit.page_key], "merchant") if "continued" in place[1]]
    assert overlap(word["continued"][0], hit.continued[0]) > 0.5
    assert [word["text"] for page in pages.values() for _, word in places(page, "mydear")] == ["My"]


def test_readers_notes_and_catalogue_data_are_exported(own_index, scans, threads, tmp_path):
    (sheet := scans / "catalogue.csv").write_text("path,date,vol. no\nletter.jpg,1903-1912,3\ndiary.jpg,1850,4\n")
    own_index.add(scans, workers=threads, metadata=sheet)
    own_index.notes.reject(own_index.search("newspapers", within="letter.jpg")[0])
    own_index.notes.correct(own_index.search("orders")[0], "Órdenes")
    (page,) = documents(own_index, tmp_path / "out", where={"date": "1900..1905"})
    assert (page["metadata"], page["years"]) == ({"date": "1903-1912", "vol_ no": "3"}, [{"gte": 1903, "lte": 1912}])
    assert [(probability, word["text"]) for probability, word in places(page, "ordenes")] == [(1, "Órdenes")]
    assert places(page, "orders") == places(page, "newspapers") == []


def test_an_export_replaces_the_whole_earlier_one_and_nothing_else(index, own_index, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "BULK_BYTES", 1000)
    out = tmp_path / "out"
    assert len(documents(index, out)) == len(list(out.glob("*.ndjson"))) == 3
    assert len(documents(index, out, within="diary.jpg")) == len(list(out.glob("*.ndjson"))) == 1
    with pytest.raises(InkgrepError, match="is there already"):
        own_index.export(out, "opensearch")
    (out / "pages-00001.ndjson").write_text("edited")
    with pytest.raises(InkgrepError, match="has been changed"):
        index.export(out, "opensearch")
    assert (out / "pages-00001.ndjson").read_text() == "edited"
