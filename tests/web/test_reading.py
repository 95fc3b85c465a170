"""The page viewer, its text, the assistant, notes and pictures, in headless Chromium."""

import base64
import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.samples import picture, true_boxes
from tests.web.flows import poll, press, search


def open_hit(tab, server, query, suffix=""):
    tab.goto(f"{server.address}?q={query}{suffix}")
    tab.locator(".card a").first.press("Enter")
    expect(tab.locator(".hit-bar")).to_be_visible()


def named(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def line(tab, text):
    return tab.locator(".transcript .line", has_text=text)


def middle(locator):
    x, y, width, height = locator.bounding_box().values()
    return x + width / 2, y + height / 2


def drag(tab, start, end):
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end, steps=2)
    tab.mouse.up()


def bring(tab, way, image, text="", format="PNG"):
    """Paste or drop a picture where the focus is. Returns whether the app left it to the browser."""
    image.save(file := io.BytesIO(), format)
    script = """([way, data, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "image.png"));
      transfer.setData("text/plain", text);
      const Kind = way === "drop" ? DragEvent : ClipboardEvent;
      const options = { dataTransfer: transfer, clipboardData: transfer, bubbles: true, cancelable: true };
      return document.activeElement.dispatchEvent(new Kind(way, options));
    }"""
    return tab.evaluate(script, [way, base64.b64encode(file.getvalue()).decode(), text])


def test_the_place_in_the_hits_outlasts_verdicts_and_page_turns(tab, serve, own_index):
    open_hit(tab, serve(own_index), "harbour", "&order=page")
    counter, bar = tab.locator(".counter"), tab.locator(".hit-bar")
    expect(counter).to_have_text("1 of 3")
    tab.keyboard.press("n")
    expect(tab.locator(".toolbar h1")).to_contain_text("letter.jpg")
    named(bar, "Reject").dblclick()
    expect(named(bar, "Rejected")).to_be_focused()
    tab.keyboard.press("PageDown")
    expect(tab.locator(".toolbar h1")).to_contain_text("register.jpg")
    tab.keyboard.press("p")
    expect(counter).to_have_text("3 of 3")
    press(bar, "Confirm")
    expect(named(bar, "Confirmed")).to_be_focused()
    tab.keyboard.press("n")
    expect(tab.locator("#toast")).to_contain_text("That was the last hit")
    expect(counter).to_have_text("1 of 3")
    expect(named(bar, "Confirm")).to_be_focused()
    assert [note.kind for note in own_index.notes] == ["rejected", "confirmed"]
    press(bar, "Copy citation")
    expect(tab.locator("#toast")).to_have_text("Citation copied.")
    assert tab.evaluate("navigator.clipboard.readText()") == own_index.search("orchard")[0].citation


def test_a_hit_over_two_lines_shows_whole_on_a_phone_and_back_keeps_the_zoom(tab, serve, index):
    tab.set_viewport_size({"width": 360, "height": 640})
    open_hit(tab, serve(index), "merchant")
    parts = tab.locator("path.selection")
    expect(parts).to_have_count(2)
    for x, y, width, height in (part.bounding_box().values() for part in parts.all()):
        assert 0 < x < x + width < 360
        assert y + height < tab.locator(".hit-bar").bounding_box()["y"]
    before = parts.first.bounding_box()
    tab.locator(".scan").press("ArrowDown")
    tab.wait_for_function(
        "(y) => document.querySelector('path.selection').getBoundingClientRect().y < y - 70", arg=before["y"]
    )
    expect(tab.locator(".leaflet-pan-anim")).to_have_count(0)
    moved = tab.evaluate("history.state.viewpoint")
    tab.keyboard.press("PageDown")
    expect(parts).to_have_count(0)
    tab.go_back()
    expect(parts).to_have_count(2)
    assert tab.evaluate("history.state.viewpoint.zoom") == moved["zoom"]
    assert parts.first.bounding_box()["y"] < before["y"] - 70


