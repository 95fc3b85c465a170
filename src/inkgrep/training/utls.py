"""Training UTLS's siamese network on a user's own pages, with no labels."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.errors import ScanError
from inkgrep.lines.layouts import Unsupervised
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.unsupervised import PATCH, scaled_ink
from inkgrep.numeric.arrays import Ink
from inkgrep.scans.pages import open_scan
from inkgrep.sources.access import Source
from inkgrep.training.loop import DEVICE, run
from inkgrep.training.networks.quantise import exact_onnx

MOST_PAGES, PATCHES_A_PAGE = 12, 20_000
STEPS, PAIRS, LEARNING_RATE = 400, 128, 2e-3
# By the ratio of their ink, two patches are similar above the first and different below the second.
SIMILAR, DIFFERENT = 0.7, 0.5
# A patch with less than this share of ink is background.
BACKGROUND = 0.01
FEATURES = 32


class Branch(nn.Sequential):
    """A siamese branch. A patch gives one vector; with dilations for strides, a page gives one at every pixel."""

    LAYERS = ((1, 16, 4, 2), (16, 32, 3, 2), (32, 48, 3, 1), (48, FEATURES, 1, 1))

    def __init__(self, dense: bool = False) -> None:
        layers: list[nn.Module] = []
        dilation = 1
        for inputs, outputs, kernel, stride in self.LAYERS:
            layers += [nn.Conv2d(inputs, outputs, kernel, 1 if dense else stride, dilation=dilation), nn.ReLU()]
            dilation *= stride if dense else 1
        super().__init__(*layers)


def learn_layout(
    scans: Sequence[Source], on_step: Callable[[int, int], None] = lambda done, total: None
) -> Unsupervised:
    """A layout for `Index.add` or `find_lines`, learnt from a sample of the pages of `scans`."""
    rng = np.random.default_rng(0)
    patches = np.concatenate([np.zeros((1, PATCH, PATCH), np.float32), *(_patches(rng, ink) for ink in _sample(scans))])
    patches = patches[np.argsort(patches.mean(axis=(1, 2)))]
    amounts = patches.mean(axis=(1, 2))
    if amounts[-1] <= BACKGROUND:
        raise ScanError("found no writing on these pages to learn their lines from")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        branch = Branch().to(DEVICE)
        judge = nn.Sequential(nn.Linear(2 * FEATURES, 64), nn.ReLU(), nn.Linear(64, 1)).to(DEVICE)
    optimiser = torch.optim.Adam([*branch.parameters(), *judge.parameters()], LEARNING_RATE)
    for step in range(STEPS):
        pairs, is_similar = choose_pairs(rng, amounts, PAIRS)
        embedded: Tensor = run(branch, patches[pairs.ravel()]).reshape(PAIRS, 2 * FEATURES)
        truth = torch.as_tensor(is_similar, dtype=torch.float32, device=DEVICE)
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(judge(embedded)[:, 0], truth).backward()
        optimiser.step()
        on_step(step + 1, STEPS)
    dense = Branch(dense=True)
    dense.load_state_dict(branch.state_dict())
    return Unsupervised(exact_onnx(dense, patches[0], ["features"]))


def choose_pairs(rng: Generator, amounts: Ink, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Among patches sorted by their ink: half similar pairs, a quarter different, a quarter ink and background."""
    inked = amounts.searchsorted(BACKGROUND)
    one = rng.integers(inked, len(amounts), count)
    kind = np.arange(count) % 4
    low = np.where(kind < 2, amounts.searchsorted(amounts[one] * SIMILAR, "right"), 0)
    different = amounts.searchsorted(amounts[one] * DIFFERENT)
    low = np.where((kind == 2) & (different > inked), inked, low)
    high = np.select([kind < 2, kind == 2], [one + 1, different], np.minimum(inked, different))
    return rng.permuted(np.column_stack([one, rng.integers(low, high)]), axis=1), kind < 2


def _sample(scans: Sequence[Source]) -> list[Ink]:
    pages = []
    chosen = scans[:: -(-len(scans) // MOST_PAGES) or 1]
    for path in chosen:
        # An unreadable file is reported when its turn comes to be segmented.
        with suppress(ScanError), open_scan(path) as scan:
            numbers = range(1, len(scan) + 1, -(-len(scan) * len(chosen) // MOST_PAGES))
            pages += [scaled_ink(Pyramid.of_scan(scan.grey(number)))[0] for number in numbers]
    return pages


def _patches(rng: Generator, ink: Ink) -> Ink:
    windows = sliding_window_view(ink, (PATCH, PATCH))
    return windows[
        rng.integers(windows.shape[0], size=PATCHES_A_PAGE), rng.integers(windows.shape[1], size=PATCHES_A_PAGE)
    ]
