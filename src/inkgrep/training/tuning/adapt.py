"""`inkgrep adapt`: a model that has got used to a collection, by learning from what it reads surely there."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgrep.crew import Workers
from inkgrep.errors import ScanError
from inkgrep.index import Index
from inkgrep.indexing.update import Update
from inkgrep.model import TRUNK, Model, write_model
from inkgrep.reading.alphabet import Alphabet
from inkgrep.store.writer import writing
from inkgrep.training.curriculum import Course, Curriculum, Pool, Strip, strips_of
from inkgrep.training.lessons.letters import letter_errors
from inkgrep.training.networks import EncoderNet
from inkgrep.training.shards import Shard
from inkgrep.training.tuning.collection import indexed_strips, sure_strips
from inkgrep.training.tuning.desk import Desk, check_minutes, desk_at
from inkgrep.training.tuning.stages import LETTERS_SHARE, Say, Tuning
from inkgrep.training.weights import blend, trunk_for

# Few passes, since some of the sure words are wrong, and those are learnt last.
RATE, PASSES = 5e-4, 5
# Each round reads the lines again with what the last one has learnt, and so is sure of more of them.
ROUNDS = 3
# The share of the old weights that is mixed into the new, which keeps some of their doubt.
OLD_SHARE = 0.25
FRAMES_A_MINUTE = 60_000
HELD_OUT_EVERY = 12
# On words that only the old model chose, a better one may still have this much more of the letters wrong.
FLATTERY = 0.01
# A word that a reader has settled is drawn this many times as often as another, up to this share of all draws.
SETTLED_WEIGHT, MOST_SETTLED = 5, 0.3
# With less sure writing than this, in stretches and as a share of all, a model would only learn its own mistakes.
FEWEST_STRETCHES, LEAST_SURE = 40, 0.3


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
        start = snapshot.model if snapshot.model.has(TRUNK) else Model()
        inputs = [start.name, snapshot.contents, snapshot.notes]
        with desk_at(index.catalogue.folder / "adapting", inputs, minutes) as desk:
            Shard.write(desk.folder / "lines", indexed_strips(index, FRAMES_A_MINUTE * max(minutes, 1)))
            model, reason = _learn(start, desk, say)
            if model:
                say("Reading the pages again.")
                Update(writer, writer.keep_model(model), None).take_over(Workers(), undoably=True)
    return Adapted(model is not None, reason)


def _learn(start: Model, desk: Desk, say: Say) -> tuple[Model | None, str]:
    """The new model, unless it is no better; and why."""
    alphabet, tuning = Alphabet.of(start), Tuning(start, desk, say)
    lines = strips_of(Shard(desk.folder / "lines")) if Shard.exists(desk.folder / "lines") else []
    old, trunk = trunk_for(start, alphabet.symbols), trunk_for(start, alphabet.symbols)

    def sure(round: int, reader: EncoderNet) -> list[Strip]:
        if not Shard.exists(stem := desk.folder / f"sure-{round}"):
            Shard.write(stem, sure_strips(lines, reader, alphabet))
        return strips_of(Shard(stem)) if Shard.exists(stem) else []

    first = sure(0, old)
    held_out = [strip for strip in first if _is_held_out(strip)]
    share = _width(first) / max(_width(lines), 1)
    if len(first) < FEWEST_STRETCHES or share < LEAST_SURE or not held_out:
        cause = f"Too little is read surely enough to learn from: {share:.0%} of {len(lines):,} lines."
        return None, f"{cause} `inkgrep train` learns from transcriptions instead."
    say(f"Of {len(lines):,} lines, {share:.0%} is read surely enough to learn from.")
    minutes = desk.minutes_until(LETTERS_SHARE - 0.05) / ROUNDS
    for round in range(ROUNDS):
        curriculum = _curriculum(sure(round, trunk) or first, held_out, alphabet)
        tuning.letters(trunk, curriculum, RATE, minutes, f"round {round + 1} of {ROUNDS}", PASSES)
    blend(trunk, old, OLD_SHARE)
    # Each model is flattered by the words that it was itself sure of, so both are examined on those of both.
    both = held_out + [strip for strip in sure(ROUNDS - 1, trunk) if _is_held_out(strip)]
    for strips, leeway in ((held_out, FLATTERY), (both, 0)):
        before, after = (letter_errors(each, strips, alphabet.symbols)["sure"] for each in (old, trunk))
        check = f"On sure words that were held out, {after:.1%} of letters are now read wrong, against {before:.1%}."
        if after > before + leeway:
            return None, f"{check} So the old model stays."
    return write_model(desk.folder / "model", tuning.finish(trunk, curriculum, {})), check


def _is_held_out(strip: Strip) -> bool:
    """What readers have settled is too precious for that."""
    return bool(strip[1]["set"] == "sure" and strip[1]["line"] % HELD_OUT_EVERY == 0)


def _width(strips: Sequence[Strip]) -> int:
    return sum(note["shape"][1] for _, note in strips)


def _curriculum(strips: Sequence[Strip], held_out: Sequence[Strip], alphabet: Alphabet) -> Curriculum:
    strips = [strip for strip in strips if not _is_held_out(strip)]
    sure, settled = ([strip for strip in strips if strip[1]["set"] == kind] for kind in ("sure", "settled"))
    share = min(SETTLED_WEIGHT * len(settled) / len(strips), MOST_SETTLED)
    course = Course(Pool((sure, 1 - share), (settled, share)), frozenset(alphabet.symbols[1:]), 1)
    return Curriculum({"own": course}, held_out)
