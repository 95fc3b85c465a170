"""Indexing against RapidOCR in the same run, where its time goes, and the size of what it makes."""

import cProfile
import os
import pstats
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.bench import command, megabytes
from inkgrep.indexing.jobs import Job, read_pages
from inkgrep.lines.layouts import Learned
from inkgrep.model import Model
from inkgrep.system.workers import WorkerPool, Workers

# Of each page, cropped differently so that none shares a reading with another.
COPIES = 5


def indexing(bench):
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch, "pages")
        pages.mkdir()
        for path in bench.data("washington").glob("*.jpg"):
            with Image.open(path) as page:
                for copy in range(COPIES):
                    page.crop((copy, copy, *page.size)).save(pages / f"{path.stem}-{copy}.jpg", quality=80)
        count = len(list(pages.iterdir()))
        peer = bench.tool("peer.py", pages, "--time-only", python=bench.peer_python)["seconds_per_page"] * count
        taken = command("index", pages, "--index", Path(scratch, "index"))
        with closing(WorkerPool(Workers(1), _stages)) as pool:
            ((_, stages),) = pool.run(iter([pages]))
        memory = megabytes("index", pages, "--index", Path(scratch, "again"))
    yield (f"`index` on {count} full-size pages", f"{peer / taken:.1f}× RapidOCR ({taken:.1f} s against {peer:.0f} s)")
    stages["starting, hashing, previews and storing"] = taken * os.cpu_count() - sum(stages.values())
    for stage, spent in stages.items():
        yield f"core-ms a page: {stage}", f"{1000 * spent / count:.1f}"
    yield "memory of the largest indexing process", f"{memory:.0f} MB"


def _stages(pages):
    """The seconds that one worker spends on each stage."""
    jobs = [Job(path, "", (1,), Model(), Learned()) for path in pages.iterdir()]
    read_pages(jobs[0])
    with cProfile.Profile() as profile:
        for job in jobs:
            read_pages(job)
    spent = {(Path(file).stem, name): row[3] for (file, _, name), row in pstats.Stats(profile).stats.items()}
    detector = spent["detector", "_tile"]
    encoder = spent["runtime", "__call__"] - detector
    strips = spent["recogniser", "upright"] + spent["recogniser", "enlarged"] + spent["recogniser", "_reread"]
    return {
        "decoding": spent["jobs", "read_pages"] - spent["recogniser", "read"] - spent["detector", "find"],
        "the line detector's network": detector,
        "from its maps to lines": spent["detector", "find"] - detector,
        "cutting strips": strips - encoder,
        "the encoder's network": encoder,
        "packing the readings": spent["recogniser", "read"] - strips,
    }


def size(bench):
    for name in ("washington", "train"):
        shard = bench.index(name).snapshot().shard
        whole = bench.index(name).info().bytes / len(shard) / 1000
        embeddings = sum(arrays.embeddings.nbytes for arrays in shard.arrays) / len(shard) / 1000
        yield f"index size a page, {name}: without embeddings / whole", f"{whole - embeddings:.0f} / {whole:.0f} KB"
