import pytest

from inkgrep.errors import ScanError
from inkgrep.scans.truth import read_truth

RECTANGLE = [[10, 20], [110, 20], [110, 40], [10, 40]]


def page(line, size='imageWidth="200" imageHeight="100"', prologue=""):
    return f"{prologue}<PcGts><Page {size}><TextRegion><TextLine>{line}</TextLine></TextRegion></Page></PcGts>"


def alto(line, unit="pixel", size='WIDTH="200" HEIGHT="100"'):
    description = f"<Description><MeasurementUnit>{unit}</MeasurementUnit></Description>"
    return f"<alto>{description}<Layout><Page {size}>{line}</Page></Layout></alto>"


@pytest.fixture
def read(tmp_path):
    def read(xml):
        (tmp_path / "a.xml").write_text(xml, "utf-8")
        return read_truth(tmp_path / "a.xml", (200, 100))

    return read


@pytest.mark.parametrize(
    "xml",
    [
        page('<Coords points="10,20 110,20 110,40 10,40"/><Baseline points="5,5"/>'),
        page("<Coords>" + "".join(f'<Point x="{x}" y="{y}"/>' for x, y in RECTANGLE) + "</Coords>"),
        page('<Coords points="20,40 220,40 220,80 20,80"/>', 'imageWidth="400" imageHeight="200"'),
        alto('<TextLine HPOS="10" VPOS="20" WIDTH="100" HEIGHT="20" BASELINE="38"/>'),
        alto('<TextLine><Shape><Polygon POINTS="10 20 110 20 110 40 10 40"/></Shape></TextLine>'),
        alto('<TextLine HPOS="40" VPOS="80" WIDTH="400" HEIGHT="80"/>', "inch1200", 'WIDTH="800" HEIGHT="400"'),
    ],
)
def test_dialects_units_and_sizes_give_the_same_line(xml, read):
    (line,) = read(xml)
    assert line.outline.tolist() == RECTANGLE
    assert not len(line.baseline)


def test_points_off_the_page_are_brought_in(read):
    assert read(page('<Coords points="-5,20 900,20 900,40 -5,40"/>'))[0].outline[:, 0].tolist() == [0, 200, 200, 0]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (alto("", "mm10", ""), "mm10"),
        (page("", 'imageWidth="100" imageHeight="200"'), "cropped or turned"),
        ("<TEI/>", "neither PAGE nor ALTO"),
        ("<PcGts>", "a.xml"),
    ],
)
def test_what_cannot_be_placed_is_refused_with_its_cause(xml, cause, read):
    with pytest.raises(ScanError, match=cause):
        read(xml)


def test_external_entities_are_not_loaded(read, tmp_path):
    (tmp_path / "secret").write_text("secret")
    prologue = f'<!DOCTYPE PcGts [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    line = '<Coords points="10,20 110,20 110,40"/><TextEquiv><Unicode>a&x;</Unicode></TextEquiv>'
    assert read(page(line, prologue=prologue))[0].text == "a"


def equivalents(*pairs):
    return "".join(f"<TextEquiv {index}><Unicode>{text}</Unicode></TextEquiv>" for index, text in pairs)


def test_the_text_with_the_lowest_index_is_the_main_one(read):
    outline = '<Coords points="10,20 110,20 110,40"/>'
    choices = equivalents(('index="10"', "guess"), ("", "aside"), ('index="2"', "true"))
    assert read(page(outline + choices))[0].text == "true"
    assert read(page(f"{outline}<Word>{choices}</Word><Word>{choices}</Word>"))[0].text == "true true"
    assert read(page(outline + equivalents(("", "first"), ("", "second"))))[0].text == "first"


def test_nested_reading_order_groups_stay_whole(read):
    def group(index, *names):
        members = [f'<RegionRefIndexed index="{k}" regionRef="{name}"/>' for k, name in enumerate(names)]
        return f'<OrderedGroupIndexed index="{index}"><!-- -->{"".join(members[::-1])}</OrderedGroupIndexed>'

    loose = '<UnorderedGroupIndexed index="3"><RegionRef regionRef="f"/></UnorderedGroupIndexed>'
    order = f'{loose}{group(2, "d", "e")}<RegionRefIndexed index="1" regionRef="c"/>{group(0, "a", "b")}'
    line = '<TextLine><Coords points="10,20 110,20 110,40"/>{}</TextLine>'
    regions = "".join(f'<TextRegion id="{c}">{line.format(equivalents(("", c)))}</TextRegion>' for c in "gfedcba")
    xml = f"<PcGts><Page><ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{regions}</Page></PcGts>"
    assert "".join(line.text for line in read(xml)) == "abcdefg"


def test_alto_s_reading_order(read):
    block = '<TextBlock ID="{0}"><TextLine WIDTH="9" HEIGHT="9"><String CONTENT="{0}"/></TextLine></TextBlock>'
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="a"/><ElementRef REF="b"/></OrderedGroup></ReadingOrder>'
    xml = alto(block.format("b") + block.format("a")).replace("<Layout>", f"{order}<Layout>")
    assert [line.text for line in read(xml)] == ["a", "b"]
