"""The text that a PDF's page has already, which an export must not repeat."""

import ctypes
from contextlib import closing

import numpy as np
import pypdfium2
from pikepdf import Matrix, Rectangle
from pypdfium2 import raw

from inkgrep.export.pdf.text_layer import Lines
from inkgrep.language.text import words_of
from inkgrep.recognition.transcript import Word

# A word is print if printed characters fill this share of its box. Handwriting that only crosses a label fills less.
PRINTED_SHARE = 0.25


def missing_words(page: pypdfium2.PdfPage, lines: Lines, to_page: Matrix) -> Lines:
    """Without the words that are the page's own print, and those that its hidden text has in the same place."""
    with closing(page.get_textpage()) as text:
        if not text.count_chars():
            return lines
        printed = _printed_boxes(page, text)

        def is_there(word: Word) -> bool:
            x, y, width, height = word.box
            box = to_page.transform(Rectangle(x, y, x + width, y + height))
            low, high = (box.llx, box.lly), (box.urx, box.ury)
            shared = (np.minimum(printed[:, 2:], high) - np.maximum(printed[:, :2], low)).clip(0).prod(axis=1)
            if shared.sum() >= PRINTED_SHARE * box.width * box.height:
                return True
            own = set(words_of(word.text))
            return bool(own) and own <= set(words_of(text.get_text_bounded(*low, *high)))

        return [[word for word in line if not is_there(word)] for line in lines]


def _printed_boxes(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> np.ndarray:
    """Left, bottom, right and top of each visible character. OCR hides its text by a render mode or under the scan."""
    visible = set[int | None]()
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]):
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            visible.clear()
        elif raw.FPDFTextObj_GetTextRenderMode(drawn) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            visible.add(_address(drawn.raw))
    shown = (k for k in range(text.count_chars()) if _address(raw.FPDFText_GetTextObject(text, k)) in visible)
    return np.array([text.get_charbox(k, loose=True) for k in shown]).reshape(-1, 4)


def _address(handle: ctypes.c_void_p) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value
