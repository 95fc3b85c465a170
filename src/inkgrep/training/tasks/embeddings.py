"""The task of the embedding head: a siamese network on pairs of force-aligned n-grams, over a frozen trunk."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.training.loop import DEVICE, mixed_precision
from inkgrep.training.networks.architectures import EmbeddingHead
from inkgrep.training.tasks.features import FrozenFeatures

# The share of the batches that have n-grams of each length.
LENGTH_SHARES = {1: 0.1, 2: 0.35, 3: 0.35, 4: 0.2}
LETTERS_A_BATCH = 600
# A hard negative is up to this many places later in alphabetical order.
FURTHEST_NEIGHBOUR = 5
# Frames are embedded in multiples of this, so that oneDNN compiles few kernels.
FRAME_MULTIPLE = 512
# The share of batches from a single hand, where style tells nothing apart; the others cross hands.
ONE_HAND = 0.9
# The contrastive loss. Few negatives are within the margin, so the HARDEST few have the weight NEGATIVE_WEIGHT.
MARGIN, HARDEST, NEGATIVE_WEIGHT = 1.0, 4, 8.0
# Frames by which a forced alignment may be off.
JITTER = 0.6
# An n-gram is drawn by its count to this power, so that rare ones get their turn.
FLATTENING = 0.6


def unit_distances(cosines: Tensor) -> Tensor:
    """The Euclidean distances between unit vectors. They stay above 0, where a square root has no gradient."""
    return (2 - 2 * cosines).clamp(min=1e-6).sqrt()


def hardest_negatives(distances: Tensor, is_same: Tensor, count: int = HARDEST) -> Tensor:
    """In each row, the least distances to something different. No two unit vectors are more than 2 apart."""
    return distances.masked_fill(is_same, 2).topk(count, largest=False).values


def contrastive_loss(same: Tensor, different: Tensor) -> Tensor:
    """From the distances within positive pairs, and within the hardest negative pairs."""
    return same.square().mean() + NEGATIVE_WEIGHT * (MARGIN - different).relu().square().mean()


class _RecurringNgrams:
    """The recurring n-grams of one length in some hands of one script, to draw pairs from."""

    def __init__(self, hands: FrozenFeatures, parts: Sequence[range], length: int, script: str) -> None:
        self.length, self.script = length, script
        groups = [starts for _, starts in sorted(hands.places(parts, length).items()) if len(starts) > 1]
        self._sizes = np.array([len(starts) for starts in groups])
        self._firsts = self._sizes.cumsum() - self._sizes
        self._starts = np.concatenate([np.empty(0, int), *groups])

    def __len__(self) -> int:
        return len(self._sizes)

    def pairs(self, rng: Generator) -> tuple[Integers, Integers]:
        """Which n-grams, (pair,), and where the two of each pair start in the text, (2, pair)."""
        count, shares = LETTERS_A_BATCH // self.length, self._sizes**FLATTENING
        grams = rng.choice(len(shares), count, p=shares / shares.sum())
        # Hard negatives: every second n-gram is an alphabetical neighbour of the one before, and shares its start.
        grams[1::2] = (grams[:-1:2] + rng.integers(1, FURTHEST_NEIGHBOUR + 1, count // 2)) % len(shares)
        sizes = self._sizes[grams]
        one = rng.integers(sizes)
        return grams, self._starts[self._firsts[grams] + [one, (one + rng.integers(1, sizes)) % sizes]]


class EmbeddingTask:
    rate = 4e-3

    def __init__(self, hands: FrozenFeatures) -> None:
        self._hands = hands
        scripts = defaultdict(list)
        for script, part in hands.hands:
            scripts[script].append(part)
        self._within = [
            {n: _RecurringNgrams(hands, [part], n, script) for n in LENGTH_SHARES} for script, part in hands.hands
        ]
        self._across = {
            s: {n: _RecurringNgrams(hands, parts, n, s) for n in LENGTH_SHARES} for s, parts in scripts.items()
        }

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        length = rng.choice(list(LENGTH_SHARES), p=list(LENGTH_SHARES.values()))
        own = self._within[rng.integers(len(self._within))]
        grams = own[length] or own[1]
        if rng.random() >= ONE_HAND:
            grams = self._across[grams.script][grams.length]
        return contrastive_loss(*self._distances(network, rng, grams))

    def validate(self, network: nn.Module) -> dict[str, float]:
        grams = max(self._across.values(), key=lambda own: len(own[3]))
        same, different = self._distances(network, np.random.default_rng(0), grams[3] or grams[1])
        return {"nearest neighbour is right": float((same < different[:, 0]).float().mean())}

    def _distances(self, network: nn.Module, rng: Generator, grams: _RecurringNgrams) -> tuple[Tensor, Tensor]:
        """The distances within each pair, (pair,), and from its first to the nearest other n-grams, (pair, HARDEST)."""
        assert isinstance(network, EmbeddingHead)
        which, starts = grams.pairs(rng)
        spans = self._hands.edges[starts[..., None] + np.arange(grams.length)]
        # Each letter is sampled in its two halves, give or take an error in the alignment.
        halves = spans @ np.array([[0.75, 0.25], [0.25, 0.75]])
        embedded = self._embeddings(network, halves + rng.uniform(-JITTER, JITTER, halves.shape)).flatten(2)
        distances = unit_distances(embedded[0] @ embedded[1].T / (2 * grams.length))
        is_same = torch.as_tensor(which[:, None] == which, device=DEVICE)
        return distances.diagonal(), hardest_negatives(distances, is_same)

    def _embeddings(self, network: EmbeddingHead, middles: Floats) -> Tensor:
        """(2, pair, sample, dimension): the embeddings centred on `middles`, (2, pair, letter, half)."""
        features = self._hands.features
        window = np.arange(network.KERNEL_WIDTH) - network.KERNEL_WIDTH // 2
        frames = (middles.astype(int)[..., None] + window).clip(0, len(features) - 1)
        needed, where = np.unique(frames, return_inverse=True)
        needed = np.resize(needed, len(needed) + -len(needed) % FRAME_MULTIPLE)
        with mixed_precision():
            mixed = network.mix(features[needed].float()[None, None].permute(0, 3, 1, 2))
        # The head's last convolution, applied only where an embedding is wanted.
        windows = functional.embedding(torch.as_tensor(where, device=DEVICE), mixed[0, :, 0].T).flatten(-2)
        kernel = network.code.weight.permute(0, 2, 3, 1).flatten(1)
        return functional.normalize(functional.linear(windows.float(), kernel, network.code.bias), dim=-1).flatten(2, 3)
