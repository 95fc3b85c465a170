"""Training UTLS's siamese network on a user's own pages, with no labels."""

import math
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
from inkgrep.lines.unsupervised import BACKGROUND, PATCH, scaled_ink
from inkgrep.numeric.arrays import Flags, Floats, Ink, Integers
from inkgrep.scans.pages import open_scan
from inkgrep.sources.access import Source
from inkgrep.training.loop import DEVICE, forward
from inkgrep.training.networks.quantise import exact_onnx

MOST_PAGES, PATCHES_A_PAGE = 12, 20_000
STEPS, PAIRS, LEARNING_RATE = 400, 128, 2e-3
# By the ratio of their ink, two patches are similar above the first and different below the second.
SIMILAR, DIFFERENT = 0.7, 0.5
FEATURES, HIDDEN_UNITS = 32, 64


class Branch(nn.Sequential):
    """A siamese branch. A patch gives one vector; with dilations for strides, a page gives one at every pixel."""

    # Input channels, output channels, kernel and stride.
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
    # One blank patch ensures that there is background to draw from.
    patches = np.concatenate([np.zeros((1, PATCH, PATCH), np.float32), *(_patches(rng, ink) for ink in _sample(scans))])
    patches = patches[np.argsort(patches.mean(axis=(1, 2)))]
    amounts = patches.mean(axis=(1, 2))
    if amounts[-1] <= BACKGROUND:
        raise ScanError("found no writing on these pages to learn their lines from")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        branch = Branch().to(DEVICE)
        classifier = nn.Sequential(nn.Linear(2 * FEATURES, HIDDEN_UNITS), nn.ReLU(), nn.Linear(HIDDEN_UNITS, 1)).to(
            DEVICE
        )
    optimiser = torch.optim.Adam([*branch.parameters(), *classifier.parameters()], LEARNING_RATE)
    for step in range(STEPS):
        pairs, is_similar = choose_pairs(rng, amounts, PAIRS)
        embedded: Tensor = forward(branch, patches[pairs.ravel()]).reshape(PAIRS, 2 * FEATURES)
        truth = torch.as_tensor(is_similar, dtype=torch.float32, device=DEVICE)
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(classifier(embedded)[:, 0], truth).backward()
        optimiser.step()
        on_step(step + 1, STEPS)
    dense = Branch(dense=True)
    dense.load_state_dict(branch.state_dict())
    return Unsupervised(exact_onnx(dense, patches[0], ["features"]))


def choose_pairs(rng: Generator, amounts: Floats, count: int) -> tuple[Integers, Flags]:
    """Pairs of positions in the sorted `amounts` of ink, and which of them are similar.

    Half are similar, a quarter different, and a quarter are ink and background.
    """
    first_inked = amounts.searchsorted(BACKGROUND)
    one = rng.integers(first_inked, len(amounts), count)
    quarter = np.arange(count) % 4
    is_similar, is_different = quarter < 2, quarter == 2
    # The other patch has less ink, and is drawn from the positions `low` to `high`.
    first_similar = amounts.searchsorted(amounts[one] * SIMILAR, "right")
    different_end = amounts.searchsorted(amounts[one] * DIFFERENT)
    low = np.select([is_similar, is_different & (different_end > first_inked)], [first_similar, first_inked], 0)
    high = np.select([is_similar, is_different], [one + 1, different_end], np.minimum(first_inked, different_end))
    return rng.permuted(np.column_stack([one, rng.integers(low, high)]), axis=1), is_similar


def _sample(scans: Sequence[Source]) -> list[Ink]:
    """About MOST_PAGES pages, evenly spaced."""
    pages = []
    chosen = scans[:: math.ceil(len(scans) / MOST_PAGES) or 1]
    for path in chosen:
        # An unreadable file is reported when its turn comes to be segmented.
        with suppress(ScanError), open_scan(path) as scan:
            numbers = range(1, len(scan) + 1, math.ceil(len(scan) * len(chosen) / MOST_PAGES))
            pages += [scaled_ink(Pyramid.of_scan(scan.grey(number)))[0] for number in numbers]
    return pages


def _patches(rng: Generator, ink: Ink) -> Ink:
    windows = sliding_window_view(ink, (PATCH, PATCH))
    rows, columns = (rng.integers(count, size=PATCHES_A_PAGE) for count in windows.shape[:2])
    return windows[rows, columns]
