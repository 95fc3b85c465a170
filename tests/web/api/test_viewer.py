import io
import shutil

import pytest
from PIL import Image

from tests.samples import DIARY, like, picture, true_boxes
from tests.web.flows import client_of, first_hit


def neighbour(client, query, hit, **values):
    place = {"page": hit["page_key"], "box": ",".join(map(str, hit["match_box"]))}
    return client.get("/api/search/neighbour", params={"q": query, **place, **values}).json()


def test_steps_visit_each_of_equal_files_once_and_say_when_they_wrap(client, own_index, scans, threads):
    shutil.copy(DIARY, scans / "diary again.jpg")
    own_index.add(scans, workers=threads)
    steps = [neighbour(client, "orchard", first_hit(client, "orchard"), step=0)]
    for _ in range(2):
        steps.append(neighbour(client, "orchard", steps[-1]["hit"]))
    assert [(step["number"], step["total"], step["has_wrapped"]) for step in steps] == [
        (1, 2, False),
        (2, 2, False),
        (1, 2, True),
    ]
    first, second = (step["hit"]["page_key"] for step in steps[:2])
    assert first != second
    following = [page["key"] for page in client.get(f"/api/pages/{first}").json()["after"]]
    assert following == [page.key for page in own_index.pages()[1:]]


@pytest.mark.parametrize(
    ("page", "values", "number"),
    [
        ("register.jpg", {"after": 2}, 3),
        ("register.jpg", {"after": 2, "step": -1}, 1),
        ("register.jpg", {"after": 2, "step": 0}, None),
        ("register.jpg", {"after": 1, "order": "page", "step": -1}, 3),
        ("register.jpg", {"after": 1, "order": "page"}, 1),
        ("letter.jpg", {"after": 1, "order": "page"}, 2),
        ("letter.jpg", {"after": 2, "order": "page"}, 3),
    ],
)
def test_off_a_hit_steps_go_on_from_the_last_one_or_from_the_page(page, values, number, index):
    asked = {"q": "harbour", "page": index.pages(page)[0].key, **values}
    assert client_of(index).get("/api/search/neighbour", params=asked).json()["number"] == number


def test_each_line_has_an_outline_around_its_words_and_one_place_in_the_blocks(index):
    client = client_of(index)
    for key in (page.key for page in index.pages()):
        page = client.get(f"/api/pages/{key}").json()
        for words, outline in zip(page["lines"], page["line_outlines"], strict=True):
            xs, ys = zip(*outline, strict=True)
            for x, y, width, height in (word["box"] for word in words):
                assert min(xs) < x + width / 2 < max(xs)
                assert min(ys) < y + height / 2 < max(ys)
        assert sorted(flat(page["blocks"])) == list(range(len(page["lines"])))


def flat(block):
    return [number for part in block for number in flat(part)] if isinstance(block, list) else [block]


def test_only_an_upload_is_handed_back(index):
    client = client_of(index)
    picture().crop((0, 0, 90, 40)).save(file := io.BytesIO(), "TIFF")
    name = client.post("/api/uploads", content=file.getvalue()).json()["query"].removeprefix("like:")
    assert Image.open(io.BytesIO(client.get(f"/api/uploads/{name}").content)).size == (90, 40)
    assert client.get("/api/uploads/letter.jpg").status_code == 404


def test_the_assistant_gives_a_corrected_word_whole(client):
    hit = first_hit(client, "harbour")
    client.post("/api/notes", json={**hit, "kind": "corrected", "text": "harbourers"})
    example = f"like:{hit['page_key']}@{','.join(map(str, hit['box']))}"
    assert client.get("/api/assistant", params={"q": example}).json()["readings"][0]["text"] == "harbourers"
    assert first_hit(client, example)["text"] == "harbourers"


def test_the_assistant_s_matches_are_the_hits_on_scans_that_are_there(client, own_index, scans):
    hit = first_hit(client, "newspapers")
    (page := own_index.page(hit["page_key"])).scan.preview.store(page.image())
    (scans / "diary.jpg").unlink()
    asked = {"q": like(hit["page_key"], true_boxes("harbour")[0]), "min_score": 0.05, "offset": 1, "limit": 1}
    (hit,) = client.get("/api/search", params=asked).json()["hits"]
    (match,) = client.get("/api/assistant/matches", params=asked | {"crop_width": 900}).json()["hits"]
    assert list(match.pop("crops")) == [",".join(map(str, hit["box"]))]
    assert match.items() <= hit.items()
