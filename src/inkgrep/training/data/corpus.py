"""Labelled pages as image packs: whole pages for the line detector, oversized strips for the encoder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from inkgrep.language.text import spell
from inkgrep.lines.line import Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.tracing import trace_lines
from inkgrep.numeric.arrays import Grey
from inkgrep.scans.pages import read_grey
from inkgrep.scans.truth import read_truth
from inkgrep.sources.folders import SUFFIXES
from inkgrep.training.data.augment import oversized_strip
from inkgrep.training.data.packs import ImagePack, Record

HELD_OUT = dict.fromkeys(("berlioz", "celestine", "chavigny", "cremma20", "fondue-fr19"), 1.0) | {
    "dhsd": 0.03,
    "ijsberg": 0.1,
    "repertoires": 0.08,
    "swiss": 0.08,
    "vienna": 0.06,
}
"""The share of a set, from its end, that no network learns from. These pages choose checkpoints and calibration."""

PASTED = frozenset({"dhsd", "ijsberg", "swiss"})
"""Sets of cut lines on sheets. They have no real layout, and neighbouring lines may be by different hands."""


def held_out_pages(pages: ImagePack) -> set[int]:
    """The positions in `pages` of those that are held out."""
    sets = defaultdict(list)
    for position, record in enumerate(pages.records):
        sets[record["set"]].append(position)
    firsts = {name: round(len(own) * (1 - HELD_OUT.get(name, 0))) for name, own in sets.items()}
    return {page for name, own in sets.items() for page in own[firsts[name] :]}


def page_record(group: str, lines: Sequence[Line], texts: Sequence[str], directed: bool = True) -> Record:
    """`directed` says whether the centres are known to run from the left of the letters to their right."""
    described = [
        {"centre": line.centre.astype(float).round(1).tolist(), "size": line.size, "text": text}
        for line, text in zip(lines, texts, strict=True)
    ]
    return {"set": group, "directed": directed, "lines": described}


def lines_of(record: Record) -> list[Line]:
    return [Line(np.array(line["centre"], np.float32), line["size"]) for line in record["lines"]]


def labelled_pages(data: Path) -> Iterator[tuple[Grey, Record]]:
    """The pages of each set below `data` that have any lines. Each scan needs a PAGE file of the same stem."""
    for path in sorted(data.glob("*/*")):
        if path.suffix.lower() not in SUFFIXES:
            continue
        page = read_grey(path)
        if truth := read_truth(path.with_suffix(".xml"), page.shape[::-1]):
            lines = trace_lines(page, truth)
            runs = np.array([line.centre[-1] - line.centre[0] for line in lines])
            level = bool((abs(runs[:, 1]) < abs(runs[:, 0]) / 2).all())
            directed = level or all(len(line.baseline) > 1 for line in truth)
            texts = [line.text.replace("&amp;", "&") for line in truth]  # One set was escaped twice.
            record = page_record(path.parent.name, lines, texts, directed)
            yield page, {**record, "path": str(path)}


def transcribed_strips(pages: ImagePack) -> Iterator[tuple[Grey, Record]]:
    for page, record in enumerate(pages.records):
        pyramid = Pyramid(pages.image(record))
        for line, described in zip(lines_of(record), record["lines"], strict=True):
            if described["text"]:
                yield (
                    oversized_strip(pyramid, line),
                    {"set": record["set"], "page": page, "script": "latin", "symbols": spell(described["text"])},
                )
