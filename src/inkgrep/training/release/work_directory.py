"""The folder in which the shipped model is made: fonts, image packs and checkpoints."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkgrep.errors import ModelError
from inkgrep.model import Model
from inkgrep.training.data.corpus import held_out_pages, labelled_pages, transcribed_strips
from inkgrep.training.data.packs import ImagePack
from inkgrep.training.data.sampler import Strip, strips_of
from inkgrep.training.synthesis.collage import aligned_strips, collages
from inkgrep.training.synthesis.drawing import clerical_strips, synthetic_pages, synthetic_strips
from inkgrep.training.synthesis.fonts import Font, fetch_fonts

# Synthesis is split into parts, which are each kept once they are whole.
PARTS, STRIPS_A_PART, PAGES_A_PART = 1, 50_000, 300
CLERICAL_STRIPS, COLLAGES = {"numerals": 22_000, "capitals": 7_000}, 70_000


@dataclass(frozen=True)
class ReleaseDirectory:
    folder: Path

    def prepare(self, data: Path) -> None:
        """Make whichever image packs are missing, from the sets below `data` and from fonts."""
        if not ImagePack.exists(self.folder / "real-pages"):
            ImagePack.write(self.folder / "real-pages", labelled_pages(data))
        if not ImagePack.exists(self.folder / "real-strips"):
            ImagePack.write(self.folder / "real-strips", transcribed_strips(ImagePack(self.folder / "real-pages")))
        fonts = fetch_fonts(self.folder / "fonts")
        for part in range(PARTS):
            self._synthesise(part, fonts)
        for kind, count in CLERICAL_STRIPS.items():
            if not ImagePack.exists(stem := self.folder / f"synthetic-strips-{kind}"):
                ImagePack.write(stem, clerical_strips(np.random.default_rng([0, count]), fonts, count, kind))
        if not ImagePack.exists(stem := self.folder / "collaged-strips"):
            real = ImagePack(self.folder / "real-strips")
            aligned = list(aligned_strips(real, [record for _, record in self.real_strips()[0]], Model()))
            ImagePack.write(stem, collages(np.random.default_rng(0), real, aligned, COLLAGES))

    def _synthesise(self, part: int, fonts: dict[str, list[Font]]) -> None:
        for kind, make, count in (
            ("pages", synthetic_pages, PAGES_A_PART),
            ("strips", synthetic_strips, STRIPS_A_PART),
        ):
            if not ImagePack.exists(stem := self.folder / f"synthetic-{kind}-{part}"):
                ImagePack.write(stem, make(np.random.default_rng([part, count]), fonts, count))

    def packs(self, name: str) -> list[ImagePack]:
        """The image packs whose names start with `name`, such as "real-pages" or "synthetic-strips"."""
        found = [ImagePack(path) for path in sorted(self.folder.glob(f"{name}*.json"))]
        if not found:
            raise ModelError(f"{self.folder} holds no {name}: run `inkgrep model prepare` first")
        return found

    def real_strips(self) -> tuple[list[Strip], list[Strip]]:
        """Those to learn from, and those that are held out."""
        strips, held_out = strips_of(*self.packs("real-strips")), held_out_pages(self.packs("real-pages")[0])
        return [s for s in strips if s[1]["page"] not in held_out], [s for s in strips if s[1]["page"] in held_out]

    @property
    def start(self) -> Path:
        """The weights that the encoder was fine-tuned from, if it was."""
        return self.folder / "start.model"

    def checkpoint(self, network: str) -> Path:
        return self.folder / f"{network}.checkpoint"
