"""Which network learns which lesson, for the shipped model."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from torch import nn

from inkgrep.model import APPEARANCE, Model
from inkgrep.training.curriculum import Curriculum
from inkgrep.training.lessons.appearance import AppearanceLesson
from inkgrep.training.lessons.bands import BandsLesson
from inkgrep.training.lessons.hands import Hands
from inkgrep.training.lessons.letters import Guide, LettersLesson
from inkgrep.training.loop import ON_GPU, Lesson, Report, learnt, teach
from inkgrep.training.networks import AppearanceNet, EncoderNet, FinderNet
from inkgrep.training.shipping.stock import Stock
from inkgrep.training.shipping.workshop import Workshop
from inkgrep.training.weights import fill, trunk_for

FINDER_WEIGHTS = "finder.safetensors"
# The trunk's features for this many hands take 3 GB.
HANDS = 200
# The smaller batches of a CPU need a lower learning rate, or their noise undoes what the weights know.
ENCODER_RATE, TUTOR_RATE = 2.5e-3 if ON_GPU else 9e-4, 2e-3
ROWS = 128 if ON_GPU else 14
# It takes all the other cores to keep a GPU fed.
FEEDERS = max((os.cpu_count() or 1) - 2, 0) if ON_GPU else 0
# CTC may read a letter anywhere near it. A tutor first copies a released encoder, and so reads it in its middle.
GUIDED_STEPS = 400
# What copying counts for, beside reading the text right.
GUIDE_WEIGHT, TUTOR_WEIGHT = 0.5, 1.5


def bands_of(workshop: Workshop) -> BandsLesson:
    return BandsLesson(workshop.shards("real-pages") + workshop.shards("synthetic-pages"))


def trunk_of(workshop: Workshop, curriculum: Curriculum, name: str = "encoder") -> EncoderNet:
    trunk = EncoderNet(len(curriculum.symbols), is_tutor=name == "tutor")
    trunk.load_state_dict(learnt(workshop.checkpoint(name)))
    return trunk


def hands_of(workshop: Workshop, stock: Stock, count: int) -> Hands:
    rng = np.random.default_rng(0)
    return Hands.gather(trunk_of(workshop, stock.curriculum), stock.curriculum, rng, list(stock.writers(rng, count)))


def teach_network(
    workshop: Workshop, name: str, minutes: float, start: Path | None, on_report: Callable[[Report], None]
) -> None:
    network: nn.Module
    lesson: Lesson
    if name in ("tutor", "encoder"):
        network, lesson = _reading(workshop, name, start)
    else:
        network = FinderNet() if name == "finder" else AppearanceNet()
        lesson = (
            bands_of(workshop) if name == "finder" else AppearanceLesson(hands_of(workshop, Stock(workshop), HANDS))
        )
        if start:
            fill(network, Model(start), FINDER_WEIGHTS if name == "finder" else APPEARANCE)
    teach(network, lesson, workshop.checkpoint(name), minutes, on_report)


def _reading(workshop: Workshop, name: str, start: Path | None) -> tuple[EncoderNet, LettersLesson]:
    """The encoder is guided by the tutor, if the workshop has one."""
    curriculum = Stock(workshop).curriculum
    released = trunk_for(Model(start), curriculum.symbols) if start else None
    if name == "tutor":
        guide = (
            Guide(released, GUIDE_WEIGHT, GUIDED_STEPS) if released and not workshop.checkpoint(name).exists() else None
        )
        return EncoderNet(len(curriculum.symbols), is_tutor=True), LettersLesson(
            curriculum, TUTOR_RATE, ROWS, guide, FEEDERS
        )
    guide = (
        Guide(trunk_of(workshop, curriculum, "tutor"), TUTOR_WEIGHT) if workshop.checkpoint("tutor").exists() else None
    )
    return released or EncoderNet(len(curriculum.symbols)), LettersLesson(
        curriculum, ENCODER_RATE, ROWS, guide, FEEDERS
    )
