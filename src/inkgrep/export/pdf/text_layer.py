"""Invisible text for the pages of a PDF, each word stretched over its ink."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, pairwise
from typing import TypeAlias

import pikepdf
from pikepdf import Dictionary, Name

from inkgrep.language.text import leftward, runs_leftward
from inkgrep.recognition.transcript import Word

Lines: TypeAlias = Sequence[Sequence[Word]]

# PDF allows no more codes in a simple font, and no more in a block of a CMap.
MOST_CODES, CMAP_BLOCK = 255, 100
# Every glyph is empty. Its width, and its reach above and below the baseline, in units of which an em has EM.
EM, WIDTH, ASCENT, DESCENT = 1000, 500, 750, 250
# In heights of a word. Poppler joins words that are closer, even with a space between them.
LEAST_GAP = 0.25


class TextLayer:
    """One set of fonts serves all the pages of a document."""

    def __init__(self, pdf: pikepdf.Pdf, pages: Iterable[Lines], right_to_left: bool) -> None:
        self._pdf, self._right_to_left = pdf, right_to_left
        characters = sorted({" ", *(c for lines in pages for line in lines for word in line for c in word.text)})
        self._ranks = {character: rank for rank, character in enumerate(characters)}
        self._fonts = [_font(pdf, characters[k : k + MOST_CODES]) for k in range(0, len(characters), MOST_CODES)]

    def add(self, page: pikepdf.Page, lines: Lines, to_page: pikepdf.Matrix) -> None:
        """`to_page` maps the words' pixels to the page's default user space.

        The text is drawn first, so that no graphics state which the page leaves unrestored can move or clip it.
        """
        if not any(lines):
            return
        names = [_font_name(page, font) for font in self._fonts]
        # A PDF holds its glyphs as they are seen, and viewers restore the order of reading.
        words = (word for line in lines for word in _set_apart(line[::-1] if self._right_to_left else line))
        shown = "\n".join(f"{_text_matrix(word)} Tm {self._shown(word.text, names)}" for word in words)
        matrix = " ".join(f"{value:.8f}" for value in to_page.shorthand)
        page.contents_add(self._pdf.make_stream(f"q {matrix} cm BT 3 Tr\n{shown}\nET Q\n".encode()), prepend=True)

    def _shown(self, text: str, font_names: Sequence[str]) -> str:
        """The operators that show a word and the space after it."""
        if self._right_to_left or any(map(runs_leftward, text)):
            text = leftward(text)[::-1]
        runs = groupby((self._ranks[character] for character in f"{text} "), lambda rank: rank // MOST_CODES)
        return " ".join(
            f"{font_names[font]} 1 Tf <{bytes(rank % MOST_CODES + 1 for rank in ranks).hex()}> Tj"
            for font, ranks in runs
        )


def _font_name(page: pikepdf.Page, font: pikepdf.Object) -> str:
    """Adds `font` to the page's resources, which other pages may share, under a name that no other font has."""
    fonts = page.obj.get(Name.Resources, Dictionary()).get(Name.Font, Dictionary())
    names = (Name(f"/Unseen{k}") for k in count())
    name = next(name for name in names if name not in fonts or fonts[name].objgen == font.objgen)
    return str(page.add_resource(font, Name.Font, name))


def _set_apart(words: Sequence[Word]) -> Iterator[Word]:
    """Each word ends short of the next, but keeps at least half its width."""
    for word, following in pairwise(words):
        left, right, top = (complex(*point) for point in word.anchors)
        if along := right - left:
            # In widths of this word, and in its direction.
            start = ((complex(*following.anchors[0]) - left) / along).real
            if start > 0:
                right = left + along * min(max(start - LEAST_GAP * abs((top - left) / along), 1 / 2), 1)
        yield replace(word, anchors=tuple((point.real, point.imag) for point in (left, right, top)))
    yield from words[-1:]


def _text_matrix(word: Word) -> str:
    """To a pixel, since these digits are most of what the file gains."""
    (x, y), (end_x, end_y), (top_x, top_y) = word.anchors
    ems, height = len(word.text) * WIDTH / EM, ASCENT / EM
    along = f"{(end_x - x) / ems:.1f} {(end_y - y) / ems:.1f}"
    return f"{along} {round((top_x - x) / height)} {round((top_y - y) / height)} {round(x)} {round(y)}"


def _font(pdf: pikepdf.Pdf, characters: Sequence[str]) -> pikepdf.Object:
    """A font that draws nothing and says what each code means, so that no script needs a font file."""
    pairs = [f"<{code:02x}> <{c.encode('utf-16-be', 'replace').hex()}>" for code, c in enumerate(characters, 1)]
    blocks = "".join(
        f"{len(part)} beginbfchar\n{' '.join(part)}\nendbfchar\n"
        for k in range(0, len(pairs), CMAP_BLOCK)
        if (part := pairs[k : k + CMAP_BLOCK])
    )
    meanings = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Unseen def /CMapType 2 def\n"
        f"1 begincodespacerange <00> <ff> endcodespacerange\n{blocks}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    box = [0, -DESCENT, WIDTH, ASCENT]
    glyph = pdf.make_stream(f"{WIDTH} 0 {' '.join(map(str, box))} d1".encode())
    names = [f"/u{ord(character):04X}" for character in characters]
    font = Dictionary(Type=Name.Font, Subtype=Name.Type3, FontBBox=box, FontMatrix=[1 / EM, 0, 0, 1 / EM, 0, 0])
    font.CharProcs, font.Encoding = (
        Dictionary(dict.fromkeys(names, glyph)),
        Dictionary(Differences=[1, *map(Name, names)]),
    )
    font.FirstChar, font.LastChar, font.Widths = 1, len(names), [WIDTH] * len(names)
    font.ToUnicode = pdf.make_stream(meanings.encode())
    return pdf.make_indirect(font)
