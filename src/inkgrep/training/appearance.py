"""What the appearance and PHOC heads learn, from pairs of aligned n-grams over a frozen trunk."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.arrays import Floats, Integers
from inkgrep.lines.line import FRAMES_A_CODE
from inkgrep.reading.alphabet import GAP, Alphabet
from inkgrep.reading.phoc import BY_STRING, LEAST_RATE, phoc_of_letters, regions
from inkgrep.training.hands import Hands
from inkgrep.training.loop import DEVICE, fast_arithmetic
from inkgrep.training.networks import AppearanceNet

LENGTH_SHARES = {1: 0.1, 2: 0.35, 3: 0.35, 4: 0.2}
LETTERS_A_BATCH = 600
# The share of batches from a single hand, where style tells nothing apart; the others cross hands.
ONE_HAND = 0.6
MARGIN, HARDEST = 1.0, 4
PHOC_WEIGHT = 0.05
NEG, NCE, JIT = 8.0, 0.0, 0.5


class _Grams:
    """The recurring n-grams of one length in some hands of one script, to draw pairs from."""

    def __init__(self, hands: Hands, parts: Sequence[range], length: int, script: str) -> None:
        self.length, self.script = length, script
        groups = [starts for _, starts in sorted(hands.places(parts, length).items()) if len(starts) > 1]
        self._sizes = np.array([len(starts) for starts in groups])
        self._firsts = self._sizes.cumsum() - self._sizes
        self._starts = np.concatenate(groups)

    def pairs(self, rng: Generator) -> tuple[Integers, Integers]:
        """Which n-grams, (pair,), and where the two of each pair start in the text, (2, pair)."""
        count, shares = LETTERS_A_BATCH // self.length, self._sizes**0.6
        grams = rng.choice(len(shares), count, p=shares / shares.sum())
        # Half follow the other half in the alphabet: alike but for the end, and so hard negatives.
        grams[1::2] = (grams[:-1:2] + rng.integers(1, 6, count // 2)) % len(shares)
        sizes = self._sizes[grams]
        one = rng.integers(sizes)
        return grams, self._starts[self._firsts[grams] + [one, (one + rng.integers(1, sizes)) % sizes]]


class AppearanceLesson:
    rate = 4e-3

    def __init__(self, hands: Hands, alphabet: Alphabet) -> None:
        self._hands, self._alphabet = hands, alphabet
        self._letters = np.array([alphabet.numbers.get(letter, -1) for letter in hands.text])
        scripts = defaultdict(list)
        for script, part in hands.hands:
            scripts[script].append(part)
        self._within = [
            {n: _Grams(hands, [part], n, script) for n in LENGTH_SHARES} for script, part in hands.hands
        ]
        self._across = {
            s: {n: _Grams(hands, parts, n, s) for n in LENGTH_SHARES} for s, parts in scripts.items()
        }

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        length = rng.choice(list(LENGTH_SHARES), p=list(LENGTH_SHARES.values()))
        grams = self._within[rng.integers(len(self._within))][length]
        contrastive, phoc, _ = self._losses(
            network, rng, grams if rng.random() < ONE_HAND else self._across[grams.script][length]
        )
        return contrastive + PHOC_WEIGHT * phoc

    def examine(self, network: nn.Module) -> dict[str, float]:
        figures = self._losses(network, np.random.default_rng(0), self._across["latin"][3])
        return dict(
            zip(("contrastive loss", "PHOC loss", "nearest is right"), map(float, figures), strict=True)
        )

    def _losses(self, network: nn.Module, rng: Generator, grams: _Grams) -> tuple[Tensor, Tensor, Tensor]:
        assert isinstance(network, AppearanceNet)
        which, starts = grams.pairs(rng)
        positions = starts[..., None] + np.arange(grams.length)
        spans = self._hands.edges[positions]
        # Each letter is sampled in its two halves, give or take the grid on which codes are stored.
        halves = spans @ np.array([[0.75, 0.25], [0.25, 0.75]])
        codes = self._codes(network, halves + rng.uniform(-JIT, JIT, halves.shape))
        twins = codes.flatten(2) / (2 * grams.length) ** 0.5
        distances = (2 - 2 * twins[0] @ twins[1].T).clamp(min=1e-6).sqrt()
        is_same = torch.as_tensor(which[:, None] == which, device=DEVICE)
        others = distances.masked_fill(is_same, 2).topk(HARDEST, largest=False).values
        contrastive = distances.diagonal().square().mean() + NEG * (MARGIN - others).relu().square().mean()
        if NCE:
            logits = (twins[0] @ twins[1].T / NCE).masked_fill(
                is_same & ~torch.eye(len(which), dtype=torch.bool), -1e4
            )
            contrastive = 0.2 * functional.cross_entropy(logits, torch.arange(len(which)))
        phoc = self._phoc_loss(network, codes, self._letters[positions], np.diff(spans)[..., 0].clip(0.5))
        return (
            contrastive,
            phoc * (grams.script == "latin"),
            (distances.diagonal() < others[:, 0]).float().mean(),
        )

    def _codes(self, network: AppearanceNet, middles: Floats) -> Tensor:
        """(2, pair, sample, dimension): the codes centred on `middles`, (2, pair, letter, half)."""
        features = self._hands.features
        frames = (np.rint(middles).astype(int)[..., None] + np.arange(-2, 2)).clip(0, len(features) - 1)
        needed, where = np.unique(frames, return_inverse=True)
        needed = np.resize(needed, -(-len(needed) // 512) * 512)  # Few sizes, so few kernels to compile.
        with fast_arithmetic():
            mixed = network.mix(features[needed][None, None].permute(0, 3, 1, 2))
        # The head's last convolution, applied only where a code is wanted.
        windows = functional.embedding(torch.as_tensor(where, device=DEVICE), mixed[0, :, 0].T).flatten(-2)
        kernel = network.code.weight.permute(0, 2, 3, 1).flatten(1)
        return functional.normalize(
            functional.linear(windows.float(), kernel, network.code.bias), dim=-1
        ).flatten(2, 3)

    def _phoc_loss(self, network: AppearanceNet, codes: Tensor, letters: Integers, widths: Floats) -> Tensor:
        """Cross-entropy with the true PHOC of each n-gram."""
        wanted = phoc_of_letters(letters.clip(GAP), widths, BY_STRING, len(self._alphabet.letters))
        parts = np.repeat(widths / 2, 2, axis=-1)[..., None, :]
        ends, total = parts.cumsum(axis=-1), parts.sum(axis=-1, keepdims=True)
        starts, stops = regions(BY_STRING).T[:, :, None]
        shared = (np.minimum(ends, stops * total) - np.maximum(ends - parts, starts * total)).clip(
            0
        ) / FRAMES_A_CODE
        # Searching uses a plain ReLU. This smooth one comes close, and never stops passing gradients.
        rates = torch.as_tensor(shared, device=DEVICE) @ functional.softplus(network.rates(codes), beta=4)
        return (
            torch.where(
                torch.as_tensor(wanted, device=DEVICE) > 0,
                -torch.log(-torch.expm1(-rates - LEAST_RATE)),
                rates,
            )
            .sum(-1)
            .mean()
        )
