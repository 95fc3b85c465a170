"""Searching, browsing and managing in the reading room, in headless Chromium."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import threading

import pytest
from playwright.sync_api import expect

import inkgrep
from inkgrep.web.guard import Policy
from tests.samples import DIARY
from tests.web.flows import TOKEN, poll, press, search


def test_serve_indexes_a_folder_and_then_searches_it(tab, serve_command, scans, tmp_path):
    (scans / "<img src=x onerror=alert(1)>.jpg").touch()
    address = serve_command(scans, "--index", tmp_path / "new")
    assert address.endswith("/"), "programs append to the first address that is printed"
    tab.goto(address)
    expect(tab.locator("h1")).to_have_text("Search 3 pages of handwriting")
    expect(tab.locator("#banner")).to_contain_text("<img src=x onerror=alert(1)>.jpg: the file is empty")
    tab.get_by_role("link", name="*burg").click()
    expect(tab.locator(".card").first).to_contain_text("burg")


@pytest.fixture
def home(tab, serve, index):
    """A tab on the first page. Its tests write nothing, so they share one index."""
    tab.goto(serve(index).address)
    return tab


def test_typing_threshold_order_scrolling_and_back(home):
    home.keyboard.press("/")
    home.get_by_role("searchbox").press_sequentially("*e*", delay=100)
    expect(home).to_have_title("*e* · inkgrep")
    expect(home.locator(".results[aria-busy=false] .card")).to_have_count(20)
    home.wait_for_function("() => document.querySelector('.card img').naturalWidth > 0")
    home.locator(".card").last.scroll_into_view_if_needed()
    expect(home.locator(".card").nth(39)).to_be_attached()
    home.get_by_label("Order").select_option("page")
    expect(home.locator(".card .source").first).to_have_text("samples/diary.jpg")
    home.get_by_role("slider").press("End")
    expect(home.locator("h1")).to_have_text("No hits")
    home.reload()
    expect(home.get_by_role("slider")).to_have_value("1")
    home.go_back()
    expect(home.get_by_label("Order")).to_have_value("")
    home.go_back()
    expect(home.locator(".welcome")).to_be_visible()


def test_the_first_crops_come_with_their_hits(home, index):
    for page in index.pages():
        page.scan.preview.store(page.image())
    search(home, "harbour")
    expect(home.locator(".card img[src^='data:']")).to_have_count(3)
    assert home.locator(".card img").evaluate_all("(images) => images.every((image) => image.naturalWidth > 100)")


def test_half_typed_and_bad_queries_completion_and_a_slow_answer(home):
    search(home, '"fair wind')
    expect(home.locator("h1")).to_have_text("2 hits")
    search(home, "<b>x~2")
    expect(home.get_by_role("alert")).to_contain_text("<b>x~2")
    search(home, "timber OR harb")
    expect(home.get_by_role("option", name="harbour")).to_be_visible()
    held = []
    home.route("**/api/search/best?*", held.append)
    home.keyboard.press("ArrowDown")
    home.keyboard.press("Enter")
    expect(home.get_by_role("searchbox")).to_have_value("timber OR harbour")
    expect(home.locator("h1")).to_have_text("Searching…")
    expect(home.locator(".card")).to_have_count(0)
    held[-1].continue_()
    expect(home.locator("h1")).to_have_text("6 hits")


def test_filters_csv_citations_and_links(tab, serve, archive):
    tab.goto(f"{serve(archive).address}?q=newspapers&folder=gone")
    expect(tab.locator("#toast")).to_contain_text("gone is no longer in the index")
    expect(tab.locator("h1")).to_have_text("2 hits")
    press(tab, "Folders in letters")
    press(tab, "1851")
    expect(tab.locator("h1")).to_have_text("No hits in scans/letters/1851")
    tab.get_by_role("link", name="Show 2 hits in all pages").click()
    tab.get_by_label("Value").fill("1840..1850")
    press(tab, "Filter")
    expect(tab.locator(".card .source")).to_have_text(["scans/letters/1846/IMG0012.jpg"])
    expect(tab.locator(".remarks .alarm")).to_contain_text("1 page")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "hits-newspapers-date-1840-1850.csv"
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 2
    press(tab, "Cite")
    expect(tab.locator("#toast")).to_have_text("Copied: Letters home (1846), IMG0012.jpg")
    press(tab, "Copy link")
    expect(tab.locator("#toast")).to_have_text("Link copied.")
    tab.goto(tab.evaluate("navigator.clipboard.readText()"))
    expect(tab.locator(".hit-bar")).to_contain_text("newspapers")
    tab.get_by_role("link", name="Pages", exact=True).click()
    press(tab, "Remove the filter date: 1840..1850")
    tab.get_by_label("Find a page").fill("book 2")
    expect(tab.locator(".thumbnail .source")).to_have_text(["scans/book.pdf, page 2"])


def test_years_and_a_pasted_list(home):
    home.get_by_role("link", name="years").click()
    home.get_by_role("link", name="1846").click()
    expect(home.locator(".card mark").first).to_have_text("1846")
    home.evaluate("navigator.clipboard.writeText('harbour\\r\\nzanzibar\\r\\na or b\\r\\n')")
    home.get_by_role("searchbox").press("ControlOrMeta+v")
    expect(home.locator("h1")).to_have_text("1 of 3 found, 1 not searched")
    expect(home.locator("tr.nil")).to_contain_text("zanzibar")
    with home.expect_download() as download:
        press(home, "Download the log")
    assert download.value.suggested_filename == "research-log.csv"


def test_a_restart_under_an_open_tab(tab, serve, index):
    server = serve(index)
    tab.goto(f"{server.address}?q=*e*")
    expect(tab.locator(".results[aria-busy=false] .card")).to_have_count(20)
    server.stop()
    tab.locator(".card").last.scroll_into_view_if_needed()
    poll(tab)
    expect(tab.locator("#banner")).to_contain_text("not answering")
    expect(tab.get_by_role("button", name="Load the rest")).to_be_attached()
    server.start()
    expect(tab.locator(".card").nth(39)).to_be_attached()
    expect(tab.locator(".card").nth(19)).to_be_in_viewport()
    expect(tab.locator("#banner")).to_have_text("")
    tab.route("**/api/search?*", lambda route: route.abort(), times=1)
    search(tab, "harbour")
    expect(tab.get_by_role("button", name="Try again")).to_be_visible()
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("3 hits")


def test_verdicts_move_no_card_and_keep_the_focus(tab, serve, own_index):
    tab.goto(f"{serve(own_index).address}?q=the")
    cards = tab.locator(".results[aria-busy=false] .card")
    expect(cards).to_have_count(20)
    passed = cards.locator(".reading").all_inner_texts()[:2]
    cards.nth(1).get_by_role("button", name="Reject").dblclick()
    expect(tab.get_by_role("button", name="Rank again")).to_be_visible()
    before = passed + cards.locator(".reading").all_inner_texts()[2:4]
    cards.nth(3).get_by_role("button", name="Confirm").dblclick()
    expect(cards.nth(3).locator(".strength")).to_have_text("100%")
    expect(cards.nth(3).get_by_role("button", name="Confirmed")).to_be_focused()
    assert cards.locator(".reading").all_inner_texts()[:4] == before
    assert [note.kind for note in own_index.notes] == ["rejected", "confirmed"]
    press(tab, "Rank again")
    expect(cards.first.locator(".strength")).to_have_text("100%")
    expect(tab.get_by_role("button", name="Rejected")).to_have_count(0)


def test_from_an_empty_welcome_to_a_missing_scan_and_removal(tab, serve, quick_tasks, scans, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index = inkgrep.Index(tmp_path / "new.inkgrep")
    address = serve(index).address
    tab.goto(address)
    expect(tab.get_by_role("button", name="Sign in")).to_be_visible()
    tab.goto(f"{address}?token={TOKEN}")
    press(tab, "Choose a folder or a ZIP…")
    assert TOKEN not in tab.url
    tab.get_by_role("button", name="scans").dblclick()
    expect(tab.get_by_role("dialog")).to_contain_text("3 scans here")
    tab.get_by_role("button", name="Add this folder").dblclick()
    expect(tab.locator("h1")).to_have_text("Search 3 pages of handwriting")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    (scans / "diary.jpg").unlink()
    search(tab, "harbour")
    expect(tab.locator("h1")).to_have_text("2 hits")
    expect(tab.locator(".card").last).to_contain_text("The scan is missing")
    tab.get_by_role("link", name="Relocate or remove them").click()
    expect(tab.locator(".tasks li")).to_have_text([re.compile("Read 3 pages")])
    tab.get_by_text("1 scan is missing").click()
    tab.get_by_role("button", name="Remove them…").dblclick()
    tab.get_by_role("dialog").get_by_role("button", name="Remove").dblclick()
    expect(tab.locator(".collection")).to_contain_text("2 pages")
    expect(tab.locator(".tasks li")).to_have_count(2)
    assert [page.path.name for page in index.pages()] == ["letter.jpg", "register.jpg"]


def test_new_pages_arrive_without_moving_the_grid(tab, serve, own_index, scans, threads):
    tab.set_viewport_size({"width": 360, "height": 300})
    tab.goto(f"{serve(own_index).address}?view=pages")
    last = tab.locator(".thumbnail", has_text="register.jpg")
    last.focus()
    (scans / "zurich").mkdir()
    shutil.copy(DIARY, scans / "zurich")
    own_index.add(scans, workers=threads)
    top = last.bounding_box()["y"]
    poll(tab)
    expect(tab.locator("h1")).to_have_text("4 pages")
    expect(last).to_be_focused()
    assert last.bounding_box()["y"] == top
    expect(tab.locator(".tree")).to_contain_text("zurich")


def test_a_phone_a_read_only_server_dark_and_shift_tab(tab, serve, archive):
    address = serve(archive, Policy(is_writable=False)).address
    tab.goto(f"{address}?q=the")
    expect(tab.get_by_text("Read-only")).to_be_visible()
    header = tab.locator("header").bounding_box()["height"]
    tab.locator(".card a").nth(15).focus()
    for _ in range(24):
        tab.keyboard.press("Shift+Tab")
        assert tab.evaluate("document.activeElement.getBoundingClientRect().top") >= header
    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light
    tab.set_viewport_size({"width": 360, "height": 740})
    for name, part in (("Pages", ".thumbnail"), ("Names", ".words"), ("Collections", ".collection"), ("inkgrep", "h1")):
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        tab.get_by_role("link", name=name, exact=True).click()
        expect(tab.locator(part).first).to_be_visible()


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
