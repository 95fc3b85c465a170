"""Teaching a finished model a user's lines: first its trunk and letters, then its appearance head."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from torch import nn

from inkgrep.model import FACTS, FINDER, FORMAT, Model, facts_file
from inkgrep.training.augment import natural_width
from inkgrep.training.curriculum import ROW_WIDTH, Curriculum, Pool
from inkgrep.training.lessons.appearance import AppearanceLesson
from inkgrep.training.lessons.hands import ROWS_A_HAND, Hands, Writer
from inkgrep.training.lessons.letters import LettersLesson
from inkgrep.training.loop import ON_GPU, Lesson, Report, learnt, teach
from inkgrep.training.networks import EncoderNet
from inkgrep.training.tuning.desk import Desk
from inkgrep.training.weights import appearance_of, encoder_files

Say: TypeAlias = Callable[[str], None]

REPORT_SECONDS = 30
# A few pages are learnt faster in many small steps.
ROWS = 32 if ON_GPU else 5
# However few the lines, a pass over them counts as this many steps.
SHORTEST_PASS = 25
# The share of a run by which the letters are learnt, and the share that the appearance head then has.
LETTERS_SHARE, APPEARANCE_SHARE = 0.87, 0.05
HANDS_A_MINUTE, MOST_HANDS = 2.4, 48


@dataclass(frozen=True)
class Tuning:
    start: Model
    desk: Desk
    say: Say

    def letters(
        self, trunk: EncoderNet, curriculum: Curriculum, rate: float, minutes: float, stage: str, passes: int
    ) -> None:
        """After more than some `passes` over the lines, they are only learnt by heart, and search gets worse."""
        width = sum(natural_width(note["shape"][1]) for _, note in curriculum.courses[curriculum.script].pool.strips)
        steps = passes * max(width / ROW_WIDTH / ROWS, SHORTEST_PASS)
        self.teach(trunk, LettersLesson(curriculum, rate, ROWS), minutes, stage, steps)

    def teach(self, network: nn.Module, lesson: Lesson, minutes: float, stage: str, steps: float = np.inf) -> None:
        """Leaves `network` with its averaged weights."""
        if (checkpoint := self.desk.folder / f"{stage}.checkpoint").exists():
            self.say(f"Learning {stage}: going on from where an earlier run stopped.")

        def report(progress: Report) -> None:
            figures = "".join(f", {name} {value:.1%}" for name, value in progress.figures.items())
            self.say(f"Learning {stage}: {progress.done:4.0%} done, loss {progress.loss:.2f}{figures}")

        teach(network, lesson, checkpoint, minutes, report, REPORT_SECONDS, steps)
        network.eval().load_state_dict(learnt(checkpoint))

    def finish(self, trunk: EncoderNet, curriculum: Curriculum, facts: Mapping[str, Any]) -> dict[str, bytes]:
        """The files of the new model. The appearance head sits on the trunk, so it has to learn again."""
        rng, minutes = np.random.default_rng(0), self.desk.minutes * APPEARANCE_SHARE
        count = int(np.clip(self.desk.minutes * HANDS_A_MINUTE, 1, MOST_HANDS))
        hands = Hands.gather(trunk, curriculum, rng, _writers(curriculum, count))
        self.teach(head := appearance_of(self.start), AppearanceLesson(hands), minutes, "shapes")
        facts = {**self.start.facts, **facts, "symbols": curriculum.alphabet, "trained_symbols": curriculum.symbols}
        facts["widths"] = facts["widths"] | hands.widths(curriculum.script, facts["right_to_left"])
        rows = [curriculum.row(rng, curriculum.script)[0] for _ in range(2 * count)]
        return derived(self.start, facts) | encoder_files(trunk, head, curriculum.alphabet, rows)


def derived(start: Model, facts: Mapping[str, Any]) -> dict[str, bytes]:
    """The files of a model that is `start` but for its encoder and some facts."""
    return {FACTS: facts_file({**start.facts, **facts, "format": FORMAT}), FINDER: start.read(FINDER)}


def _writers(curriculum: Curriculum, count: int) -> Sequence[Writer]:
    """Runs of neighbouring lines, which are mostly in one hand."""
    strips, run = curriculum.courses[curriculum.script].pool.strips, 4 * ROWS_A_HAND
    starts = np.linspace(0, max(len(strips) - run, 0), count).astype(int)
    return [Writer(curriculum.script, Pool((strips[start : start + run], 1))) for start in starts]
