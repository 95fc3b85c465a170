import base64
import csv
import io
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import httpx
import numpy as np
import pytest
from PIL import Image

from inkgrep.scans.previews import discard_previews
from inkgrep.web import state
from tests.samples import DIARY, picture
from tests.web.flows import client_of, first_hit


def rows(answer):
    return list(csv.DictReader(answer.content.decode("utf-8-sig").splitlines()))


def test_the_csv_has_every_hit_in_the_chosen_order(index, monkeypatch):
    monkeypatch.setattr(state, "MOST_HITS", 5)
    client, hits = client_of(index), index.search("the")
    assert client.get("/api/search?q=the").json()["more"]
    by_page = rows(client.get("/api/search.csv?q=the&order=page"))
    assert [int(row["x"]) for row in by_page] == [hits[rank].box[0] for rank in hits.in_page_order()]
    name = client.get("/api/search.csv", params={"q": '"café near"'}).headers["Content-Disposition"]
    assert name == "attachment; filename*=utf-8''hits-caf%C3%A9-near.csv"


def test_hits_on_missing_scans_come_last_and_are_marked_until_the_drive_is_back(client, scans):
    before = client.get("/api/search?q=the&order=page").json()
    (scans / "diary.jpg").rename(scans / "away")
    answer = client.get("/api/search?q=the&order=page&limit=500").json()
    flags = [hit["is_missing"] for hit in answer["hits"]]
    assert flags == sorted(flags) == [hit["page"] == "diary.jpg" for hit in answer["hits"]]
    assert "diary.jpg" not in client.get("/api/search/best?q=the").text
    assert 0 < answer["missing"] == sum(flags) < answer["total"]
    assert [row["scan"] == "missing" for row in rows(client.get("/api/search.csv?q=the&order=page"))] == flags
    assert client.post("/api/list", json={"list": "orchard"}).json()["entries"][0]["missing_pages"] == 1
    (scans / "away").rename(scans / "diary.jpg")
    assert client.get("/api/search?q=the&order=page").json() == before


