import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ImageFilter

from tests.samples import LETTER, picture


@pytest.fixture
def search(run, index):
    return lambda *arguments: run("search", *arguments, "--index", index.catalogue.folder)


def test_jsonl_has_the_fixed_fields(search):
    hit = json.loads(search("Newspapers", "--format", "jsonl").stdout)
    fields = "query page page_number page_size box match_box continued text context score row form metadata"
    assert list(hit) == fields.split()
    assert (hit["query"], hit["page"], hit["page_number"], hit["page_size"]) == (
        "Newspapers",
        str(LETTER),
        1,
        [1400, 1300],
    )


def test_exit_codes_are_grep_s(search):
    for query, code in (("harbour", 0), ("xylophone", 1), ("/(/", 2)):
        done = search(query)
        assert (done.returncode, bool(done.stdout)) == (code, code == 0)
        assert ("No hits" in done.stderr, "inkgrep:" in done.stderr) == (code == 1, code == 2)


def test_the_table_shows_twenty_and_says_so(search):
    done = search("*e*")
    assert len(done.stdout.splitlines()) == 20
    assert "There are more" in done.stderr
    assert len(search("*e*", "--format", "jsonl").stdout.splitlines()) > 100


def test_a_bad_line_of_queries_is_reported_and_the_rest_run(search, tmp_path):
    (tmp_path / "q.txt").write_text("harbour\n/(/\n=timber\n")
    done = search("--queries", "q.txt", "--limit", 1, "--format", "csv")
    assert (done.returncode, "line 2" in done.stderr) == (2, True)
    assert [row["query"] for row in csv.DictReader(done.stdout.splitlines())] == ["harbour", "'=timber"]


def test_queries_in_another_encoding_are_refused_with_the_remedy(search, tmp_path):
    (tmp_path / "q.txt").write_text("café", "utf-16")
    assert "UTF-8" in search("--queries", "q.txt").stderr


def test_the_sheet_is_self_contained_and_overwrites_only_sheets(search, tmp_path):
    for _ in range(2):
        assert search("<harbour>", "--sheet", "hits.html").returncode == 0
    sheet = (tmp_path / "hits.html").read_text("utf-8")
    assert (sheet.count('src="data:'), "<harbour>" in sheet) == (3, False)
    (tmp_path / "thesis.html").write_text("mine")
    assert search("harbour", "--sheet", "thesis.html").returncode == 2
    assert (tmp_path / "thesis.html").read_text() == "mine"


def test_index_info_and_remove(run, scans):
    (scans / "empty.png").touch()
    picture().filter(ImageFilter.GaussianBlur(5)).save(scans / "blurred.jpg")
    done = run("index", "scans")
    assert (done.returncode, f"skipped {Path('scans/empty.png')}: the file is empty" in done.stderr) == (1, True)
    about = run("info").stdout
    assert "4 pages" in about and "blurred.jpg" in about and "empty.png" in about and "letter.jpg" not in about
    assert run("remove", "scans/letter.jpg").returncode == 0
    assert run("remove", "scans/letter.jpg").returncode == 2
    assert (scans / "letter.jpg").exists()
    assert run("check").returncode == 0


@pytest.mark.parametrize("own", [False, True])
def test_demo(own, run, scans, tmp_path):
    done = run("demo", *[scans] * own)
    assert (done.returncode, "[harbour]" in done.stdout, "No hits" in done.stderr) == (0, True, False)
    assert (tmp_path / "inkgrep-demo/hits.html").exists()


def test_without_torch_only_training_is_missing(scans, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from inkgrep.cli import main; main()"
    for options, code in (([], 0), (["--method", "unsupervised"], 2)):
        done = subprocess.run(
            [sys.executable, "-c", script, "lines", scans, "--out", tmp_path / "out", *options],
            capture_output=True,
            text=True,
        )
        assert (done.returncode, "train extra" in done.stderr) == (code, bool(code))


def test_help_loads_no_heavy_library():
    script = "import sys, inkgrep.cli; print({'numpy', 'PIL', 'numba', 'rich.console'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_spreadsheet_holds_every_hit_and_replaces_only_its_like(run, index, tmp_path):
    arguments = ("search", "*e*", "--index", index.catalogue.folder, "--csv", "hits.csv")
    assert [run(*arguments).returncode for _ in range(2)] == [0, 0]
    saved = (tmp_path / "hits.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbfquery,") and saved.count(b"\r\n") == 1 + len(index.search("*e*")) > 21
    (tmp_path / "hits.csv").write_bytes(edited := saved.replace(b"match_height", b"match_height,my notes"))
    assert run(*arguments).returncode == 2 and (tmp_path / "hits.csv").read_bytes() == edited


def test_train_names_bad_lines_and_undo_needs_an_adaptation(run, scans, index):
    pytest.importorskip("torch", reason="this needs the train extra")
    (scans / "diary.xml").write_text("<PcGts>\n<Page>")
    done = run("train", scans / "diary.jpg", "--out", "own.model")
    assert done.returncode == 2 and "diary.xml, line 2" in done.stderr
    assert "no adaptation to undo" in run("adapt", "--undo", "--index", index.catalogue.folder).stderr
