"""The task and the settings with which each network of the shipped model is trained."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from torch import nn

from inkgrep.model import CONFIG, TRUNK, Model, write_model
from inkgrep.training.data.sampler import Sampler
from inkgrep.training.loop import ON_GPU, Report, Task, check_minutes, optimise, to_device
from inkgrep.training.networks.architectures import DetectorNet, EmbeddingHead, EncoderNet
from inkgrep.training.networks.weights import embedding_head_of, interpolate, load_weights, trunk_for
from inkgrep.training.release.mix import TrainingMix
from inkgrep.training.release.work_directory import EMBEDDING_HEAD, LINE_DETECTOR, RECOGNISER, TEACHER, ReleaseDirectory
from inkgrep.training.tasks.detection import DetectionTask
from inkgrep.training.tasks.embeddings import EmbeddingTask
from inkgrep.training.tasks.features import FrozenFeatures
from inkgrep.training.tasks.recognition import RecognitionTask, Teacher

DETECTOR_WEIGHTS = "finder.safetensors"
# The trunk's features for this many hands take 3 GB.
HANDS = 200
# The smaller batches of a CPU need a lower learning rate, or their gradient noise undoes the pretraining.
ENCODER_RATE, TEACHER_RATE = 2.5e-3 if ON_GPU else 9e-4, 2e-3
ROWS = 128 if ON_GPU else 14
# It takes all the other cores to keep a GPU fed.
LOADERS = max((os.cpu_count() or 1) - 2, 0) if ON_GPU else 0
# CTC may put a letter's peak anywhere near it. A teacher first imitates a released encoder's timing.
WARM_START_STEPS = 400
# The weights of those two distillation losses, beside the CTC loss.
WARM_START_WEIGHT, DISTILLATION_WEIGHT = 0.5, 1.5
# A fine-tuned encoder is interpolated with this share of its starting weights. More helps English, and harms Kurrent.
START_SHARE = 0.1


def detection_task(work: ReleaseDirectory) -> DetectionTask:
    return DetectionTask(work.packs("real-pages") + work.packs("synthetic-pages"))


def trunk_of(work: ReleaseDirectory, sampler: Sampler) -> EncoderNet:
    """The encoder's trunk as it is to be released."""
    trunk = _trained(work, sampler, RECOGNISER)
    if work.start.exists():
        to_device(trunk)
        interpolate(trunk, trunk_for(Model(work.start), sampler.symbols), START_SHARE)
    return trunk


def _trained(work: ReleaseDirectory, sampler: Sampler, name: str) -> EncoderNet:
    trunk = EncoderNet(len(sampler.symbols), is_teacher=name == TEACHER)
    trunk.load_state_dict(work.weights(name))
    return trunk


def features_of(work: ReleaseDirectory, mix: TrainingMix, count: int) -> FrozenFeatures:
    rng = np.random.default_rng(0)
    return FrozenFeatures.gather(trunk_of(work, mix.sampler), mix.sampler, rng, list(mix.hand_samples(rng, count)))


def train_network(
    work: ReleaseDirectory, name: str, minutes: float, start: Path | None, on_report: Callable[[Report], None]
) -> None:
    """Train the network of that name until its checkpoint has had `minutes`. `start` is a model to begin from."""
    check_minutes(minutes)
    network: nn.Module
    task: Task
    if name == LINE_DETECTOR:
        network, task = DetectorNet(), detection_task(work)
        if start:
            load_weights(network, Model(start), DETECTOR_WEIGHTS)
    elif name == EMBEDDING_HEAD:
        network = embedding_head_of(Model(start)) if start else EmbeddingHead()
        task = EmbeddingTask(features_of(work, TrainingMix(work), HANDS))
    else:
        network, task = _recognition(work, name, start)
    optimise(network, task, work.checkpoint(name), minutes, on_report)


def _recognition(work: ReleaseDirectory, name: str, start: Path | None) -> tuple[EncoderNet, RecognitionTask]:
    """The encoder is distilled from the teacher, if the work directory has one."""
    sampler, teacher = TrainingMix(work).sampler, None
    released = trunk_for(Model(start), sampler.symbols) if start else None
    if name == TEACHER:
        if released and not work.checkpoint(name).exists():
            teacher = Teacher(released, WARM_START_WEIGHT, WARM_START_STEPS)
        network = EncoderNet(len(sampler.symbols), is_teacher=True)
        return network, RecognitionTask(sampler, TEACHER_RATE, ROWS, teacher, LOADERS)
    if start:
        write_model(work.start, {file: Model(start).read(file) for file in (CONFIG, TRUNK)})
    if work.checkpoint(TEACHER).exists():
        teacher = Teacher(_trained(work, sampler, TEACHER), DISTILLATION_WEIGHT)
    return released or EncoderNet(len(sampler.symbols)), RecognitionTask(sampler, ENCODER_RATE, ROWS, teacher, LOADERS)
