"""The reading room on 1,500 pages, in headless Chromium on the same cores."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
from playwright.sync_api import sync_playwright

from benchmarks.bench import seconds, serving, spread
from benchmarks.queries import WORDS

SHOWN = """([selector, least]) => {
  const images = [...document.querySelectorAll(selector)].filter((image) => !image.dataset.old).slice(0, least);
  return images.length > 0 && images.every((image) => image.complete);
}"""
FORGET = "() => document.querySelectorAll('img').forEach((image) => (image.dataset.old = 1))"


def room(bench):
    index = bench.index("train")
    with serving(index) as address:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            yield from _in_browser(browser.new_page(), address, index)
        yield from _crowd(address)


def _in_browser(page, address, index):
    def until(selector, least, action, *arguments):
        page.evaluate(FORGET)
        return seconds(lambda: (action(*arguments), page.wait_for_function(SHOWN, arg=[selector, least])))

    page.goto(address)
    times = [until(".card img", 20, page.fill, "#query", word) for word in ["dans", *WORDS.split()]]
    yield "from keystroke to the first 20 crops", spread(times[1:])
    times = []
    for gram in ("ou", "ent", "ss", "ion", "re", "ch", "ai", "ment"):
        hit = index.search(f"*{gram}*", limit=1)[0]
        page.goto(f"{address}?page={hit.page_key}&box={','.join(map(str, hit.match_box))}")
        page.wait_for_load_state("networkidle")
        x, y, width, height = page.locator("path.selection").bounding_box().values()
        page.keyboard.press("s")
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + width, y + height)
        times.append(until(".matches img", 6, page.mouse.up))
    yield "from selection to the assistant's list", spread(times[1:])


def _crowd(address):
    def recogniser(word):
        with httpx.Client(base_url=address, timeout=120) as client:
            answer = client.get("api/search", params={"q": word + "*"})
            answers = [answer] + [
                client.get(
                    f"iiif/image/{hit['page_key']}/{','.join(map(str, hit['context_box']))}/!600,600/0/default.jpg"
                )
                for hit in answer.json()["hits"]
            ]
        return [each.status_code == 200 for each in answers]

    with ThreadPoolExecutor(20) as pool:
        results = [result for own in pool.map(recogniser, (WORDS.split() * 2)[:20]) for result in own]
    yield "errors with twenty readers at once", f"{results.count(False)} in {len(results)} requests"
