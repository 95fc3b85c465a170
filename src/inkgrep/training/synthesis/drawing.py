"""Synthetic strips for the encoder and synthetic pages for the line detector."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from inkgrep.language.text import spell
from inkgrep.lines.line import MARGIN, Line
from inkgrep.numeric.arrays import Grey, Ink
from inkgrep.training.data.augment import OVERSIZED_LETTER_WIDTH
from inkgrep.training.data.corpus import page_record
from inkgrep.training.data.noise import random_ratio
from inkgrep.training.data.packs import Record
from inkgrep.training.synthesis.allographs import CAPITALS, DIGITS, Habits
from inkgrep.training.synthesis.fonts import Font, script_of_style
from inkgrep.training.synthesis.penmanship import on_paper, write
from inkgrep.training.synthesis.phrases import FIGURES, NAMES, RIGHT_TO_LEFT, TABLE, Genre, phrase

STYLE_SHARES = {"written": 0.66, "printed": 0.1, "greek": 0.09, "cyrillic": 0.04, "arabic": 0.09, "hebrew": 0.02}
# In pixels: the side of a synthetic page, and its narrowest column.
PAGE_SIDE, NARROWEST_COLUMN = 1100, 90
CLERICAL = {"numerals": (DIGITS, (TABLE, FIGURES)), "capitals": (CAPITALS, (NAMES,))}


@dataclass(frozen=True)
class SyntheticHand:
    """A synthetic writer."""

    script: str
    font: Font
    unsteady: float
    """From 0 for print to about 1 for a hurried hand."""
    gap: float
    """Between words, in letter widths."""
    habits: Habits | None = None
    genre: Genre | None = None

    @classmethod
    def choose(cls, rng: Generator, fonts: dict[str, list[Font]]) -> "SyntheticHand":
        style = str(rng.choice(list(STYLE_SHARES), p=list(STYLE_SHARES.values())))
        script = script_of_style(style)
        unsteady = 0 if style == "printed" else rng.uniform(0.4, 1.4)
        return cls(script, fonts[style][rng.integers(len(fonts[style]))], unsteady, 1.15 * random_ratio(rng, 2.4))

    def line(self, rng: Generator, letters: int) -> tuple[Ink, str]:
        """An oversized strip without margins, and its symbols from left to right."""
        words: list[str] = []
        while not words:
            words = [word for word in phrase(rng, self.script, letters, genre=self.genre) if self.font.draws(word)]
        order = -1 if self.script in RIGHT_TO_LEFT else 1
        ink = write(rng, words[::order], self.font, self.unsteady, self.gap, self.habits)
        return ink, spell(" ".join(words))[::order]


def synthetic_strips(rng: Generator, fonts: dict[str, list[Font]], count: int) -> Iterator[tuple[Grey, Record]]:
    return (_strip(rng, SyntheticHand.choose(rng, fonts)) for _ in range(count))


def clerical_strips(
    rng: Generator, fonts: dict[str, list[Font]], count: int, kind: str
) -> Iterator[tuple[Grey, Record]]:
    """Numbers or names, with their digits or capitals drawn stroke by stroke. `kind` is a key of CLERICAL."""
    characters, genres = CLERICAL[kind]
    for _ in range(count):
        hand = SyntheticHand.choose(rng, fonts)
        while hand.script != "latin" or not hand.unsteady:
            hand = SyntheticHand.choose(rng, fonts)
        yield _strip(rng, replace(hand, habits=Habits.choose(rng, characters), genre=genres[rng.integers(len(genres))]))


def _strip(rng: Generator, hand: SyntheticHand) -> tuple[Grey, Record]:
    margin = round(MARGIN * OVERSIZED_LETTER_WIDTH)
    ink, symbols = hand.line(rng, int(rng.integers(4, 50)))
    ink = _cluttered(rng, np.pad(ink, ((0, 0), (margin, margin))))
    return on_paper(rng, ink), {"set": hand.font.name, "script": hand.script, "symbols": symbols}


def _cluttered(rng: Generator, ink: Ink) -> Ink:
    """`ink` among neighbouring lines, with ruling, and with the other side showing through."""
    height, width = ink.shape
    clutter = np.zeros_like(ink)
    if rng.random() < 0.55:
        spacing = int(rng.uniform(2.1, 3.6) * OVERSIZED_LETTER_WIDTH)
        clutter[:-spacing] += np.roll(ink[spacing:], rng.integers(width), axis=1)
        clutter[spacing:] += np.roll(ink[:-spacing], rng.integers(width), axis=1)
    if rng.random() < 0.15:
        left, right = height // 2 + rng.integers(5, 14, 2)
        cv2.line(clutter, (0, int(left)), (width, int(right)), (rng.uniform(0.2, 0.9),))
    if rng.random() < 0.15:
        behind = np.roll(ink[:, ::-1], rng.integers(-15, 15), axis=0)
        clutter += cv2.GaussianBlur(behind, (0, 0), 1.2) * rng.uniform(0.1, 0.4)
    return np.maximum(ink, clutter)


def synthetic_pages(rng: Generator, fonts: dict[str, list[Font]], count: int) -> Iterator[tuple[Grey, Record]]:
    """Layouts that the real pages lack: lists, wide gaps, mixed sizes and other scripts."""
    for _ in range(count):
        page = np.zeros((PAGE_SIDE, PAGE_SIDE), np.float32)
        lines: list[Line] = []
        left, ruled = int(rng.integers(10, 150)), rng.random() < 0.4
        while (width := min(int(rng.integers(NARROWEST_COLUMN, PAGE_SIDE)), PAGE_SIDE - left - 10)) >= NARROWEST_COLUMN:
            lines += _fill_column(rng, fonts, page, left, width)
            gutter = int(rng.uniform(1.5 if ruled else 5, 9) * OVERSIZED_LETTER_WIDTH)
            left += width + gutter
            if ruled:
                x = left - gutter // 2
                cv2.line(page, (x, 0), (x, len(page)), (rng.uniform(0.3, 1),), int(rng.integers(1, 4)))
        yield on_paper(rng, page), page_record("synthetic", lines, [""] * len(lines))


def _fill_column(rng: Generator, fonts: dict[str, list[Font]], page: Ink, left: int, width: int) -> list[Line]:
    hand = SyntheticHand.choose(rng, fonts)
    lines: list[Line] = []
    spacing, variety = rng.uniform(2.2, 5) * OVERSIZED_LETTER_WIDTH, rng.choice([1.1, 1.1, 1.7])
    top = rng.uniform(0, 150)
    while True:
        zoom = random_ratio(rng, variety)
        ink, _ = hand.line(rng, max(1, int(width / zoom / OVERSIZED_LETTER_WIDTH * rng.uniform(0.5, 1))))
        ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)[:, :width]
        top += spacing * max(zoom, 1) / 2
        place = page[int(top) : int(top) + len(ink), left : left + ink.shape[1]]
        if place.shape != ink.shape:
            return lines
        np.maximum(place, ink, out=place)
        middle = int(top) + len(ink) / 2
        centre = np.array([[left, middle], [left + ink.shape[1], middle]], np.float32)
        lines.append(Line(centre, OVERSIZED_LETTER_WIDTH * zoom))
        top += spacing * max(zoom, 1) / 2
