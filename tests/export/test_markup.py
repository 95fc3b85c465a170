"""PAGE, ALTO and TEI as other tools need them."""

import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from inkgrep.errors import InkgrepError, QueryError
from inkgrep.export.description import PageLines, regions_of
from inkgrep.export.runs import export_lines
from inkgrep.export.xml.alto import alto_xml
from inkgrep.export.xml.page import page_xml
from inkgrep.export.xml.tei import tei_xml
from inkgrep.lines.line import Line
from inkgrep.lines.outlines import outline_lines
from inkgrep.lines.pyramid import Pyramid
from inkgrep.recognition.transcript import Word
from inkgrep.scans.truth import read_truth
from inkgrep.sources.folders import find_scans
from tests.samples import DIARY, LETTER, overlap, picture, true_boxes

# The schemas belong to their boards and are not in this repository.
SCHEMAS = Path(os.environ.get("INKGREP_SCHEMAS", Path(__file__).parents[2] / "../shared/data/formats/schemas"))
SIZE = (400, 200)


def points(element, name="Coords"):
    return np.array([point.split(",") for point in element.find(f"{{*}}{name}").get("points").split()], int)


def text_of(element):
    return element.findtext("{*}TextEquiv/{*}Unicode") or ""


def assert_consistent(root):
    """The rules of OCR-D's PageValidator at its strict settings, with its tolerances."""
    page = root.find("{*}Page")
    size = int(page.get("imageWidth")), int(page.get("imageHeight"))

    def polygon(element):
        corners = points(element)
        assert len(corners) >= 4 and (corners >= 0).all() and (corners <= size).all()
        shape = shapely.Polygon(corners)
        assert shape.is_valid and shape.area
        return shape.simplify(1)

    for region in page.iterfind("{*}TextRegion"):
        around = polygon(region).buffer(1.5)
        for line in region.iterfind("{*}TextLine"):
            assert polygon(line).within(around)
            room, words = polygon(line).buffer(1.5), line.findall("{*}Word")
            assert line.find("{*}Baseline") is None or shapely.LineString(points(line, "Baseline")).within(room)
            assert all(polygon(word).within(room) for word in words)
            assert text_of(line) == " ".join(map(text_of, words))


def word_on(line, text, start, end):
    frame = line.to_page([start, end, start], [0.45, 0.45, -1.3])
    corners = line.to_page([start, end], [[-1.3], [1]]).reshape(-1, 2).clip(0, np.subtract(SIZE, 1)).astype(int)
    box = (*corners.min(0).tolist(), *np.ptp(corners, axis=0).clip(1).tolist())
    return Word(text, box, tuple(map(tuple, frame.tolist())), 0.6)


def described(lines, words):
    paper = Pyramid.of_scan(np.full(SIZE[::-1], 255, np.uint8))
    return PageLines(Path("a.png"), 1, SIZE, regions_of(outline_lines(paper, lines), words, SIZE), language="en")


@pytest.fixture(scope="module")
def broken():
    lines = [Line(np.float32([[20, y], [380, y]]), 10) for y in (50, 90, 130)]
    texts = ("the Compa=", "=ny, <&> of-", "ficers follow:")
    words = [
        [word_on(line, text, 2 + 10 * k, 10 + 10 * k) for k, text in enumerate(own.split())]
        for line, own in zip(lines, texts, strict=True)
    ]
    words[0][1] = replace(words[0][1], alternatives=(("Compo=", 0.3), ("Campa=", 0.05)))
    return described(lines, words)


def test_words_lie_in_their_lines_and_on_their_ink(tmp_path, index_of):
    picture(DIARY).rotate(25, expand=True, fillcolor="white").save(tmp_path / "slanted.jpg")
    written = index_of(LETTER, tmp_path / "slanted.jpg").export(tmp_path / "read", "page").written
    for path in written + export_lines([tmp_path / "slanted.jpg"], tmp_path / "lines").written:
        root = etree.parse(path)
        assert root.find(".//{*}Baseline") is not None
        assert_consistent(root)
    words = {text_of(word): points(word) for word in etree.parse(tmp_path / "read/letter.xml").iter("{*}Word")}
    for text in ("newspapers", "orders", "sister"):
        corners = next(own for read, own in words.items() if read.startswith(text))
        assert overlap((*corners.min(0), *np.ptp(corners, axis=0)), true_boxes(text)[0]) > 0.6


@given(
    st.lists(st.tuples(st.integers(-20, 420), st.integers(-20, 220)), min_size=2, max_size=4, unique=True),
    st.floats(3, 30),
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), max_size=3),
)
def test_any_line_on_blank_paper_or_off_the_page_is_consistent(centre, size, spans):
    line = Line(np.float32(centre), size)
    words = [word_on(line, "𐌰\x01", *(line.length * share for share in sorted(span))) for span in spans]
    assert_consistent(etree.fromstring(page_xml(described([line], [words]), "a.png")))


def test_page_has_alternatives_after_the_text(broken):
    word = etree.fromstring(page_xml(broken, "a.png")).findall(".//{*}Word")[1]
    readings = [(own.get("index"), own[0].text, float(own.get("conf"))) for own in word.iterfind("{*}TextEquiv")]
    assert readings == [("1", "Compa=", 0.6), ("2", "Compo=", 0.3), ("3", "Campa=", 0.05)]


def test_alto_has_broken_words_and_alternatives(broken):
    root = etree.fromstring(alto_xml(broken, "a.png"))
    parts = [tuple(map(own.get, ("CONTENT", "SUBS_TYPE", "SUBS_CONTENT"))) for own in root.iter("{*}String")]
    assert [part for part in parts if part[1]] == [
        ("Compa", "HypPart1", "Company,"),
        ("=ny,", "HypPart2", "Company,"),
        ("of", "HypPart1", "officers"),
        ("ficers", "HypPart2", "officers"),
    ]
    assert [own.get("CONTENT") for own in root.iter("{*}HYP")] == ["=", "-"]
    assert [own.text for own in root.iter("{*}ALTERNATIVE")] == ["Compo", "Campa"]


