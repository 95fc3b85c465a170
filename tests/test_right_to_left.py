"""The shipped networks with Hebrew names for their letters, so that the sample pages read from the right."""

from contextlib import closing

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import inkgrep
from inkgrep.errors import QueryError
from inkgrep.language.text import leftward
from inkgrep.model import CONFIG, RUNNING_FILES, config_file, write_model
from tests.samples import LETTER, REGISTER, assert_on, hebrew, true_boxes


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    shipped = inkgrep.Model()
    config = shipped.config | {
        "symbols": [hebrew(symbol) for symbol in shipped.config["symbols"]],
        "right_to_left": True,
    }
    files = {name: shipped.read(name) for name in RUNNING_FILES} | {CONFIG: config_file(config)}
    return write_model(tmp_path_factory.mktemp("model") / "hebrew.model", files)


@pytest.fixture
def mirrored(index_of, model):
    return index_of(LETTER, REGISTER, model=model)


@given(st.text("אבג ab12.,-/*?"))
def test_turning_twice_changes_nothing(text):
    assert leftward(leftward(text)) == text


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("אב 1851 ג", "אב 1581 ג"),
        ("א 12/3/1850.", "א 0581/3/21."),
        ("א New York 12", "א kroY weN 21"),
        ("ب ١٢٣", "ب ٣٢١"),
    ],
)
def test_numbers_and_other_scripts_run_the_other_way(typed, written):
    assert leftward(typed) == written


def test_words_parts_and_phrases_have_their_boxes(mirrored):
    hits = mirrored.search(hebrew("harbour"), min_score=0.5, within="letter.jpg")
    assert_on(hits, true_boxes("harbour"))
    assert hits[0].text == hebrew("harbour")
    ending = mirrored.search("*" + hebrew("harb"), limit=1)[0]
    assert ending.match_box[0] == ending.box[0] and ending.match_box[2] < 0.8 * ending.box[2]
    assert mirrored.search(f'"{hebrew("the harbour")}"', min_score=0.5)
    assert_on(mirrored.search(hits[0], limit=2), true_boxes("harbour"))


@pytest.mark.parametrize("query", ["1851", "185*", "18?1", r"/18[5]\d/"])
def test_numbers_are_typed_as_ever(mirrored, index, query):
    wanted, hits = (each.search(query, min_score=0.5, within="register.jpg") for each in (index, mirrored))
    assert_on(hits, [hit.box for hit in wanted])
    assert sorted(hit.text for hit in hits) == sorted(hit.text for hit in wanted)


def test_a_correction_is_found_as_it_was_typed(mirrored):
    hit = mirrored.search(hebrew("harbour"))[0]
    mirrored.notes.correct(hit, "אב 123")
    assert [(found.text, found.score) for found in mirrored.search("123", min_score=0.9)] == [("123", 1)]


def test_what_cannot_be_ordered_is_refused(mirrored):
    with pytest.raises(QueryError, match="mix digits"):
        mirrored.search("/א12/")


def test_a_letter_that_the_pages_never_taught_stands_for_any(mirrored):
    word = hebrew("harbour")
    assert_on(mirrored.search(f"{word[:3]}\u05f2{word[4:]}", limit=2, min_score=0), true_boxes("harbour"))


def test_exports_run_from_the_right(mirrored, tmp_path):
    for format in ("text", "page", "alto", "pdf"):
        mirrored.export(tmp_path / format, format)
    phrase = hebrew("into the harbour")
    assert phrase in (tmp_path / "text/letter.txt").read_text("utf-8")
    with closing(pypdfium2.PdfDocument(tmp_path / "pdf/letter.pdf")) as pdf:
        assert hebrew("harbour") in pdf[0].get_textpage().get_text_range()
    assert etree.parse(tmp_path / "alto/letter.xml").find(".//{*}TextBlock").get("BASEDIRECTION") == "rtl"
    page = etree.parse(tmp_path / "page/register.xml")
    assert page.find(".//{*}TextRegion").get("readingDirection") == "right-to-left"
    starts = [int(line.get("points").split(",")[0]) for line in page.iterfind(".//{*}Baseline")]
    assert starts[1] > starts[-1]
