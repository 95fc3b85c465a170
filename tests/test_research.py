import csv

import inkgrep
from inkgrep import research
from tests.samples import DIARY, LETTER


def rows(content):
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_the_log_tells_hits_nil_results_and_bad_queries_apart(index):
    found, nil, bad = inkgrep.research_log(index, ["harbour", "xylophone", "/(/"])
    hits = index.search("harbour")
    assert (found.hits, found.best_score) == (3, hits[0].score)
    assert sorted(page.path for page in found.pages) == [DIARY, LETTER]
    assert (nil.hits, nil.best_score, nil.pages, nil.searchable) == (0, None, (), hits.coverage.searchable)
    assert [entry.is_nil for entry in (found, nil, bad)] == [False, True, False]
    assert bad.error and bad.searchable is None


def test_the_log_takes_the_options_of_a_search(index):
    (entry,) = inkgrep.research_log(index, ["harbour"], within="diary.jpg")
    assert [page.path for page in entry.pages] == [DIARY]
    assert entry.searchable == index.page(DIARY).searchable


def test_a_query_that_failed_has_no_count_in_the_spreadsheet(index, monkeypatch):
    monkeypatch.setattr(research, "MOST_PAGES_NAMED", 1)
    log = list(inkgrep.research_log(index, ["harbour", "=xylophone", "/(/"]))
    found, nil, bad = rows(research.log_spreadsheet(log, lambda path: path.name))
    assert (found["hits"], found["pages"], found["found_on"]) == ("3", "2", f"{log[0].pages[0].path.name}; and 1 more")
    assert (nil["query"], nil["hits"], nil["best_score"]) == ("'=xylophone", "0", "")
    assert (bad["hits"], bad["searchable"]) == ("", "") and bad["error"]


def test_the_summary_counts_the_hits_that_a_limit_hides(run, index, tmp_path):
    (tmp_path / "q.txt").write_text("harbour\n/(/\nxylophone\n")
    options = (
        "--summary",
        "log.csv",
        "--sheet",
        "hits.html",
        "--limit",
        1,
        "--format",
        "jsonl",
        "--index",
        index.catalogue.folder,
    )
    done = run("search", "--queries", "q.txt", *options)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert [row["hits"] for row in rows((tmp_path / "log.csv").read_bytes())] == ["3", "", "0"]
    done = run("search", "--queries", "q.txt", "--summary", "log.csv", "--index", index.catalogue.folder)
    assert [line[6:] for line in done.stdout.splitlines()] == ["harbour: 3 hits on 2 pages", "xylophone: no hits"]
    assert "<li>xylophone" in (tmp_path / "hits.html").read_text("utf-8")
