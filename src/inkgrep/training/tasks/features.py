"""The frozen trunk's features for samples of single hands, with the forced alignment of every letter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from inkgrep.language.text import fold, is_mark
from inkgrep.lines.line import FRAME_WIDTH
from inkgrep.numeric.arrays import Floats
from inkgrep.recognition.alignment import align, edges
from inkgrep.training.data.sampler import ROW_WIDTH, Mixture, Sampler
from inkgrep.training.loop import DEVICE, as_batch, mixed_precision, to_device
from inkgrep.training.networks.architectures import EncoderNet

ROW_FRAMES = ROW_WIDTH // FRAME_WIDTH
ROWS_A_HAND = 30
# So many lines that follow one another are taken for one hand.
LINES_A_HAND = 4 * ROWS_A_HAND
# An n-gram's width is measured if it has up to so many letters and so many occurrences.
LONGEST_MEASURED, FEWEST_MEASURED = 3, 25


class HandSample(NamedTuple):
    script: str
    mixture: Mixture
    is_flipped: bool = False
    """Whether the lines are to be turned upside down."""


@dataclass(frozen=True)
class FrozenFeatures:
    features: Tensor
    """(frame, feature), row after row."""
    text: str
    """Folded, with a line break after each row."""
    edges: Floats
    """(letter of the text, 2), in frames."""
    hands: list[tuple[str, range]]
    """Each hand's script, and its part of the text."""

    @classmethod
    @torch.no_grad()
    def gather(
        cls, trunk: EncoderNet, sampler: Sampler, rng: Generator, hand_samples: Sequence[HandSample]
    ) -> "FrozenFeatures":
        to_device(trunk.eval())
        kept = torch.empty(
            (len(hand_samples), ROWS_A_HAND, ROW_FRAMES, EncoderNet.FEATURES), dtype=torch.bfloat16, device=DEVICE
        )
        text, spans, hands = "", [], []
        for hand, (script, mixture, is_flipped) in enumerate(hand_samples):
            start = len(text)
            for number in range(ROWS_A_HAND):
                row, symbols = sampler.row(rng, script, mixture)
                with mixed_precision():
                    features, logits = trunk.features(as_batch(row[None]))
                    if is_flipped:
                        features, _ = trunk.features(as_batch(row[None, ::-1].copy()))
                kept[hand, number] = features[0, :, 0].T
                if not all(map(is_mark, symbols)):
                    spans.append(
                        _letter_spans(logits, symbols, sampler, script) + (hand * ROWS_A_HAND + number) * ROW_FRAMES
                    )
                    text += "".join(letter if letter.isalnum() else " " for letter in fold(symbols)) + "\n"
            hands.append(("flipped" if is_flipped else script, range(start, len(text))))
        return cls(kept.flatten(0, 2), text, np.concatenate(spans), hands)

    def places(self, parts: Sequence[range], length: int) -> dict[str, list[int]]:
        """Where each n-gram starts within `parts` of the text. A gap may stand at either end of one."""
        starts = defaultdict(list)
        for part in parts:
            for start in part:
                gram = self.text[start : start + length]
                if "\n" not in gram and " " not in gram[1:-1] and (gram.strip() or length == 1):
                    starts[gram].append(start)
        return starts

    def widths(self, script: str, right_to_left: bool = False) -> dict[str, float]:
        """The median width in frames of each common n-gram, which is its best window for a search by PHOC."""
        parts, widths = [part for own, part in self.hands if own == script], {}
        for length in range(1, LONGEST_MEASURED + 1):
            for gram, starts in sorted(self.places(parts, length).items()):
                if len(starts) >= FEWEST_MEASURED:
                    median = np.median(self.edges[np.add(starts, length - 1), 1] - self.edges[starts, 0])
                    widths[gram[::-1] if right_to_left else gram] = round(float(median), 2)
        return widths


def _letter_spans(logits: Tensor, symbols: str, sampler: Sampler, script: str) -> Floats:
    """(letter, 2): the frames of a row's letters by forced alignment, and then zeros for its line break."""
    costs = -(logits[0, :, 0].T.float().cpu() + torch.as_tensor(sampler.masks[script])).log_softmax(-1)
    middles = align(costs.contiguous().numpy(), np.array([sampler.numbers[symbol] for symbol in symbols]))
    return np.pad(edges(middles[[not is_mark(symbol) for symbol in symbols]]), ((0, 1), (0, 0)))
