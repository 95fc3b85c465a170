"""`inkgrep train`: a model for a user's own hand or script, from their transcriptions."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from inkgrep.errors import ModelError, ScanError
from inkgrep.index import Index
from inkgrep.language.text import script_of
from inkgrep.model import CONFIG, Model, config_file, write_model
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.posteriors import MOST_SYMBOLS
from inkgrep.recognition.recogniser import recogniser_of
from inkgrep.scans.transcribed import NONE_FOUND, find_transcribed
from inkgrep.sources.access import as_path
from inkgrep.training.data.packs import ImagePack
from inkgrep.training.data.sampler import Dataset, Mixture, Sampler, Strip, strips_of
from inkgrep.training.finetuning.collection import transcribed_pages
from inkgrep.training.finetuning.interpolation import interpolate_weights
from inkgrep.training.finetuning.recalibration import recalibrated, with_own_bigrams
from inkgrep.training.finetuning.runs import HELD_OUT_EVERY, Trained, check_training, complainer, hashes_of, work_beside
from inkgrep.training.finetuning.stages import LETTERS_SHARE, FineTuner, Say
from inkgrep.training.finetuning.transcripts import Transcripts
from inkgrep.training.finetuning.work_directory import work_directory
from inkgrep.training.networks.weights import trunk_for
from inkgrep.training.tasks.recognition import character_error_rates

LEARNING_RATE, PASSES = 1.3e-3, 40
FEWEST_LINES = 5
# Whole pages are held out, up to about so many lines. With fewer pages than this, single lines are.
MOST_HELD_OUT, FEW_PAGES = 150, 5
# A script with this share of the letters gets every symbol of its that the trunk learnt from fonts.
COMMON_SCRIPT = 0.05


def train(
    *paths: str | os.PathLike[str],
    out: str | os.PathLike[str],
    minutes: float = 10,
    start: Model | None = None,
    say: Say = lambda message: None,
    index: Index | None = None,
) -> Trained:
    """Learn from scans with PAGE or ALTO files, or pictures of lines with .gt.txt files, and write a model.

    An `index` adds the lines whose whole text it knows, on pages that `paths` do not transcribe.
    Run again after an interruption, it goes on from its last checkpoint.
    """
    start, target, problems = start or Model(), as_path(out), list[str]()
    check_training(start, target, minutes)
    complain = complainer(problems, say)
    found = find_transcribed([as_path(path) for path in paths], complain)
    inputs = [start.name, *hashes_of(path for each in found for path in (each.scan, each.truth))]
    if index is not None:
        known = {(each.scan.resolve(), each.number) for each in found}
        found += [each for each in transcribed_pages(index) if (each.scan.resolve(), each.number) not in known]
        inputs += [str(index.snapshot().contents), str(index.snapshot().notes)]
    with work_directory(work_beside(target), inputs, minutes) as work:
        transcripts = Transcripts.read(found, recogniser_of(start).detector, complain)
        ImagePack.write(work.folder / "strips", transcripts.strips(complain))
        if not ImagePack.exists(work.folder / "strips"):
            raise ScanError(NONE_FOUND)
        strips, held_out = _split(strips_of(ImagePack(work.folder / "strips")))
        symbols = _alphabet(start, strips + held_out)
        sampler = Sampler({"own": Dataset(Mixture((strips, 1)), symbols, 1)}, held_out)
        say(f"Learning from {len(strips):,} lines for up to {minutes:g} minutes. {len(held_out):,} more are held out.")
        trunk, tuner = trunk_for(start, sampler.symbols), FineTuner(start, work, say)
        before = character_error_rates(trunk, held_out, sampler.alphabet)["own"]
        tuner.letters(trunk, sampler, LEARNING_RATE, work.minutes_until(LETTERS_SHARE), "letters", PASSES)
        interpolate_weights(trunk, trunk_for(start, sampler.symbols), sampler)
        after = character_error_rates(trunk, held_out, sampler.alphabet)["own"]
        # The script is known now, so the settings for unknown ones are dropped.
        config: dict[str, Any] = {"foreign_zoom": 1.0, "example_method": None}
        config |= {"right_to_left": transcripts.right_to_left, "zoom": transcripts.zoom}
        alphabet = Alphabet(sampler.alphabet, transcripts.right_to_left)
        files = tuner.finish(trunk, sampler, config | {"bigrams": with_own_bigrams(start, strips, alphabet)})
        draft = write_model(work.folder / "draft", files)
        calibrated = draft.config | {"calibration": recalibrated(draft, held_out, strips)}
        model = write_model(target, files | {CONFIG: config_file(calibrated)})
    return Trained(model, len(strips), len(held_out), before, after, problems)


def _split(strips: Sequence[Strip]) -> tuple[list[Strip], list[Strip]]:
    """Those to learn from, and those to hold out."""
    if len(strips) < FEWEST_LINES:
        raise ScanError(f"training needs at least {FEWEST_LINES} transcribed lines, and found {len(strips)}")
    pages = [strip.record["page"] for strip in strips]
    groups = pages if len(set(pages)) >= FEW_PAGES else range(len(strips))
    names, every = sorted(set(groups)), max(HELD_OUT_EVERY, len(strips) // MOST_HELD_OUT)
    held = set(names[min(every, len(names)) // 2 :: every])
    return (
        [strip for strip, group in zip(strips, groups, strict=True) if group not in held],
        [strip for strip, group in zip(strips, groups, strict=True) if group in held],
    )


def _alphabet(start: Model, strips: Sequence[Strip]) -> frozenset[str]:
    """The symbols of `start`, and the new ones that these lines need."""
    text = "".join(strip.symbols for strip in strips)
    scripts = Counter(script_of(symbol) for symbol in text if symbol.isalpha())
    common = {script for script, count in scripts.items() if count >= COMMON_SCRIPT * scripts.total()}
    met = [symbol for symbol in start.config["trained_symbols"][1:] if script_of(symbol) in common]
    symbols = frozenset([*start.config["symbols"][1:], *met, *text])
    if len(symbols) >= MOST_SYMBOLS:
        raise ModelError(f"a model has room for {MOST_SYMBOLS - 1:,} characters, and these lines need {len(symbols):,}")
    return symbols
