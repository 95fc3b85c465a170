import json
import shutil

import pytest

from inkgrep import Index
from inkgrep.errors import QueryError, ScanError
from inkgrep.sources.spreadsheets import read_spreadsheet
from inkgrep.store import columns
from inkgrep.store.metadata import describe

CLEAN = "path,title,date\nscans,Papers,\nletter.jpg,,c. 1846\nscans/register.jpg,Births,1863-1872\n"


@pytest.fixture
def add(own_index, scans, threads, tmp_path):
    def add(text):
        (tmp_path / "data.csv").write_text(text, "utf-8")
        return own_index.add(scans, metadata=tmp_path / "data.csv", workers=threads)

    return add


def names(index, **where):
    return [page.path.stem for page in index.pages(where=where)]


def test_filters_and_citations(own_index, add, run):
    assert add(CLEAN).pages == 0
    assert own_index.fields() == {"title": {"Births": 1, "Papers": 2}, "date": {"c. 1846": 1, "1863-1872": 1}}
    assert names(own_index, Title="PAPERS") == ["diary", "letter"]
    assert names(own_index, title=["b*", "none"]) == names(own_index, date=1870) == ["register"]
    assert names(own_index, date="..1863") == ["letter", "register"]
    assert names(own_index, date="1840..1862", title="papers") == ["letter"]
    (hit,) = hits = own_index.search('"fair wind"', where={"date": "1840..1850"})
    assert hit.metadata == own_index.page(hit.page_key).metadata == {"title": "Papers", "date": "c. 1846"}
    assert hit.citation == "Papers (c. 1846), letter.jpg"
    assert hits.notices == ["1 page was left out for having no year in date."]
    assert str(own_index.search("wind", where={"date": 1700}).coverage) == "There was no page to search."
    with pytest.raises(QueryError, match=r"no page has a field named year\. The fields are title, date"):
        own_index.search("wind", where={"year": 1846})
    with pytest.raises(QueryError, match="runs backwards"):
        own_index.search("wind", where={"date": "1850..70"})
    done = run("search", '"fair wind"', "--index", own_index.folder, "--where", "DATE=1846", "--format", "jsonl")
    assert json.loads(done.stdout)["metadata"] == hit.metadata


def test_a_spreadsheet_replaces_its_own_rows_and_overrides_a_source(own_index, add, scans, threads):
    letter = own_index.catalogue.locator().location(scans / "letter.jpg")
    describe(own_index.catalogue, {letter: {"Title": "Letters", "shelfmark": "MS 1", "label": "f. 2r"}})
    add(CLEAN)
    assert names(own_index, title="letters") == []
    assert own_index.page(scans / "letter.jpg").citation == "Papers (c. 1846), MS 1, f. 2r"
    assert [row.line for row in add("path,box\nscans,7\nabsent.jpg,8\n").unmatched] == [3]
    assert names(own_index, title="letters") == ["letter"]
    (scans / "a").mkdir()
    shutil.copy(scans / "diary.jpg", scans / "a")
    own_index.add(scans, workers=threads)
    assert own_index.page(scans / "a/diary.jpg").metadata == {"box": "7"}
    with pytest.raises(ScanError, match="line 2: diary could be"):
        add("path,box\ndiary,9\n")
    with pytest.raises(ScanError, match=r"line 3, gives SCANS.Letter.JPG a second, different box"):
        add("path,box\nletter.jpg,9\nSCANS\\Letter.JPG,10\n")
    assert own_index.fields()["box"] == {"7": 4}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffPath;Title;Date\r\na.jpg;Births, deaths;1755\r\n",
        'sep=,\nOur catalogue,,\n,,\n PATH , title,date,,\n\na.jpg, "Births, deaths",1755,,\n,,\n',
        "date\tpath\ttitle\n1755\ta.jpg\tBirths, deaths",
    ],
)
def test_files_as_spreadsheets_save_them(text, tmp_path):
    (tmp_path / "data.csv").write_bytes(text.encode())
    (row,) = read_spreadsheet(tmp_path / "data.csv").rows
    assert (row.path, row.fields) == ("a.jpg", {"title": "Births, deaths", "date": "1755"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,date\na,1", "no column named path"),
        (b"path,date,Date\n", "two columns named date"),
        (b"path,title\na,Births, deaths", "line 2: 'deaths' stands in a column that has no name"),
        (b'path,title\na,"Births\nb,Deaths\n', "a quote"),
        (b"path,title\na,caf\xe9", "CSV UTF-8"),
    ],
)
def test_bad_files_are_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "data.csv").write_bytes(content)
    with pytest.raises(ScanError, match=cause):
        read_spreadsheet(tmp_path / "data.csv")


def test_cached_columns_are_used_until_the_fields_change(own_index, add, monkeypatch, tmp_path):
    monkeypatch.setattr(columns, "CACHED_FROM", 1)
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path / "cache"))
    add(CLEAN)
    assert names(own_index, title="births") == ["register"]
    with monkeypatch.context() as patch:
        patch.delattr(columns, "_names")
        assert [page.path.stem for page in Index(own_index.folder).pages("*r.jpg", {"title": "papers"})] == ["letter"]
    (cached,) = columns.CACHE.folder.iterdir()
    cached.write_bytes(cached.read_bytes()[:300])
    assert names(Index(own_index.folder), title="births") == ["register"]
    add("path,title\ndiary,Births\n")
    assert names(Index(own_index.folder), title="births") == ["diary"]
