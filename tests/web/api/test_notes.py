import csv
import io
import json
import zipfile

import pytest
from PIL import Image

from tests.samples import picture
from tests.web.flows import client_of, first_hit


def add(client, query, kind, text=""):
    return client.post("/api/notes", json={**first_hit(client, query), "kind": kind, "text": text}).json()["id"]


def restore(client, id):
    return client.post(f"/api/notes/{id}/restore")


def test_a_restored_note_has_its_history_and_its_place_among_the_verdicts(client, own_index):
    earlier, _ = add(client, "orchard", "corrected", "garden"), add(client, "gate", "saved")
    own_index.notes.correct(own_index.search("garden")[0], "meadow")
    before = [(note.uuid, note.history) for note in own_index.notes]
    client.delete(f"/api/notes/{earlier}")
    assert restore(client, earlier).json() == restore(client, earlier).json()
    assert [(note.uuid, note.history) for note in own_index.notes] == before
    assert first_hit(client, "meadow")["context"] == "mended the meadow gate."
    assert restore(client_of(own_index), earlier).status_code == 404


def test_a_detached_note_is_restored_after_its_page_has_gone(client, own_index, scans, threads):
    id = add(client, "orchard", "saved", "the gate")
    own_index.remove(scans / "diary.jpg")
    client.delete(f"/api/notes/{id}")
    own_index.remove(scans / "register.jpg")
    restore(client, id)
    assert [note["remark"] for note in client.get("/api/notes/detached").json()] == ["the gate"]
    own_index.add(scans, workers=threads)
    assert [note["hit"]["text"] for note in client.get("/api/notes").json()] == ["orchard"]


def test_a_note_goes_to_the_index_that_has_its_page(index, index_of, tmp_path):
    picture().crop((0, 0, 1400, 260)).save(tmp_path / "head.png")
    client = client_of([index, other := index_of(tmp_path / "head.png")])
    (hit,) = (hit for hit in client.get("/api/search?q=sister").json()["hits"] if hit["page"].endswith("head.png"))
    id = client.post("/api/notes", json={**hit, "kind": "corrected", "text": "aunt"}).json()["id"]
    client.delete(f"/api/notes/{id}")
    id = restore(client, id).json()["id"]
    assert [(note["id"], note["boxes"]) for note in client.get("/api/notes/places").json()] == [(id, [hit["box"]])]
    assert other.search("aunt")[0].context.startswith("My dear aunt")


def test_a_verdict_needs_writing(index):
    client = client_of(index)
    for kind in ("corrected", "transcribed"):
        note = {**first_hit(client, "orders"), "kind": kind, "text": "x", "box": [0, 0, 9, 9]}
        assert "no writing" in client.post("/api/notes", json=note).text


def test_saved_hits_download_with_crops_and_text_stays_text(client):
    client.post("/api/notes", json={**first_hit(client, "orchard"), "kind": "saved", "text": "=1+<b>"})
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/saved.zip").content))
    (row,) = csv.DictReader(archive.read("saved.csv").decode("utf-8-sig").splitlines())
    assert (row["page"], row["page_number"], row["text"], row["note"]) == ("diary.jpg", "1", "orchard", "'=1+<b>")
    assert Image.open(archive.open(row["crop"])).width > 100
    assert "=1+&lt;b&gt;" in archive.read("saved.html").decode()


@pytest.mark.parametrize("query", ["", "&", 'a "b'])
def test_a_verdict_for_a_bad_query_is_refused_and_spoils_no_search(query, client):
    assert (
        client.post("/api/notes", json={**first_hit(client, "orders"), "kind": "rejected", "query": query}).status_code
        == 400
    )
    assert first_hit(client, "orders")


def test_a_saved_hit_keeps_its_score_and_its_second_line_and_its_remark_can_be_edited(client):
    hit = first_hit(client, "merchant")
    id = client.post("/api/notes", json={**hit, "score": None, "kind": "saved"}).json()["id"]
    assert client.patch(f"/api/notes/{id}", json={"remark": "later"}).status_code == 204
    (note,) = client.get("/api/notes").json()
    assert (note["remark"], note["hit"]["score"], note["hit"]["continued"]) == ("later", hit["score"], hit["continued"])


@pytest.mark.parametrize(
    ("change", "status"), [({"box": [9, 9, 0, 9]}, 422), ({"score": float("nan")}, 422), ({"page_version": "old"}, 409)]
)
def test_a_bad_or_outdated_note_is_refused(change, status, client):
    body = json.dumps({**first_hit(client, "orders"), "kind": "saved", **change})
    assert client.post("/api/notes", content=body, headers={"Content-Type": "application/json"}).status_code == status


def test_the_line_under_a_box_is_transcribed(client):
    text = "given leave that nobody shall quit the ship until"
    client.post("/api/notes", json={**first_hit(client, "nobody"), "kind": "transcribed", "text": text})
    assert first_hit(client, "quit")["context"] == text


def test_only_the_notes_asked_for_come_with_their_hits(client):
    first, _, third = (add(client, word, "saved") for word in ("orchard", "timber", "sister"))
    assert [note["hit"]["text"] for note in client.get("/api/notes", params={"id": [first, third]}).json()] == [
        "sister",
        "orchard",
    ]
