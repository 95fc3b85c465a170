"""Draw the sample pages and their ground truth, which the demo and the tests use.

    python tools/draw_samples.py WORK

WORK is the folder of `inkgrep model prepare`, for its fonts. The text is made up, and the numbers below are
the pages' layout and look, set by eye.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inkgrep.cli.demo import SAMPLES
from inkgrep.export.description import DescribedLine, PageLines, Region
from inkgrep.export.xml.page import page_xml
from inkgrep.recognition.transcript import Word
from inkgrep.training.data.augment import OVERSIZED_LETTER_WIDTH
from inkgrep.training.data.noise import smooth_noise
from inkgrep.training.synthesis.fonts import Font
from inkgrep.training.synthesis.penmanship import EM, write

LETTER = """\
Hamburg, the 14th of March 1846
My dear sister,
We came into the harbour on Monday with a fair
wind and a full cargo of timber. The captain has
given orders that nobody shall leave the ship until
the customs officers have seen these papers, so I
write to you from my cabin. Tomorrow the mer-
chant who bought the timber will come aboard,
and then we sail for Petersburg and Edinburgh.
I have found a café near the harbour where they
keep English newspapers. Tell mother that the
winter was mild and that I am in good health.
Your loving brother"""

REGISTER = """\
Meyer|weaver|Augsburg|1841
Smith|baker|Bristol|1851
Maier|cooper|Salzburg|1847
Dupont|sailor|Marseille|1852
Smyth|miller|Dublin|1838
Meier|tailor|Freiburg|1849
Lindgren|printer|Uppsala|1863
Müller|brewer|Dresden|1855
Smith|carpenter|London|1872"""

LEFT = """\
Monday. Heavy rain all the
morning, and no work in the
garden. The carrier brought
two letters and a parcel of
books from the harbour.
Tuesday. Walked to the mill
and paid the rent for the
quarter. The river is high."""

RIGHT = """\
Wednesday. A fair wind at
last. Planted beans along
the southern wall, and
mended the orchard gate.
Thursday. The captain came
to dinner and told us of the
winter in Gothenburg, where
the timber froze to the deck."""


PAPER, INK = (238, 228, 205), (52, 36, 28)
# A word's box holds the pixels with more ink than this.
INKED = 0.3
# The mean width of a font's letters is measured on this word.
TYPICAL_WORD = "handwriting"


class Sheet:
    """A page as it is being written, with its ground truth."""

    def __init__(self, name: str, size: tuple[int, int], font: Path) -> None:
        self.name, self.size, self.font = name, size, Font.open(font)
        self.rng = np.random.default_rng(len(name))
        self.ink = np.zeros(size[::-1], np.float32)
        self.lines: list[DescribedLine] = []

    def line(self, text: str, x: float, y: float, letter: float = 22, angle: float = 0) -> None:
        """`text` with its middle starting at (x, y), `letter` pixels a letter, turned by `angle` degrees."""
        words, along, corners = [], 0.0, []
        turn = np.radians(angle + self.rng.normal(0, 0.25))
        axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        for word in text.split():
            strip = write(self.rng, [word], self.font, 0, 1)
            width = self._advance(word) / self._advance(TYPICAL_WORD) * len(TYPICAL_WORD) * letter
            zoom = width / strip.shape[1] * self.rng.uniform(0.97, 1.03)
            origin = (x, y) + np.array([along, self.rng.normal(0, 1) - len(strip) / 2 * zoom]) @ axes
            placing = np.column_stack([axes.T * zoom, origin])
            drawn = cv2.warpAffine(strip, placing, self.size, flags=cv2.INTER_CUBIC)
            np.maximum(self.ink, drawn, out=self.ink)
            inked = (drawn > INKED).astype(np.uint8)
            words.append(Word(word, tuple(cv2.boundingRect(inked)), (), 1.0))
            corners.append(cv2.findNonZero(inked).reshape(-1, 2))
            along += width + letter * self.rng.uniform(0.9, 1.3)
        baseline = (x, y) + np.array([[0, letter / 2], [along - letter, letter / 2]]) @ axes
        outline = cv2.boxPoints(cv2.minAreaRect(np.vstack(corners))).clip(0)
        boxes = (word.box for word in words)
        outlines = (np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]], np.float32) for x, y, w, h in boxes)
        self.lines.append(DescribedLine(outline, baseline, tuple(words), tuple(outlines)))

    def _advance(self, word: str) -> float:
        return sum(face.getlength(run) for run, face in self.font.runs(word, EM))

    def save(self, folder: Path) -> None:
        shape = self.ink.shape
        sway = np.dstack([smooth_noise(self.rng, shape, OVERSIZED_LETTER_WIDTH) for _ in "xy"]) * 0.8
        ink = cv2.remap(self.ink, sway, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP).clip(0, 1)
        ink *= (0.88 + 0.08 * smooth_noise(self.rng, shape, 30)).clip(0.6, 1)
        stains = 1 + 0.012 * smooth_noise(self.rng, shape, 260) + 0.005 * smooth_noise(self.rng, shape, 25)
        paper = stains[..., None] * PAPER
        picture = paper + ink[..., None] * (INK - paper)
        path = folder / f"{self.name}.jpg"
        Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(path, quality=80)
        xml = page_xml(PageLines(path, 1, self.size, (Region(tuple(self.lines)),)), path.name)
        # Without the closing comment that marks an uncorrected export: this text is ground truth.
        path.with_suffix(".xml").write_bytes(xml[: xml.rindex(b"<!--")])


def draw_samples(work: Path, folder: Path) -> None:
    def font(name: str) -> Path:
        return next(work.glob(f"fonts/{name}/files/{name}-latin-400-normal.woff"))

    letter = Sheet("letter", (1400, 1300), font("dancing-script"))
    for row, text in enumerate(LETTER.splitlines()):
        letter.line(text, {0: 480, 12: 700}.get(row, 110), 120 + 84 * row + 30 * (row > 0))
    letter.save(folder)

    register = Sheet("register", (1400, 1000), font("marck-script"))
    for row, cells in enumerate(REGISTER.splitlines()):
        for left, cell in zip((90, 440, 790, 1160), cells.split("|"), strict=True):
            register.line(cell, left, 120 + 92 * row, 21)
            cv2.line(register.ink, (left - 30, 60), (left - 30, 920), (0.35,), 2)
        cv2.line(register.ink, (50, 166 + 92 * row), (1350, 166 + 92 * row), (0.2,), 1)
    register.save(folder)

    diary = Sheet("diary", (1700, 900), font("caveat"))
    for left, column in ((190, LEFT), (970, RIGHT)):
        for row, text in enumerate(column.splitlines()):
            diary.line(text, left, 130 + 86 * row, 21)
    diary.line("remember the blacksmith", 70, 700, 19, -90)
    cv2.line(diary.ink, (880, 0), (880, 900), (0.25,), 5)
    diary.save(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    draw_samples(parser.parse_args().work, SAMPLES)
