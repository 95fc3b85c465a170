"""The folder in which the shipped model is made: fonts, image packs and checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor

from inkgrep.errors import ModelError
from inkgrep.model import Model
from inkgrep.numeric.arrays import Grey
from inkgrep.training.data.corpus import held_out_pages, labelled_pages, transcribed_strips
from inkgrep.training.data.packs import ImagePack, Record
from inkgrep.training.data.sampler import Strip, strips_of
from inkgrep.training.loop import averaged_weights
from inkgrep.training.synthesis.collage import aligned_strips, collages
from inkgrep.training.synthesis.drawing import clerical_strips, synthetic_pages, synthetic_strips
from inkgrep.training.synthesis.fonts import fetch_fonts

SYNTHETIC_STRIPS, SYNTHETIC_PAGES = 50_000, 300
CLERICAL_STRIPS, COLLAGES = {"numerals": 22_000, "capitals": 7_000}, 70_000
# The networks' names in `inkgrep model teach`, which are also those of their checkpoints.
LINE_DETECTOR, TEACHER, RECOGNISER, EMBEDDING_HEAD = "finder", "tutor", "encoder", "appearance"


@dataclass(frozen=True)
class ReleaseDirectory:
    folder: Path

    def prepare(self, data: Path) -> None:
        """Make whichever image packs are missing, from the sets below `data` and from fonts."""
        self._make("real-pages", labelled_pages(data))
        self._make("real-strips", transcribed_strips(self.packs("real-pages")[0]))
        fonts = fetch_fonts(self.folder / "fonts")
        self._make("synthetic-pages-0", synthetic_pages(_rng(SYNTHETIC_PAGES), fonts, SYNTHETIC_PAGES))
        self._make("synthetic-strips-0", synthetic_strips(_rng(SYNTHETIC_STRIPS), fonts, SYNTHETIC_STRIPS))
        for kind, count in CLERICAL_STRIPS.items():
            self._make(f"synthetic-strips-{kind}", clerical_strips(_rng(count), fonts, count, kind))
        self._make("collaged-strips", self._collages())

    def _make(self, name: str, images: Iterator[tuple[Grey, Record]]) -> None:
        """`images` is lazy, so a pack that is there already costs nothing."""
        if not ImagePack.exists(self.folder / name):
            ImagePack.write(self.folder / name, images)

    def _collages(self) -> Iterator[tuple[Grey, Record]]:
        (real,), records = self.packs("real-strips"), [strip.record for strip in self.real_strips()[0]]
        yield from collages(np.random.default_rng(0), real, list(aligned_strips(real, records, Model())), COLLAGES)

    def packs(self, name: str) -> list[ImagePack]:
        """The image packs whose names start with `name`, such as "real-pages" or "synthetic-strips"."""
        found = [ImagePack(path) for path in sorted(self.folder.glob(f"{name}*.json"))]
        if not found:
            raise ModelError(f"{self.folder} holds no {name}: run `inkgrep model prepare` first")
        return found

    def real_strips(self) -> tuple[list[Strip], list[Strip]]:
        """Those to learn from, and those that are held out."""
        strips, held_out = strips_of(*self.packs("real-strips")), held_out_pages(self.packs("real-pages")[0])
        return [s for s in strips if s.record["page"] not in held_out], [
            s for s in strips if s.record["page"] in held_out
        ]

    @property
    def start(self) -> Path:
        """The weights that the encoder was fine-tuned from, if it was."""
        return self.folder / "start.model"

    def checkpoint(self, network: str) -> Path:
        return self.folder / f"{network}.checkpoint"

    def weights(self, network: str) -> dict[str, Tensor]:
        if not self.checkpoint(network).exists():
            raise ModelError(f"{self.folder} holds no such checkpoint: run `inkgrep model teach {network}` first")
        return averaged_weights(self.checkpoint(network))


def _rng(count: int) -> np.random.Generator:
    """Seeded by a pack's size, so that no two packs start alike."""
    return np.random.default_rng([0, count])
