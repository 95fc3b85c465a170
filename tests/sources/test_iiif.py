import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inkgrep
from inkgrep.errors import InkgrepError, ScanError
from inkgrep.scans.pages import read_picture
from inkgrep.scans.remote import RemoteScan
from inkgrep.sources import downloads
from inkgrep.sources.access import as_source
from inkgrep.sources.listing import list_sources
from tests.samples import overlap
from tests.sources.test_zips import pack, saved

BLANK = Image.new("L", (200, 120), 255)
SIZES = [{"width": 100, "height": 75}, {"width": 400, "height": 300}]
TILES = [{"width": 256, "scaleFactors": [1, 2, 4]}]
TILED = ["0,0,512,512/256,256", "512,0,288,512/144,256", "0,512,512,88/256,44", "512,512,288,88/144,44"]


def listed(*names):
    return list_sources([as_source(name) for name in names])


def blank_canvases(archive, *names):
    return [archive.canvas(name, BLANK.size, archive.plain(name, BLANK)) for name in names]


@pytest.mark.parametrize(
    ("version", "level", "extra", "requests"),
    [
        (3, 1, {}, ["full/400,"]),
        (2, 2, {}, ["full/400,"]),
        (3, 1, {"maxWidth": 300}, ["full/300,"]),
        (3, 0, {"sizes": SIZES}, ["full/400,300"]),
        (2, 0, {"sizes": SIZES}, ["full/400,"]),
        (3, 0, {"tiles": TILES}, TILED),
        (3, 0, {}, ["full/max"]),
        (2, 0, {}, ["full/full"]),
    ],
)
def test_every_kind_of_service_is_asked_for_no_more_than_is_needed(archive, version, level, extra, requests):
    picture = Image.radial_gradient("L").resize((800, 600))
    url = archive.manifest(
        "m", [archive.canvas("a", (800, 600), archive.service("a", picture, version, level, **extra))]
    )
    (page,) = listed(url).documents
    shown = RemoteScan(page, downloads.download(page, 100_000)).picture(1, "L")
    assert archive.pictures() == [f"/a/{request}/0/default.jpg" for request in requests]
    assert np.abs(np.asarray(shown, int) - picture).mean() < 2


def test_the_images_of_a_canvas_are_put_where_it_says_unless_one_covers_it(archive):
    black = archive.plain("a", Image.new("L", (50, 50))) | {"at": "#xywh=100,0,100,100"}
    choice = {"type": "Choice", "items": [archive.plain("b", Image.new("L", (400, 400), 128)), {"id": "never"}]}
    pieced, overlaid = [choice | {"at": "#xywh=0,0,100,200"}, black], [choice, black]
    canvases = [archive.canvas("a", (200, 200), *images) for images in (pieced, overlaid)]
    pictures = [read_picture(page, mode="L") for page in listed(archive.manifest("m", canvases)).documents]
    shades = [[picture.getpixel(point) for point in ((50, 50), (150, 50), (150, 150))] for picture in pictures]
    assert shades == [[128, 0, 255], [128, 128, 128]]


def test_version_2_gives_its_order_and_catalogue_data(archive):
    def canvas(id, label):
        image = {"@id": f"{id}.jpg", "service": {"@id": f"{id}/", "profile": "http://iiif.io/api/image/2/level1.json"}}
        return {"@id": id, "label": label, "width": "900", "height": 0, "images": [{"resource": {"default": image}}]}

    metadata = [
        {"label": "Call Number:", "value": "<span><a href='x'>MS&nbsp;7</a><script>x</script></span>"},
        {"label": [{"@language": "de", "@value": "Ort"}, {"@language": "en", "@value": "Place"}], "value": ["A", "B"]},
        {"label": "Date of Origin (English)", "value": 1755},
    ]
    manifest = {"@type": "sc:Manifest", "label": "Wills / 2", "metadata": metadata, "related": "https://a.test/7"}
    sequences = [
        {"canvases": [canvas("z", "f. 1r"), {"@id": "empty"}, canvas("a", None)]},
        {"canvases": [canvas("b", 1)]},
    ]
    contents = listed(archive.put("/iiif/m", manifest | {"sequences": sequences}))
    assert contents.documents == [f"{archive.base}/iiif/z", f"{archive.base}/iiif/a"]
    assert [(root.title, name) for root, name in contents.names.values()] == [
        ("Wills 2", "0001 f. 1r.jpg"),
        ("Wills 2", "0003.jpg"),
    ]
    first = contents.documents[0]
    assert (first.details.size, first.details.images[0].service) == (None, f"{archive.base}/iiif/z")
    assert contents.entries[first].fields == {
        "title": "Wills / 2",
        "shelfmark": "MS 7",
        "date": "1755",
        "label": "f. 1r",
        "link": "https://a.test/7",
        "call number": "MS 7",
        "place": "A; B",
        "date of origin (english)": "1755",
    }


