"""The training loop that every network shares: timed, averaged and resumable."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any, Protocol, TypeVar

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from inkgrep.errors import ModelError
from inkgrep.numeric.arrays import Ink
from inkgrep.system.saving import write_safely

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
HAS_BFLOAT16 = torch.cuda.is_bf16_supported() if ON_GPU else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
T = TypeVar("T")
CHECKPOINT_SECONDS = 180
WARM_UP_STEPS = 150
# A warm-up, stable, decay schedule: the learning rate falls linearly to 0 over this last share of the time.
COOL_DOWN = 0.65
# The weights that are kept are an exponential moving average over about a thousand steps, and fewer at first.
EMA_DECAY, EMA_WARM_UP = 0.999, 20
# The usual settings of the optimisers for small convolutional networks.
MUON_DECAY, ADAM_DECAY, ADAM_BETAS, LARGEST_GRADIENT = 0.08, 0.01, (0.9, 0.98), 2.0


class Task(Protocol):
    """What one network has to learn."""

    rate: float
    """The peak learning rate."""

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        """The loss on a new random minibatch."""

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Figures on held-out data."""


@dataclass(frozen=True)
class Report:
    step: int
    minutes: float
    done: float
    """The share of the training that is done."""
    loss: float
    figures: dict[str, float]

    def __str__(self) -> str:
        figures = ", ".join(f"{name} {value:.3f}" for name, value in {"loss": self.loss, **self.figures}.items())
        return f"{self.minutes:.1f} min, step {self.step}: {figures}"


def padded_width(image: Ink, multiple: int) -> Ink:
    """`image` with blank columns up to a multiple, since oneDNN compiles and keeps a kernel for each width."""
    return np.pad(image, ((0, 0), (0, -image.shape[1] % multiple)))


def mixed_precision() -> torch.autocast:
    """bfloat16 where the hardware makes that faster, and float32 elsewhere."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)


def to_device(network: nn.Module) -> None:
    """Move it to the device, in the memory layout in which its convolutions are fastest."""
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def as_batch(images: Ink | Tensor) -> Tensor:
    """From (batch, rows, columns) to what a network takes."""
    return torch.as_tensor(images, device=DEVICE).float()[:, None].contiguous(memory_format=torch.channels_last)


def forward(network: nn.Module, images: Ink | Tensor) -> Tensor:
    with mixed_precision():
        output: Tensor = network(as_batch(images))
    return output.float()


class _RandomBatches(IterableDataset[T]):
    def __init__(self, draw: Callable[[Generator], T]) -> None:
        self._draw = draw

    def __iter__(self) -> Iterator[T]:
        if get_worker_info():
            cv2.setNumThreads(0)
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # torch gives each process a seed of its own.
        while True:
            yield self._draw(rng)


def random_batches(draw: Callable[[Generator], T], processes: int) -> Iterator[T]:
    """Endless random batches, drawn by that many other processes or by this one."""
    return iter(DataLoader(_RandomBatches(draw), batch_size=None, num_workers=processes, pin_memory=ON_GPU))


def check_minutes(minutes: float) -> None:
    if not 0 < minutes < float("inf"):
        raise ModelError("training needs a time of more than 0 minutes")


def optimise(
    network: nn.Module,
    task: Task,
    checkpoint: Path,
    minutes: float,
    on_report: Callable[[Report], None],
    seconds: float = CHECKPOINT_SECONDS,
    steps: float = np.inf,
) -> None:
    """Train for `minutes` or `steps`, whichever end first, counting those that `checkpoint` already has.

    The checkpoint is saved, and a report made, every `seconds`.
    """
    torch.backends.cudnn.benchmark = True
    to_device(network.train())
    average, optimiser = copy.deepcopy(network).eval(), _Optimiser(network)
    parts: dict[str, Any] = {"network": network, "average": average, **optimiser.parts}
    step, spent = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE, weights_only=True)
        step, spent = saved["step"], saved["seconds"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    def done() -> float:
        return min(max(spent / (minutes * 60), step / steps), 1)

    rng = np.random.default_rng(step)
    kept, live = ([t for t in net.state_dict().values() if t.is_floating_point()] for net in (average, network))
    while done() < 1:
        start, until, losses = monotonic() - spent, spent + seconds, []
        while spent < until and done() < 1:
            loss = task.loss(network, rng)
            optimiser.step(loss, task.rate * min((step + 1) / WARM_UP_STEPS, 1, (1 - done()) / COOL_DOWN))
            step += 1
            get_ema_multi_avg_fn(min(EMA_DECAY, step / (step + EMA_WARM_UP)))(kept, live, step)
            losses.append(loss.detach())
            spent = monotonic() - start
        state = {name: part.state_dict() for name, part in parts.items()}
        with write_safely(checkpoint) as file:
            torch.save({**state, "step": step, "seconds": spent}, file)
        with torch.no_grad():
            on_report(Report(step, spent / 60, done(), float(torch.stack(losses).mean()), task.validate(average)))


def averaged_weights(checkpoint: Path) -> dict[str, Tensor]:
    return torch.load(checkpoint, "cpu", weights_only=True)["average"]


class _Optimiser:
    """Muon for the hidden convolutions, where it needs far fewer steps, and AdamW for the rest."""

    def __init__(self, network: nn.Module) -> None:
        self._all = [weight for weight in network.parameters() if weight.requires_grad]
        self._hidden = [
            layer.weight
            for layer in network.modules()
            if isinstance(layer, nn.Conv2d)
            and layer.weight.requires_grad
            and layer.bias is None
            and layer.in_channels > 1
        ]
        self._matrices = [self._matrix(weight.detach()) for weight in self._hidden]
        rest = [weight for weight in self._all if not any(weight is hidden for hidden in self._hidden)]
        self.parts: dict[str, torch.optim.Optimizer] = {
            "muon": torch.optim.Muon(self._matrices, weight_decay=MUON_DECAY, adjust_lr_fn="match_rms_adamw"),
            "adam": torch.optim.AdamW(rest, betas=ADAM_BETAS, weight_decay=ADAM_DECAY),
        }

    @staticmethod
    def _matrix(kernels: Tensor) -> Tensor:
        """Muon takes only matrices. Channels-last kernels can be viewed as one without a copy."""
        return kernels.permute(0, 2, 3, 1).view(len(kernels), -1)

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = torch.autograd.grad(loss, self._all)
        for weight, gradient in zip(self._all, gradients, strict=True):
            weight.grad = gradient.contiguous(memory_format=torch.channels_last) if weight.ndim == 4 else gradient
        nn.utils.clip_grad_norm_(self._all, LARGEST_GRADIENT)
        for matrix, kernels in zip(self._matrices, self._hidden, strict=True):
            assert kernels.grad is not None
            matrix.grad = self._matrix(kernels.grad)
        for optimiser in self.parts.values():
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
