import io
import os
import shutil
import sys
import threading
import time
import zipfile

import pytest

import inkgrep
from inkgrep.web import index_tasks
from inkgrep.web.guard import Policy
from tests.samples import LETTER, picture
from tests.sources.archive import jpeg, serving
from tests.web.flows import TOKEN, client_of

pytestmark = pytest.mark.usefixtures("quick_tasks")


def finish(client, action, **values):
    started = client.post(f"/api/manage/{action}", json=values)
    assert started.status_code == 202, started.text
    while client.app.state.shared.tasks.current:
        time.sleep(0.01)
    return client.get("/api/manage/tasks").json()[0]


def only_collection(client):
    (collection,) = client.get("/api/collections").json()
    return collection | client.get("/api/manage/faults").json()["collections"][collection["name"]]


def test_nothing_is_made_until_scans_are_added_and_a_folder_without_any_says_so(tmp_path):
    client = client_of(inkgrep.Index(tmp_path / "new"), Policy(is_local=False), TOKEN)
    assert (client.get("/api/status").json()["pages"], client.get("/api/collections").json()) == (0, [])
    assert "no such file" in client.post("/api/manage/add", json={"source": str(tmp_path / "typo")}).json()["detail"]
    assert not (tmp_path / "new").exists()
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/will.docx").touch()
    task = finish(client, "add", source=f'"{tmp_path / "papers"}" ')
    assert (task["phase"], task["message"]) == ("failed", "There are no scans in papers, only files such as .docx")
    assert "docx" not in client.get("/api/status", headers={"Authorization": ""}).text


def test_an_unplugged_drive_loses_nothing_and_moved_scans_are_not_read_again(own_index, scans, tmp_path):
    client = client_of(own_index, token=TOKEN)
    (scans / "torn.jpg").write_bytes(b"no picture")
    name = only_collection(client)["name"]
    finish(client, "rescan", collection=name)
    assert [each["name"] for each in only_collection(client)["faults"]["unreadable"]["listed"]] == ["scans/torn.jpg"]
    (scans / "diary.jpg").rename(scans / "diary.away")
    assert only_collection(client)["faults"]["missing"]["count"] == 1
    scans.rename(tmp_path / "moved")
    assert client.post("/api/manage/remove", json={"collection": name, "missing": 1}).status_code == 409
    assert finish(client, "rescan", collection=name)["phase"] == "failed"
    assert only_collection(client)["pages"] == 3
    (tmp_path / "moved/diary.away").rename(tmp_path / "moved/diary.jpg")
    assert finish(client, "add", source=str(tmp_path / "moved"))["message"].startswith("No page needed reading")
    assert client.get("/api/search?q=the").json()["missing"] == 0
    finish(client, "remove", collection=only_collection(client)["name"])
    assert (own_index.pages(), (tmp_path / "moved/diary.jpg").exists()) == ([], True)


def test_an_export_is_downloaded_and_goes_when_the_server_ends(index):
    with client_of(index, token=TOKEN) as client:
        task = finish(client, "export", collection=only_collection(client)["name"], format="page")
        archive = zipfile.ZipFile(io.BytesIO(client.get(task["download"]).content))
        assert 'imageFilename="letter.page.jpg"' in archive.read("letter.xml").decode()
        assert archive.read("letter.page.jpg") == LETTER.read_bytes()
        assert task["id"] not in client.get("/api/status").text
        file = client.app.state.shared.tasks.recent()[0].file
    assert not file.exists()


def test_the_folder_browser(index, tmp_path):
    client = client_of(index, token=TOKEN)
    odd = os.fsdecode(b"caf\xe9") if sys.platform == "linux" else "café"
    for name in ("box 10", "box 2", ".hidden", "old.inkgrep", odd):
        (tmp_path / name).mkdir()
    for name in ("a.jpg", "a.xml", "mets.xml", "scans.zip", "will.docx"):
        (tmp_path / name).touch()
    shutil.copy(LETTER, tmp_path / odd)
    folder = client.get("/api/manage/disk", params={"path": str(tmp_path)}).json()
    assert [each["name"] for each in folder["folders"][:2]] == ["box 2", "box 10"]
    assert [each["name"] for each in folder["files"]] == ["mets.xml", "scans.zip"]
    assert (len(folder["folders"]), folder["scans"]) == (3, 1)
    assert client.get("/api/manage/disk", params={"path": folder["folders"][2]["path"]}).json()["scans"] == 1
    for path in (tmp_path / "a.jpg", tmp_path / "none", "\0"):
        assert client.get("/api/manage/disk", params={"path": str(path)}).status_code == 400


