"""The export and the documented queries on a real OpenSearch. `make opensearch` runs this file."""

import importlib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

import inkgrep
from inkgrep.language.text import words_of
from tests.samples import overlap, true_boxes

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("INKGREP_DATA", ROOT.parent / "shared/data"))
MANUAL = (ROOT / "docs/opensearch.md").read_text("utf-8")
STARTUP_SECONDS, LETTER = 300, "scans/letter.jpg"
# The most points of mAP that a set may lose. Only the first is a promise; the others are a little worse than today's.
MOST_LOST = {"washington": 1.5, "lyon-names": 5, "tuebingen": 10}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def server():
    """One node on loopback, which writes only to a temporary folder."""
    prefix, port = Path(os.environ["INKGREP_OPENSEARCH"]), free_port()
    home = prefix / "libexec/opensearch"
    # OpenSearch does not run as root.
    account = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as scratch:
        config = shutil.copytree(home / "config", Path(scratch, "config"))
        options = config / "jvm.options"
        options.write_text(re.sub(r"(?m)^.*(logs/|HeapDump).*$", "", options.read_text()))
        for path in (scratch, config) if account else ():
            shutil.chown(path, account["user"])
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": f"{scratch}/data",
            "path.logs": f"{scratch}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = os.environ | {
            "JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": scratch,
        }
        command = [home / "bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        with (
            (log := Path(scratch, "output")).open("wb") as output,
            subprocess.Popen(command, env=environment, cwd=home, stdout=output, stderr=output, **account) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
        ):
            try:
                deadline = time.monotonic() + STARTUP_SECONDS
                while not is_ready(client):
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.5)
                yield client
            finally:
                process.terminate()


def is_ready(client):
    with suppress(httpx.TransportError):
        return client.get("/_cluster/health").is_success
    return False


def load(server, name, index, folder):
    mapping, *bulks = index.export(folder, "opensearch").written
    if not server.head(f"/{name}").is_success:
        answer = server.put(f"/{name}", json=json.loads(mapping.read_bytes()))
        assert answer.is_success, answer.text
    for bulk in bulks:
        address = f"/{name}/_bulk?refresh=true&filter_path=errors,items.*.error"
        answer = server.post(address, content=bulk.read_bytes(), headers={"Content-Type": "application/x-ndjson"})
        assert answer.json() == {"errors": False}


def documented(word):
    return json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1].replace("harbour", word))


def documented_clause(kind):
    return json.loads(re.search(rf'`(\{{"{kind}".*?)`', MANUAL)[1])


def search(server, name, body):
    """The matching words, best first, each with its page's fields."""
    answer = server.post(f"/{name}/_search", json=body)
    assert answer.is_success, answer.text
    found = [
        page["_source"] | word["_source"] | {"score": word["_score"]}
        for page in answer.json()["hits"]["hits"]
        for inner in page["inner_hits"].values()
        for word in inner["hits"]["hits"]
    ]
    return sorted(found, key=lambda hit: -hit["score"])


@pytest.fixture(scope="module")
def samples(server, tmp_path_factory, threads):
    folder = tmp_path_factory.mktemp("samples")
    scans = shutil.copytree(Path(inkgrep.__file__).with_name("samples"), folder / "scans")
    (sheet := scans / "catalogue.csv").write_text(
        "path,shelfmark,date,vol. no\nletter.jpg,ms 12,c. 1855,3\ndiary.jpg,MS 13,1903-1912,2020-01-01\n"
    )
    (index := inkgrep.Index(folder / "own.inkgrep")).add(scans, workers=threads, metadata=sheet)
    load(server, "samples", index, folder / "bulk")
    return index


def test_a_word_is_found_in_its_box_and_scored_by_its_probability(server, samples):
    best = next(hit for hit in search(server, "samples", documented("HÁRBOUR")) if hit["page"] == LETTER)
    assert max(overlap(best["box"], box) for box in true_boxes("harbour")) > 0.5
    assert best["score"] == pytest.approx(float(re.search(r"harbour\|(\S+)", best["readings"])[1]))
    assert best["score"] > 0.8
    assert "harbour" in best["lines"][best["line"]]


