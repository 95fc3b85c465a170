"""`inkgrep train --words`: better search by example, from a folder of pictures for each of some words."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import Levenshtein

from inkgrep.errors import ScanError
from inkgrep.language.text import fold
from inkgrep.lines.line import Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import crop_fault
from inkgrep.model import Model, write_model
from inkgrep.recognition.decoding import greedy_text
from inkgrep.recognition.recogniser import enlarged, recogniser_of
from inkgrep.scans.pages import read_grey
from inkgrep.scans.transcribed import Complain
from inkgrep.sources.access import as_path
from inkgrep.sources.folders import find_scans
from inkgrep.training.data.augment import oversized_strip, undistorted
from inkgrep.training.finetuning.runs import HELD_OUT_EVERY, Trained, check_training, complainer, hashes_of, work_beside
from inkgrep.training.finetuning.stages import LETTERS_SHARE, FineTuner, Say, inherited_files
from inkgrep.training.finetuning.work_directory import work_directory
from inkgrep.training.networks.architectures import WholeEncoder
from inkgrep.training.networks.weights import embedding_head_of, encoder_files, interpolate, trunk_for
from inkgrep.training.tasks.recognition import logits_of
from inkgrep.training.tasks.siamese import MOST_WORDS, SiameseTask, WordImages, mean_average_precision, side_by_side

FEWEST_WORDS, MOST_HELD_OUT = 3, 30
# One word says little about the size of its writing, so it is moved by up to this factor towards the median.
SIZE_ERROR = 1.5
# Some hands are told apart far better when read larger, which costs indexing time.
ZOOMS = (1.0, 1.15, 1.3)
# Training for any longer would overfit. Interpolating with a share of the old weights guards against that too.
MINUTES_A_PICTURE, OLD_SHARE = 0.008, 0.3
# Where fewer letters than this are read alike, the model does not know the script, and its letters only mislead.
KNOWN_SCRIPT = 0.6

Crop: TypeAlias = tuple[Pyramid, Line]


def train_words(
    *paths: str | os.PathLike[str],
    out: str | os.PathLike[str],
    minutes: float = 10,
    start: Model | None = None,
    say: Say = lambda message: None,
) -> Trained:
    """Learn from folders that each hold pictures of one word, and write a model. Their names do not matter."""
    start, target, problems = start or Model(), as_path(out), list[str]()
    check_training(start, target, minutes)
    complain = complainer(problems, say)
    listing = find_scans(as_path(path) for path in paths)
    pictures = listing.scans
    for folder, cause in listing.unreadable.items():
        complain(f"{folder}: {cause}")
    inputs = [start.name, *(path.parent.name for path in pictures), *hashes_of(pictures)]
    with work_directory(work_beside(target), inputs, minutes) as work:
        crops, old = _crops(pictures, start, complain), _encoder_of(start)
        zoom = max(ZOOMS, key=lambda zoom: mean_average_precision(old, _strips(crops[:MOST_WORDS], zoom)))
        held = range(HELD_OUT_EVERY - 1, len(crops), max(HELD_OUT_EVERY, len(crops) // MOST_HELD_OUT))
        kept, held_out = [word for k, word in enumerate(crops) if k not in held], [crops[k] for k in held]
        words, unseen, encoder = _strips(kept, zoom), _strips(held_out, zoom), _encoder_of(start)
        say(f"Learning from {len(words):,} words. {len(unseen):,} more are held out.")
        minutes = min(work.minutes_until(LETTERS_SHARE), MINUTES_A_PICTURE * sum(map(len, words)))
        FineTuner(start, work, say).optimise(encoder, SiameseTask(encoder, words, unseen), minutes, "words")
        interpolate(encoder, old, OLD_SHARE)
        before = mean_average_precision(old, _strips(held_out, 1), _strips(kept, 1)) if unseen else 1
        after = mean_average_precision(encoder, unseen, words) if unseen else 1
        knows_script = _agreement(old, words, start.config["symbols"]) >= KNOWN_SCRIPT
        config = {"zoom": round(start.config["zoom"] * zoom, 2), "example_method": None if knows_script else "siamese"}
        rows = [side_by_side([undistorted(each) for each in word]).image[0] for word in words[:MOST_WORDS]]
        files = inherited_files(start, config) | encoder_files(
            encoder.trunk, encoder.appearance, start.config["symbols"], rows
        )
        model = write_model(target, files)
        return Trained(model, sum(map(len, words)), sum(map(len, unseen)), 1 - before, 1 - after, problems)


def _encoder_of(model: Model) -> WholeEncoder:
    return WholeEncoder(trunk_for(model, model.config["trained_symbols"]), embedding_head_of(model))


def _crops(pictures: Sequence[Path], model: Model, complain: Complain) -> list[list[Crop]]:
    """The pictures of each folder that has at least two, each with its line."""
    folders: dict[Path, list[Crop]] = defaultdict(list)
    for path in pictures:
        try:
            if fault := crop_fault(grey := read_grey(path)):
                raise ScanError(f"{path}: {fault}")
            crop = Pyramid.of_scan(grey)
            (line,) = enlarged(crop, [recogniser_of(model).detector.find_one(crop)], model.config["zoom"])
            folders[path.parent].append((crop, line))
        except ScanError as error:
            complain(str(error))
    for folder in [folder for folder, own in folders.items() if len(own) < 2]:
        complain(f"{folder}: a word needs at least two pictures")
        del folders[folder]
    if len(folders) < FEWEST_WORDS:
        raise ScanError(f"--words needs at least {FEWEST_WORDS} folders, each with two or more pictures of one word")
    usual = float(np.median([line.size for own in folders.values() for _, line in own]))
    return [[(crop, _sized_towards(line, usual)) for crop, line in own] for own in folders.values()]


def _sized_towards(line: Line, size: float) -> Line:
    return Line(line.centre, min(max(size, line.size / SIZE_ERROR), line.size * SIZE_ERROR))


def _strips(words: Sequence[Sequence[Crop]], zoom: float) -> WordImages:
    return [[oversized_strip(crop, Line(line.centre, line.size / zoom)) for crop, line in word] for word in words]


def _agreement(encoder: WholeEncoder, words: WordImages, alphabet: Sequence[str]) -> float:
    """The share of letters that are read alike in two pictures of one word."""
    pairs = (
        [fold(greedy_text(logits_of(encoder.trunk, undistorted(each)), alphabet)) for each in word[:2]]
        for word in words[:MOST_WORDS]
    )
    return float(np.mean([Levenshtein.normalized_similarity(*pair) for pair in pairs]))
