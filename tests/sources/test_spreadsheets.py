import pytest

from inkgrep.errors import ScanError
from inkgrep.sources.spreadsheets import Row, read_spreadsheet


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_spreadsheet(tmp_path / "data.csv").rows

    return read


@pytest.mark.parametrize("cell", ["MS\xa012", "MS 12\0", "MS\t12", '"MS\r\n12"', '"MS 12" ', "MS\x0b12"])
def test_a_value_loses_its_odd_spaces_and_control_characters_but_a_path_is_kept(read, cell):
    assert read(f"path,shelfmark\na  b.jpg,{cell}\n") == [Row(2, "a  b.jpg", {"shelfmark": "MS 12"})]


@pytest.mark.parametrize("below", ["b,Deaths\n", 'b,"Deaths\nc,Wills\n', 'b,"Deaths, wills"\nc,Deeds\n'])
def test_a_stray_quote_swallows_no_row(read, below):
    with pytest.raises(ScanError, match="line 2: it has a quote that is never closed"):
        read(f'path,title\na,"Births\n{below}')