def test_a_near_miss_comes_with_a_low_score(server, samples):
    (best, *_) = search(server, "samples", documented("harxour"))
    assert (best["text"], 0 < best["score"] < 0.02) == ("harbour", True)


@pytest.mark.parametrize("kind", ["term", "range"])
def test_catalogue_data_filters(kind, server, samples):
    body = documented("the")
    assert len({hit["page"] for hit in search(server, "samples", body)}) > 1
    body["query"] = {"bool": {"must": body["query"], "filter": documented_clause(kind)}}
    assert {hit["page"] for hit in search(server, "samples", body)} == {LETTER}


def test_a_pattern_keeps_the_probabilities(server, samples):
    body = documented("")
    body["query"]["nested"]["query"] = documented_clause("wildcard")
    found = [hit for hit in search(server, "samples", body) if hit["score"] > 0.5]
    assert sorted(hit["text"] for hit in found) == sorted(hit.text for hit in samples.search("*burg", min_score=0.5))
    assert found and all(hit["score"] < 1.01 for hit in found)


def test_several_words_on_one_page(server, samples):
    clauses = [documented(word)["query"] for word in ("orders", "newspapers")]
    for number, clause in enumerate(clauses):
        clause["nested"]["inner_hits"]["name"] = str(number)
    found = search(server, "samples", documented("") | {"query": {"bool": {"must": clauses}}})
    assert {(hit["page"], hit["text"]) for hit in found[:2]} == {(LETTER, "orders"), (LETTER, "newspapers")}


def test_queries_are_folded_as_inkgrep_folds_them(server, samples):
    text = "Straße, Œuvre d'Ærø ſo ﬁn Łódź İstanbul Ἀθῆναις Йошкар e\u0301te\u0301 שָׁלוֹם مُحَمَّد 1755"
    answer = server.post("/samples/_analyze", json={"analyzer": "query", "text": text}).json()
    assert [token["token"] for token in answer["tokens"]] == words_of(text)


def test_a_page_that_is_loaded_again_replaces_itself(server, samples, tmp_path):
    samples.notes.correct(samples.search("orchard")[0], "Zyxwvut")
    load(server, "samples", samples, tmp_path)
    assert server.get("/samples/_count").json()["count"] == 3
    assert [hit["score"] for hit in search(server, "samples", documented("zyxwvut"))] == [1]


@pytest.mark.skipif(not DATA.is_dir(), reason=f"no real handwriting in {DATA}: set INKGREP_DATA")
@pytest.mark.parametrize("name", MOST_LOST)
def test_little_accuracy_is_lost(name, server, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(DATA.parent / "tools")
    scorer, index = importlib.import_module("score"), inkgrep.Index(tmp_path / "own.inkgrep")
    index.add(DATA / "eval" / name)
    load(server, name, index, tmp_path / "bulk")
    task = (truth := scorer.Truth(DATA / "eval" / name)).words()

    def exactly(word):
        body = documented(word)
        del body["query"]["nested"]["query"]["dis_max"]["queries"][1]
        return body

    own, through, exact = (
        scorer.judge(truth, task, {word: find(word) for word in task[0]})["mAP"]
        for find in (
            lambda word: [hit.as_record() for hit in index.search(word, limit=400, min_score=0)],
            lambda word: search(server, name, documented(word) | {"size": 100})[:400],
            lambda word: search(server, name, exactly(word) | {"size": 100})[:400],
        )
    )
    size = sum(path.stat().st_size for path in tmp_path.glob("bulk/*.ndjson")) / len(index.pages()) / 1000
    print(f"\n{name}: mAP {own} in inkgrep, {through} in OpenSearch, {exact} with one clause; {size:.0f} KB a page")
    assert own - through <= MOST_LOST[name]
