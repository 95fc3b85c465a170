"""An index's own lines as strips to learn from, with the text that readers or the encoder have given them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from inkgrep.arrays import Grey
from inkgrep.errors import ScanError
from inkgrep.index import Index
from inkgrep.lines.line import FRAMES_A_LETTER
from inkgrep.lines.pyramid import Pyramid
from inkgrep.reading.alphabet import Alphabet
from inkgrep.scans.pages import read_grey
from inkgrep.store.snapshot import Snapshot
from inkgrep.text import spell
from inkgrep.training.augment import ROOMY_LETTER_WIDTH, plain, roomy_strip
from inkgrep.training.curriculum import Strip
from inkgrep.training.lessons.letters import logits_of
from inkgrep.training.networks import EncoderNet
from inkgrep.training.shards import Note
from inkgrep.training.tuning.proofreading import proofread, sure_runs, tokens_of

COLUMNS_A_FRAME = ROOMY_LETTER_WIDTH / FRAMES_A_LETTER

Stretch: TypeAlias = tuple[int, int, str]
"""The first frame, the one after the last, and the symbols."""


def indexed_strips(index: Index, frames: float) -> Iterator[tuple[Grey, Note]]:
    """The lines of the pages that have verdicts, and of others at random until there are enough `frames`."""
    snapshot, pages = index.snapshot(), list({page.id: page for page in index.catalogue.pages()}.values())
    judged, verdicts = {verdict.note.page.id for verdict in snapshot.verdicts}, _verdicts(snapshot)
    random.Random(0).shuffle(pages)
    for page in sorted(pages, key=lambda page: page.id not in judged):
        if frames <= 0 and page.id not in judged:
            return
        with suppress(ScanError):  # Reading all pages again will name it.
            grey = Pyramid.of_scan(read_grey(page.path, page.number))
            segment, number = snapshot.find_page(page.id) or (0, 0)
            readings = snapshot.readings[segment]
            for line in range(*readings.first_lines[number : number + 2]):
                frames -= int(readings.lines["frames"][line])
                yield roomy_strip(grey, readings.line(line)), {"verdicts": verdicts[segment, line]}


def _verdicts(snapshot: Snapshot) -> dict[tuple[int, int], list[Stretch]]:
    """By segment and line, the words that readers have settled; and, with no symbols, the hits that they rejected."""
    lines: dict[tuple[int, int], list[Stretch]] = defaultdict(list)
    for line, corrections in snapshot.corrections.items():
        lines[line] += [(each.first, each.last + 1, spell(each.text)) for each in corrections]
    for verdict in snapshot.verdicts:
        if verdict.note.kind == "rejected":
            where = snapshot.locate(np.array([verdict.first]))
            first = int(where.frame[0])
            lines[int(where.segment[0]), int(where.line[0])].append(
                (first, first + verdict.last - verdict.first + 1, "")
            )
    return lines


def sure_strips(lines: Sequence[Strip], trunk: EncoderNet, alphabet: Alphabet) -> Iterator[tuple[Grey, Note]]:
    """The stretches of `lines` whose text a reader has settled, or that are read surely and nobody has rejected."""
    way = alphabet.way
    logits = (logits_of(trunk, plain(shard.image(note)))[way] for shard, note in lines)
    read = [tokens_of(each, alphabet) for each in logits]
    proofread(read, alphabet)
    for number, ((shard, note), tokens) in enumerate(zip(lines, read, strict=True)):
        for token in tokens:
            if any(first < token.end and token.first < end for first, end, _ in note["verdicts"]):
                token.sureness = 0
        for kind, stretches in (("sure", sure_runs(tokens)), ("settled", note["verdicts"])):
            for first, end, symbols in stretches:
                image = shard.image(note)[:, way][:, round(first * COLUMNS_A_FRAME) : round(end * COLUMNS_A_FRAME)]
                if image.size and symbols and set(symbols) <= set(alphabet.symbols):
                    yield image[:, way], {"set": kind, "line": number, "symbols": symbols[way]}
