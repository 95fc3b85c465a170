import os
import shutil
import subprocess
import sys

import pytest

import inkgrep
from inkgrep.errors import QueryError
from inkgrep.model import Model
from tests.samples import DIARY, LETTER, REGISTER, changed_model, hebrew, like, true_boxes


@pytest.fixture(scope="module")
def parts(tmp_path_factory, threads):
    folder = tmp_path_factory.mktemp("parts")
    indexes = [inkgrep.Index(folder / name) for name in ("first", "second")]
    indexes[0].add(DIARY, workers=threads)
    indexes[1].add(LETTER, REGISTER, workers=threads)
    return indexes


def places(hits):
    """A search by picture takes pseudo-relevance feedback from each index, so only its places are the same."""
    return [(hit.page, hit.box, hit.query.startswith("like:") or round(hit.score, 5)) for hit in hits]


@pytest.mark.parametrize(
    "query", ["the", "*er", "*e*", "1840..1880", "zanzibar", like(LETTER, true_boxes("harbour")[0])]
)
@pytest.mark.parametrize("limit", [None, 1, 5, 12, 30])
def test_several_indexes_answer_as_one_would(query, limit, parts, index):
    one, several = (each.search(query, limit=limit) for each in (index, inkgrep.Library(parts)))
    assert (places(several), several.more) == (places(one), one.more)
    assert several.coverage.searchable == pytest.approx(one.coverage.searchable)
    assert list(several.in_page_order()) == list(one.in_page_order())


@pytest.mark.parametrize("query", ["the", "*er", "*e*"])
def test_a_limit_says_whether_it_left_hits_out(query, parts, index):
    count = len(index.search(query))
    for library in (inkgrep.Library(parts), inkgrep.Library(parts[::-1])):
        answers = [library.search(query, limit=limit) for limit in (count - 1, count, count + 1)]
        assert [(len(hits), hits.more) for hits in answers] == [(count - 1, True), (count, False), (count, False)]


def test_a_scan_in_two_indexes_is_found_once(parts, index):
    both = inkgrep.Library([index, *parts, index.folder])
    assert places(both.search("harbour", limit=2)) == places(index.search("harbour", limit=2))
    assert both.pages() == index.pages()


def test_filters_words_and_notes(parts, index):
    library = inkgrep.Library(each.folder for each in parts)
    assert [hit.page for hit in library.search('"fair wind"', within="diary*")] == [DIARY]
    assert library.words("the", limit=1)[0].pages == index.words("the", limit=1)[0].pages > 1
    assert library.info().pages == 3
    ids = {hit.page: library.notes.save(hit, hit.page.stem) for hit in library.search('"fair wind"')}
    assert {note.id: hit.page for note, hit in library.notes.saved()} == {id: page for page, id in ids.items()}
    library.notes.undo(ids[LETTER])
    assert [[note.remark for note in each.notes] for each in parts] == [["diary"], []]


def test_an_index_that_cannot_read_a_query_says_so(parts, tmp_path, threads):
    symbols = [hebrew(each) if each.isascii() and each.isalpha() else each for each in Model().config["symbols"]]
    other = inkgrep.Index(tmp_path / "hebrew.inkgrep")
    other.add(LETTER, model=changed_model(tmp_path / "model", symbols=symbols), workers=threads)
    library = inkgrep.Library([other, parts[0]])
    hits = library.search('"fair wind"')
    assert [hit.page for hit in hits] == [DIARY]
    assert [notice.partition(":")[0] for notice in hits.notices] == ["hebrew.inkgrep was not searched"]
    example = inkgrep.Example(hits[0].page_key, hits[0].box)
    assert {hit.page for hit in library.search(example, min_score=0)} == {DIARY, LETTER}
    with pytest.raises(QueryError):
        library.search("λόγος")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_open_indexes_hold_no_file_descriptors(parts, tmp_path):
    for number in range(40):
        shutil.copytree(parts[0].folder, tmp_path / str(number), copy_function=os.link)
    script = (
        "import inkgrep, pathlib, resource; resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32));"
        "print(inkgrep.Library(pathlib.Path().iterdir()).search('wind')[0].text)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout == "wind\n"
    )
