"""An index's own lines as strips to learn from, with the text that readers or the encoder have given them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from inkgrep.errors import ScanError
from inkgrep.index import Index
from inkgrep.language.text import spell
from inkgrep.lines.line import FRAMES_A_LETTER, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Grey
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.transcript import ASCENT, HALF_BODY
from inkgrep.scans.pages import read_grey
from inkgrep.scans.transcribed import Complain, Transcribed
from inkgrep.scans.truth import TrueLine
from inkgrep.sources.fingerprints import IndexedFile
from inkgrep.store.pages import PageRecord
from inkgrep.store.snapshot import Snapshot
from inkgrep.training.data.augment import OVERSIZED_LETTER_WIDTH, oversized_strip, undistorted
from inkgrep.training.data.packs import Record
from inkgrep.training.data.sampler import Strip
from inkgrep.training.finetuning.rescoring import confident_runs, rescore, tokens_of
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.tasks.recognition import logits_of

COLUMNS_A_FRAME = OVERSIZED_LETTER_WIDTH / FRAMES_A_LETTER
# In letter widths, between the points of an outline.
OUTLINE_STEP = 4

Label: TypeAlias = tuple[int, int, str]
"""A part of a line: its first frame, the one after its last, and its symbols."""


def indexed_strips(index: Index, frames: float) -> Iterator[tuple[Grey, Record]]:
    """The lines of the pages that have verdicts, and of others at random until there are enough `frames`."""
    snapshot = index.snapshot()
    pages = list(_page_of_each_reading(snapshot).items())
    judged, verdicts = {verdict.note.page.id for verdict in snapshot.annotations.verdicts}, _verdicts(snapshot)
    slots = dict(snapshot.shard.slots())
    transcribed = {reading for reading, slot in slots.items() if _has_texts(snapshot.shard.page(slot))}
    random.Random(0).shuffle(pages)
    for reading, page in sorted(pages, key=lambda each: (each[1].id not in judged, each[0] not in transcribed)):
        if frames <= 0 and page.id not in judged:
            return
        with suppress(ScanError):  # Reading all pages again will name it.
            slot = slots[reading]
            segment, arrays = slot.segment, snapshot.shard.arrays[slot.segment]
            grey = Pyramid.of_scan(read_grey(page.path, page.number, arrays.size(slot.page)))
            for line in snapshot.shard.lines(slot):
                length, labels = int(arrays.lines["frames"][line]), verdicts[segment, line]
                frames -= length
                if text := _whole_text(snapshot, segment, line):
                    labels = [(0, length, spell(snapshot.shard.alphabet.reordered(text)))]
                yield oversized_strip(grey, arrays.line(line)), {"verdicts": labels}


def _page_of_each_reading(snapshot: Snapshot) -> dict[int, PageRecord]:
    return {page.reading: page for page in snapshot.pages() if page.reading is not None}


def _has_texts(page: PageArrays) -> bool:
    return bool(page.are_transcribed(np.arange(len(page.lines))).any())


def _whole_text(snapshot: Snapshot, segment: int, line: int) -> str:
    """The text of a line that has a transcription, or all of whose words readers have settled; otherwise empty."""
    if not snapshot.shard.arrays[segment].line(line).text and (segment, line) not in snapshot.annotations.corrections:
        return ""
    transcript = snapshot.annotations.transcript(segment, line)
    return transcript.text if transcript.is_settled(0, len(transcript)) else ""


def transcribed_pages(index: Index) -> list[Transcribed]:
    """The pages with lines whose whole text is known, as `train` takes them."""
    snapshot, found = index.snapshot(), list[Transcribed]()
    judged, slots = set(snapshot.annotations.corrected_readings.tolist()), dict(snapshot.shard.slots())
    for reading, page in _page_of_each_reading(snapshot).items():
        slot, arrays = slots[reading], snapshot.shard.page(slots[reading])
        if reading in judged or _has_texts(arrays):
            texts = [_whole_text(snapshot, slot.segment, line) for line in snapshot.shard.lines(slot)]
            if lines := [_true_line(arrays.line(n), text, n + 1) for n, text in enumerate(texts) if text]:
                scan = Path(page.path)
                found.append(_IndexedPage(scan, page.number, scan, page.file, arrays.size(0), lines))
    return found


def _true_line(line: Line, text: str, row: int) -> TrueLine:
    top, bottom = (line.evenly(OUTLINE_STEP, way * ASCENT) for way in (-1, 1))
    return TrueLine(np.concatenate([top, bottom[::-1]]), line.evenly(OUTLINE_STEP, HALF_BODY), text, row)


@dataclass(frozen=True)
class _IndexedPage(Transcribed):
    file: IndexedFile
    size: tuple[int, int]
    lines: list[TrueLine]

    def read(self, complain: Complain) -> tuple[Grey, list[TrueLine]] | None:
        try:
            self.file.verify()
            return read_grey(self.file.path, self.number, self.size), self.lines
        except ScanError as error:
            complain(f"{self.scan}: {error}")
            return None


def _verdicts(snapshot: Snapshot) -> dict[tuple[int, int], list[Label]]:
    """By segment and line, the words that readers have settled; and, with no symbols, the hits that they rejected."""
    lines: dict[tuple[int, int], list[Label]] = defaultdict(list)
    for line, corrections in snapshot.annotations.corrections.items():
        lines[line] += [(each.first, each.last + 1, spell(each.text)) for each in corrections]
    for verdict in snapshot.annotations.verdicts:
        if verdict.note.kind == "rejected":
            where = snapshot.shard.locate(np.array([verdict.first]))
            line, first = (int(where.segment[0]), int(where.line[0])), int(where.frame[0])
            lines[line].append((first, first + verdict.last - verdict.first + 1, ""))
    return lines


def pseudo_labelled(lines: Sequence[Strip], trunk: EncoderNet, alphabet: Alphabet) -> Iterator[tuple[Grey, Record]]:
    """The parts of `lines` whose text a reader has settled, or that are read confidently and were not rejected."""
    way = alphabet.way
    logits = (logits_of(trunk, undistorted(strip.image))[way] for strip in lines)
    read = [tokens_of(each, alphabet) for each in logits]
    rescore(read, alphabet)
    for number, (strip, tokens) in enumerate(zip(lines, read, strict=True)):
        for token in tokens:
            if any(first < token.end and token.first < end for first, end, _ in strip.record["verdicts"]):
                token.confidence = 0
        for kind, labels in (("pseudo", confident_runs(tokens)), ("settled", strip.record["verdicts"])):
            for first, end, symbols in labels:
                image = strip.image[:, way][:, round(first * COLUMNS_A_FRAME) : round(end * COLUMNS_A_FRAME)]
                if image.size and symbols and set(symbols) <= set(alphabet.symbols):
                    yield image[:, way], {"set": kind, "line": number, "symbols": symbols[way]}
