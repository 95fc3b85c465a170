"""`inkgrep adapt`: self-training on an index's own pages, with pseudo-labels from lexicon rescoring."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgrep.errors import ScanError
from inkgrep.index import Index
from inkgrep.indexing.update import Update
from inkgrep.model import TRUNK, Model, write_model
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.store.models import keep_model
from inkgrep.store.writer import writing
from inkgrep.system.workers import Workers
from inkgrep.training.data.packs import ImagePack
from inkgrep.training.data.sampler import Dataset, Mixture, Sampler, Strip, strips_of
from inkgrep.training.finetuning.collection import indexed_strips, pseudo_labelled
from inkgrep.training.finetuning.stages import LETTERS_SHARE, FineTuner, Say
from inkgrep.training.finetuning.work_directory import WorkDirectory, work_directory
from inkgrep.training.loop import check_minutes
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.networks.weights import interpolate, trunk_for
from inkgrep.training.tasks.recognition import character_error_rates

# Few passes, since some pseudo-labels are wrong, and a network fits those last.
LEARNING_RATE, PASSES = 5e-4, 5
# Each round labels the lines again with the last round's model, which is confident of more of them.
ROUNDS = 3
# The share of the old weights that is interpolated into the new, against overconfidence.
OLD_SHARE = 0.25
# So much writing is sampled for each minute of training. Of its lines, one in HELD_OUT_EVERY is held out.
FRAMES_A_MINUTE = 60_000
HELD_OUT_EVERY = 12
# The share of the time that goes to labelling between the rounds.
LABELLING_SHARE = 0.05
# The old model is favoured by its own pseudo-labels, so on those a better one may have this much higher an error rate.
SELECTION_BIAS = 0.01
# A word that a reader has settled is drawn this many times as often as another, up to this share of all draws.
SETTLED_WEIGHT, MOST_SETTLED = 5, 0.3
# With fewer pseudo-labels than this, or a smaller share of the writing, a model would only learn its own mistakes.
# A new Kurrent hand has over a third, and an unknown script about an eighth.
FEWEST_LABELS, LEAST_CONFIDENT = 40, 0.22


@dataclass(frozen=True)
class Adapted:
    is_kept: bool
    """Whether the index now has the new model. If not, nothing has changed."""
    reason: str


def adapt(index: Index, minutes: float = 5, say: Say = lambda message: None) -> Adapted:
    """Learn from the index's own pages and verdicts for `minutes`, and then read all pages again.

    Searches go on meanwhile, and change over at once. Run again after an interruption, it resumes.
    """
    check_minutes(minutes)
    with writing(index.catalogue) as writer:
        snapshot = index.snapshot()
        if missing := index.info().missing:
            raise ScanError(f"{missing[0]} is gone ({len(missing)} such in all): bring those scans back or remove them")
        start = snapshot.shard.model if snapshot.shard.model.has(TRUNK) else Model()
        inputs = [start.name, snapshot.contents, snapshot.notes]
        with work_directory(index.catalogue.folder / "adapting", inputs, minutes) as work:
            ImagePack.write(work.folder / "lines", indexed_strips(index, FRAMES_A_MINUTE * max(minutes, 1)))
            model, reason = _learn(start, work, say)
            if model:
                say("Reading the pages again.")
                Update(writer, keep_model(index.catalogue, model), Workers()).take_over(undoably=True)
    return Adapted(model is not None, reason)


def _learn(start: Model, work: WorkDirectory, say: Say) -> tuple[Model | None, str]:
    """The new model, unless it is no better; and why."""
    alphabet, tuner = Alphabet.of(start), FineTuner(start, work, say)
    lines = strips_of(ImagePack(work.folder / "lines")) if ImagePack.exists(work.folder / "lines") else []
    old, trunk = trunk_for(start, alphabet.symbols), trunk_for(start, alphabet.symbols)

    def labelled(number: int, network: EncoderNet) -> list[Strip]:
        if not ImagePack.exists(stem := work.folder / f"labels-{number}"):
            ImagePack.write(stem, pseudo_labelled(lines, network, alphabet))
        return strips_of(ImagePack(stem)) if ImagePack.exists(stem) else []

    first = labelled(0, old)
    held_out = [strip for strip in first if _is_held_out(strip)]
    share = _width(first) / max(_width(lines), 1)
    if len(first) < FEWEST_LABELS or share < LEAST_CONFIDENT or not held_out:
        cause = f"Too little is read surely enough to learn from: {share:.0%} of {len(lines):,} lines."
        return None, f"{cause} `inkgrep train` learns from transcriptions instead."
    say(f"Of {len(lines):,} lines, {share:.0%} is read surely enough to learn from.")
    minutes = work.minutes_until(LETTERS_SHARE - LABELLING_SHARE) / ROUNDS
    for number in range(ROUNDS):
        sampler = _sampler(labelled(number, trunk) or first, held_out, alphabet)
        tuner.letters(trunk, sampler, LEARNING_RATE, minutes, f"round {number + 1} of {ROUNDS}", PASSES)
    interpolate(trunk, old, OLD_SHARE)
    # Each model is favoured by its own pseudo-labels, so the two are also compared on those of both.
    both = held_out + [strip for strip in labelled(ROUNDS - 1, trunk) if _is_held_out(strip)]
    for strips, leeway in ((held_out, SELECTION_BIAS), (both, 0)):
        before, after = (character_error_rates(each, strips, alphabet.symbols)["pseudo"] for each in (old, trunk))
        check = f"On sure words that were held out, {after:.1%} of letters are now read wrong, against {before:.1%}."
        if after > before + leeway:
            return None, f"{check} So the old model stays."
    return write_model(work.folder / "model", tuner.finish(trunk, sampler, {})), check


def _is_held_out(strip: Strip) -> bool:
    """Words that readers have settled are never held out."""
    return bool(strip.record["set"] == "pseudo" and strip.record["line"] % HELD_OUT_EVERY == 0)


def _width(strips: Sequence[Strip]) -> int:
    return sum(strip.width for strip in strips)


def _sampler(strips: Sequence[Strip], held_out: Sequence[Strip], alphabet: Alphabet) -> Sampler:
    strips = [strip for strip in strips if not _is_held_out(strip)]
    pseudo, settled = ([strip for strip in strips if strip.record["set"] == kind] for kind in ("pseudo", "settled"))
    share = min(SETTLED_WEIGHT * len(settled) / len(strips), MOST_SETTLED)
    dataset = Dataset(Mixture((pseudo, 1 - share), (settled, share)), frozenset(alphabet.symbols[1:]), 1)
    return Sampler({"own": dataset}, held_out)
