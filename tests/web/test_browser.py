"""Each flow of the reading room, in headless Chromium."""

import base64
import functools
import http.server
import io
import os
import re
import shutil
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from tests.samples import picture, true_boxes


@pytest.fixture
def room(tab, serve, own_index):
    tab.goto(serve("--index", own_index.catalogue.folder))
    return tab


def search(tab, query):
    tab.get_by_role("searchbox").fill(query)
    tab.wait_for_url(re.compile("q="))
    expect(tab.locator(".results[aria-busy=false]")).to_be_visible()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_serve_indexes_a_folder_and_then_searches_it(tab, serve, scans, tmp_path):
    (scans / "<img src=x onerror=alert(1)>.jpg").touch()
    tab.goto(serve(scans, "--index", tmp_path / "new"))
    expect(tab.locator("h1")).to_have_text("Search 3 pages of handwriting")
    expect(tab.locator("#banner")).to_contain_text("<img src=x onerror=alert(1)>.jpg: the file is empty")
    tab.get_by_role("link", name="*burg").click()
    expect(tab.locator(".card").first).to_contain_text("burg")


def test_typing_threshold_order_scrolling_and_back(room):
    room.keyboard.press("/")
    room.get_by_role("searchbox").press_sequentially("*e*", delay=100)
    expect(room).to_have_title("*e* · inkgrep")
    expect(room.locator(".results[aria-busy=false] .card")).to_have_count(20)
    room.wait_for_function("() => document.querySelector('.card img').naturalWidth > 0")
    room.locator(".card").last.scroll_into_view_if_needed()
    expect(room.locator(".card").nth(39)).to_be_attached()
    room.get_by_label("Order").select_option("page")
    expect(room.locator(".card .source").first).to_have_text("diary.jpg")
    room.get_by_role("slider").press("End")
    expect(room.locator("h1")).to_have_text("No hits")
    room.reload()
    expect(room.get_by_role("slider")).to_have_value("1")
    room.go_back()
    expect(room.get_by_label("Order")).to_have_value("")
    room.go_back()
    expect(room.locator(".welcome")).to_be_visible()


def test_a_bad_query_shows_its_message_as_text(room):
    search(room, '<b>"x')
    expect(room.get_by_role("alert")).to_contain_text('<b>"x')


def test_folders_csv_and_links(room, own_index, scans, threads):
    (scans / "box").mkdir()
    picture().save(scans / "box/copy.png")
    own_index.add(scans, workers=threads)
    room.reload()
    search(room, "newspapers")
    room.get_by_label("Folder").select_option("box")
    expect(room.locator(".card .source")).to_have_text(["box/copy.png"])
    with room.expect_download() as download:
        room.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith("newspapers,box/copy.png,1,")
    press(room, "Copy link")
    expect(room.locator("#toast")).to_have_text("Link copied.")
    room.goto(room.evaluate("navigator.clipboard.readText()"))
    expect(room.locator(".hit-bar")).to_contain_text("newspapers")


def test_the_viewer_by_keyboard(room):
    search(room, "orchard OR newspapers")
    room.get_by_label("Order").select_option("page")
    expect(room.locator(".card .source").first).to_have_text("diary.jpg")
    room.locator(".card a").first.press("Enter")
    expect(room.locator("path.hit.strong")).to_have_count(1)
    expect(room.locator(".leaflet-tile-loaded img").first).to_be_visible()
    room.keyboard.press("n")
    expect(room.locator(".toolbar h1")).to_contain_text("letter.jpg")
    expect(room.locator(".hit-bar")).to_contain_text("newspapers")
    for key in ("s", "ArrowRight", "Shift+ArrowRight", "Enter"):
        room.keyboard.press(key)
    expect(room.locator(".chosen button")).to_have_count(1)
    room.keyboard.press("r")
    expect(room.locator(".transcript")).to_contain_text("My dear sister")
    room.keyboard.press("PageDown")
    expect(room.locator(".transcript")).to_contain_text("Lindgren")
    room.keyboard.press("Escape")
    expect(room.locator(".card")).to_have_count(2)