def test_a_collection_is_a_tree_whose_broken_and_endless_branches_cost_only_themselves(archive):
    def collection(name, *members):
        items = [{"id": member, "type": "Manifest"} for member in members]
        return archive.put(f"/{name}", {"type": "Collection", "label": name, "items": items})

    book = archive.manifest("Book", blank_canvases(archive, "a"))
    twin = archive.put("/twin", archive.files["/Book.json"])
    for depth in range(12):
        collection(f"deep{depth}", f"/deep{depth + 1}")
    contents = listed(collection("top", book, twin, "/gone", "/top", collection("inner", book), "/deep0"))
    assert [name for _, name in contents.names.values()] == ["Book/0001 a.jpg", "Book (2)/0001 a.jpg"]
    assert len(set(contents.documents)) == 2
    assert list(contents.unreadable.values()) == [
        "the server does not have it (HTTP 404)",
        "its collections are nested more than 8 deep",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"{", "not valid JSON"), ({"type": "Manifest"}, "no images"), (b"[]", "no IIIF"), (b"<html>", "web page")],
)
def test_an_address_of_something_else_is_refused_and_makes_no_index(archive, tmp_path, content, message):
    with pytest.raises(ScanError, match=message):
        inkgrep.Index(tmp_path / "index").add(archive.put("/a", content))
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("content", ["", '// saved from the viewer\n{"type": "Manifest"}'])
def test_a_broken_manifest_file_is_not_taken_for_a_picture(tmp_path, content):
    (file := tmp_path / "manifest.json").write_text(content)
    with pytest.raises(ScanError, match="no IIIF manifest"):
        listed(file)


def test_a_collection_in_several_parts_is_followed_up_to_the_limit(archive, monkeypatch):
    monkeypatch.setattr("inkgrep.sources.iiif_tree.MOST_MANIFESTS", 4)
    for part in range(3):
        book = archive.manifest(f"m{part}", blank_canvases(archive, "a"))
        archive.put(f"/{part}", {"@type": "sc:Collection", "manifests": [{"@id": book}], "next": f"/{part + 1}"})
    contents = listed(url := archive.put("/top", {"@type": "sc:Collection", "first": {"@id": "/0"}}))
    assert [name for _, name in contents.names.values()] == ["m0/0001 a.jpg", "m1/0001 a.jpg"]
    assert "only its first 4 manifests" in contents.unreadable[url]


def test_a_manifest_opens_no_file_and_one_that_is_merely_found_makes_no_request(archive, tmp_path, threads):
    BLANK.save(secret := tmp_path / "secret.png")
    canvases = [archive.canvas("a", BLANK.size, {"id": id}) | {"id": id} for id in (str(secret), secret.as_uri())]
    archive.manifest("m", [*canvases, *blank_canvases(archive, "b")])
    (tmp_path / "box").mkdir()
    (file := tmp_path / "box/manifest.json").write_bytes(archive.files["/m.json"])
    index = inkgrep.Index(tmp_path / "index")
    assert (index.add(file.parent, workers=threads).unfetched, archive.requests) == ([file], [])
    summary = index.add(file, workers=threads)
    assert [page.path for page in index.pages()] == [f"{archive.base}/c/b"]
    assert ["is no HTTP address" in cause for cause in summary.skipped.values()] == [True, True]
    assert not any(Path(page).exists() for page in summary.skipped)


