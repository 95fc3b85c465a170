"""A PDF of the scans, with their best readings as invisible text."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pikepdf
from pikepdf import Dictionary, Name
from PIL import Image, ImageChops

from inkgrep.language.text import leftward
from inkgrep.recognition.transcript import Word

# Scans' own resolution tags are often wrong, so each page's longer side is that of A4.
LONGER_SIDE = 842
# Of the JPEGs: hairlines show no artefacts.
QUALITY = 88
# PDF allows no page side under this many points, no more codes in a simple font, and no more in a block of a CMap.
SHORTEST_SIDE, MOST_CODES, CMAP_BLOCK = 3, 255, 100
# Every glyph is empty. Its width, and its reach above and below the baseline, in units of which an em has EM.
EM, WIDTH, ASCENT, DESCENT = 1000, 500, 750, 250


def searchable_pdf(pages: Iterable[tuple[Image.Image, Sequence[Sequence[Word]]]], right_to_left: bool) -> bytes:
    """`pages` gives each page's picture, and the words of each of its lines."""
    with pikepdf.new() as pdf:
        for picture, lines in pages:
            if right_to_left:  # A PDF holds its glyphs as they are seen, and viewers restore the order of reading.
                lines = [[replace(word, text=leftward(word.text)[::-1]) for word in line[::-1]] for line in lines]
            scale = LONGER_SIDE / max(picture.size)
            page = pdf.add_blank_page(
                page_size=(max(picture.width * scale, SHORTEST_SIDE), max(picture.height * scale, SHORTEST_SIDE))
            )
            characters = sorted({" ", *"".join(word.text for line in lines for word in line)})[:MOST_CODES]
            page.Resources = Dictionary(
                XObject=Dictionary(Scan=_image(pdf, picture)), Font=Dictionary(Unseen=_font(pdf, characters))
            )
            drawing = f"{scale:f} 0 0 {scale:f} 0 0 cm q {picture.width} 0 0 {picture.height} 0 0 cm /Scan Do Q"
            words = "\n".join(_placed(word, characters, picture.height) for line in lines for word in line)
            page.Contents = pdf.make_stream(f"{drawing}\nBT 3 Tr /Unseen 1 Tf\n{words}\nET".encode())
        pdf.docinfo[Name.Creator] = "inkgrep"
        pdf.save(file := io.BytesIO())
        return file.getvalue()


def _image(pdf: pikepdf.Pdf, picture: Image.Image) -> pikepdf.Object:
    red, *others = picture.split()
    is_grey = not any(ImageChops.difference(red, other).getbbox() for other in others)
    (red if is_grey else picture).save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    space = Name.DeviceGray if is_grey else Name.DeviceRGB
    size = {"Width": picture.width, "Height": picture.height, "BitsPerComponent": 8}
    return pdf.make_stream(
        file.getvalue(), Type=Name.XObject, Subtype=Name.Image, ColorSpace=space, Filter=Name.DCTDecode, **size
    )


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
    names = [f"/uni{ord(character):04X}" for character in characters]
    font = Dictionary(Type=Name.Font, Subtype=Name.Type3, FontBBox=box, FontMatrix=[1 / EM, 0, 0, 1 / EM, 0, 0])
    font.CharProcs, font.Encoding = (
        Dictionary(dict.fromkeys(names, glyph)),
        Dictionary(Differences=[1, *map(Name, names)]),
    )
    font.FirstChar, font.LastChar, font.Widths = 1, len(names), [WIDTH] * len(names)
    font.ToUnicode = pdf.make_stream(meanings.encode())
    return pdf.make_indirect(font)


def _placed(word: Word, characters: list[str], page_height: int) -> str:
    """The word stretched over its ink, and the space after it. PDF counts y upwards."""
    codes = bytes(characters.index(c) + 1 for c in f"{word.text} " if c in characters)
    (x, y), (end_x, end_y), (top_x, top_y) = ((x, page_height - y) for x, y in word.frame)
    ems = len(word.text) * WIDTH / EM
    matrix = ((end_x - x) / ems, (end_y - y) / ems, (top_x - x) * EM / ASCENT, (top_y - y) * EM / ASCENT, x, y)
    return f"{' '.join(f'{value:.2f}' for value in matrix)} Tm <{codes.hex()}> Tj"