def test_the_assistant(room):
    search(room, "*burg NEAR march")
    room.locator(".card", has=room.locator("mark", has_text="Hamburg")).locator("a").click()
    expect(room.locator(".hit-bar")).to_contain_text("Hamburg")
    x, y, width, height = room.locator("path.selection").bounding_box().values()
    press(room, "Select letters")
    room.mouse.move(x + 4, y)
    room.mouse.down()
    room.mouse.move(x + width - 8, y + height, steps=3)
    room.mouse.up()
    expect(room.locator(".guess b").first).to_have_text("burg")
    expect(room.locator(".matches")).to_contain_text("Petersburg")
    expect(room.locator("path.hit").nth(2)).to_be_attached()
    press(room.locator(".matches li", has_text="Petersburg"), "Add as an example")
    expect(room.locator(".chosen .like")).to_have_count(2)
    press(room.locator(".matches li", has_text="Edinburgh"), "Add as a counter-example")
    expect(room.locator(".chosen .unlike")).to_have_count(1)
    expect(room.locator(".matches")).not_to_contain_text("Edinburgh")


@pytest.mark.parametrize("way", ["drop", "paste", "choose"])
def test_search_by_a_picture(way, room):
    x, y, width, height = true_boxes("timber")[0]
    picture().crop((x - 6, y - 8, x + width, y + height + 8)).save(file := io.BytesIO(), "PNG")
    expect(room.locator(".welcome")).to_be_visible()
    if way == "choose":
        room.locator("#picture").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": file.getvalue()})
    else:
        script = """([way, data]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "a.png"));
          const Kind = way === "drop" ? DragEvent : ClipboardEvent;
          dispatchEvent(new Kind(way, { dataTransfer: transfer, clipboardData: transfer }));
        }"""
        room.evaluate(script, [way, base64.b64encode(file.getvalue()).decode()])
    expect(room.locator(".card mark").first).to_contain_text("timber")


def test_verdicts_and_saving(room, own_index):
    search(room, "harbour")
    press(room, "Reject")
    expect(room.locator("h1")).to_have_text("2 hits")
    press(room.locator("#toast"), "Undo")
    expect(room.locator("h1")).to_have_text("3 hits")
    press(room, "Confirm")
    expect(room.locator(".strength").first).to_have_text("100%")
    press(room, "Save")
    room.keyboard.type("for chapter <two>\n")
    expect(room.locator("#toast")).to_contain_text("Saved")
    press(room.locator(".card").last, "Correct")
    room.keyboard.type("haven\n")
    expect(room.locator("h1")).to_have_text("2 hits")
    assert own_index.search("haven")[0].score == 1
    room.get_by_role("link", name="Saved").click()
    expect(room.locator(".remark")).to_have_text("for chapter <two>")
    with room.expect_download() as download:
        room.get_by_role("link", name="Download with crops").click()
    assert download.value.suggested_filename == "saved.zip"


def test_a_missing_scan_is_explained_and_still_searched(room, scans):
    (scans / "diary.jpg").unlink()
    search(room, "orchard")
    expect(room.locator(".card")).to_contain_text("scan is missing")
    room.locator(".card a").click()
    expect(room.locator(".notice")).to_contain_text("index its new folder")


def test_tablet_width_in_light_and_dark(room):
    room.set_viewport_size({"width": 768, "height": 1024})
    grounds = set()
    for scheme in ("light", "dark"):
        room.emulate_media(color_scheme=scheme)
        for step in (
            lambda: search(room, "the"),
            room.get_by_role("link", name="Pages", exact=True).click,
            room.locator(".thumbnail").first.click,
        ):
            step()
            assert room.evaluate("document.documentElement.scrollWidth") <= 768
        grounds.add(room.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2


@pytest.mark.skipif(not shutil.which("npm") and not os.environ.get("CI"), reason="Mirador comes from npm")
def test_mirador_shows_and_searches_a_manifest(tab, serve, index, tmp_path):
    subprocess.run(["npm", "pack", "--silent", "mirador@4.0.0"], cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(["tar", "-xzf", "mirador-4.0.0.tgz", "package/dist/mirador.min.js"], cwd=tmp_path, check=True)
    (tmp_path / "index.html").write_text(
        '<meta charset="utf-8"><div id="viewer"></div><script src="package/dist/mirador.min.js"></script>'
    )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        address = serve("--index", index.catalogue.folder, "--allow-origin", origin)
        tab.goto(origin)
        window = {"manifestId": f"{address}iiif/manifest/-", "sideBarOpen": True, "sideBarPanel": "search"}
        with tab.expect_response(lambda response: response.url.endswith("default.jpg") and response.ok):
            tab.evaluate("(window) => { Mirador.viewer({ id: 'viewer', windows: [window] }) }", window)
        tab.get_by_role("combobox").fill("newspapers")
        tab.keyboard.press("Enter")
        expect(tab.get_by_text("keep English")).to_be_visible()
        site.shutdown()
