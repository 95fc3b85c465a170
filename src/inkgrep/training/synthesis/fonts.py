"""The fonts that synthetic text is drawn in."""

import functools
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

FAMILIES: dict[str, list[str]] = {
    style: names.split()
    for style, names in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


@dataclass(frozen=True)
class Font:
    name: str
    files: dict[str, Path]
    """The file that draws each character: web fonts keep their rarer letters in a second one."""

    @classmethod
    def open(cls, *paths: Path) -> "Font":
        files: dict[str, Path] = {}
        for path in reversed(paths):
            with TTFont(path, lazy=True) as font:
                files |= dict.fromkeys(map(chr, font.getBestCmap()), path)
        return cls(paths[0].stem, files)

    def draws(self, word: str) -> bool:
        return set(word) <= self.files.keys()

    def runs(self, word: str, pixels: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
        """The stretches of `word` that one file draws, each with its face."""
        return [("".join(run), _face(path, pixels)) for path, run in groupby(word, self.files.__getitem__)]


@functools.cache
def _face(path: Path, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, pixels)


def script_of_style(style: str) -> str:
    return "latin" if style in ("written", "printed") else style


def fetch_fonts(folder: Path) -> dict[str, list[Font]]:
    """The fonts of each style. Packages that `folder` lacks are first downloaded."""
    fonts: dict[str, list[Font]] = {style: [] for style in FAMILIES}
    for style, names in FAMILIES.items():
        for name in names:
            if not (folder / name).is_dir():
                _download(name, folder / name)
            files = "*.[ot]tf" if name.startswith("fonts-") else f"{name}-{script_of_style(style)}-400-*.woff"
            for path in sorted((folder / name).rglob(files)):
                fonts[style].append(Font.open(path, *path.parent.glob(path.name.replace("-400-", "-ext-400-"))))
    return fonts


def _download(name: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = functools.partial(subprocess.run, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        if name.startswith("fonts-"):
            run(["apt-get", "download", name])
            run(["dpkg", "--extract", *Path(scratch).glob("*.deb"), "package"])
        else:
            run(["npm", "pack", "--silent", f"@fontsource/{name}"])
            run(["tar", "-xzf", *Path(scratch).glob("*.tgz")])
        shutil.move(Path(scratch, "package"), folder)
