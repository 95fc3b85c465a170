"""A user's transcribed lines as strips, cut at the size at which indexing will meet them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inkgrep.errors import ScanError
from inkgrep.language.text import fold, leftward, runs_leftward, spell
from inkgrep.lines.detector import LineDetector
from inkgrep.lines.line import FRAMES_A_LETTER, MARGIN, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.tracing import trace_lines
from inkgrep.numeric.arrays import Grey
from inkgrep.recognition.recogniser import enlarged
from inkgrep.scans.transcribed import NONE_FOUND, Complain, Transcribed
from inkgrep.scans.truth import TrueLine
from inkgrep.training.data.augment import oversized_strip
from inkgrep.training.data.packs import Record
from inkgrep.training.data.sampler import FRAMES_A_SYMBOL, LONGEST_TEXT

MOST_ZOOM = 2.0
# A line is only partly transcribed if its text fills less than this share, and it is over so many letter widths long.
LEAST_FILL, LONG_LINE = 0.2, 30


@dataclass(frozen=True)
class Transcripts:
    pages: list[tuple[Transcribed, list[tuple[Line, TrueLine]]]]
    right_to_left: bool
    zoom: float
    """By how much the line detector overrates the width of these letters, if it does."""

    @classmethod
    def read(cls, found: Sequence[Transcribed], detector: LineDetector, complain: Complain) -> "Transcripts":
        pages = []
        for each in found:
            if read := each.read(complain):
                page, truth = Pyramid.of_scan(read[0]), read[1]
                lines = trace_lines(page.page, truth)
                if each.is_line:
                    lines = [Line(lines[0].centre, detector.find_one(page).size)]
                else:
                    lines = detector.resized(page, lines)
                own = zip(enlarged(page, lines) if lines else [], truth, strict=True)
                pages.append((each, [(line, true) for line, true in own if true.text]))
        pairs = [pair for _, own in pages for pair in own]
        letters = [letter for _, true in pairs for letter in true.text if letter.isalpha()]
        if not pairs:
            raise ScanError(NONE_FOUND)
        zoom = float(np.clip(np.median([_fill(line, true.text) for line, true in pairs]), 1, MOST_ZOOM))
        return cls(pages, 2 * sum(map(runs_leftward, letters)) > len(letters), round(zoom, 2))

    def strips(self, complain: Complain) -> Iterator[tuple[Grey, Record]]:
        """The usable lines as oversized strips. Their symbols run from left to right, whichever way the script does."""
        for number, (each, own) in enumerate(self.pages):
            if not own or not (read := each.read(lambda _: None)):
                continue
            page = Pyramid.of_scan(read[0])
            for line, true in own:
                # Some tools draw the baselines of such scripts from the right.
                line = line.turned() if self.right_to_left and line.centre[-1, 0] < line.centre[0, 0] else line
                line = Line(line.centre, line.size / self.zoom)
                symbols = spell(leftward(true.text))[::-1] if self.right_to_left else spell(true.text)
                if fault := _fault(line, true.text, symbols):
                    complain(f"{each.truth}, line {true.row}: {fault}")
                else:
                    yield oversized_strip(page, line), {"set": "own", "page": number, "symbols": symbols}


def _fill(line: Line, text: str) -> float:
    """The number of letters in `text` over the number that the line has room for."""
    return len(fold(text)) / max(line.length - 2 * MARGIN, 1)


def _fault(line: Line, text: str, symbols: str) -> str | None:
    if any(symbol == "\ufffd" or symbol < " " for symbol in symbols):
        return "its text has a broken character: was it saved in another encoding than UTF-8?"
    if len(symbols) > LONGEST_TEXT:
        return f"its text has more than {LONGEST_TEXT} characters and accents: split the line"
    if len(symbols) * FRAMES_A_SYMBOL > line.length * FRAMES_A_LETTER:
        return "its text is far too long for the writing"
    if not symbols.strip() or (line.length > LONG_LINE and _fill(line, text) < LEAST_FILL):
        return "its text is far too short for the writing"
    return None
