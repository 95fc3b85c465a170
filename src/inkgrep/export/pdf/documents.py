"""Searchable PDFs: a PDF scan as it is, or other scans as pictures, with their best readings as invisible text."""

import io
from collections.abc import Iterable, Mapping
from contextlib import closing

import pikepdf
import pypdfium2
from pikepdf import Dictionary, Matrix, Name
from PIL import Image, ImageChops

from inkgrep.errors import ScanError
from inkgrep.export.pdf.existing_text import missing_words
from inkgrep.export.pdf.text_layer import Lines, TextLayer
from inkgrep.scans.scan import Size
from inkgrep.sources.access import Source, open_source

# Scans' own resolution tags are often wrong, so each page's longer side is that of A4.
LONGER_SIDE = 842
# Of the JPEGs: hairlines show no artefacts.
QUALITY = 88
# PDF allows no page side under this many points.
SHORTEST_SIDE = 3


def overlaid_pdf(path: Source, sizes: Mapping[int, Size], words: Mapping[int, Lines], right_to_left: bool) -> bytes:
    """The PDF with text added and nothing taken away. `sizes` has the pixels at which each page was read."""
    with (
        open_source(path) as file,
        open_source(path) as again,
        pikepdf.open(file) as pdf,
        closing(pypdfium2.PdfDocument(again)) as rendered,
    ):
        if len(pdf.pages) != len(rendered):
            raise ScanError("the PDF's list of pages is damaged: save a copy from a viewer, and index that")
        layer = TextLayer(pdf, words.values(), right_to_left)
        for number, lines in words.items():
            with closing(rendered[number - 1]) as page:
                to_page = _pixels_to_page(page, sizes[number])
                layer.add(pdf.pages[number - 1], missing_words(page, lines, to_page), to_page)
        pdf.save(saved := io.BytesIO(), fix_metadata_version=False, encryption=pdf.is_encrypted)
        return saved.getvalue()


def _pixels_to_page(page: pypdfium2.PdfPage, size: Size) -> Matrix:
    """The inverse of the renderer's own mapping, which accounts for /Rotate and the page's boxes."""
    width, height = size
    converter = pypdfium2.PdfPosConv(page, (0, 0, width, height, 0))
    (x, y), right, below = (converter.to_page(*corner) for corner in ((0, 0), (width, 0), (0, height)))
    return Matrix(
        (right[0] - x) / width, (right[1] - y) / width, (below[0] - x) / height, (below[1] - y) / height, x, y
    )


def pdf_of_pictures(pictures: Iterable[Image.Image], words: Mapping[int, Lines], right_to_left: bool) -> bytes:
    """`words` is by page number, from 1."""
    with pikepdf.new() as pdf:
        layer = TextLayer(pdf, words.values(), right_to_left)
        for number, picture in enumerate(pictures, 1):
            scale = LONGER_SIDE / max(picture.size)
            width, height = picture.width * scale, picture.height * scale
            page = pdf.add_blank_page(page_size=(max(width, SHORTEST_SIDE), max(height, SHORTEST_SIDE)))
            page.Resources = Dictionary(XObject=Dictionary(Scan=_image(pdf, picture)))
            page.Contents = pdf.make_stream(f"q {width:f} 0 0 {height:f} 0 0 cm /Scan Do Q".encode())
            layer.add(page, words.get(number, []), Matrix(scale, 0, 0, -scale, 0, height))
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
