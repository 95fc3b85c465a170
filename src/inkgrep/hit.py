"""A hit: one place in the scans that fits a query."""

import io
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from inkgrep.numeric.boxes import Box
from inkgrep.recognition.row import Row
from inkgrep.sources.access import Source
from inkgrep.store.metadata import citation
from inkgrep.store.pages import PageRecord

if TYPE_CHECKING:
    from PIL.Image import Image

BAR = " | "
_RECORD = "query page page_number page_size box match_box continued text context score row form metadata"


@dataclass(frozen=True)
class Hit:
    """Boxes are (x, y, width, height), in pixels of the page as an image viewer shows it.

    A hit from a search decodes its line, and finds its table, when a field first needs that. It does so from the index
    as it was searched.
    """

    query: str
    page: Source
    """The scan's path, or for IIIF the canvas's id."""
    page_number: int
    """Within the scan, from 1."""
    page_size: tuple[int, int]
    box: Box
    """Of the whole word or words; of their first part, if they run over a line's end."""
    match_box: Box
    """Of the matched letters."""
    continued: tuple[Box, ...]
    """The rest of a match that runs on: a box for each further line."""
    text: str
    """The transcript of the word, which need not be the query."""
    context: str
    """The transcript of its line."""
    score: float
    """The probability that the hit is right."""
    text_span: tuple[int, int] = field(repr=False)
    """Where the word stands in `context`."""
    context_boxes: tuple[Box, ...] = field(repr=False)
    """For each line that it lies on, its part with the neighbouring words."""
    turns: int = field(repr=False)
    """Quarter turns to the left that make the writing upright."""
    record: PageRecord = field(repr=False, compare=False)
    """The catalogue's entry for the page."""
    # A plain default would be a class attribute, which hides `__getattr__`.
    letter_width: float = field(default_factory=float, repr=False)
    """Of the page's small writing, in pixels."""
    table_row: Row | None = field(default_factory=lambda: None, repr=False)
    """None outside tables."""
    column: int = field(default_factory=int, repr=False)
    """The number of its cell in that row, from 0."""
    partners: tuple[Box, ...] = field(default_factory=tuple, repr=False)
    """In a hit of `a NEAR b`, the box of `b`, and of any further term."""
    form: str = ""
    """The other form of a name that matched, such as "Jn" for `jean~`. Empty for the query's own."""
    metadata: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Its page's catalogue data."""

    @classmethod
    def deferred(cls, describe: Callable[[str], Mapping[str, object]], **known: object) -> "Hit":
        """With only some fields. When another is first used, `describe` gets its name, and returns it among others."""
        hit = object.__new__(cls)
        vars(hit).update(known, _describe=describe)
        return hit

    if not TYPE_CHECKING:  # Or type checkers would accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"'Hit' object has no attribute {name!r}", name=name, obj=self)
            vars(self).update(self._describe(name))
            return vars(self)[name]

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle holds all the fields, and nothing of the index."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def citation(self) -> str:
        """Its page's title, date, shelfmark, label and link, as far as they are known."""
        return citation(self.metadata, self.record)

    @property
    def cells(self) -> tuple[str, ...]:
        """The transcript of each cell of its table row. Empty outside tables."""
        return tuple(cell.text for cell in self.table_row.cells) if self.table_row else ()

    @property
    def row_boxes(self) -> tuple[Box, ...]:
        """What a picture of its whole table row shows. Empty outside tables."""
        return (self.table_row.box,) if self.table_row else ()

    @property
    def row(self) -> str:
        """The transcript of its whole table row, with tabs between the cells, or else of its line."""
        return self.table_row.text if self.table_row else self.context

    @property
    def page_key(self) -> str:
        """A lasting name for the page, which `like:` takes in place of a path."""
        return self.record.key

    def as_record(self) -> dict[str, Any]:
        """The fields of a JSONL line."""
        return {name: getattr(self, name) for name in _RECORD.split()} | {"page": str(self.page)}

    def context_parts(self) -> tuple[str, str, str]:
        """What stands before the word in its line, the word, and what stands after it."""
        start, end = self.text_span
        return self.context[:start], self.context[start:end], self.context[end:]

    def row_parts(self) -> tuple[str, str, str]:
        """The same for its table row as people are shown it: with bars between the cells that are not empty."""
        if not (cells := self.cells):
            return self.context_parts()
        before, word, after = cells[self.column].partition(self.text) if self.text else (cells[self.column], "", "")
        earlier, later = filter(None, cells[: self.column]), filter(None, cells[self.column + 1 :])
        return BAR.join([*earlier, before]), word, BAR.join([after, *later])

    def crop(self, context: bool = False, quick: bool = False) -> "Image":
        """The word, cut from the scan and upright. With `context`, it is highlighted among its neighbours, or in
        its whole table row.

        The parts of a hit that runs over the end of a line stand below one another. A `quick` crop comes from
        the page's cached preview, which may be smaller than the scan.
        """
        from inkgrep.scans.crops import ScanPage

        page = ScanPage(self.record.file, self.page_number, self.page_size, self.letter_width)
        if not context:
            return page.cut((self.box, *self.continued), (), self.turns, quick)
        marks = (self.match_box, *self.continued, *self.partners)
        picture = page.cut(self.row_boxes or self.context_boxes, marks, self.turns, quick)
        return _levelled(picture, self.table_row, self.turns) if self.table_row else picture

    def _repr_png_(self) -> bytes:
        self.crop(context=True).save(file := io.BytesIO(), "PNG")
        return file.getvalue()


def _levelled(picture: "Image", row: Row, turns: int) -> "Image":
    """The picture of a skewed row, turned level and cut to its height, so that no other row's cells show."""
    from PIL.Image import Resampling, Transform

    height = round(row.height * picture.height / row.box[2 if turns % 2 else 3])
    if height >= picture.height:
        return picture
    # A turn about the middle, of which only the wanted rows of pixels are worked out.
    cos, sin = math.cos(math.radians(row.skew)), math.sin(math.radians(row.skew))
    x, y = picture.width / 2, height / 2
    matrix = cos, -sin, x - cos * x + sin * y, sin, cos, picture.height / 2 - sin * x - cos * y
    return picture.transform((picture.width, height), Transform.AFFINE, matrix, Resampling.BILINEAR, fillcolor="white")
