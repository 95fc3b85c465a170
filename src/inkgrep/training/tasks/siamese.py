"""The siamese task on whole words: two pictures of one word are pulled together, and others pushed apart."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from inkgrep.evaluation.figures import Judged
from inkgrep.lines.line import FRAME_WIDTH, FRAMES_A_LETTER, MARGIN
from inkgrep.numeric.arrays import Floats, Grey, Ink, Integers, spans
from inkgrep.numeric.kernels import kernel
from inkgrep.search.image.warping import WARP_COST
from inkgrep.training.data.augment import distorted, natural_width, undistorted
from inkgrep.training.data.noise import random_ratio
from inkgrep.training.data.sampler import STRETCH
from inkgrep.training.loop import DEVICE, as_batch, mixed_precision, padded_width, to_device
from inkgrep.training.networks.architectures import WholeEncoder
from inkgrep.training.tasks.embeddings import HARDEST, contrastive_loss, hardest_negatives, unit_distances
from inkgrep.training.tasks.recognition import distillation_loss

WordImages: TypeAlias = Sequence[Sequence[Grey]]
"""For each word, the oversized strips of its pictures."""

PAIRS, WIDTH_MULTIPLE = 24, 512
# To measure how well words are told apart, so many pictures each of so many words are enough.
MOST_COMPARED, MOST_WORDS = 4, 120
# The frames at each end of a strip that lie beyond its picture.
MARGIN_FRAMES = round(MARGIN * FRAMES_A_LETTER)
# The weight, for each frame, of self-distillation, which keeps the letters head as it was.
DISTILLATION_WEIGHT = 0.1


class WordRow(NamedTuple):
    image: Ink
    """(1, HEIGHT, columns)."""
    starts: Integers
    """Each word's first frame."""
    lengths: Integers
    """In frames."""


def side_by_side(strips: Sequence[Ink]) -> WordRow:
    """The strips in one row, as words stand in a line."""
    image = padded_width(np.hstack(strips), WIDTH_MULTIPLE)
    frames = np.array([strip.shape[1] // FRAME_WIDTH for strip in strips])
    inward = np.minimum(MARGIN_FRAMES, (frames - 1) // 2)
    return WordRow(image[None], frames.cumsum() - frames + inward, frames - 2 * inward)


class SiameseTask:
    rate = 1.2e-3

    def __init__(self, encoder: WholeEncoder, words: WordImages, held_out: WordImages) -> None:
        self._words, self._held_out, self._before = words, held_out, copy.deepcopy(encoder.trunk).eval()
        to_device(self._before)

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        chosen = [self._words[k] for k in rng.permutation(len(self._words))[:PAIRS]]
        pairs = [[word[k] for k in rng.permutation(len(word))[:2]] for word in chosen]
        order = rng.permutation(2 * len(pairs))
        oversized = [pairs[k // 2][k % 2] for k in order]
        words = side_by_side(
            [distorted(rng, each, natural_width(each.shape[1], random_ratio(rng, STRETCH))) for each in oversized]
        )
        with mixed_precision():
            logits, embeddings = network(as_batch(words.image))
            with torch.no_grad():
                before = self._before(as_batch(words.image))[:, :, 0].mT
        one, other = order.argsort().reshape(-1, 2).T
        distances = _distances(embeddings[0].float(), words, one, other)
        is_same = torch.eye(len(pairs), dtype=torch.bool, device=DEVICE)
        different = hardest_negatives(distances, is_same, min(HARDEST, len(pairs) - 1))
        return (
            contrastive_loss(distances.diagonal(), different)
            + DISTILLATION_WEIGHT * distillation_loss(logits.float(), before.float()) / logits.shape[1]
        )

    def validate(self, network: nn.Module) -> dict[str, float]:
        if not self._held_out:
            return {}
        return {"mAP of those held out": mean_average_precision(network, self._held_out, self._words)}


@torch.no_grad()
def mean_average_precision(network: nn.Module, asked: WordImages, others: WordImages = ()) -> float:
    """The mAP of the pictures of some words, when each is looked for among them and some of the others."""
    groups = [word[:MOST_COMPARED] for word in (*asked, *others)[:MOST_WORDS]]
    labels = np.array([number for number, group in enumerate(groups) for _ in group])
    words, pictures = side_by_side([undistorted(each) for group in groups for each in group]), np.arange(len(labels))
    to_device(network.eval())
    with mixed_precision():
        embeddings = network(as_batch(words.image))[1][0].float()
    precisions = []
    for query in np.flatnonzero(labels < len(asked)):
        distances = _distances(embeddings, words, np.array([query]), pictures)[0].cpu().numpy()
        is_right = np.delete(labels == labels[query], query)
        precisions.append(Judged(-np.delete(distances, query), is_right, is_right.sum()).average_precision)
    return float(np.mean(precisions))


def _distances(embeddings: Tensor, words: WordRow, some: Integers, others: Integers) -> Tensor:
    """The distances between words, (some, others), along their dynamic time warping paths as in a search."""
    left, right = (embeddings[spans(words.starts[own], words.lengths[own])] for own in (some, others))
    cosines = left @ right.T
    edges = (np.concatenate([[0], words.lengths[own].cumsum()]) for own in (some, others))
    weights = torch.as_tensor(dtw_weights(cosines.detach().cpu().numpy(), *edges), device=DEVICE)
    # One-hot matrices from frames to words, which sum each block.
    rows, columns = (
        torch.as_tensor(np.eye(len(own), dtype=np.float32).repeat(words.lengths[own], 1), device=DEVICE)
        for own in (some, others)
    )
    return unit_distances(rows @ (cosines * weights) @ columns.T)


@kernel
def dtw_weights(cosines: Floats, rows: Integers, columns: Integers) -> Floats:
    """For each block of `cosines`, weights that add up to 1 on its DTW path. `rows` and `columns` bound the blocks."""
    weights = np.zeros_like(cosines)
    for row in range(len(rows) - 1):
        for column in range(len(columns) - 1):
            top, bottom, left, right = rows[row], rows[row + 1], columns[column], columns[column + 1]
            _mark_path(cosines[top:bottom, left:right], weights[top:bottom, left:right])
    return weights


@kernel
def _mark_path(cosines: Floats, weights: Floats) -> None:
    height, width = cosines.shape
    costs = np.full((height + 1, width + 1), np.inf, np.float32)
    costs[0, 0] = 0
    for y in range(height):
        for x in range(width):
            before = min(costs[y, x], costs[y, x + 1] + WARP_COST, costs[y + 1, x] + WARP_COST)
            costs[y + 1, x + 1] = before + 1 - cosines[y, x]
    y, x = height - 1, width - 1
    while y >= 0 and x >= 0:
        weights[y, x] = 1
        both, up, back = costs[y, x], costs[y, x + 1] + WARP_COST, costs[y + 1, x] + WARP_COST
        y, x = y - (min(both, up) <= back), x - (min(both, back) <= up)
    weights /= weights.sum()
