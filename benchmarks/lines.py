"""Line segmentation: its accuracy, and the whole command's time."""

import tempfile

from benchmarks.bench import command

SETS = {"lines/ahte": [], "lines/diva": ["--main-text"], "lines/moc": [], "eval/greek": []}


def lines(bench):
    for method in ("learned", "unsupervised"):
        for name, options in SETS.items():
            with tempfile.TemporaryDirectory() as out:
                taken = command("lines", bench.data(name), "--out", out, "--method", method, *options)
                scores = bench.tool("score.py", "lines", bench.data(name), "--found", out)
            pages = len(list(bench.data(name).glob("*.xml")))
            figures = "{line_IU} / {pixel_IU} / {FM}".format(**scores)
            yield f"Line IU / Pixel IU / FM, {name}, {method}", f"{figures}; {pages} pages in {taken:.1f} s"
