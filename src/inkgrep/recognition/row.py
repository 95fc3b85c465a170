"""A row of a table, as it was read."""

from dataclasses import dataclass, field

from inkgrep.numeric.boxes import Box


@dataclass(frozen=True)
class Cell:
    text: str
    """Its lines as one, in which broken words are whole."""
    box: Box | None
    """None if it is empty."""
    words: tuple[tuple[int, int], ...] = field(repr=False)
    """For each of its words, the number of its line in `Page.lines`, and its own among that line's words."""


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    """One for each column of its table, in the order of reading."""
    box: Box
    table: int
    """The number of its table on the page, from 0."""
    skew: float = field(repr=False)
    """In degrees to the left, the turn that levels it once the page is upright."""
    height: float = field(repr=False)
    """In pixels, once it is level."""

    @property
    def text(self) -> str:
        """With tabs between the cells."""
        return "\t".join(cell.text for cell in self.cells)
