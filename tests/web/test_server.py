import io
import mimetypes
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from inkgrep.web.guard import LARGEST_BODY, Policy
from tests.samples import DIARY, LETTER, like, true_boxes
from tests.web.flows import client_of, first_hit


def test_search_pages_through_the_hits_and_counts_them(client, own_index):
    wanted = own_index.search("the")
    answer = client.get("/api/search", params={"q": "the", "offset": 2, "limit": 3}).json()
    assert answer["total"] == len(wanted) <= sum(answer["histogram"])
    assert [hit["score"] for hit in answer["hits"]] == wanted.scores[2:5].tolist()
    by_page = client.get("/api/search", params={"q": "the", "order": "page", "limit": 500}).json()["hits"]
    assert [hit["page"] for hit in by_page] == sorted(hit.page.name for hit in wanted)


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("GET", {"Host": "archive.example"}),
        ("GET", {"Host": "127.0.0.1.example"}),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}),
        ("POST", {"Origin": "http://archive.example"}),
        ("POST", {"Origin": "http://127.0.0.1:9999"}),
        ("POST", {"Origin": "null"}),
    ],
)
def test_foreign_hosts_and_origins_are_refused(method, headers, client):
    assert client.request(method, "/api/notes", headers=headers).status_code == (400 if "Host" in headers else 403)


def test_another_address_is_read_only_unless_asked(own_index):
    for writable, status in ((False, 403), (True, 201)):
        client = client_of(own_index, Policy.for_address("0.0.0.0", writable, [], []))
        assert client.post("/api/notes", json={**first_hit(client, "orders"), "kind": "saved"}).status_code == status


def test_only_a_named_site_may_read_and_only_iiif(own_index):
    client = client_of(own_index, Policy.for_address("127.0.0.1", False, [], ["https://viewer.example"]))
    allowed = client.get("/iiif/collection", headers={"Origin": "https://viewer.example"})
    assert allowed.headers["Access-Control-Allow-Origin"] == "https://viewer.example"
    assert client.get("/iiif/collection", headers={"Origin": "https://other.example"}).status_code == 403
    assert client.get("/api/status", headers={"Origin": "https://viewer.example"}).status_code == 403


def test_like_reaches_only_indexed_pages(client, scans, tmp_path):
    box = true_boxes("harbour")[0]
    shutil.copy(LETTER, tmp_path / "private.jpg")
    for path in ("letter.jpg", scans / "letter.jpg"):
        assert first_hit(client, like(path, box))["text"] == "harbour"
    for address in ("/api/search", "/api/assistant", "/api/search.csv", "/iiif/search/-"):
        answers = [
            client.get(address, params={"q": like(p, box)})
            for p in (tmp_path / "private.jpg", "../private.jpg", "/none")
        ]
        assert {(answer.status_code, answer.text) for answer in answers} == {(400, answers[0].text)}


def test_limits(client):
    key = first_hit(client, "orders")["page_key"]
    Image.new("1", (3000, 3000)).save(large := io.BytesIO(), "PNG")
    assert client.post("/api/uploads", content=bytes(LARGEST_BODY + 1)).status_code == 413
    assert "crop it" in client.post("/api/uploads", content=large.getvalue()).text
    assert client.post("/api/uploads", content=b"no picture").status_code == 400
    assert client.get("/api/search?q=a&limit=501").status_code == 422
    assert client.get(f"/iiif/image/{key}/full/9000,/0/default.jpg").status_code == 404


def test_twenty_readers_at_once(client):
    def read(query):
        hit = first_hit(client, query)
        crop = client.get(f"/iiif/image/{hit['page_key']}/{','.join(map(str, hit['box']))}/max/0/default.jpg")
        return crop.status_code, client.post("/api/notes", json={**hit, "kind": "confirmed"}).status_code

    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(read, ["harbour", "*burg", "timber", "meyer~"] * 10)) == {(200, 201)}


def test_a_public_server_keeps_remarks_private_unless_told(client, own_index):
    client.post("/api/notes", json={**first_hit(client, "orchard"), "kind": "saved", "text": "a secret"})
    own_index.notes.save(own_index.search(own_index.search("newspapers")[0])[0], "a secret")
    own_index.remove(own_index.pages("letter.jpg")[0].path)
    for is_told in (False, True):
        public = client_of(own_index, Policy.for_address("0.0.0.0", False, [], [], is_told))
        for address in ("/api/notes", "/api/notes/detached", "/api/saved.zip"):
            content = public.get(address).content
            assert (b"a secret" in content, os.fsencode(own_index.catalogue.folder.parent) in content) == (
                is_told,
                False,
            )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_names_that_are_not_utf_8(client, own_index, scans, threads):
    for byte, source in ((b"\xe9", LETTER), (b"\xe8", DIARY)):
        (folder := scans / os.fsdecode(b"caf" + byte)).mkdir()
        shutil.copy(source, folder / os.fsdecode(byte + b".jpg"))
    (folder / os.fsdecode(b"\xff.png")).write_bytes(b"no picture")
    own_index.add(scans, workers=threads)
    assert list(client.get("/api/status").json()["folders"]) == [r"caf\xe8", r"caf\xe9", ""]
    (hit,) = client.get("/api/search", params={"q": "orchard", "folder": r"caf\xe8"}).json()["hits"]
    own_index.notes.confirm(own_index.search(own_index.search("orchard")[0])[0])
    assert client.post("/api/notes", json={**hit, "kind": "saved"}).status_code == 201
    shutil.rmtree(folder)
    manifests = [each["@id"] for each in client.get("/iiif/collection").json()["manifests"]]
    for address in ("/api/notes", "/api/saved.zip", "/api/search.csv?q=orchard", *manifests):
        assert client.get(address).status_code == 200
    assert "e8.jpg is missing" in client.get(f"/iiif/image/{hit['page_key']}/full/9,/0/default.jpg").text
    own_index.notes.export(scans / "notes.jsonl")
    assert own_index.notes.merge(scans / "notes.jsonl").known == 2


def test_a_folder_is_no_pattern(client, own_index, scans, threads):
    for name in ("Box [12]", "Box 1"):
        (scans / name).mkdir()
        shutil.copy(DIARY, scans / name)
    own_index.add(scans, workers=threads)
    assert client.get("/api/search", params={"q": "orchard", "folder": "Box [12]"}).json()["total"] == 1


def test_scripts_are_served_as_scripts_whatever_the_registry_says(index):
    mimetypes.add_type("text/plain", ".js")
    assert client_of(index).get("/main.js").headers["Content-Type"].startswith("text/javascript")


def test_a_browser_asks_again_for_scripts_so_that_an_upgrade_mixes_no_versions(index):
    assert client_of(index).get("/main.js").headers["Cache-Control"] == "no-cache"