@pytest.mark.parametrize(("write", "schema"), [(page_xml, "page2019.xsd"), (alto_xml, "alto-4-4.xsd")])
def test_with_those_it_is_read_back_and_valid(write, schema, broken, tmp_path):
    (tmp_path / "a.xml").write_bytes(write(broken, "a.png"))
    assert [line.text for line in read_truth(tmp_path / "a.xml", SIZE)][1:] == ["=ny, <&> of-", "ficers follow:"]
    assert read_truth(tmp_path / "a.xml", SIZE)[0].text[:-1] == "the Compa"
    if not SCHEMAS.is_dir():
        pytest.skip("the content is right, but validating it needs the schemas: set INKGREP_SCHEMAS")
    etree.XMLSchema(file=SCHEMAS / schema).assertValid(etree.parse(tmp_path / "a.xml"))


def test_tei_keeps_broken_words_whole_and_points_at_its_zones(broken):
    root = etree.fromstring(tei_xml("a.tif", [(broken, "../my scans/#1.png"), (replace(broken, number=2), "b.png")]))
    assert root.find(".//{*}graphic").get("url") == "../my%20scans/%231.png"
    kinds = {f"#{own.xpath('string(@xml:id)')}": own.get("type") for own in root.iter("{*}surface", "{*}zone")}
    assert [kinds[facs] for facs in root.xpath("//@facs")] == [None, "region", "line", "line", "line"] * 2
    assert [own.get("break") for own in root.iter("{*}lb")] == [None, "no", "no"] * 2
    etree.strip_elements(root, "{*}pc", with_tail=False)
    assert "".join(root.find(".//{*}ab").itertext()).strip() == "the Company, <&> officers follow:"


@pytest.mark.parametrize("format", ["page", "alto", "tei"])
def test_every_page_names_an_image_of_its_own_pixels(format, tmp_path, index_of):
    (scans := tmp_path / "scans").mkdir()
    part, turned = picture().crop((0, 0, 700, 300)), Image.Exif()
    turned[0x112] = 6
    part.save(scans / "plain one.png")
    part.save(scans / "only.pdf")
    part.save(scans / "fax.png", dpi=(200, 100))
    part.rotate(90, expand=True).save(scans / "phone.jpg", exif=turned)
    part.save(scans / "book.tif", save_all=True, append_images=[part.crop((0, 0, 600, 250))])
    before, named = find_scans([scans]).scans, {}
    exported = index_of(scans).export(scans / "out", format)
    assert not exported.skipped
    for path in (path for path in exported.written if path.suffix == ".xml"):
        root = etree.parse(path)
        names = root.xpath("//@imageFilename | //*[local-name() = 'fileName']/text() | //@url")
        sizes = root.xpath("//*[local-name() = 'Page' or local-name() = 'surface']")
        for name, page in zip(map(unquote, names), sizes, strict=True):
            size = page.xpath("@imageWidth | @WIDTH | @lrx") + page.xpath("@imageHeight | @HEIGHT | @lry")
            named[name] = picture(path.parent / name).size
            assert named[name] == tuple(map(int, size))
    copies = ("book-p0001", "book-p0002", "fax", "only", "phone")
    assert sorted(named) == ["../plain one.png", *(f"{stem}.page.jpg" for stem in copies)]
    assert find_scans([scans]).scans == before


def test_the_scan_is_found_from_a_linked_folder(tmp_path, link):
    (tmp_path / "far/away").mkdir(parents=True)
    link(tmp_path / "out", tmp_path / "far/away")
    picture().crop((0, 0, 300, 200)).save(tmp_path / "a.png")
    (path,) = export_lines([tmp_path / "a.png"], tmp_path / "out").written
    assert (path.resolve().parent / etree.parse(path).find("{*}Page").get("imageFilename")).is_file()


def test_no_xml_names_a_user_s_file_for_its_image(tmp_path):
    picture().crop((0, 0, 300, 200)).save(tmp_path / "a.pdf")
    (tmp_path / "a.page.jpg").write_bytes(b"mine")
    assert "there already" in export_lines([tmp_path / "a.pdf"], tmp_path).skipped[tmp_path / "a.pdf"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.page.jpg", "a.pdf"]


def test_only_the_chosen_scans_are_exported(index, run, tmp_path):
    done = run(
        "export",
        "--index",
        index.catalogue.folder,
        "--format",
        "tei",
        "--out",
        "o",
        "--in",
        "let*.jpg",
        "--in",
        "di*.jpg",
    )
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in tmp_path.glob("o/*.xml")) == ["diary.tei.xml", "letter.tei.xml"]
    assert index.export(tmp_path, "text", within=[index.page(DIARY)]).written == [tmp_path / "diary.txt"]
    with pytest.raises(QueryError, match="no indexed scan matches"):
        index.export(tmp_path, "text", within="absent*")
    with pytest.raises(InkgrepError, match="no format 'hocr'"):
        index.export(tmp_path, "hocr")


def test_teis_header_has_the_catalogues_title_and_shelfmark(broken):
    root = etree.fromstring(tei_xml("a.tif", [(broken, "a.tif")], {"title": "Burials", "shelfmark": "P/1"}))
    assert root.findtext(".//{*}titleStmt/{*}title") == "Burials"
    assert root.findtext(".//{*}bibl/{*}idno[@type='shelfmark']") == "P/1"
