"""What `train` and `train_words` share: their checks, their reports of problems, and their result."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkgrep.errors import ModelError
from inkgrep.model import TRUNK, Model
from inkgrep.recognition.recogniser import check_model
from inkgrep.scans.transcribed import Complain
from inkgrep.sources.fingerprints import content_hash
from inkgrep.training.finetuning.stages import Say
from inkgrep.training.loop import check_minutes

# One in so many pages, lines or words is held out.
HELD_OUT_EVERY = 10


@dataclass(frozen=True)
class Trained:
    model: Model
    learnt: int
    """How many lines, or pictures of words, it learnt from."""
    held_out: int
    error_before: float
    """On those held out: the share of letters read wrong, or for words 1 minus their mAP."""
    error_after: float
    problems: list[str]
    """What was skipped: each names its file, and the line in it."""


def complainer(problems: list[str], say: Say) -> Complain:
    """A callback that adds a problem to `problems`, and tells the user."""

    def complain(problem: str) -> None:
        problems.append(problem)
        say(f"Skipped {problem}")

    return complain


def check_training(start: Model, out: Path, minutes: float) -> None:
    """Refuse at once what would otherwise fail only after all the work."""
    check_minutes(minutes)
    check_model(start)
    start.read(TRUNK)
    if out.exists():
        try:
            is_model = out.is_file() and bool(Model(out).config)
        except ModelError:
            is_model = False
        if not is_model:
            raise ModelError(f"{out} is there already and is not a model file: choose another --out")


def work_beside(out: Path) -> Path:
    return out.with_name(f"{out.name}.training")


def hashes_of(paths: Iterable[Path]) -> Iterator[str]:
    """They tell whether a checkpoint was made from the same files. An unreadable one is named when it is read."""
    for path in paths:
        with suppress(OSError):
            yield content_hash(path)
