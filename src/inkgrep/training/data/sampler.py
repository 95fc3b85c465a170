"""Lines to learn from: how often each is drawn, the symbols that they hold, and rows packed with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from inkgrep.lines.line import FRAME_WIDTH
from inkgrep.lines.strips import HEIGHT
from inkgrep.numeric.arrays import Floats, Ink
from inkgrep.training.data.augment import distorted, natural_width
from inkgrep.training.data.noise import spread
from inkgrep.training.data.packs import Annotation, ImagePack

Strip: TypeAlias = tuple[ImagePack, Annotation]

ROW_WIDTH = 1280
"""Lines are packed end to end into rows of one size, so that no arithmetic goes to padding."""
# A set's share grows with its size to this power, so that small sets of rare hands count for more.
BALANCE = 0.75
STRETCH = 1.4
# CTC needs a frame for each symbol, and a blank between doubles.
LEAST_FRAMES = 1.25
MOST_SYMBOLS = int(ROW_WIDTH / FRAME_WIDTH / LEAST_FRAMES)


def strips_of(*packs: ImagePack) -> list[Strip]:
    return [(pack, note) for pack in packs for note in pack.notes]


class Pool:
    """Strips to draw from at random. Each part is some strips and its share of the draws."""

    def __init__(self, *parts: tuple[Sequence[Strip], float], emphasis: Mapping[str, float] | None = None) -> None:
        """`emphasis` multiplies the shares of the sets that it names."""
        self.strips = [strip for strips, _ in parts for strip in strips]
        self._shares = np.cumsum(np.concatenate([_balanced(strips, emphasis or {}) * share for strips, share in parts]))

    def draw(self, rng: Generator) -> Strip:
        return self.strips[int(self._shares.searchsorted(rng.random() * self._shares[-1]))]


def _balanced(strips: Sequence[Strip], emphasis: Mapping[str, float]) -> Floats:
    sizes = Counter(note["set"] for _, note in strips)
    weights = np.array([sizes[note["set"]] ** (BALANCE - 1) * emphasis.get(note["set"], 1) for _, note in strips])
    return weights / (weights.sum() or 1)


class Dataset(NamedTuple):
    """The lines of one script."""

    pool: Pool
    symbols: frozenset[str]
    """Any other is left out of the text of a line."""
    share: float


class Sampler:
    """The first course is the script that the model will read. Any others only teach the trunk shapes."""

    def __init__(self, datasets: Mapping[str, Dataset], held_out: Sequence[Strip]) -> None:
        self.datasets, self.held_out = datasets, held_out
        self.script = next(iter(datasets))
        own = datasets[self.script].symbols
        self.alphabet = ["", *sorted(own)]
        self.symbols = [*self.alphabet, *sorted({s for dataset in datasets.values() for s in dataset.symbols} - own)]
        """The alphabet comes first, so that the head that runs is the first rows of the one that learns."""
        self.numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        self.barred = {
            script: np.array([-30 * (s not in dataset.symbols and s != "") for s in self.symbols], np.float32)
            for script, dataset in datasets.items()
        }
        """Added to a row's logits: only its script's symbols compete, or Cyrillic "о" would take from Latin "o"."""

    def choose_scripts(self, rng: Generator, count: int) -> list[str]:
        shares = np.array([dataset.share for dataset in self.datasets.values()])
        return [str(script) for script in rng.choice(list(self.datasets), count, p=shares / shares.sum())]

    def row(self, rng: Generator, script: str, pool: Pool | None = None) -> tuple[Ink, str]:
        """Distorted lines packed into a row, and their symbols. They come from `pool`, or from any in `script`."""
        dataset = self.datasets[script]
        row, texts, used, misfits = np.zeros((HEIGHT, ROW_WIDTH), np.float32), [], 0, 0
        while misfits < 8:
            pack, note = (pool or dataset.pool).draw(rng)
            width = min(natural_width(note["shape"][1], spread(rng, STRETCH)), ROW_WIDTH)
            if used + width > ROW_WIDTH or width < LEAST_FRAMES * FRAME_WIDTH * len(note["symbols"]):
                misfits += 1
                continue
            row[:, used : used + width] = distorted(rng, pack.image(note), width)
            texts.append("".join(s for s in note["symbols"] if s in dataset.symbols))
            used += width + FRAME_WIDTH * int(rng.choice([0, 0, 1, 3, 10]))
        return np.roll(row, rng.integers(max(1, ROW_WIDTH - used)), axis=1), " ".join(" ".join(texts).split())
