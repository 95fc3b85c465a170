"""Lines to learn from: how often each is drawn, the symbols that they hold, and rows packed with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inkgrep.lines.line import FRAME_WIDTH
from inkgrep.lines.strips import HEIGHT
from inkgrep.numeric.arrays import Floats, Grey, Ink
from inkgrep.training.data.augment import distorted, natural_width
from inkgrep.training.data.noise import random_ratio
from inkgrep.training.data.packs import ImagePack, Record

ROW_WIDTH = 1280
"""Lines are packed end to end into rows of one size, so that no arithmetic goes to padding."""
# A set's share grows with its size to this power, so that small sets of rare hands count for more.
BALANCE = 0.75
# A line is drawn up to this many times wider or narrower.
STRETCH = 1.4
# A row is closed after this many lines that did not fit. Lines stand one of these numbers of frames apart.
MISFITS, GAPS = 8, (0, 0, 1, 3, 10)
# The logit that takes a symbol out of the softmax.
MASKED = -30
# The fewest that a line may have: CTC needs a frame for each symbol, and a blank between doubles.
FRAMES_A_SYMBOL = 1.25
LONGEST_TEXT = int(ROW_WIDTH / FRAME_WIDTH / FRAMES_A_SYMBOL)


class Strip(NamedTuple):
    pack: ImagePack
    record: Record

    @property
    def image(self) -> Grey:
        """The oversized strip, before any distortion."""
        return self.pack.image(self.record)

    @property
    def symbols(self) -> str:
        """Its text, from left to right."""
        return self.record["symbols"]

    @property
    def width(self) -> int:
        return self.record["shape"][1]


def strips_of(*packs: ImagePack) -> list[Strip]:
    return [Strip(pack, record) for pack in packs for record in pack.records]


class Mixture:
    """Strips to draw from at random. Each part is some strips and its share of the draws."""

    def __init__(self, *parts: tuple[Sequence[Strip], float], emphasis: Mapping[str, float] | None = None) -> None:
        """`emphasis` multiplies the shares of the sets that it names."""
        self.strips = [strip for strips, _ in parts for strip in strips]
        self._shares = np.cumsum(np.concatenate([_balanced(strips, emphasis or {}) * share for strips, share in parts]))

    def draw(self, rng: Generator) -> Strip:
        return self.strips[int(self._shares.searchsorted(rng.random() * self._shares[-1]))]


def _balanced(strips: Sequence[Strip], emphasis: Mapping[str, float]) -> Floats:
    sizes = Counter(record["set"] for _, record in strips)
    weights = np.array([sizes[record["set"]] ** (BALANCE - 1) * emphasis.get(record["set"], 1) for _, record in strips])
    return weights / (weights.sum() or 1)


class Dataset(NamedTuple):
    """The lines of one script."""

    mixture: Mixture
    symbols: frozenset[str]
    """Any other symbol is left out of the text of a line."""
    share: float
    """Its share of the rows."""


class Sampler:
    """The first dataset is in the script that the model will read. Any others are auxiliary tasks for the trunk."""

    def __init__(self, datasets: Mapping[str, Dataset], held_out: Sequence[Strip]) -> None:
        self.datasets, self.held_out = datasets, held_out
        self.script = next(iter(datasets))
        own = datasets[self.script].symbols
        self.alphabet = ["", *sorted(own)]
        self.symbols = [*self.alphabet, *sorted({s for dataset in datasets.values() for s in dataset.symbols} - own)]
        """Those of all scripts. The alphabet comes first, so the shipped head is the first rows of the trained one."""
        self.numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        self.masks = {
            script: np.array([MASKED * (s not in dataset.symbols and s != "") for s in self.symbols], np.float32)
            for script, dataset in datasets.items()
        }
        """Added to a row's logits: only its script's symbols compete, or Cyrillic "о" would take from Latin "o"."""

    @property
    def strips(self) -> list[Strip]:
        """Those in the model's own script."""
        return self.datasets[self.script].mixture.strips

    def choose_scripts(self, rng: Generator, count: int) -> list[str]:
        shares = np.array([dataset.share for dataset in self.datasets.values()])
        return [str(script) for script in rng.choice(list(self.datasets), count, p=shares / shares.sum())]

    def row(self, rng: Generator, script: str, mixture: Mixture | None = None) -> tuple[Ink, str]:
        """Distorted lines packed into a row, and their symbols. They come from `mixture`, or from any in `script`."""
        dataset = self.datasets[script]
        row, texts, used, misfits = np.zeros((HEIGHT, ROW_WIDTH), np.float32), [], 0, 0
        while misfits < MISFITS:
            strip = (mixture or dataset.mixture).draw(rng)
            width = min(natural_width(strip.width, random_ratio(rng, STRETCH)), ROW_WIDTH)
            if used + width > ROW_WIDTH or width < FRAMES_A_SYMBOL * FRAME_WIDTH * len(strip.symbols):
                misfits += 1
                continue
            row[:, used : used + width] = distorted(rng, strip.image, width)
            texts.append("".join(s for s in strip.symbols if s in dataset.symbols))
            used += width + FRAME_WIDTH * int(rng.choice(GAPS))
        return np.roll(row, rng.integers(max(1, ROW_WIDTH - used)), axis=1), " ".join(" ".join(texts).split())
