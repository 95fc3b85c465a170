"""Each flow of the reading room, in headless Chromium."""

import functools
import http.server
import os
import shutil
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from inkgrep.web.guard import Policy
from tests.samples import picture
from tests.web.flows import press, search


def test_serve_indexes_a_folder_and_then_searches_it(tab, serve_command, scans, tmp_path):
    (scans / "<img src=x onerror=alert(1)>.jpg").touch()
    tab.goto(serve_command(scans, "--index", tmp_path / "new"))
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
        address = serve(index, Policy(origins=frozenset([origin]))).address
        tab.goto(origin)
        window = {"manifestId": f"{address}iiif/manifest/-", "sideBarOpen": True, "sideBarPanel": "search"}
        with tab.expect_response(lambda response: response.url.endswith("default.jpg") and response.ok):
            tab.evaluate("(window) => { Mirador.viewer({ id: 'viewer', windows: [window] }) }", window)
        tab.get_by_role("combobox").fill("newspapers")
        tab.keyboard.press("Enter")
        expect(tab.get_by_text("keep English").first).to_be_visible()
        site.shutdown()
