"""Fine-tuning a model on a user's lines: first its trunk and letters head, then its embedding head."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from torch import nn

from inkgrep.model import CONFIG, DETECTOR, FORMAT, Model, config_file
from inkgrep.training.data.augment import natural_width
from inkgrep.training.data.sampler import ROW_WIDTH, Mixture, Sampler
from inkgrep.training.finetuning.work_directory import WorkDirectory
from inkgrep.training.loop import ON_GPU, Report, Task, averaged_weights, optimise
from inkgrep.training.networks.architectures import EncoderNet
from inkgrep.training.networks.weights import embedding_head_of, encoder_files
from inkgrep.training.tasks.embeddings import EmbeddingTask
from inkgrep.training.tasks.features import LINES_A_HAND, FrozenFeatures, HandSample
from inkgrep.training.tasks.recognition import RecognitionTask

Say: TypeAlias = Callable[[str], None]

REPORT_SECONDS = 30
# A few pages are learnt faster in many small steps.
ROWS = 32 if ON_GPU else 5
# However few the lines, a pass over them counts as this many steps.
SHORTEST_PASS = 25
# The share of a run's time after which the trunk is done, and the share that the embedding head then gets.
LETTERS_SHARE, EMBEDDINGS_SHARE = 0.87, 0.05
# The samples of hands that the embedding head learns from.
HANDS_A_MINUTE, MOST_HANDS = 2.4, 48


@dataclass(frozen=True)
class FineTuner:
    start: Model
    work: WorkDirectory
    say: Say

    def letters(
        self, trunk: EncoderNet, sampler: Sampler, rate: float, minutes: float, stage: str, passes: int
    ) -> None:
        """Train the trunk and the letters head, for at most some `passes` over the lines: more would overfit."""
        width = sum(natural_width(strip.width) for strip in sampler.strips)
        steps = passes * max(width / ROW_WIDTH / ROWS, SHORTEST_PASS)
        self.optimise(trunk, RecognitionTask(sampler, rate, ROWS), minutes, stage, steps)

    def optimise(self, network: nn.Module, task: Task, minutes: float, stage: str, steps: float = np.inf) -> None:
        """Train `network` with reports for the user, and leave it with its averaged weights."""
        if (checkpoint := self.work.folder / f"{stage}.checkpoint").exists():
            self.say(f"Learning {stage}: going on from where an earlier run stopped.")

        def report(progress: Report) -> None:
            figures = "".join(f", {name} {value:.1%}" for name, value in progress.figures.items())
            self.say(f"Learning {stage}: {progress.done:4.0%} done, loss {progress.loss:.2f}{figures}")

        optimise(network, task, checkpoint, minutes, report, REPORT_SECONDS, steps)
        network.eval().load_state_dict(averaged_weights(checkpoint))

    def finish(self, trunk: EncoderNet, sampler: Sampler, config: Mapping[str, Any]) -> dict[str, bytes]:
        """The files of the new model. The embedding head sits on the trunk, so it has to learn again."""
        rng, minutes = np.random.default_rng(0), self.work.minutes * EMBEDDINGS_SHARE
        count = int(np.clip(self.work.minutes * HANDS_A_MINUTE, 1, MOST_HANDS))
        hands = FrozenFeatures.gather(trunk, sampler, rng, _hand_samples(sampler, count))
        self.optimise(head := embedding_head_of(self.start), EmbeddingTask(hands), minutes, "shapes")
        config = {**self.start.config, **config, "symbols": sampler.alphabet, "trained_symbols": sampler.symbols}
        config["widths"] = config["widths"] | hands.widths(sampler.script, config["right_to_left"])
        rows = [sampler.row(rng, sampler.script)[0] for _ in range(2 * count)]
        return inherited_files(self.start, config) | encoder_files(trunk, head, sampler.alphabet, rows)


def inherited_files(start: Model, config: Mapping[str, Any]) -> dict[str, bytes]:
    """What a new model takes from `start`: the line detector, and its config with some keys changed."""
    return {CONFIG: config_file({**start.config, **config, "format": FORMAT}), DETECTOR: start.read(DETECTOR)}


def _hand_samples(sampler: Sampler, count: int) -> Sequence[HandSample]:
    """Runs of neighbouring lines, which are mostly in one hand."""
    strips = sampler.strips
    starts = np.linspace(0, max(len(strips) - LINES_A_HAND, 0), count).astype(int)
    return [HandSample(sampler.script, Mixture((strips[start : start + LINES_A_HAND], 1))) for start in starts]
