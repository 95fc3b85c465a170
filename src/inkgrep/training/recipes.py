"""Which network learns which lesson, for the shipped model."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.torch import load_file
from torch import Tensor, nn

from inkgrep.model import Model
from inkgrep.training.appearance import AppearanceLesson
from inkgrep.training.bands import BandsLesson
from inkgrep.training.hands import Hands
from inkgrep.training.letters import Curriculum, LettersLesson
from inkgrep.training.loop import Lesson, Report, learnt, teach
from inkgrep.training.networks import AppearanceNet, EncoderNet, FinderNet
from inkgrep.training.workshop import Workshop

# The trunk's features for this many hands take 3 GB.
HANDS = 200


def curriculum_of(workshop: Workshop) -> Curriculum:
    return Curriculum(workshop.shards("real-strips"), workshop.shards("synthetic-strips"))


def bands_of(workshop: Workshop) -> BandsLesson:
    return BandsLesson(workshop.shards("real-pages") + workshop.shards("synthetic-pages"))


def trunk_of(workshop: Workshop, curriculum: Curriculum) -> EncoderNet:
    trunk = EncoderNet(len(curriculum.symbols))
    trunk.load_state_dict(learnt(workshop.checkpoint("encoder")))
    return trunk


def teach_network(
    workshop: Workshop, name: str, minutes: float, start: Path | None, on_report: Callable[[Report], None]
) -> None:
    network: nn.Module
    lesson: Lesson
    if name == "finder":
        network, lesson = FinderNet(), bands_of(workshop)
    elif name == "encoder":
        curriculum = curriculum_of(workshop)
        network, lesson = EncoderNet(len(curriculum.symbols)), LettersLesson(curriculum)
    else:
        curriculum = curriculum_of(workshop)
        hands = Hands.gather(trunk_of(workshop, curriculum), curriculum, np.random.default_rng(0), HANDS)
        network, lesson = AppearanceNet(), AppearanceLesson(hands)
    if start:
        weights = load_file(start / f"{name}.safetensors")
        if name == "encoder":
            weights |= _letters_head(weights, Model(start).facts["trained_symbols"], network, curriculum.symbols)
        network.load_state_dict(weights)
    teach(network, lesson, workshop.checkpoint(name), minutes, on_report)


def _letters_head(weights: dict[str, Tensor], old: list[str], network: nn.Module, new: list[str]) -> dict[str, Tensor]:
    """The head for another alphabet: known symbols keep their rows, and the others start afresh."""
    head = {name: value.clone() for name, value in network.state_dict().items() if name.startswith("letters.")}
    for name, rows in head.items():
        for row, symbol in enumerate(new):
            if symbol in old:
                rows[row] = weights[name][old.index(symbol)]
    return head
