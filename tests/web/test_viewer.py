"""The page viewer, the assistant and notes, in headless Chromium."""

import base64
import io

import pytest
from playwright.sync_api import expect

from tests.samples import picture, true_boxes
from tests.web.flows import press, search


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
