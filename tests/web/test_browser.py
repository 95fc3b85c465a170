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
def state(tab, serve, own_index):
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


def test_typing_threshold_order_scrolling_and_back(state):
    state.keyboard.press("/")
    state.get_by_role("searchbox").press_sequentially("*e*", delay=100)
    expect(state).to_have_title("*e* · inkgrep")
    expect(state.locator(".results[aria-busy=false] .card")).to_have_count(20)
    state.wait_for_function("() => document.querySelector('.card img').naturalWidth > 0")
    state.locator(".card").last.scroll_into_view_if_needed()
    expect(state.locator(".card").nth(39)).to_be_attached()
    state.get_by_label("Order").select_option("page")
    expect(state.locator(".card .source").first).to_have_text("diary.jpg")
    state.get_by_role("slider").press("End")
    expect(state.locator("h1")).to_have_text("No hits")
    state.reload()
    expect(state.get_by_role("slider")).to_have_value("1")
    state.go_back()
    expect(state.get_by_label("Order")).to_have_value("")
    state.go_back()
    expect(state.locator(".welcome")).to_be_visible()


def test_a_bad_query_shows_its_message_as_text(state):
    search(state, '<b>"x')
    expect(state.get_by_role("alert")).to_contain_text('<b>"x')


def test_folders_csv_and_links(state, own_index, scans, threads):
    (scans / "box").mkdir()
    picture().save(scans / "box/copy.png")
    own_index.add(scans, workers=threads)
    state.reload()
    search(state, "newspapers")
    state.get_by_label("Folder").select_option("box")
    expect(state.locator(".card .source")).to_have_text(["box/copy.png"])
    with state.expect_download() as download:
        state.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith("newspapers,box/copy.png,1,")
    press(state, "Copy link")
    expect(state.locator("#toast")).to_have_text("Link copied.")
    state.goto(state.evaluate("navigator.clipboard.readText()"))
    expect(state.locator(".hit-bar")).to_contain_text("newspapers")


def test_the_viewer_by_keyboard(state):
    search(state, "orchard OR newspapers")
    state.get_by_label("Order").select_option("page")
    expect(state.locator(".card .source").first).to_have_text("diary.jpg")
    state.locator(".card a").first.press("Enter")
    expect(state.locator("path.hit.strong")).to_have_count(1)
    expect(state.locator(".leaflet-tile-loaded img").first).to_be_visible()
    state.keyboard.press("n")
    expect(state.locator(".toolbar h1")).to_contain_text("letter.jpg")
    expect(state.locator(".hit-bar")).to_contain_text("newspapers")
    for key in ("s", "ArrowRight", "Shift+ArrowRight", "Enter"):
        state.keyboard.press(key)
    expect(state.locator(".chosen button")).to_have_count(1)
    state.keyboard.press("r")
    expect(state.locator(".transcript")).to_contain_text("My dear sister")
    state.keyboard.press("PageDown")
    expect(state.locator(".transcript")).to_contain_text("Lindgren")
    state.keyboard.press("Escape")
    expect(state.locator(".card")).to_have_count(2)


def test_the_assistant(state):
    search(state, "*burg NEAR march")
    state.locator(".card", has=state.locator("mark", has_text="Hamburg")).locator("a").click()
    expect(state.locator(".hit-bar")).to_contain_text("Hamburg")
    x, y, width, height = state.locator("path.selection").bounding_box().values()
    press(state, "Select letters")
    state.mouse.move(x + 4, y)
    state.mouse.down()
    state.mouse.move(x + width - 8, y + height, steps=3)
    state.mouse.up()
    expect(state.locator(".guess b").first).to_have_text("burg")
    expect(state.locator(".matches")).to_contain_text("Petersburg")
    expect(state.locator("path.hit").nth(2)).to_be_attached()
    press(state.locator(".matches li", has_text="Petersburg"), "Add as an example")
    expect(state.locator(".chosen .like")).to_have_count(2)
    press(state.locator(".matches li", has_text="Edinburgh"), "Add as a counter-example")
    expect(state.locator(".chosen .unlike")).to_have_count(1)
    expect(state.locator(".matches")).not_to_contain_text("Edinburgh")


@pytest.mark.parametrize("way", ["drop", "paste", "choose"])
def test_search_by_a_picture(way, state):
    x, y, width, height = true_boxes("timber")[0]
    picture().crop((x - 6, y - 8, x + width, y + height + 8)).save(file := io.BytesIO(), "PNG")
    expect(state.locator(".welcome")).to_be_visible()
    if way == "choose":
        state.locator("#picture").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": file.getvalue()})
    else:
        script = """([way, data]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "a.png"));
          const Kind = way === "drop" ? DragEvent : ClipboardEvent;
          dispatchEvent(new Kind(way, { dataTransfer: transfer, clipboardData: transfer }));
        }"""
        state.evaluate(script, [way, base64.b64encode(file.getvalue()).decode()])
    expect(state.locator(".card mark").first).to_contain_text("timber")


def test_verdicts_and_saving(state, own_index):
    search(state, "harbour")
    press(state, "Reject")
    expect(state.locator("h1")).to_have_text("2 hits")
    press(state.locator("#toast"), "Undo")
    expect(state.locator("h1")).to_have_text("3 hits")
    press(state, "Confirm")
    expect(state.locator(".strength").first).to_have_text("100%")
    press(state, "Save")
    state.keyboard.type("for chapter <two>\n")
    expect(state.locator("#toast")).to_contain_text("Saved")
    press(state.locator(".card").last, "Correct")
    state.keyboard.type("haven\n")
    expect(state.locator("h1")).to_have_text("2 hits")
    assert own_index.search("haven")[0].score == 1
    state.get_by_role("link", name="Saved").click()
    expect(state.locator(".remark")).to_have_text("for chapter <two>")
    with state.expect_download() as download:
        state.get_by_role("link", name="Download with crops").click()
    assert download.value.suggested_filename == "saved.zip"


def test_a_missing_scan_is_explained_and_still_searched(state, scans):
    (scans / "diary.jpg").unlink()
    search(state, "orchard")
    expect(state.locator(".card")).to_contain_text("scan is missing")
    state.locator(".card a").click()
    expect(state.locator(".notice")).to_contain_text("index its new folder")


def test_tablet_width_in_light_and_dark(state):
    state.set_viewport_size({"width": 768, "height": 1024})
    grounds = set()
    for scheme in ("light", "dark"):
        state.emulate_media(color_scheme=scheme)
        for step in (
            lambda: search(state, "the"),
            state.get_by_role("link", name="Pages", exact=True).click,
            state.locator(".thumbnail").first.click,
        ):
            step()
            assert state.evaluate("document.documentElement.scrollWidth") <= 768
        grounds.add(state.evaluate("getComputedStyle(document.body).backgroundColor"))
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
        expect(tab.get_by_text("keep English").first).to_be_visible()
        site.shutdown()
