"""Digits and capitals drawn stroke by stroke. Fonts have few of the forms that clerks wrote."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL.ImageDraw import ImageDraw
from scipy.interpolate import make_interp_spline

from inkgrep.numeric.arrays import Points
from inkgrep.training.data.noise import random_ratio

POINTS_A_STROKE = 28
# In figure heights: how far a writer's habit bends an allograph, and how far each writing of it differs again.
HABIT, TREMOR = 0.05, 0.03
# In figure heights too: the least room of a character, and that between a capital and the rest of its word.
NARROWEST, JOIN = 0.2, 0.2
# Capitals are drawn wider than they are listed, so that their loops stay open beside a font's small letters.
CAPITAL_WIDTH = 1.4
# This share of a writer's digits is only about as high as small letters, as old-style figures are.
LOW_DIGITS, LOW_HEIGHT = 0.2, 0.68


def _stroke(points: str) -> Points:
    """A spline through the points of allographs.toml, in figure heights and with y downwards."""
    knots = np.array([point.split(",") for point in points.split()], float) * (0.01, -0.01)
    # The centripetal parametrisation keeps a spline from overshooting at sharp turns.
    along = np.concatenate([[0], np.linalg.norm(np.diff(knots, axis=0), axis=1) ** 0.5]).cumsum()
    return make_interp_spline(along, knots, min(3, len(knots) - 1))(np.linspace(0, along[-1], POINTS_A_STROKE))


ALLOGRAPHS: dict[str, list[Points]] = {
    character: [np.array([_stroke(stroke) for stroke in form.split("|")]) for form in forms]
    for character, forms in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
"""For each character its forms, each (stroke, point, 2)."""
DIGITS, CAPITALS = ("".join(filter(test, ALLOGRAPHS)) for test in (str.isdigit, str.isupper))


def _bent(rng: Generator, strokes: Points, amount: float) -> Points:
    """Moved by a smooth random field, so that strokes which meet still do."""
    waves = np.sin(strokes @ rng.normal(0, 3, (2, 4)) + rng.uniform(0, 2 * np.pi, 4))
    moved = strokes + waves @ rng.normal(0, amount / 2**0.5, (4, 2))
    return moved * [random_ratio(rng, 1 + 5 * amount) for _ in "xy"]


@dataclass(frozen=True)
class Figure:
    """One written character, in pixels from the start of its baseline."""

    strokes: Points
    advance: float
    nib: int

    def draw(self, canvas: ImageDraw, x: float, y: float) -> None:
        for stroke in self.strokes:
            canvas.line(np.add(stroke, (x, y)).ravel().tolist(), 255, self.nib)


@dataclass(frozen=True)
class Habits:
    """How one writer forms some characters."""

    forms: dict[str, Points]
    slant: float
    spacing: float
    """Between two digits, in figure heights."""
    nib: int

    @classmethod
    def choose(cls, rng: Generator, characters: str) -> "Habits":
        width = random_ratio(rng, 1.35) * (CAPITAL_WIDTH if characters.isupper() else 1)
        chosen = {each: ALLOGRAPHS[each][rng.integers(len(ALLOGRAPHS[each]))] for each in characters}
        forms = {each: _bent(rng, form, HABIT) * (width, 1) for each, form in chosen.items()}
        for each in filter(str.isdigit, characters):
            if rng.random() < LOW_DIGITS:
                forms[each] = forms[each] * (LOW_HEIGHT**0.5, LOW_HEIGHT)
        return cls(forms, rng.uniform(0, 0.6), rng.triangular(0.05, 0.2, 0.65), int(rng.integers(2, 5)))

    def figure(self, rng: Generator, character: str, height: float) -> Figure:
        strokes = _bent(rng, self.forms[character], TREMOR)
        # A flourish may hang over the neighbours, so the body of the figure sets its room.
        left, right = np.quantile(strokes[..., 0], [0.03, 0.94])
        slanted = (strokes - (left, 0)) @ np.array([[1, 0], [-self.slant, 1]])
        spacing = self.spacing * random_ratio(rng, 1.5) if character.isdigit() else JOIN
        return Figure(slanted * height, (max(right - left, NARROWEST) + spacing) * height, self.nib)
