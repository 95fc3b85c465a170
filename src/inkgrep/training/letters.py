"""What the encoder's trunk and letters head learn: CTC on real and synthetic lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.random import Generator
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.arrays import Ink
from inkgrep.lines.line import FRAME_WIDTH
from inkgrep.lines.strips import HEIGHT
from inkgrep.text import fold
from inkgrep.training.augment import distorted, natural_width, plain
from inkgrep.training.corpus import HELD_OUT
from inkgrep.training.loop import DEVICE, run
from inkgrep.training.noise import spread
from inkgrep.training.shards import Note, Shard

# Lines are packed end to end into rows of one size, so that no arithmetic goes to padding.
ROWS, ROW_WIDTH = 10, 1280
# The share of rows in other scripts, and the share of synthetic lines in a Latin row.
OTHER_SCRIPTS, SYNTHETIC = 0.11, 0.3
# A set's share grows with its size to this power, so that small sets of rare hands count for more.
BALANCE = 0.75
# A rarer symbol is left out of the alphabet, and of the text of its lines.
RAREST = 60


class Pool:
    """Strips to draw from at random."""

    def __init__(self, strips: Sequence[tuple[Shard, Note]]) -> None:
        self._strips = strips
        sizes = Counter(note["set"] for _, note in strips)
        self._shares = np.cumsum([sizes[note["set"]] ** (BALANCE - 1) for _, note in strips])

    def draw(self, rng: Generator) -> tuple[Shard, Note]:
        return self._strips[int(np.searchsorted(self._shares, rng.random() * self._shares[-1]))]


class Curriculum:
    """The strips of a workshop, sorted by use, and the symbols that they hold."""

    def __init__(self, real: Sequence[Shard], synthetic: Sequence[Shard]) -> None:
        lines = [(shard, note) for shard in real for note in shard.notes]
        self.held_out = [line for line in lines if line[1]["set"] in HELD_OUT]
        self.real = [line for line in lines if line[1]["set"] not in HELD_OUT]
        self.synthetic: dict[str, list[tuple[Shard, Note]]] = defaultdict(list)
        for shard in synthetic:
            for note in shard.notes:
                self.synthetic[note["script"]].append((shard, note))
        self.scripts: dict[str, set[str]] = {}
        for script, strips in self.synthetic.items():
            counts = Counter("".join(n["symbols"] for _, n in strips + self.real * (script == "latin")))
            self.scripts[script] = {s for s, n in counts.items() if n >= RAREST and not "\ue000" <= s <= "\uf8ff"}
        # The blank comes first and Latin next, so that the shipped head is the first rows of this one.
        latin = self.scripts["latin"]
        self.latin = ["", *sorted(latin)]
        self.symbols = [*self.latin, *sorted(set().union(*self.scripts.values()) - latin)]
        self.numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        # A row competes only among its own script's symbols, or Cyrillic "о" would take from Latin "o".
        self.barred = {
            script: torch.tensor([-30.0 * (s not in own and s != "") for s in self.symbols], device=DEVICE)
            for script, own in self.scripts.items()
        }
        self._real = Pool(self.real)
        self._synthetic = {script: Pool(strips) for script, strips in self.synthetic.items()}

    def choose_scripts(self, rng: Generator, count: int, others: float = OTHER_SCRIPTS) -> list[str]:
        """Scripts for `count` rows, of which the share `others` is not Latin."""
        sizes = {script: len(strips) for script, strips in self.synthetic.items() if script != "latin"}
        shares = [1 - others * bool(sizes), *(others * size / sum(sizes.values()) for size in sizes.values())]
        return [str(script) for script in rng.choice(["latin", *sizes], count, p=shares)]

    def row(self, rng: Generator, script: str, pool: Pool | None = None) -> tuple[Ink, str]:
        """Distorted lines packed into a row, and their symbols. They come from `pool`, or from any in `script`."""
        row, texts, used, misfits = np.zeros((HEIGHT, ROW_WIDTH), np.float32), [], 0, 0
        while misfits < 8:
            real = script == "latin" and rng.random() > SYNTHETIC
            shard, note = (pool or (self._real if real else self._synthetic[script])).draw(rng)
            width = natural_width(note["shape"][1], spread(rng, 1.35))
            if used + width > ROW_WIDTH or width < 1.5 * FRAME_WIDTH * len(note["symbols"]):
                misfits += 1
                continue
            row[:, used : used + width] = distorted(rng, shard.image(note), width)
            texts.append("".join(s for s in note["symbols"] if s in self.scripts[script]))
            used += width + FRAME_WIDTH * int(rng.choice([0, 0, 1, 3, 10]))
        return np.roll(row, rng.integers(max(1, ROW_WIDTH - used)), axis=1), " ".join(" ".join(texts).split())


class LettersLesson:
    rate = 3e-3

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        scripts = self._curriculum.choose_scripts(rng, ROWS)
        rows, texts = zip(*(self._curriculum.row(rng, script) for script in scripts), strict=True)
        logits = run(network, np.stack(rows))[:, :, 0].permute(2, 0, 1)
        logits = logits + torch.stack([self._curriculum.barred[script] for script in scripts])
        targets = torch.tensor([self._curriculum.numbers[symbol] for symbol in "".join(texts)], device=DEVICE)
        frames, lengths = torch.full([ROWS], len(logits)), torch.tensor([len(text) for text in texts])
        return functional.ctc_loss(logits.log_softmax(-1), targets, frames, lengths, 0, "sum", True) / len(targets)

    def examine(self, network: nn.Module) -> dict[str, float]:
        """The share of letters read wrong in each held-out set, case and accents aside."""
        wrong: Counter[str] = Counter()
        letters: Counter[str] = Counter()
        for shard, note in self._curriculum.held_out[::2]:
            strip = plain(shard.image(note))
            # A few widths only: the CPU library keeps a compiled kernel for each.
            strip = np.pad(strip, ((0, 0), (0, -strip.shape[1] % 256)))
            best = (run(network, strip[None])[0, :, 0].T + self._curriculum.barred["latin"]).argmax(-1).tolist()
            read = fold("".join(self._curriculum.symbols[number] for number, _ in groupby(best))).strip()
            for group in (note["set"], "all"):
                wrong[group] += Levenshtein.distance(read, fold(note["symbols"]))
                letters[group] += len(fold(note["symbols"]))
        return {f"{group} letter errors": wrong[group] / letters[group] for group in sorted(letters)}
