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
from inkgrep.training.loop import DEVICE, as_batch, mixed_precision, place
from inkgrep.training.networks.architectures import WholeEncoder
from inkgrep.training.tasks.embeddings import HARDEST, contrastive_loss
from inkgrep.training.tasks.recognition import distillation_loss

WordImages: TypeAlias = Sequence[Sequence[Grey]]
"""For each word, the roomy strips of its pictures."""

PAIRS = 24
# To measure how well words are told apart, so many pictures of so many are enough.
MOST_COMPARED, MOST_WORDS = 4, 120
# The frames at each end of a strip that lie beyond its picture.
BEYOND = round(MARGIN * FRAMES_A_LETTER)
# The weight, for each frame, of self-distillation, which keeps the letters head as it was.
DISTILLATION_WEIGHT = 0.1


class WordRow(NamedTuple):
    row: Ink
    """(1, HEIGHT, columns)."""
    starts: Integers
    """Of each word's frames."""
    lengths: Integers


def side_by_side(strips: Sequence[Ink]) -> WordRow:
    """As words stand in a line. Padded to one of a few widths, since oneDNN compiles a kernel for each."""
    tape = np.hstack(strips)
    tape = np.pad(tape, ((0, 0), (0, -tape.shape[1] % 512)))
    frames = np.array([strip.shape[1] // FRAME_WIDTH for strip in strips])
    inward = np.minimum(BEYOND, (frames - 1) // 2)
    return WordRow(tape[None], frames.cumsum() - frames + inward, frames - 2 * inward)


class SiameseTask:
    rate = 1.2e-3

    def __init__(self, encoder: WholeEncoder, words: WordImages, held_out: WordImages) -> None:
        self._words, self._held_out, self._before = words, held_out, copy.deepcopy(encoder.trunk).eval()
        place(self._before)

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        chosen = [self._words[k] for k in rng.permutation(len(self._words))[:PAIRS]]
        pairs = [[word[k] for k in rng.permutation(len(word))[:2]] for word in chosen]
        order = rng.permutation(2 * len(pairs))
        roomy = [pairs[k // 2][k % 2] for k in order]
        row_of_words = side_by_side(
            [distorted(rng, each, natural_width(each.shape[1], random_ratio(rng, STRETCH))) for each in roomy]
        )
        with mixed_precision():
            logits, embeddings = network(as_batch(row_of_words.row))
            with torch.no_grad():
                before = self._before(as_batch(row_of_words.row))[:, :, 0].mT
        one, other = order.argsort().reshape(-1, 2).T
        distances = _distances(embeddings[0].float(), row_of_words, one, other)
        is_same = torch.eye(len(pairs), dtype=torch.bool, device=DEVICE)
        different = distances.masked_fill(is_same, 2).topk(min(HARDEST, len(pairs) - 1), largest=False).values
        return (
            contrastive_loss(distances.diagonal(), different)
            + DISTILLATION_WEIGHT * distillation_loss(logits.float(), before.float()) / logits.shape[1]
        )

    def validate(self, network: nn.Module) -> dict[str, float]:
        return (
            {"mAP of those held out": mean_average_precision(network, self._held_out, self._words)}
            if self._held_out
            else {}
        )


@torch.no_grad()
def mean_average_precision(network: nn.Module, asked: WordImages, others: WordImages = ()) -> float:
    """The mAP of the pictures of some words, when each is looked for among them and some of the others."""
    words = [word[:MOST_COMPARED] for word in (*asked, *others)[:MOST_WORDS]]
    names = np.array([number for number, word in enumerate(words) for _ in word])
    row_of_words, everyone = side_by_side([undistorted(each) for word in words for each in word]), np.arange(len(names))
    place(network.eval())
    with mixed_precision():
        embeddings = network(as_batch(row_of_words.row))[1][0].float()
    each = []
    for k in np.flatnonzero(names < len(asked)):
        distances, is_same = (
            _distances(embeddings, row_of_words, np.array([k]), everyone)[0].cpu().numpy(),
            names == names[k],
        )
        each.append(Judged(-distances[everyone != k], is_same[everyone != k], is_same.sum() - 1).average_precision)
    return float(np.mean(each))


def _distances(embeddings: Tensor, row_of_words: WordRow, some: Integers, others: Integers) -> Tensor:
    """(some, others): between words, with their frames matched as a search by example matches them."""
    left, right = (embeddings[spans(row_of_words.starts[own], row_of_words.lengths[own])] for own in (some, others))
    cosines = left @ right.T
    edges = (np.concatenate([[0], row_of_words.lengths[own].cumsum()]) for own in (some, others))
    weights = torch.as_tensor(matching(cosines.detach().cpu().numpy(), *edges), device=DEVICE)
    rows, columns = (
        torch.as_tensor(np.eye(len(own), dtype=np.float32).repeat(row_of_words.lengths[own], 1), device=DEVICE)
        for own in (some, others)
    )
    return (2 - 2 * rows @ (cosines * weights) @ columns.T).clamp(min=1e-6).sqrt()


@kernel
def matching(cosines: Floats, rows: Integers, columns: Integers) -> Floats:
    """In each block between those edges, weights that add up to 1 on its dynamic time warping path."""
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
