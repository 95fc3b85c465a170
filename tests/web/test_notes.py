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


def test_a_verdict_needs_writing(index):
    client = client_of(index)
    for kind in ("corrected", "transcribed"):
        note = {**first_hit(client, "orders"), "kind": kind, "text": "x", "box": [0, 0, 9, 9]}
        assert "no writing" in client.post("/api/notes", json=note).text
