"""What the encoder's trunk and letters head learn: CTC on lines, and the doubts of a network that guides them."""

from collections import Counter
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.text import fold
from inkgrep.training.augment import plain
from inkgrep.training.curriculum import Curriculum
from inkgrep.training.loop import DEVICE, ON_GPU, feed, place, run

ROWS = 160 if ON_GPU else 10
# A guide's logits are divided by this, which brings out the unlikely readings that searching lives on.
TEMPERATURE = 2.0
# Logits are drawn towards 0, where bfloat16 is fine enough for them. Left alone, they all sink together.
CENTRING = 1e-4


class Guide(NamedTuple):
    """A frozen network with the same symbols, whose reading of each frame is to be copied."""

    network: nn.Module
    weight: float
    steps: float = np.inf


class Batch(NamedTuple):
    rows: Tensor
    barred: Tensor
    targets: Tensor
    lengths: list[int]


def _batch(curriculum: Curriculum, count: int, rng: Generator) -> Batch:
    scripts = curriculum.choose_scripts(rng, count)
    rows, texts = zip(*(curriculum.row(rng, script) for script in scripts), strict=True)
    return Batch(
        torch.as_tensor(np.stack(rows)).half(),
        torch.as_tensor(np.stack([curriculum.barred[script] for script in scripts])),
        torch.tensor([curriculum.numbers[symbol] for symbol in "".join(texts)], dtype=torch.long),
        [len(text) for text in texts],
    )


class LettersLesson:
    def __init__(self, curriculum: Curriculum, rate: float, guide: Guide | None = None, rows: int = ROWS) -> None:
        self.rate, self._curriculum, self._guide, self._steps = rate, curriculum, guide, 0
        self._batches = feed(partial(_batch, curriculum, rows))
        if guide:
            place(guide.network.eval())

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        batch = next(self._batches)
        rows, barred, targets = (part.to(DEVICE, non_blocking=True) for part in batch[:3])

        def logits(reader: nn.Module) -> Tensor:
            return run(reader, rows)[:, :, 0].mT + barred[:, None]

        own, copying, self._steps = logits(network), 0.0, self._steps + 1
        if self._guide and self._steps < self._guide.steps:
            with torch.no_grad():
                wanted = (logits(self._guide.network) / TEMPERATURE).softmax(-1)
            distance = functional.kl_div((own / TEMPERATURE).log_softmax(-1), wanted, reduction="sum")
            copying = self._guide.weight * TEMPERATURE * distance
        frames = [own.shape[1]] * len(own)
        reading = functional.ctc_loss(own.log_softmax(-1).transpose(0, 1), targets, frames, batch.lengths, 0, "sum", True)
        return (reading + copying) / max(len(targets), 1) + CENTRING * own.logsumexp(-1).square().mean()

    def examine(self, network: nn.Module) -> dict[str, float]:
        """The share of letters read wrong in each held-out set and in all, case and accents aside."""
        wrong: Counter[str] = Counter()
        letters: Counter[str] = Counter()
        alphabet = self._curriculum.alphabet
        for shard, note in self._curriculum.held_out:
            strip = plain(shard.image(note))
            # A few widths only: the CPU library keeps a compiled kernel for each.
            strip = np.pad(strip, ((0, 0), (0, -strip.shape[1] % 256)))
            best = run(network, strip[None])[0, : len(alphabet), 0].argmax(0).tolist()
            read = fold("".join(alphabet[number] for number, _ in groupby(best))).strip()
            for group in {note["set"], "all"}:
                wrong[group] += Levenshtein.distance(read, fold(note["symbols"]))
                letters[group] += len(fold(note["symbols"]))
        return {f"{group} letter errors": wrong[group] / letters[group] for group in sorted(letters)}