def test_adapting_passes_on_what_its_process_says_and_can_be_stopped(index, monkeypatch):
    client = client_of(index, token=TOKEN)
    for script, outcome in (
        ("print('No better.')", ("done", "No better. Nothing was changed.")),
        ("exit('inkgrep: this needs torch')", ("failed", "This needs torch")),
    ):
        monkeypatch.setattr(index_tasks, "ADAPT", (sys.executable, "-c", script))
        task = finish(client, "adapt", minutes=1)
        assert (task["phase"], task["message"]) == outcome
    monkeypatch.setattr(index_tasks, "ADAPT", (sys.executable, "-c", "import time; time.sleep(600)"))
    id, tasks = client.post("/api/manage/adapt", json={}).json()["id"], client.app.state.shared.tasks
    tasks.current.begun.wait()
    client.post("/api/manage/stop", json={"task": id})
    assert finish(client, "unadapt")["message"].endswith("has no adaptation to undo")
    assert tasks.recent()[1].phase == "stopped"


def test_a_zip_and_a_iiif_address_are_added_shown_and_not_taken_for_missing(tmp_path):
    client, strip = client_of(inkgrep.Index(tmp_path / "new"), token=TOKEN), picture().crop((0, 240, 1400, 560))
    with zipfile.ZipFile(tmp_path / "box.zip", "w") as box:
        box.writestr("letters/a.jpg", jpeg(strip.convert("L")))
    finish(client, "add", source=str(tmp_path / "box.zip"))
    with serving() as site:
        address = site.manifest("Letters", [site.canvas("a", strip.size, site.plain("a", strip), label="12r")])
        assert finish(client, "add", source=f" {address} ")["message"] == "Read 1 page."
    assert [(each["kind"], each["pages"]) for each in client.get("/api/collections").json()] == [
        ("zip", 1),
        ("iiif", 1),
    ]
    faults = client.get("/api/manage/faults").json()["collections"].values()
    assert [each["faults"]["missing"]["count"] for each in faults] == [0, 0]
    hits = client.get("/api/search/best?q=harbour").json()["hits"]
    crops = [client.get(f"/iiif/image/{hit['page_key']}/full/!99,99/0/default.jpg") for hit in hits]
    assert [crop.status_code for crop in crops] == [200, 200]
    assert [page["metadata"]["label"] for page in client.get("/api/pages?find=fol. 12r").json()["pages"]] == ["12r"]
    assert len(client.get("/api/search.csv?q=harbour").text.splitlines()) == 3


def test_a_stopped_run_is_told_of_until_the_rest_is_read(own_index, scans):
    client, stop = client_of(own_index, token=TOKEN), threading.Event()
    shutil.copy(LETTER, scans / "more.jpg")
    own_index.add(scans, stop=stop, on_progress=lambda summary: summary.files_done and stop.set())
    for is_complete in (False, True):
        assert only_collection(client)["is_complete"] == is_complete
        assert bool(client.get("/api/search?q=zanzibar").json()["notices"]) != is_complete
        finish(client, "rescan", collection="scans")
    assert only_collection(client)["searchable"] == pytest.approx(own_index.info().searchable)


def test_a_collection_of_which_nothing_could_be_read_is_listed(tmp_path):
    client = client_of(inkgrep.Index(tmp_path / "new"), token=TOKEN)
    (tmp_path / "box").mkdir()
    (tmp_path / "box/torn.jpg").touch()
    assert finish(client, "add", source=str(tmp_path / "box"))["message"].endswith("1 file could not be read.")
    assert (only_collection(client)["pages"], only_collection(client)["faults"]["unreadable"]["count"]) == (0, 1)