def test_a_sideways_scan_is_upright_and_points_at_its_text(tab, serve, index_of, tmp_path):
    picture().rotate(90, expand=True).save(tmp_path / "sideways.png")
    open_hit(tab, serve(index_of(tmp_path / "sideways.png")), "newspapers")
    hit = tab.locator("path.hit")
    assert hit.bounding_box()["width"] > 2 * hit.bounding_box()["height"]
    tab.keyboard.press("r")
    expect(tab.locator(".line.chosen .found")).to_have_text("newspapers.")
    line(tab, "winter was mild").hover()
    tab.mouse.move(middle(hit)[0], middle(tab.locator("path.pointed-line"))[1])
    expect(tab.locator(".line.pointed")).to_contain_text("winter was mild")
    tab.keyboard.press("t")
    assert hit.bounding_box()["height"] > 2 * hit.bounding_box()["width"]
    tab.reload()
    assert hit.bounding_box()["height"] > 2 * hit.bounding_box()["width"]


def test_lines_are_typed_and_undone_and_a_restart_loses_nothing(tab, serve, own_index):
    def with_a_doubt(route):
        page = route.fetch().json()
        if (word := page["lines"][1][1])["text"] == "dear":
            word |= {"confidence": 0.4, "alternatives": [{"text": "deaf", "probability": 0.3}]}
        route.fulfill(json=page)

    def texts():
        return own_index.pages("letter.jpg")[0].text.splitlines()

    tab.route("**/api/pages/*", with_a_doubt, times=1)
    open_hit(tab, server := serve(own_index), "newspapers")
    tab.keyboard.press("r")
    line(tab, "My dear").locator(".unsure").click()
    tab.locator(".word-menu").get_by_role("button", name="deaf").click()
    expect(line(tab, "My deaf sister")).to_be_visible()

    field = tab.get_by_label("The line's text")
    line(tab, "My deaf").get_by_text("My").dblclick()
    tab.keyboard.type("Oh\n\n")
    expect(field).to_have_value(re.compile("^wind and"))
    expect(tab.locator(".line.typed")).to_have_text(["Oh deaf sister,"])
    assert texts()[1] == "Oh deaf sister,"
    tab.keyboard.press("Control+z")
    expect(line(tab, "My deaf sister")).to_be_visible()

    server.stop()
    field.fill("typed in the dark")
    field.press("Enter")
    expect(tab.locator(".line.draft")).to_contain_text("typed in the dark")
    field.fill("half a li")
    poll(tab)
    expect(tab.locator("#banner")).to_contain_text("not answering")
    server.start()
    poll(tab)
    expect(tab.locator(".line.typed")).to_have_text(["typed in the dark"])
    tab.reload()
    expect(tab.locator(".line.draft")).to_contain_text(["half a li"])
    press(tab, "Copy text")
    expect(tab.locator("#toast")).to_have_text("Text copied.")
    copied = tab.evaluate("navigator.clipboard.readText()").splitlines()
    assert copied == [*texts()[:4], "half a li", *texts()[5:]]
    press(line(tab, "half a li"), "Not stored yet · Store")
    expect(tab.locator(".line.typed")).to_have_text(["typed in the dark", "half a li"])
    line(tab, "half a li").press("Enter")
    press(tab, "Revert")
    expect(line(tab, "given orders")).to_be_visible()


def test_a_table_is_shown_and_copied_by_rows(tab, serve, index):
    open_hit(tab, serve(index), "lindgren")
    tab.keyboard.press("r")
    expect(tab.locator(".register-row:has(.found)")).to_contain_text("printer")
    assert middle(line(tab, "Lindgren"))[1] == middle(line(tab, "printer"))[1]
    press(tab, "Copy text")
    expect(tab.locator("#toast")).to_have_text("Text copied.")
    assert tab.evaluate("navigator.clipboard.readText()") == index.pages("register.jpg")[0].text


def test_the_viewer_tells_a_stopped_server_from_a_missing_scan(tab, serve, own_index, scans):
    (scans / "diary.jpg").unlink()
    open_hit(tab, server := serve(own_index), "newspapers")
    expect(tab.locator(".leaflet-tile-loaded img").first).to_be_visible()
    server.stop()
    tab.get_by_role("button", name="Zoom out").dblclick()
    tab.get_by_role("button", name="Zoom out").click()
    expect(tab.locator(".notices")).to_contain_text("not answering")
    server.start()
    tab.keyboard.press("PageUp")
    expect(tab.locator(".notices")).to_contain_text("This scan is missing")


