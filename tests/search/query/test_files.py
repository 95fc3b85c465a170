import pytest

from inkgrep.errors import QueryError
from inkgrep.search.query.files import queries_in, read_queries


@pytest.mark.parametrize(
    "content",
    [
        'café\n"fair wind"\nlike:a.png@1,2,3,4',
        '\ufeffcafé \r\n\r\n"fair wind"\r\nlike:a.png@1,2,3,4\r\n',
        'café,,\r,,\r"""fair wind""",,\r"like:a.png@1,2,3,4",,\r',
        'café;\n"""fair wind""";\nlike:a.png@1,2,3,4;\n',
    ],
)
def test_queries_as_windows_and_spreadsheets_save_them(content, tmp_path):
    (tmp_path / "q.csv").write_bytes(content.encode())
    assert list(read_queries(tmp_path / "q.csv").values()) == ["café", '"fair wind"', "like:a.png@1,2,3,4"]


def test_a_spreadsheet_s_quotes_make_no_phrase(tmp_path):
    (tmp_path / "q.csv").write_text('sep=,\n"Tardy, Maurice"\n"/a{1,2}/"\n')
    assert read_queries(tmp_path / "q.csv") == {2: "Tardy, Maurice", 3: "/a{1,2}/"}


def test_a_second_column_is_refused(tmp_path):
    (tmp_path / "q.txt").write_text("harbour\t\ntimber\tsee the letter\n")
    with pytest.raises(QueryError, match="line 2, has several columns"):
        read_queries(tmp_path / "q.txt")


@pytest.mark.parametrize(
    ("content", "queries"),
    [
        ('"Tardy"\n"Tardy NEAR 1905"\n""\n"Lefèvre~"', ["Tardy", "Tardy NEAR 1905", "Lefèvre~"]),
        ('"van der Berg"\n"de la Tour"', ['"van der Berg"', '"de la Tour"']),
    ],
)
def test_quotes_around_every_cell_are_told_from_a_list_of_phrases(content, queries):
    assert list(queries_in(content, "names.csv").values()) == queries