def test_a_failed_page_costs_only_itself_and_the_next_run_fetches_only_that(archive, tmp_path, threads):
    url, index = archive.manifest("m", blank_canvases(archive, "z", "y", "x", "w")), inkgrep.Index(tmp_path / "index")
    archive.mishaps = {"/y.jpg": [(500, {}, b"")] * 3, "/x.jpg": [(200, {}, b"no picture")]}
    assert sorted(index.add(url, workers=threads).skipped) == [f"{archive.base}/c/x", f"{archive.base}/c/y"]
    archive.requests.clear()
    assert not index.add(*index.collections(), workers=threads).skipped
    assert sorted(archive.pictures()) == ["/x.jpg", "/y.jpg"]
    assert [page.metadata["label"] for page in index.pages()] == ["z", "y", "x", "w"]

    keys = [page.key for page in index.pages()]
    archive.manifest("m", blank_canvases(archive, "w", "z"), navDate="1755-01-02T00:00:00Z")
    summary = index.add(url, workers=threads)
    assert (summary.pages, len(summary.withdrawn), len(archive.pictures())) == (0, 2, 2)
    assert [(page.key, page.record.name) for page in index.pages(where={"date": "1755..1755"})] == [
        (keys[3], "m/0001 w.jpg"),
        (keys[0], "m/0002 z.jpg"),
    ]
    (sheet := tmp_path / "a.csv").write_text(f"path,box\n{url},1\n{archive.base}/c/z,2\n")
    index.add(metadata=sheet, workers=threads)
    assert [page.metadata["box"] for page in index.pages()] == ["1", "2"]
    assert [len(index.pages(glob)) for glob in ("m", "0002*", url, f"{archive.base}/c/w")] == [2, 1, 2, 1]
    assert len(index.remove(url)) == 2 and not index.collections()
    assert not list(downloads.CACHE.folder.iterdir())


