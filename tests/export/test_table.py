import csv
import io
from dataclasses import replace

from inkgrep.export.sheet import contact_sheet
from inkgrep.export.table import csv_lines, write_row


def test_each_cell_and_each_field_of_the_catalogue_has_a_column(index):
    hit = replace(index.search("smith NEAR 1872")[0], metadata={"title": "Burials", "page": "4v"})
    in_table, in_prose = csv.DictReader(csv_lines([hit, index.search("orders")[0]]), strict=True)
    assert list(in_table.items())[-7:] == [
        ("row", "Smith | carpenter | London | 1872"),
        *((f"cell_{k}", text) for k, text in enumerate(("Smith", "carpenter", "London", "1872"), 1)),
        *(("title", "Burials"), ("catalogue_page", "4v")),
    ]
    assert list(in_prose.values())[-7:] == [in_prose["context"], *[""] * 6]


def test_semicolons_are_quoted():
    write_row(file := io.StringIO(), ["Company; for", 3])
    assert file.getvalue() == '"Company; for",3\r\n'


def test_a_sheet_shows_the_row_cites_the_page_and_lists_nil_results(index):
    hit = replace(index.search("carpenter")[0], metadata={"title": "Burials <1>"})
    sheet = contact_sheet("names", [hit], nil=["<jones>"])
    assert "Smith | <mark>carpenter</mark> | London | 1872" in sheet and "Burials &lt;1&gt;" in sheet
    assert "No hits" in sheet and "<li>&lt;jones&gt;</li>" in sheet and "Not searched" not in sheet
