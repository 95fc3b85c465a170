import io
import json
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

import inkgrep
from inkgrep.web import state
from inkgrep.web.iiif import images, search
from tests.samples import DIARY, overlap, picture, true_boxes
from tests.sources.archive import serving
from tests.web.flows import client_of, first_hit

JSON_LD = {"Accept": "application/ld+json"}


@pytest.fixture(scope="module")
def reader(index):
    return client_of(index)


@pytest.fixture(scope="module")
def letter(reader):
    return f"/iiif/image/{first_hit(reader, 'orders')['page_key']}"


def opened(answer):
    return Image.open(io.BytesIO(answer.raise_for_status().content))


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("full/full/0/default.jpg", (1400, 1300)),
        ("square/100,/0/gray.png", (100, 100)),
        ("1300,1200,500,500/max/0/color.jpg", (100, 100)),
        ("pct:0,0,50,10/,65/90/bitonal.png", (65, 350)),
        ("full/!70,70/0/default.jpg", (70, 65)),
        ("101,303,601,71/!300,300/270/default.jpg", (35, 300)),
        ("full/!9000,9000/0/default.jpg", (1400, 1300)),
        ("full/pct:1/0/default.jpg", (14, 13)),
        ("0,0,10,10/40,90/180.0/default.jpg", (40, 90)),
        ("1399,0,1,1300/,10/0/default.jpg", (1, 10)),
        ("1400,0,5,5/full/0/default.jpg", 400),
        ("5,5,0,5/full/0/default.jpg", 400),
        ("full/0,/0/default.jpg", 400),
        ("full/,/0/default.jpg", 400),
        ("full/!70,/0/default.jpg", 400),
        ("full/full/45/default.jpg", 400),
        ("full/full/!0/default.jpg", 400),
        ("full/full/0/native.jpg", 400),
        ("full/full/0/default.pdf", 400),
        ("full/3001,/0/default.jpg", 404),
        ("full/pct:300/0/default.jpg", 404),
    ],
)
def test_the_image_api(request_, expected, reader, letter):
    answer = reader.get(f"{letter}/{request_}")
    assert (opened(answer).size if answer.is_success else answer.status_code) == expected


def test_a_region_is_turned_clockwise(reader, letter):
    level, turned = (opened(reader.get(f"{letter}/100,280,300,80/full/{angle}/gray.png")) for angle in (0, 90))
    assert np.array_equal(np.rot90(level, -1), turned)


def test_json_ld_is_given_only_when_it_is_asked_for(reader, letter):
    for address in (f"{letter}/info.json", "/iiif/collection", "/iiif/manifest/-", "/iiif/search/-?q=orders"):
        assert reader.get(address).headers["content-type"] == "application/json"
        assert reader.get(address, headers=JSON_LD).headers["content-type"] == "application/ld+json"
    assert reader.get(letter).json() == reader.get(f"{letter}/info.json").json()
    assert reader.get("/iiif/image/unknown", follow_redirects=False).status_code == 404


@pytest.mark.parametrize("longest", [3000, 1350])
def test_every_size_that_is_stated_is_served(longest, reader, letter, monkeypatch):
    monkeypatch.setattr(images, "LONGEST_SIDE", longest)
    for size in reader.get(f"{letter}/info.json").json()["sizes"]:
        assert opened(reader.get(f"{letter}/full/{size['width']},/0/default.jpg")).size == tuple(size.values())
    canvas = reader.get("/iiif/manifest/-").json()["sequences"][0]["canvases"][1]
    stated = canvas["images"][0]["resource"]
    assert (canvas["width"], stated["width"]) == (1400, min(1400, longest))
    assert opened(reader.get(stated["@id"])).size == (stated["width"], stated["height"])


def test_missing_and_changed_scans_have_statuses_of_their_own(client, scans):
    hit = first_hit(client, "orders")
    address = f"/iiif/image/{hit['page_key']}/{','.join(map(str, hit['context_box']))}/!300,300/0/default.jpg"
    assert client.get(address).is_success
    picture(DIARY).save(scans / "letter.jpg")
    assert (client.get(address).status_code, "has changed" in client.get(address).text) == (409, True)
    (scans / "letter.jpg").unlink()
    answer = client.get(address)
    assert (answer.status_code, answer.headers["cache-control"]) == (410, "no-store")
    assert answer.json()["detail"].startswith("the scan letter.jpg is missing")


def test_a_versioned_image_goes_soon_after_its_page(client, own_index, scans, monkeypatch):
    hit = first_hit(client, "orders")
    address = f"/iiif/image/{hit['page_key']}/full/9,/0/default.jpg?version={hit['page_version']}"
    assert "max-age" in client.get(address).headers["cache-control"]
    own_index.remove(scans / "letter.jpg")
    monkeypatch.setattr(state, "RECHECK_SECONDS", 0)
    assert client.get(address).status_code == 404


