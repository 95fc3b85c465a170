"""Training and adapting, as a user would run them. Scored pages are never learnt from with their labels."""

import random
import shutil

from PIL import Image


def copied(pages, folder):
    """A folder of some PAGE files and their scans."""
    folder.mkdir(parents=True, exist_ok=True)
    for page in pages:
        for path in page.parent.glob(f"{page.stem}.*"):
            shutil.copy(path, folder)
    return folder


def word_samples(bench, pages, folder, words=100, samples=3):
    """Cut a folder for each of some words that recur on `pages`. Returns those words."""
    truth, rng = bench.scorer.Truth(pages), random.Random(0)
    places = {word: sorted(own) for word, own in sorted(truth.by_label().items()) if len(own) >= samples}
    chosen = rng.sample(list(places), min(words, len(places)))
    for number, word in enumerate(chosen):
        (folder / str(number)).mkdir(parents=True, exist_ok=True)
        for page, k in rng.sample(places[word], samples):
            with Image.open(next(pages.glob(f"{page}.webp"))) as scan:
                scan.crop(bench.scorer.bounds(truth.word_items[page][k])).save(folder / f"{number}/{page}-{k}.png")
    return set(chosen)