def test_a_canvas_is_searched_in_its_own_coordinates_and_shown_offline(archive, strip, tmp_path, index_of):
    strip.save(tmp_path / "local.png")
    canvas = archive.canvas("a", (strip.width // 2, strip.height), archive.service("a", strip), label="f. 1r")
    index = index_of(tmp_path / "local.png", url := archive.manifest("Letters", [canvas]))
    word = max(index.pages()[0].text.split(), key=len).strip(".,")
    (local,), (hit,) = (index.search(word, within=[page], limit=1) for page in index.pages())
    assert (hit.as_record()["page"], hit.page.manifest) == (canvas["id"], url)
    assert overlap(local.box, np.multiply(hit.box, (2, 1, 2, 1))) > 0.7
    assert hit.citation == f"Letters, f. 1r. {url}"

    archive.mishaps[""], count = [(404, {}, b"")] * 99, len(archive.requests)
    assert hit.crop().size == hit.box[2:] and index.page(canvas["id"]).image().size == hit.page_size
    assert index.search(f'like:"{hit.page}"@{",".join(map(str, hit.box))}', within=[index.pages()[0]])
    assert not index.check() and not index.info().missing and len(archive.requests) == count
    with pytest.raises(InkgrepError, match="not a page of the index"):
        index.search(f"like:{archive.base}/a/full/max/0/default.jpg")

    shutil.rmtree(downloads.CACHE.folder)
    with pytest.raises(ScanError, match="does not have it"):
        read_picture(hit.page)
    archive.mishaps.clear()
    assert read_picture(hit.page).size == hit.page_size


def test_exports_bring_a_copy_of_each_page_that_other_tools_cannot_open(archive, tmp_path, index_of):
    packed = pack(tmp_path / "a.zip", {"sub/1.png": saved(BLANK)})
    index = index_of(packed, *(archive.manifest(title, blank_canvases(archive, "f. 1")) for title in "AB"))
    exported = index.export(out := tmp_path / "out", "page")
    names = [f"{stem}.{end}" for stem in ("1", "A/0001 f. 1", "B/0001 f. 1") for end in ("page.png", "xml")]
    assert (sorted(exported.written), exported.skipped) == ([out / name for name in names], {})


def test_a_sharper_picture_is_fetched_only_for_small_writing(archive, strip, index_of, monkeypatch):
    monkeypatch.setattr("inkgrep.scans.images.DRAFT_PIXELS", 20_000)
    index = index_of(archive.manifest("m", [archive.canvas("a", strip.size, archive.service("a", strip))]))
    assert [path.split("/")[3] for path in archive.pictures()] == [f"{-(-strip.width // 4)},", "max"]
    assert index.pages()[0].confidence > 0.8


def test_a_damaged_download_is_fetched_again(archive):
    (page,) = listed(archive.manifest("m", blank_canvases(archive, "a"))).documents
    content = downloads.download(page, None).pieces[0][0]
    (file,) = downloads.CACHE.folder.iterdir()
    file.write_bytes(file.read_bytes().replace(content[-40:], bytes(40)))
    assert read_picture(page).size == read_picture(page).size == BLANK.size
    assert len(archive.pictures()) == 2


def test_a_new_index_does_not_trust_what_another_left_in_the_cache(archive, index_of):
    url = archive.manifest("m", blank_canvases(archive, "a"))
    read_picture(*listed(url).documents)
    archive.plain("a", Image.new("L", BLANK.size, 200))
    assert index_of(url).pages()[0].image().convert("L").getpixel((0, 0)) == 200


def test_a_canvas_whose_picture_cannot_be_had_is_named_and_not_dropped(archive, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_IMAGES", 2)
    image = archive.plain("a", BLANK)
    bare, nameless, pieced = (
        archive.canvas(name, BLANK.size, *images)
        for name, images in {"a": [image], "b": [{}], "c": [image | {"at": "#xywh=0,0,9,9"}] * 3}.items()
    )
    bare["items"][0]["items"][0]["body"] = image["id"]
    pages = listed(archive.manifest("m", [bare, nameless, pieced])).documents
    assert read_picture(pages[0]).size == BLANK.size
    for page, cause in zip(pages[1:], ("no address for its picture", "from 3 images"), strict=True):
        with pytest.raises(ScanError, match=cause):
            read_picture(page)


def test_a_collection_s_members_are_read_or_named_however_it_gives_them(archive, tmp_path):
    canvas = {"images": [{"resource": archive.plain("a", BLANK)}]}
    members = [
        {"label": "Embedded", "sequences": [{"canvases": [canvas]}]},
        archive.manifest("Bare", blank_canvases(archive, "b")),
        {"@id": "beside.json", "label": "Beside"},
    ]
    (file := tmp_path / "all.json").write_text(json.dumps({"@type": "sc:Collection", "manifests": members}))
    contents = listed(file)
    assert [name for _, name in contents.names.values()] == ["Embedded/0001.jpg", "Bare/0001 b.jpg"]
    assert contents.unreadable == {file: "its member Beside has no HTTP address"}


@pytest.mark.parametrize("junk", [None, 7, "x", [], {}, [[{}]], 1e999, {"@value": []}, "<![x[ </b> \ud800"])
def test_a_wrong_value_anywhere_in_a_manifest_crashes_nothing(archive, tmp_path, junk):
    def spoilt(value):
        yield junk
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for part in spoilt(value[key]):
                (copy := value.copy())[key] = part
                yield copy

    canvas = archive.canvas("a", (200, 200), archive.service("a", BLANK) | {"at": "#xywh=0,0,9,9"})
    archive.manifest("m", [canvas], metadata=[{"label": "a", "value": "b"}], homepage=[{"id": "https://a.test"}])
    for manifest in spoilt(json.loads(archive.files["/m.json"])):
        (file := tmp_path / "m.json").write_text(json.dumps(manifest))
        contents = list_sources([file, file])
        assert contents.documents or contents.unreadable
        assert all(value.encode() for entry in contents.entries.values() for value in entry.fields.values())
