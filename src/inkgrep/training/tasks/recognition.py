"""What the encoder's trunk and letters head learn: CTC on lines, and the doubts of a network that guides them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.language.text import fold
from inkgrep.lines.line import FRAME_WIDTH
from inkgrep.numeric.arrays import Floats, Ink
from inkgrep.training.data.augment import plain
from inkgrep.training.data.sampler import Sampler, Strip
from inkgrep.training.loop import DEVICE, feed, place, run

# A guide's logits are divided by this, which brings out the unlikely readings that searching lives on.
TEMPERATURE = 2.0
# Logits are drawn towards 0, where bfloat16 is fine enough for them. Left alone, they all sink together.
CENTRING = 1e-4


class Teacher(NamedTuple):
    """A frozen network with the same symbols, whose reading of each frame is to be copied."""

    network: nn.Module
    weight: float
    steps: float = np.inf


class Batch(NamedTuple):
    rows: Tensor
    barred: Tensor
    targets: Tensor
    lengths: Tensor


def _batch(sampler: Sampler, count: int, rng: Generator) -> Batch:
    scripts = sampler.choose_scripts(rng, count)
    rows, texts = zip(*(sampler.row(rng, script) for script in scripts), strict=True)
    return Batch(
        torch.as_tensor(np.stack(rows)).half(),
        torch.as_tensor(np.stack([sampler.barred[script] for script in scripts])),
        torch.tensor([sampler.numbers[symbol] for symbol in "".join(texts)], dtype=torch.long),
        torch.tensor([len(text) for text in texts]),
    )


def copying_loss(own: Tensor, wanted: Tensor) -> Tensor:
    """How far some logits, (row, frame, symbol), are from others, summed over the frames."""
    own, wanted = own / TEMPERATURE, wanted / TEMPERATURE
    return TEMPERATURE * functional.kl_div(own.log_softmax(-1), wanted.softmax(-1), reduction="sum")


class RecognitionTask:
    def __init__(
        self, sampler: Sampler, rate: float, rows: int, teacher: Teacher | None = None, feeders: int = 0
    ) -> None:
        self.rate, self._sampler, self._teacher, self._steps = rate, sampler, teacher, 0
        self._batches = feed(partial(_batch, sampler, rows), feeders)
        if teacher:
            place(teacher.network.eval())

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        batch = next(self._batches)
        rows, barred, targets = (part.to(DEVICE, non_blocking=True) for part in batch[:3])

        def logits(recogniser: nn.Module) -> Tensor:
            return run(recogniser, rows)[:, :, 0].mT + barred[:, None]

        own, copying = logits(network), torch.zeros((), device=DEVICE)
        self._steps += 1
        if self._teacher and self._steps < self._teacher.steps:
            with torch.no_grad():
                wanted = logits(self._teacher.network)
            copying = self._teacher.weight * copying_loss(own, wanted)
        frames = torch.full([len(own)], own.shape[1])
        reading = functional.ctc_loss(
            own.log_softmax(-1).transpose(0, 1), targets, frames, batch.lengths, 0, "sum", True
        )
        return (reading + copying) / max(len(targets), 1) + CENTRING * own.logsumexp(-1).square().mean()

    def examine(self, network: nn.Module) -> dict[str, float]:
        errors = letter_errors(network, self._sampler.held_out, self._sampler.alphabet)
        return {f"letters wrong in {'those held out' if len(errors) == 1 else name}": e for name, e in errors.items()}


@torch.no_grad()
def logits_of(network: nn.Module, strip: Ink) -> Floats:
    """(frame, symbol)."""
    # A few widths only: the CPU library keeps a compiled kernel for each.
    padded = np.pad(strip, ((0, 0), (0, -strip.shape[1] % 256)))
    return run(network, padded[None])[0, :, 0, : strip.shape[1] // FRAME_WIDTH].T.cpu().numpy()


def best_reading(logits: Floats, alphabet: Sequence[str]) -> str:
    return " ".join("".join(alphabet[k] for k, _ in groupby(logits[:, : len(alphabet)].argmax(1).tolist())).split())


def letter_errors(network: nn.Module, strips: Sequence[Strip], alphabet: Sequence[str]) -> dict[str, float]:
    """The share of letters read wrong in each set, case and accents aside."""
    wrong: Counter[str] = Counter()
    letters: Counter[str] = Counter()
    for pack, note in strips:
        read = best_reading(logits_of(network, plain(pack.image(note))), alphabet)
        wrong[note["set"]] += Levenshtein.distance(fold(read), fold(note["symbols"]))
        letters[note["set"]] += len(fold(note["symbols"]))
    return {name: wrong[name] / max(letters[name], 1) for name in sorted(letters)}
