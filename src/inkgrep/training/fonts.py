"""The fonts that synthetic text is drawn in."""

import functools
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

FAMILIES: dict[str, list[str]] = {
    style: names.split()
    for style, names in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


@dataclass(frozen=True)
class Font:
    """One font file and the characters that it can draw."""

    path: Path
    characters: frozenset[str]

    @classmethod
    def open(cls, path: Path) -> "Font":
        with TTFont(path, lazy=True) as font:
            return cls(path, frozenset(map(chr, font.getBestCmap())))

    def at(self, pixels: int) -> ImageFont.FreeTypeFont:
        return _face(self.path, pixels)


@functools.cache
def _face(path: Path, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, pixels)


def fetch_fonts(folder: Path) -> dict[str, list[Font]]:
    """The fonts of each style. Packages that `folder` lacks are first downloaded."""
    fonts: dict[str, list[Font]] = {style: [] for style in FAMILIES}
    for style, names in FAMILIES.items():
        script = "latin" if style in ("written", "printed") else style
        for name in names:
            if not (folder / name).is_dir():
                _download(name, folder / name)
            files = "*.[ot]tf" if name.startswith("fonts-") else f"{name}-{script}-400-*.woff"
            fonts[style] += map(Font.open, sorted((folder / name).rglob(files)))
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
