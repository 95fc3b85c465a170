"""Indexing and exporting files of the kinds that archives really hold, made from pages that nothing was tuned to."""

import os
import shutil
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from PIL import Image

from benchmarks.bench import command, seconds
from inkgrep.scans.pages import open_scan
from tests.sources.archive import serving


def _pages(bench, name, count):
    return sorted(path for path in (bench.data("train") / name).iterdir() if path.suffix != ".xml")[:count]


def _make(bench, folder):
    book = [Image.open(path).convert("L") for path in _pages(bench, "hooker", 300)]
    for name in ("one page", "a PDF of 300 pages", "TIFFs at 600 dpi", "JPEG 2000", "dense tables"):
        (folder / name).mkdir(parents=True)
    book[0].save(folder / "one page/page.jpg")
    book[0].save(folder / "a PDF of 300 pages/book.pdf", save_all=True, append_images=book[1:])
    for k, path in enumerate(_pages(bench, "bronod", 8)):
        page = Image.open(path).convert("RGB")
        page.resize((4960, 7016)).save(folder / f"TIFFs at 600 dpi/{k}.tif", compression="tiff_lzw", dpi=(600, 600))
        page.resize((3307, 4677)).save(folder / f"JPEG 2000/{k}.jp2", quality_layers=[20], irreversible=True)
    for path in _pages(bench, "repertoires", 30):
        shutil.copy(path, folder / "dense tables")


def _decode(path, numbers):
    with open_scan(path) as scan:
        for number in numbers:
            scan.grey(number)


def _decoding(folder):
    """The number of pages, and the seconds that all cores take just to decode them at full size."""
    jobs = []
    for path in folder.iterdir():
        with open_scan(path) as scan:
            jobs += [(path, range(first, min(first + 10, len(scan) + 1))) for first in range(1, len(scan) + 1, 10)]
    with ProcessPoolExecutor() as pool:
        return sum(len(numbers) for _, numbers in jobs), seconds(list, pool.map(_decode, *zip(*jobs, strict=True)))


def _mean_ap(bench, index):
    return bench.tool("score.py", "words", bench.data("washington"), "--index", index)["words"]["mAP"]


def sources(bench):
    """The same pages as files, in a ZIP, and from a IIIF server on this machine."""
    scans = sorted(bench.data("washington").glob("*.jpg"))
    with tempfile.TemporaryDirectory() as scratch, serving() as archive:
        with zipfile.ZipFile(packed := Path(scratch, "washington.zip"), "w", zipfile.ZIP_DEFLATED) as members:
            for scan in scans:
                members.write(scan, scan.name)
        pictures = {scan.stem: Image.open(scan).convert("L") for scan in scans}
        canvases = [archive.canvas(name, each.size, archive.service(name, each)) for name, each in pictures.items()]
        manifest = archive.manifest("washington", canvases)
        for name, source in (("files", bench.data("washington")), ("a ZIP", packed), ("IIIF", manifest)):
            with mock.patch.dict(os.environ, INKGREP_CACHE=str(Path(scratch, f"cache of {name}"))):
                command("index", source, "--index", index := Path(scratch, name))
            yield f"washington through {name}, `words` mAP", f"{_mean_ap(bench, index)}"
        asked = archive.pixels
        whole = sum(picture.width * picture.height for picture in pictures.values())
        yield "the same: requests, and share of the pixels asked for", f"{len(archive.requests)}, {asked / whole:.0%}"


def inputs(bench):
    if not (made := bench.work / "inputs").exists():
        _make(bench, made)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sorted(made.iterdir()):
            (pages, decoding), index = _decoding(folder), Path(scratch, folder.name)
            taken = command("index", folder, "--index", index)
            yield (
                f"`index`, {folder.name} ({pages})",
                f"{taken:.1f} s, {taken / decoding:.1f}× decoding it at full size",
            )
        taken = command("index", bench.data("train"), "--index", bench.index("train").catalogue.folder)
        yield "`index` again, with nothing new, the training pages", f"{taken:.1f} s"
        for name in ("one page", "a PDF of 300 pages", "dense tables"):
            for format in ("text", "pdf", "page", "alto"):
                index, out = Path(scratch, name), Path(scratch, f"{name} {format}")
                taken = command("export", "--index", index, "--format", format, "--out", out)
                yield f"`export --format {format}`, {name}", f"{taken:.1f} s"
        # An empty cache of kernels is what a new installation has.
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(scratch, "kernels"))):
            index, page = Path(scratch, "first"), made / "one page/page.jpg"
            yield "the very first `index`", f"{command('index', page, '--index', index):.1f} s"
            yield "the very first `search`", f"{command('search', '*e*', '--index', index):.1f} s"
            taken = command("search", f'like:"{page}"@300,500,200,60', "--min-score", 0, "--index", index)
            yield "the very first `search` by picture", f"{taken:.1f} s"
