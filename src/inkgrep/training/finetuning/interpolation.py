"""Against the overconfidence of fine-tuning: weight interpolation (WiSE-FT) and temperature scaling."""

import copy
from itertools import product

import numpy as np
import torch
from torch.nn import functional

from inkgrep.training.data.augment import undistorted
from inkgrep.training.data.sampler import Sampler
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.networks.weights import interpolate
from inkgrep.training.tasks.recognition import logits_of

OLD_SHARES, TEMPERATURES = (0.0, 0.1, 0.2, 0.3, 0.45), (1.0, 1.15, 1.3, 1.5)


@torch.no_grad()
def interpolate_weights(trunk: EncoderNet, old: EncoderNet, sampler: Sampler) -> None:
    """Apply the share of the old weights and the temperature that give the least CTC loss on the held-out lines."""
    strips = [undistorted(strip.image) for strip in sampler.held_out]
    texts = [torch.tensor([sampler.numbers[s] for s in strip.symbols]) for strip in sampler.held_out]
    losses = []
    for share in OLD_SHARES:
        interpolate(mixed := copy.deepcopy(trunk), old, share)
        logits = [torch.as_tensor(logits_of(mixed, strip)) for strip in strips]
        losses += [sum(map(_ctc_loss, (each / temperature for each in logits), texts)) for temperature in TEMPERATURES]
    share, temperature = list(product(OLD_SHARES, TEMPERATURES))[np.argmin(losses)]
    interpolate(trunk, old, share)
    for weights in trunk.letters.parameters():
        weights.div_(temperature)


def _ctc_loss(logits: torch.Tensor, text: torch.Tensor) -> float:
    frames, symbols = torch.tensor(len(logits)), torch.tensor(len(text))
    return float(
        functional.ctc_loss(logits.log_softmax(-1), text, frames, symbols, reduction="sum", zero_infinity=True)
    )
