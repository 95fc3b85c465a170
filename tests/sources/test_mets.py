import re

import pytest
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.sources.access import as_source
from inkgrep.sources.listing import list_sources
from inkgrep.sources.mets import read_mets
from tests.sources.test_zips import pack, saved

BLANK = saved(Image.new("L", (60, 40), 255))
MODS = """
<mods xmlns="http://www.loc.gov/mods/v3">
  <titleInfo type="alternative"><title>Other</title></titleInfo><titleInfo><title>Taufbuch</title></titleInfo>
  <originInfo eventType="digitization"><dateCreated>2013</dateCreated></originInfo>
  <originInfo><dateCreated point="start">1750</dateCreated><dateCreated point="end">1760</dateCreated></originInfo>
  <location><shelfLocator>KB 7</shelfLocator></location><identifier type="purl">http://a.test/7</identifier>
  <relatedItem type="series"><titleInfo><title>Series</title></titleInfo></relatedItem>
</mods>"""


def mets(**groups):
    """Each group has a reference for each page. The map lists the pages backwards, with their true ORDER."""
    files = "".join(
        f'<fileGrp USE="{use}">'
        + "".join(f'<file ID="{use}{k}" MIMETYPE="image/png"><FLocat x:href="{h}"/></file>' for k, h in enumerate(own))
        + "</fileGrp>"
        for use, own in groups.items()
    )
    pages = [
        f'<div TYPE="page" ORDER="{k + 1}" ORDERLABEL="{k + 1}r">'
        + "".join(f'<fptr FILEID="{use}{k}"/>' for use in groups)
        + "</div>"
        for k in reversed(range(max(map(len, groups.values()))))
    ]
    return (
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">'
        f'<dmdSec ID="d">{MODS}</dmdSec><fileSec>{files}</fileSec>'
        f'<structMap TYPE="PHYSICAL"><div>{"".join(pages)}</div></structMap></mets>'
    ).encode()


@pytest.mark.parametrize("given", ["box", "box/mets.xml", "box.zip", "box.zip/mets.xml"])
def test_each_page_comes_once_from_its_best_group_in_order(tmp_path, index_of, given):
    groups = {
        "THUMBS": ["t/z.png", "t/a.png"],
        "DEFAULT": ["d/z.png", "d/a%20b.png"],
        "MAX": ["file://m/z.png", "gone.png"],
    }
    files = dict.fromkeys(["t/z.png", "t/a.png", "d/z.png", "d/a b.png", "m/z.png"], BLANK) | {
        "mets.xml": mets(**groups)
    }
    pack(tmp_path / "box.zip", files)
    for name, content in files.items():
        (tmp_path / "box" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "box" / name).write_bytes(content)
    index = index_of(tmp_path / given)
    top = "Taufbuch" if "mets" in given else given
    assert [page.record.name for page in index.pages()] == [f"{top}/m/z.png", f"{top}/d/a b.png"]
    assert index.pages()[1].citation == "Taufbuch (1750/1760), KB 7, 2r. http://a.test/7"
    assert len(index.pages(top)) == len(index.remove(tmp_path / given)) == 2


def test_only_a_named_file_leads_to_the_web_or_out_of_its_folder(tmp_path, archive, index_of):
    (tmp_path / "box").mkdir()
    (tmp_path / "outside.png").write_bytes(BLANK)
    (file := tmp_path / "box/a.xml").write_bytes(mets(MAX=[url := archive.put("/a.png", BLANK), "../outside.png"]))
    found = list_sources([file.parent])
    assert (found.documents, found.unfetched, list(found.unreadable), archive.requests) == ([], [file], [file], [])
    assert [(page.path, page.size) for page in index_of(file).pages()] == [
        (url, (60, 40)),
        (tmp_path / "outside.png", (60, 40)),
    ]


def test_an_image_with_another_machines_path_is_found_beside_the_file(tmp_path):
    (tmp_path / "1.png").write_bytes(BLANK)
    (file := tmp_path / "mets.xml").write_bytes(mets(LOCAL=["file:///opt/scans/1.png"]))
    assert [list(list_sources([given]).entries) for given in (file, tmp_path)] == [[tmp_path / "1.png"]] * 2


def test_a_file_from_the_web_names_only_addresses(tmp_path, archive):
    (secret := tmp_path / "secret.png").write_bytes(BLANK)
    url = archive.put("/a/mets.xml", mets(MAX=["1.png", secret.as_uri()]))
    assert list_sources([as_source(url)]).documents == [f"{archive.base}/a/1.png", f"{url}#page-2"]


def with_map(content, divisions):
    """A METS file with another structMap. In `divisions`, [ID] stands for a pointer to that file."""
    divisions = re.sub(r"\[(\w+)\]", r'<fptr FILEID="\1"/>', divisions)
    return re.sub(rb"<structMap.*</structMap>", f"<structMap>{divisions}</structMap>".encode(), content)


@pytest.mark.parametrize(
    "divisions",
    [
        '<div TYPE="book" LABEL="Book">[MAX0][MAX1][MAX2][MIN0][MIN1][MIN2]</div>',
        '<div>[MIN1]<div TYPE="cover">[MAX0][MIN0]</div><div TYPE="page">[MAX1][MAX2][MIN1][MIN2]</div></div>',
        '<div><div TYPE="page">[MAX0][MIN0]<div>[MIN0]</div></div><div>[MAX1][MIN1]</div><div>[MAX2][MIN2]</div></div>',
        '<div>[MAX0][MIN0]</div><div TYPE="page" ORDER="2">[MAX2][MIN2]</div><div ORDER="1">[MAX1][MIN1]</div>',
    ],
    ids=["one division", "a cover and a leaf", "a detail", "a cover with no order"],
)
def test_no_page_is_lost_however_the_map_divides_them(tmp_path, divisions):
    large, small = (["c.png", "b.png", "a.png"], ["c-s.png", "b-s.png", "a-s.png"])
    for name in large + small:
        (tmp_path / name).write_bytes(BLANK)
    (file := tmp_path / "mets.xml").write_bytes(with_map(mets(MAX=large, MIN=small), divisions))
    for given in (file, tmp_path):
        contents = list_sources([given])
        assert sorted((contents.entries[each].position, each.name) for each in contents.documents) == [
            *enumerate(large, 1)
        ]


def test_several_works_in_one_file_are_refused():
    with pytest.raises(ScanError, match="2 works"):
        read_mets(b"<ListRecords>%s%s</ListRecords>" % (mets(MAX=["a.png"]), mets(MAX=["b.png"])))


def test_all_missing_images_are_counted_and_a_named_file_is_not_called_unfetched(tmp_path):
    (file := tmp_path / "mets.xml").write_bytes(mets(MAX=["1.png", "2.png", "http://a.test/3.png"]))
    assert list_sources([tmp_path]).unreadable == {file: "1.png is not among the files that were given (and 1 more)"}
    assert not list_sources([tmp_path, file]).unfetched
