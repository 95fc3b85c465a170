"""Training and adapting, as a user would run them. Scored pages are never learnt from with their labels."""

import os
import random
import shutil

from PIL import Image

from benchmarks.bench import Bench, command

# Each command takes as long as it does by default, unless this says otherwise.
MINUTES = ["--minutes", os.environ["INKGREP_MINUTES"]] if "INKGREP_MINUTES" in os.environ else []
ADAPTED = {
    "tuebingen": ["words"],
    "lyon-names": ["words"],
    "washington": ["words", "example"],
    "iam-lines": ["words"],
    "saint-gall": ["ngrams"],
    "greek": ["example"],
}


def _chosen(names):
    """All of them, or those that INKGREP_SETS names."""
    return [name for name in names if name in os.environ.get("INKGREP_SETS", name).split()]


def _copied(pages, folder):
    """A folder of some PAGE files and their scans."""
    folder.mkdir(parents=True, exist_ok=True)
    for page in pages:
        for path in page.parent.glob(f"{page.stem}.*"):
            shutil.copy(path, folder)
    return folder


def _word_samples(bench, pages, folder, words=100, samples=3):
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


def _halves(bench, name, split):
    pages = sorted(bench.data(name).glob("*.xml"))
    learnt = pages[split]
    return _copied(learnt, bench.work / name / "learnt"), _copied(
        set(pages) - set(learnt), bench.work / name / "scored"
    )


def _indexed(scans, *options):
    shutil.rmtree(index := scans.with_suffix(".inkgrep"), ignore_errors=True)
    command("index", scans, "--index", index, *options)
    return index


def train(bench):
    for name in _chosen(splits := {"greek": slice(10), "arabic": slice(0, None, 2)}):
        learnt, scored = _halves(bench, name, splits[name])
        taken = command("train", learnt, "--out", model := learnt.with_suffix(".model"), *MINUTES)
        scores = bench.tool("score.py", "words", scored, "--index", _indexed(scored, "--model", model))["words"]
        yield (
            f"`train` for {taken:.0f} s, {name}: mAP / calibration error",
            "{mAP} / {calibration_error}".format(**scores),
        )


def words(bench):
    for name in ("greek", "iam-words"):
        half = slice(len(list(bench.data(name).glob("*.xml"))) // 2)
        learnt, scored = _halves(Bench(bench.shared, bench.work / "words", ""), name, half)
        seen = _word_samples(bench, learnt, samples := learnt.with_name("samples"))
        yield f"`example@0.25`, all / unseen words, {name}, shipped", _by_example(bench, scored, seen)
        taken = command("train", "--words", samples, "--out", model := learnt.with_suffix(".model"), *MINUTES)
        yield (
            f"after `train --words` for {taken:.0f} s on {len(seen)} words",
            _by_example(bench, scored, seen, "--model", model),
        )


def _by_example(bench, scored, seen, *options):
    score, truth = bench.scorer, bench.scorer.Truth(scored)
    targets, locate = truth.example(0.25)
    # Without the scorer's cache, since the index is made again at the same path.
    hits = score.search.__wrapped__(_indexed(scored, *options), tuple(targets), 400, None)
    words = {place: word for word, places in truth.by_label().items() for place in places}
    unseen = {query: places for query, places in targets.items() if words[min(places)] not in seen}
    return " / ".join(str(score.judge(truth, (each, locate), hits)["mAP"]) for each in (targets, unseen))


def adapt(bench):
    for name in _chosen(ADAPTED):
        shutil.rmtree(index := bench.work / f"adapted-{name}", ignore_errors=True)
        command("index", bench.data(name), "--index", index)

        def scores(name=name, index=index):
            tasks = (bench.tool("score.py", task, bench.data(name), "--index", index) for task in ADAPTED[name])
            return {task: each["mAP"] for own in tasks for task, each in own.items() if "0.5" not in task}

        before, taken, after = scores(), command("adapt", "--index", index, *MINUTES), scores()
        yield (
            f"`adapt` for {taken:.0f} s, {name}",
            ", ".join(f"`{task}` {before[task]} to {after[task]}" for task in before),
        )
