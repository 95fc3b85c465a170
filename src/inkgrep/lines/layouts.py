"""The ways to get a page's lines. Each can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from inkgrep.lines.finder import Finder
    from inkgrep.lines.line import Line
    from inkgrep.lines.pyramid import Pyramid


class Layout(Protocol):
    def stamp(self, scan: Path) -> str:
        """A page that was read under another stamp is read again."""

    def lines(self, page: "Pyramid", scan: Path, number: int, finder: "Finder") -> list["Line"]:
        """The lines of page `number` of `scan`, in reading order."""


@dataclass(frozen=True)
class Learned:
    """The model's own line finder."""

    def stamp(self, scan: Path) -> str:
        return "learned"

    def lines(self, page: "Pyramid", scan: Path, number: int, finder: "Finder") -> list["Line"]:
        return finder.find(page)


@dataclass(frozen=True)
class OneWord:
    """Each picture is a word that someone has already cut out."""

    def stamp(self, scan: Path) -> str:
        return "word"

    def lines(self, page: "Pyramid", scan: Path, number: int, finder: "Finder") -> list["Line"]:
        return [finder.find_one(page)]
