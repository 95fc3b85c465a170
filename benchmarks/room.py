"""The reading room in headless Chromium on the same cores, contact sheets, and the previews behind both."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from unittest import mock

import httpx
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import inkgrep
from benchmarks.bench import command, serving, spread
from benchmarks.queries import WORDS
from inkgrep.scans.pages import read_picture
from inkgrep.scans.previews import CACHE

# Starts the page's own stopwatch. It runs from the last key or click until the frame has been drawn in which the first
# images of a selector are all there. A driver that polled would add its own time, on the same cores.
STOPWATCH = """([selector, count]) => {
  const old = new Set(document.images), listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let start;
  for (const type of ["input", "pointerup"]) addEventListener(type, (event) => (start = event.timeStamp), options);
  window.stopwatch = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${selector} did not load`)), 60000);
    document.addEventListener("load", () => {
      const images = [...document.querySelectorAll(selector)].filter((image) => !old.has(image)).slice(0, count);
      if (!images.length || !images.every((image) => image.complete && image.naturalWidth)) return;
      listening.abort();
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    }, options);
  });
}"""
# Milliseconds from key to key, for a quick typist.
KEY_INTERVAL = 150

# Each is on many of the Washington pages.
COMMON_WORDS = "and the you are that with for your have will orders which"
# The Washington pages have about 300 dpi. A form has its suffix, its enlargement and its options for saving.
FORMS = {
    "colour JPEGs": ("jpg", 1, {"quality": 90}),
    "600 dpi TIFFs": ("tif", 2, {"compression": "tiff_lzw"}),
    "PDFs": ("pdf", 1, {"quality": 90, "resolution": 300}),
}


def room(bench):
    """Crops and sheets, with the previews that indexing leaves and with none."""
    index = bench.index("train")
    # An index that was kept from an earlier run may have lost some.
    for page in index.pages():
        page.scan.preview.prepare(None, partial(read_picture, page.path, page.number))
    with _tab() as tab:
        with serving(index) as address:
            yield "from keystroke to the first 20 crops", _typing(tab, address, WORDS)
            yield "from selection to the assistant's list", _selecting(tab, address, index)
            yield from _crowd(address)
        with serving(index) as address:
            yield "from the last key of a typed word to its crops", _typing(tab, address, WORDS, by_letter=True)
        with _empty_cache(), serving(index) as address:
            yield "from keystroke to the first 20 crops, with an empty cache", _typing(tab, address, WORDS)
    sheet = ["search", "les", "--limit", 1000, "--index", index.folder, "--sheet", bench.work / "sheet.html"]
    yield "a contact sheet of 1,000 hits", f"{min(command(*sheet) for _ in range(3)):.1f} s"
    with _empty_cache():
        yield "the same with an empty cache", f"{command(*sheet):.1f} s"


def previews(bench):
    """What previews cost while indexing, and what they save on pages that nobody has viewed."""
    originals = bench.data("washington")
    for name, folder in [
        ("grey JPEGs", originals),
        *((name, _saved_as(name, originals, bench.work)) for name in FORMS),
    ]:
        times, index = {"1000": [], "0": []}, inkgrep.Index(bench.work / "previews.inkgrep")
        with _empty_cache():
            for megabytes in ("0", "1000") * 3:
                shutil.rmtree(index.folder, ignore_errors=True)
                shutil.rmtree(CACHE.folder, ignore_errors=True)
                with mock.patch.dict(os.environ, INKGREP_PREVIEWS_MB=megabytes):
                    times[megabytes].append(command("index", folder, "--index", index.folder))
            size = sum(path.stat().st_size for path in CACHE.folder.iterdir()) / len(index.pages()) / 1000
            ratio = min(times["1000"]) / min(times["0"])
            yield f"{name}: indexing with previews, against none", f"{ratio:.2f}×, {size:.0f} KB a page"
            with _tab() as tab, serving(index) as address:
                yield f"{name}: from keystroke to the first 20 crops", _typing(tab, address, COMMON_WORDS)


def _saved_as(form, originals, work):
    suffix, enlargement, options = FORMS[form]
    (folder := work / f"washington-{suffix}").mkdir(exist_ok=True)
    for path in originals.glob("*.jpg"):
        if not (copy := folder / f"{path.stem}.{suffix}").exists():
            page = ImageOps.scale(Image.open(path), enlargement)
            ImageOps.colorize(page, "#28140a", "#faebc8").save(copy, **options)
    return folder


@contextmanager
def _empty_cache():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, INKGREP_CACHE=folder):
        yield


@contextmanager
def _tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def _until(page, selector, count, action, *arguments, **options):
    """The seconds from the end of an action until `count` new images are shown, or all if there are fewer."""
    page.evaluate(STOPWATCH, [selector, count])
    action(*arguments, **options)
    return page.evaluate("stopwatch")


def _typing(page, address, words, by_letter=False):
    """Each word is entered as soon as the last one's crops are there: whole, or letter by letter."""
    page.goto(address)
    page.wait_for_selector(".welcome")
    times = []
    for word in ["*an*", *words.split()]:
        page.locator("#query").select_text()
        crops = f'.card a[href^="?q={word}&"] img'
        if by_letter:
            times.append(_until(page, crops, 20, page.keyboard.type, word, delay=KEY_INTERVAL))
        else:
            times.append(_until(page, crops, 20, page.keyboard.insert_text, word))
    return spread(times[1:])


def _selecting(page, address, index):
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
        times.append(_until(page, ".matches img", 6, page.mouse.up))
    return spread(times[1:])


def _crowd(address):
    def reader(word):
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
        results = [result for own in pool.map(reader, (WORDS.split() * 2)[:20]) for result in own]
    yield "errors with twenty readers at once", f"{results.count(False)} in {len(results)} requests"