def test_a_manifest_for_each_folder_and_book_with_its_data_and_its_search(client, own_index, scans, threads):
    (scans / "box 1").mkdir()
    picture(DIARY).crop((0, 0, 300, 200)).save(scans / "box 1/book é.pdf", save_all=True, append_images=[picture()])
    (sheet := scans / "catalogue.csv").write_text(
        "path,title,label,link,remark\n"
        + "".join(f"{name}.jpg,Papers,,https://archive.example/1,\n" for name in ("diary", "register"))
        + "letter.jpg,Papers,f. 2r,https://archive.example/1,<b>torn\n"
    )
    own_index.add(scans, workers=threads, metadata=sheet)
    book, top = (client.get(each["@id"]).json() for each in client.get("/iiif/collection").json()["manifests"])
    assert (book["label"], top["label"], top["related"]) == ("box 1/book é.pdf", "Papers", "https://archive.example/1")
    assert top["metadata"][0] == {"label": "Title", "value": "Papers"}
    assert [(canvas["label"], canvas.get("metadata")) for canvas in top["sequences"][0]["canvases"]] == [
        ("diary.jpg", None),
        ("f. 2r", [{"label": "Remark", "value": "<span>&lt;b&gt;torn</span>"}]),
        ("register.jpg", None),
    ]
    for manifest in (top, book):
        (found,) = client.get(manifest["service"]["@id"], params={"q": "newspapers"}).json()["resources"]
        assert found["on"].startswith(manifest["sequences"][0]["canvases"][1]["@id"] + "#xywh=")


def test_a_search_is_given_whole_or_refused(reader, index, monkeypatch):
    monkeypatch.setattr(search, "HITS_A_PAGE", 7)
    answers = [reader.get("/iiif/search/-?q=the").json()]
    while "next" in answers[-1]:
        answers.append(reader.get(answers[-1]["next"]).json())
    assert sum(len(answer["hits"]) for answer in answers) == len(index.search("the")) > 7
    monkeypatch.setattr(search, "MOST_HITS", 7)
    assert reader.get("/iiif/search/-?q=the").status_code == 400


def test_a_manifest_keeps_its_address_when_a_collection_is_added(client, own_index, tmp_path, threads):
    (before,) = client.get("/iiif/collection").json()["manifests"]
    assert client.get("/iiif/manifest/-").json()["@id"] == before["@id"]
    (tmp_path / "more").mkdir()
    Image.new("L", (60, 60), 255).save(tmp_path / "more/blank.png")
    own_index.add(tmp_path / "more", workers=threads)
    assert before in client.get("/iiif/collection").json()["manifests"]
    assert len(client.get(before["@id"]).json()["sequences"][0]["canvases"]) == 3
    assert client.get("/iiif/manifest/-/nowhere").status_code == 404


def test_an_archive_s_manifest_is_searched_on_its_own_canvases_while_its_server_is_down(tmp_path, threads):
    x, y, width, height = true_boxes("orders")[0]
    strip = picture().crop((0, y - 100, 1400, y + 150))
    with serving() as archive:
        # The canvases have twice the pixels of their images.
        canvases = [archive.canvas(name, (2800, 500), archive.plain(name, strip)) for name in "ab"]
        own, other = archive.manifest("one?v=1", canvases[:1]), archive.manifest("two", canvases[1:])
        (index := inkgrep.Index(tmp_path / "own.inkgrep")).add(own, other, workers=threads)
    client = client_of(index)
    ours = client.get(client.get("/iiif/collection").json()["manifests"][0]["@id"]).json()
    assert [canvas["@id"] for canvas in ours["sequences"][0]["canvases"]] == [canvases[0]["id"]]
    names = [quote(own, safe=""), own.removeprefix("http://").replace("?", "%3F"), quote(own).replace("//", "/")]
    for service in (ours["service"]["@id"], *(f"/iiif/search/{name}" for name in names)):
        answer = client.get(service, params={"q": "orders"}).json()
        (found,) = client.get(answer["within"]["first"]).json()["resources"]
        canvas, _, box = found["on"].partition("#xywh=")
        assert canvas == canvases[0]["id"]
        assert overlap(json.loads(f"[{box}]"), (2 * x, 200, 2 * width, 2 * height)) > 0.5
    assert client.get(f"/iiif/search/{archive.base}/three.json?q=orders").status_code == 404
    image = f"/iiif/image/{index.pages()[0].key}/{box}"
    quick, sharp = (opened(client.get(f"{image}/{size}/0/gray.png")) for size in ("!100,100", "100,"))
    assert np.abs(np.asarray(quick, int) - sharp).mean() < 8
    page = json.loads(index.export(tmp_path, "opensearch").written[1].read_bytes().splitlines()[1])
    assert (page["canvas"], page["manifest"]) == (canvases[0]["id"], own)
