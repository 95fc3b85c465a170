"""Type made to look written: no two letters alike, and another pen each time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from inkgrep.numeric.arrays import Grey, Ink
from inkgrep.training.data.augment import OVERSIZED_HEIGHT, OVERSIZED_LETTER_WIDTH
from inkgrep.training.data.noise import random_ratio, smooth_noise
from inkgrep.training.synthesis.allographs import Figure, Habits
from inkgrep.training.synthesis.fonts import Font

EM = 64
"""Pixels. Words are drawn about twice as large as they end up, so that strokes can be reshaped."""
LOWEST_FIGURE, TALLEST_DIGIT, TALLEST_CAPITAL = EM / 3, 0.6 * EM, 0.75 * EM


@dataclass(frozen=True)
class Typeset:
    """A run of letters in one face."""

    text: str
    face: ImageFont.FreeTypeFont

    @property
    def advance(self) -> float:
        return self.face.getlength(self.text)

    def draw(self, canvas: ImageDraw.ImageDraw, x: float, y: float) -> None:
        canvas.text((round(x), y), self.text, 255, self.face, anchor="ls")


def _height(character: str, face: ImageFont.FreeTypeFont) -> float:
    """The height of the face's own digits or capitals, without their flourishes."""
    like, tallest = ("8", TALLEST_DIGIT) if character.isdigit() else ("H", TALLEST_CAPITAL)
    return float(np.clip(-face.getbbox(like, anchor="ls")[1], LOWEST_FIGURE, tallest))


def _runs(rng: Generator, word: str, font: Font, habits: Habits | None) -> Iterator[Typeset | Figure]:
    for text, face in font.runs(word, EM):
        for is_drawn, run in groupby(text, lambda character: bool(habits and character in habits.forms)):
            if habits and is_drawn:
                yield from (habits.figure(rng, each, _height(each, face)) for each in run)
            else:
                yield Typeset("".join(run), face)


def write(
    rng: Generator, words: Sequence[str], font: Font, unsteady: float, gap: float, habits: Habits | None = None
) -> Ink:
    """`words` from left to right as an oversized strip without margins, `gap` letters apart.

    `unsteady` runs from 0 for print to about 1 for a hurried hand. `habits` replace some of the font's characters.
    """
    runs = [list(_runs(rng, word, font, habits)) for word in words]
    widths = np.array([sum(run.advance for run in word) for word in runs])
    letter = widths.sum() / sum(map(len, words))
    gaps = letter * gap * np.exp(rng.normal(0, 0.3 * unsteady, len(words)))
    starts = EM / 2 + np.concatenate([[0], np.cumsum(widths + gaps)])
    canvas = Image.new("L", (int(starts[-1] + EM / 2), EM * 5 // 2))
    for word, x in zip(runs, starts, strict=False):
        y = round(EM * 1.45 + rng.normal(0, 1.5 * unsteady))
        for run in word:
            run.draw(ImageDraw.Draw(canvas), x, y)
            x += run.advance
    drawn = np.asarray(canvas)
    if unsteady:
        drawn = _waver(rng, drawn, letter, unsteady)
        if rng.random() < 0.55:
            drawn = _retrace(rng, drawn)
    left, _, width, _ = cv2.boundingRect(drawn)
    zoom = OVERSIZED_LETTER_WIDTH * len(" ".join(words)) / max(width, 1)
    return _centred(drawn[:, left : left + max(width, 1)], zoom, zoom * random_ratio(rng, 1.25) * 0.92)


def _waver(rng: Generator, drawn: Grey, letter: float, unsteady: float) -> Grey:
    """An elastic distortion at the scale of a `letter`'s width."""
    height, width = drawn.shape
    coarse = (height // 4, width // 4)
    sway, bob = (
        smooth_noise(rng, coarse, letter / 7) * 0.045 + smooth_noise(rng, coarse, letter / 3) * 0.08 for _ in "xy"
    )
    rows = np.linspace(-1.25, 1.25, coarse[0], dtype=np.float32)[:, None] * EM / letter
    sway += rows * smooth_noise(rng, (1, coarse[1]), letter / 3) * 0.1  # Each letter has its own slant,
    bob += rows * smooth_noise(rng, (1, coarse[1]), letter / 3) * 0.12  # and its own height.
    shift = cv2.resize(np.dstack([sway, bob]) * np.float32(letter * unsteady), (width, height))
    return cv2.remap(drawn, shift, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)


def _retrace(rng: Generator, drawn: Grey) -> Grey:
    """Follow the middle of each stroke with a nib of another size and shape."""
    depth = cv2.distanceTransform((drawn > 70).astype(np.uint8), cv2.DIST_L2, 3)
    spine = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3))) - 0.96)
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(rng.integers(1, 5)), int(rng.integers(1, 4))))
    return cv2.dilate(spine.astype(np.uint8) * 255, nib)


def _centred(drawn: Grey, zoom_x: float, zoom_y: float) -> Ink:
    size = (max(1, round(drawn.shape[1] * zoom_x)), max(1, round(drawn.shape[0] * zoom_y)))
    ink = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    weight = cv2.GaussianBlur(ink.sum(axis=1), (0, 0), 0.4 * OVERSIZED_LETTER_WIDTH).ravel() ** 3 + 1e-9
    middle = float(np.average(np.arange(len(ink)), weights=weight))
    shift = np.array([[1, 0, 0], [0, 1, round(OVERSIZED_HEIGHT / 2 - middle)]], np.float32)
    return cv2.warpAffine(ink, shift, (size[0], OVERSIZED_HEIGHT))


def on_paper(rng: Generator, ink: Ink) -> Grey:
    """A scan of `ink`: uneven flow, stained paper, soft focus and grain."""
    flow = 1 - rng.uniform(0, 0.25) * abs(smooth_noise(rng, ink.shape, 12))
    paper = rng.uniform(170, 250) + rng.uniform(0, 5) * smooth_noise(rng, ink.shape, 60)
    soft = cv2.GaussianBlur(ink.clip(0, 1) * flow, (0, 0), rng.uniform(0.3, 0.8))
    grey = paper * (1 - rng.uniform(0.5, 1) * soft) + rng.uniform(0, 3) * smooth_noise(rng, ink.shape, 2)
    return grey.clip(0, 255).astype(np.uint8)
