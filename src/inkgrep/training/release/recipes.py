"""Which network learns which lesson, for the shipped model."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from torch import nn

from inkgrep.model import APPEARANCE, Model
from inkgrep.training.data.sampler import Sampler
from inkgrep.training.loop import ON_GPU, Report, Task, learnt, teach
from inkgrep.training.networks.architectures import AppearanceNet, DetectorNet, EncoderNet
from inkgrep.training.networks.weights import fill, trunk_for
from inkgrep.training.release.mix import TrainingMix
from inkgrep.training.release.work_directory import ReleaseDirectory
from inkgrep.training.tasks.detection import DetectionTask
from inkgrep.training.tasks.embeddings import EmbeddingTask
from inkgrep.training.tasks.hands import Hands
from inkgrep.training.tasks.recognition import RecognitionTask, Teacher

DETECTOR_WEIGHTS = "finder.safetensors"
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


def bands_of(work: ReleaseDirectory) -> DetectionTask:
    return DetectionTask(work.packs("real-pages") + work.packs("synthetic-pages"))


def trunk_of(work: ReleaseDirectory, sampler: Sampler, name: str = "encoder") -> EncoderNet:
    trunk = EncoderNet(len(sampler.symbols), is_tutor=name == "tutor")
    trunk.load_state_dict(learnt(work.checkpoint(name)))
    return trunk


def hands_of(work: ReleaseDirectory, mix: TrainingMix, count: int) -> Hands:
    rng = np.random.default_rng(0)
    return Hands.gather(trunk_of(work, mix.sampler), mix.sampler, rng, list(mix.writers(rng, count)))


def teach_network(
    work: ReleaseDirectory, name: str, minutes: float, start: Path | None, on_report: Callable[[Report], None]
) -> None:
    network: nn.Module
    task: Task
    if name in ("tutor", "encoder"):
        network, task = _reading(work, name, start)
    else:
        network = DetectorNet() if name == "finder" else AppearanceNet()
        task = bands_of(work) if name == "finder" else EmbeddingTask(hands_of(work, TrainingMix(work), HANDS))
        if start:
            fill(network, Model(start), DETECTOR_WEIGHTS if name == "finder" else APPEARANCE)
    teach(network, task, work.checkpoint(name), minutes, on_report)


def _reading(work: ReleaseDirectory, name: str, start: Path | None) -> tuple[EncoderNet, RecognitionTask]:
    """The encoder is guided by the tutor, if the workshop has one."""
    sampler = TrainingMix(work).sampler
    released = trunk_for(Model(start), sampler.symbols) if start else None
    if name == "tutor":
        teacher = (
            Teacher(released, GUIDE_WEIGHT, GUIDED_STEPS) if released and not work.checkpoint(name).exists() else None
        )
        return EncoderNet(len(sampler.symbols), is_tutor=True), RecognitionTask(
            sampler, TUTOR_RATE, ROWS, teacher, FEEDERS
        )
    teacher = Teacher(trunk_of(work, sampler, "tutor"), TUTOR_WEIGHT) if work.checkpoint("tutor").exists() else None
    return released or EncoderNet(len(sampler.symbols)), RecognitionTask(sampler, ENCODER_RATE, ROWS, teacher, FEEDERS)