def test_the_assistant(tab, serve, index):
    tab.goto(serve(index).address)
    search(tab, "*burg NEAR march")
    tab.locator(".card", has=tab.locator("mark", has_text="Hamburg")).locator("a").first.click()
    expect(tab.locator(".hit-bar")).to_contain_text("Hamburg")
    x, y, width, height = tab.locator("path.selection").first.bounding_box().values()
    press(tab, "Select letters")
    drag(tab, (x + 4, y), (x + width - 8, y + height))
    expect(tab.locator(".guesses b").first).to_have_text("burg")
    expect(tab.locator("path.hit").nth(2)).to_be_attached()
    named(tab.locator(".matches li", has_text="Petersburg"), "Add as an example").dblclick()
    expect(tab.locator(".assistant .like")).to_have_count(2)
    press(tab.locator(".matches li", has_text="Edinburgh"), "Add as a counter-example")
    expect(tab.locator(".assistant[aria-busy=false] .unlike")).to_have_count(1)
    expect(tab.locator(".matches")).not_to_contain_text("Edinburgh")
    press(tab, "Remove this counter-example")
    expect(tab.locator(".matches")).to_contain_text("Edinburgh")

    tab.route("**/api/assistant/matches?*", lambda route: None)
    for key in ("s", "ArrowRight", "Shift+ArrowRight", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator(".guesses")).to_contain_text("Looking for")
    expect(tab.locator(".matches li")).to_have_count(0)


def test_a_picture_is_shown_cropped_and_turned_and_text_stays_text(tab, serve, index):
    tab.goto(serve(index).address)
    expect(tab.locator(".welcome")).to_be_visible()
    x, y, width, height = true_boxes("timber")[0]
    word = picture().crop((x - 6, y - 8, x + width, y + height + 8))
    assert bring(tab, "paste", word, "Meyer\t1841")
    assert not bring(tab, "paste", word)
    expect(tab.locator(".card mark").first).to_contain_text("timber")
    expect(tab.get_by_alt_text("Your picture")).to_have_js_property("naturalWidth", word.width)
    press(tab, "Save")
    assert bring(tab, "paste", word)
    press(tab, "Cancel")

    page = picture()
    bring(
        tab, "drop", page.resize((page.width * 2, page.height * 2)).transpose(Image.Transpose.ROTATE_90), format="JPEG"
    )
    press(tab.locator(".cropper"), "Turn right")
    scale = (tab.locator(".cropper .scan").bounding_box()["height"] - 32) / page.height
    left, top = (
        at - scale * side / 2 for at, side in zip(middle(tab.locator(".cropper .scan")), page.size, strict=True)
    )
    x, y, width, height = (scale * value for value in true_boxes("newspapers")[0])
    drag(tab, (left + x - 2, top + y - 2), (left + x + width + 2, top + y + height + 2))
    press(tab.locator(".cropper"), "Search")
    expect(tab.locator(".card mark").first).to_contain_text("newspapers")


def test_notes_survive_double_clicks_and_failures(tab, serve, own_index):
    tab.goto(f"{(server := serve(own_index)).address}?q=harbour")
    first, last = tab.locator(".card").first, tab.locator(".card").last
    named(first, "Reject").dblclick()
    expect(named(first, "Rejected")).to_be_focused()
    assert len(own_index.search("harbour")) == 2
    press(tab.locator("#toast"), "Undo")
    expect(named(first, "Reject")).to_be_visible()

    press(first, "Save")
    tab.keyboard.type("for chapter <two>\nand three")
    server.stop()
    tab.keyboard.press("Control+Enter")
    expect(tab.locator("dialog")).to_contain_text("not answering")
    server.start()
    tab.reload()
    press(first, "Save")
    named(tab.locator("dialog"), "Save").dblclick()
    expect(named(first, "Saved")).to_be_visible()
    own_index.notes.save(own_index.search("orchard")[0], "the gate")

    tab.get_by_role("link", name="Saved").click()
    named(first, "Remove").dblclick()
    expect(named(first, "Undo")).to_be_focused()
    assert [note.remark for note in own_index.notes] == ["for chapter <two>\nand three"]
    press(first, "Undo")
    expect(named(first, "Remove")).to_be_focused()
    press(last, "Edit note")
    tab.locator("dialog textarea").fill("for chapter four")
    press(tab.locator("dialog"), "Save")
    expect(tab.locator(".remark")).to_have_text(["the gate", "for chapter four"])
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download with crops").click()
    assert download.value.suggested_filename == "saved.zip"
