"""The task of the encoder's trunk and letters head: the CTC loss, and optionally distillation from a teacher."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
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
from inkgrep.recognition.decoding import greedy_text
from inkgrep.training.data.augment import undistorted
from inkgrep.training.data.sampler import Sampler, Strip
from inkgrep.training.loop import DEVICE, forward, padded_width, random_batches, to_device

# The distillation temperature. Above 1 it stresses the unlikely readings, which search depends on.
TEMPERATURE = 2.0
# The z-loss keeps logits near 0, where bfloat16 resolves them. Without it they all drift downwards.
Z_LOSS_WEIGHT = 1e-4
WIDTH_MULTIPLE = 256


class Teacher(NamedTuple):
    """A frozen network with the same symbols, whose posteriors are distilled for the first `steps` steps."""

    network: nn.Module
    weight: float
    steps: float = np.inf


class Minibatch(NamedTuple):
    rows: Tensor
    masks: Tensor
    targets: Tensor
    lengths: Tensor


def _batch(sampler: Sampler, count: int, rng: Generator) -> Minibatch:
    scripts = sampler.choose_scripts(rng, count)
    rows, texts = zip(*(sampler.row(rng, script) for script in scripts), strict=True)
    return Minibatch(
        torch.as_tensor(np.stack(rows)).half(),
        torch.as_tensor(np.stack([sampler.masks[script] for script in scripts])),
        torch.tensor([sampler.numbers[symbol] for symbol in "".join(texts)], dtype=torch.long),
        torch.tensor([len(text) for text in texts]),
    )


def distillation_loss(own: Tensor, wanted: Tensor) -> Tensor:
    """The KL divergence between softened logits, (row, frame, symbol), summed over the frames."""
    own, wanted = own / TEMPERATURE, wanted / TEMPERATURE
    return TEMPERATURE * functional.kl_div(own.log_softmax(-1), wanted.softmax(-1), reduction="sum")


class RecognitionTask:
    def __init__(
        self, sampler: Sampler, rate: float, rows: int, teacher: Teacher | None = None, loaders: int = 0
    ) -> None:
        self.rate, self._sampler, self._teacher, self._steps = rate, sampler, teacher, 0
        self._batches = random_batches(partial(_batch, sampler, rows), loaders)
        if teacher:
            to_device(teacher.network.eval())

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        batch = next(self._batches)
        rows, masks, targets = (part.to(DEVICE, non_blocking=True) for part in batch[:3])

        def logits(recogniser: nn.Module) -> Tensor:
            return forward(recogniser, rows)[:, :, 0].mT + masks[:, None]

        own, distillation = logits(network), torch.zeros((), device=DEVICE)
        self._steps += 1
        if self._teacher and self._steps < self._teacher.steps:
            with torch.no_grad():
                wanted = logits(self._teacher.network)
            distillation = self._teacher.weight * distillation_loss(own, wanted)
        frames = torch.full([len(own)], own.shape[1])
        log_probabilities = own.log_softmax(-1).transpose(0, 1)
        ctc = functional.ctc_loss(
            log_probabilities, targets, frames, batch.lengths, reduction="sum", zero_infinity=True
        )
        return (ctc + distillation) / max(len(targets), 1) + Z_LOSS_WEIGHT * own.logsumexp(-1).square().mean()

    def validate(self, network: nn.Module) -> dict[str, float]:
        errors = character_error_rates(network, self._sampler.held_out, self._sampler.alphabet)
        return {f"letters wrong in {'those held out' if len(errors) == 1 else name}": e for name, e in errors.items()}


@torch.no_grad()
def logits_of(network: nn.Module, strip: Ink) -> Floats:
    """The logits of one strip, (frame, symbol)."""
    logits = forward(network, padded_width(strip, WIDTH_MULTIPLE)[None])
    return logits[0, :, 0, : strip.shape[1] // FRAME_WIDTH].T.cpu().numpy()


def character_error_rates(network: nn.Module, strips: Sequence[Strip], alphabet: Sequence[str]) -> dict[str, float]:
    """The share of letters read wrong in each set, case and accents aside."""
    wrong: Counter[str] = Counter()
    letters: Counter[str] = Counter()
    for strip in strips:
        read, true = fold(greedy_text(logits_of(network, undistorted(strip.image)), alphabet)), fold(strip.symbols)
        wrong[strip.record["set"]] += Levenshtein.distance(read, true)
        letters[strip.record["set"]] += len(true)
    return {name: wrong[name] / max(letters[name], 1) for name in sorted(letters)}