@pytest.mark.parametrize("turns", [0, 1])
def test_the_best_hits_bring_the_crops_that_need_no_scan(turns, index_of, tmp_path):
    picture().crop((0, 240, 1400, 560)).rotate(-90 * turns, expand=True).save(path := tmp_path / "a.png")
    client = client_of(index := index_of(path))

    def crops(width=2000):
        (hit,) = client.get("/api/search/best", params={"q": "orders", "crop_width": width}).json()["hits"]
        urls = hit["crops"].items()
        return {box: Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for box, url in urls}

    discard_previews([(page := index.page(path)).record.file.hash])
    assert crops() == {}
    page.scan.preview.store(page.image())
    ((box, crop),) = crops().items()
    served = client.get(f"/iiif/image/{page.key}/{box}/full/{270 * turns}/gray.png")
    true = Image.open(io.BytesIO(served.content)).resize(crop.size)
    assert np.corrcoef(np.ravel(crop.convert("L")), np.ravel(true))[0, 1] > 0.8
    assert crops(crop.width // 2)[box].width == (crop.width + 1) // 2
    picture(DIARY).save(path)
    assert crops() == {}


def test_the_first_search_of_an_index_counts_its_words_without_deadlock(client):
    assert len(client.get("/api/search/best?q=the&crop_width=900").json()["hits"]) == 20


@pytest.mark.parametrize("route", ["search", "search/best"])
def test_a_search_ends_when_its_client_has_gone(route, serve, index, monkeypatch):
    server, begun, ended = serve(index), Event(), Event()

    def endless(query, on_progress, **options):
        begun.set()
        try:
            while not ended.wait(0.01):
                on_progress(0, 1)
        finally:
            ended.set()

    monkeypatch.setattr(server.state.library, "search", endless)
    with socket.create_connection(("127.0.0.1", httpx.URL(server.address).port)) as connection:
        connection.sendall(f"GET /api/{route}?q=a HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert begun.wait(30)
        assert not ended.wait(0.05)
    has_ended = ended.wait(30)
    ended.set()
    assert has_ended


def test_one_search_does_not_wait_for_another(index, monkeypatch):
    client, both = client_of(index), Barrier(2, timeout=30)
    monkeypatch.setattr(client.app.state.shared, "search", lambda query, *rest: (both.wait(), index.search(query))[1])
    with ThreadPoolExecutor(2) as pool:
        assert [hit["text"] for hit in pool.map(first_hit, [client] * 2, ["orders", "orchard"])] == [
            "orders",
            "orchard",
        ]


def test_a_ranking_outlasts_verdicts(client, own_index):
    assert client.get("/api/search?q=harbour&ranking=a").json()["total"] == 3
    own_index.notes.reject(own_index.search("harbour")[0])
    assert [client.get(f"/api/search?q=harbour&ranking={each}").json()["total"] for each in "ab"] == [3, 2]


def test_filters_by_folder_and_catalogue_data(archive):
    client = client_of(archive)
    answer = client.get("/api/search", params={"q": "orchard", "folder": "letters", "where": "date=1846"}).json()
    assert (answer["total"], answer["outside"]) == (0, 2)
    assert client.get("/api/pages", params={"where": ["date=1846", "date=1900"]}).json()["total"] == 3
    assert client.get("/api/fields?name=title").json() == ["Copies", "Letters home"]
    assert "title" in client.get("/api/search?q=a&where=colour=red").json()["detail"]
    assert client.get("/api/search?q=a&where=date").status_code == 400


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("12", [("IMG0012.jpg", 1), ("IMG0120.jpg", 1)]),
        ("img0120", [("IMG0120.jpg", 1)]),
        ("Book, page 2", [("book.pdf", 2)]),
        ("3", [("IMG0012.jpg", 1)]),
        ("?", []),
    ],
)
def test_a_page_is_found_by_its_name_or_number(text, found, archive):
    pages = client_of(archive).get("/api/pages", params={"find": text}).json()["pages"]
    assert [(page["page"].rpartition("/")[2], page["page_number"]) for page in pages] == found


def test_a_list_gives_a_log_and_all_its_hits(index):
    client, asked = client_of(index), {"list": "harbour\r\n\r\nzanzibar\r\nharbour\r\nlike:/private.png\r\n"}
    log = rows(client.post("/api/list/log.csv", json=asked))
    assert [(row["hits"], "only pages of the index" in row["error"]) for row in log] == [
        ("3", False),
        ("0", False),
        ("", True),
    ]
    assert [row["text"] for row in rows(client.post("/api/list/hits.csv", json=asked))] == ["harbour"] * 3
    assert client.post("/api/list", json={"list": "\n".join(map(str, range(1001)))}).status_code == 400


def test_adding_a_collection_renames_no_page_and_breaks_no_link(client, own_index, scans, tmp_path, threads):
    (scans / "box").mkdir()
    (scans / "diary.jpg").rename(scans / "box/diary.jpg")
    own_index.add(scans, workers=threads)
    hit = first_hit(client, "orchard")
    assert (hit["name"], hit["page"]) == ("scans/box/diary.jpg", "box/diary.jpg")
    own_index.add(shutil.copytree(scans / "box", tmp_path / "more"), workers=threads)
    for folder in ("box", "scans/box"):
        (hit,) = client.get("/api/search", params={"q": "orchard", "folder": folder}).json()["hits"]
        assert hit["name"] == "scans/box/diary.jpg"


def test_several_indexes_are_served_as_one_and_their_collections_kept_apart(own_index, archive):
    client = client_of([own_index, archive])
    assert [each["name"] for each in client.get("/api/collections").json()] == ["scans", "scans (archive)"]
    assert "scans (archive)/book.pdf" in [hit["name"] for hit in client.get("/api/search?q=newspapers").json()["hits"]]
    assert first_hit(client, "lindgren")["name"] == "scans/register.jpg"
