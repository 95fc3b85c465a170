"""PDF files, through PDFium. Each page is rendered at the resolution of its sharpest scan."""

import atexit
import functools
import io
import math
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pikepdf
import pypdfium2
from cachetools import LRUCache
from PIL import Image
from pypdfium2 import raw

from inkgrep.errors import ScanError
from inkgrep.scans.scan import ChangedError, Draft, Scan, Size, flatten, halved, halvings_to, refuse_if_huge
from inkgrep.sources.access import open_source
from inkgrep.sources.fingerprints import Fingerprint

POINTS_AN_INCH = 72
# A page with no scan in it is rendered at this resolution. Neither it nor a mask asks for more than so many pixels.
DEFAULT_DPI, MOST_RENDERED = 200, 25_000_000
# A page with text, drawings or annotations over a picture gets at least this many pixels: A4 at 200 dpi.
FEWEST_RENDERED = 4_000_000
# Images that together cover less than this share of the page are logos and stamps.
SMALLEST_SCAN = 1 / 20
# A page may differ by this share from the shape at which it was indexed, since a small rendering is rounded.
SHAPE_TOLERANCE = 0.05
# PDFium keeps all that it has read of a document, so the document is opened afresh after this many bytes.
MOST_READ = 64_000_000
BITONAL = {"CCITTFaxDecode", "JBIG2Decode"}


class PdfScan(Scan):
    def __init__(self, path: Path) -> None:
        self._path = path
        with _document(path) as document:
            self._count = len(document)

    def __len__(self) -> int:
        return self._count

    def picture(self, number: int, mode: str = "RGB", size: Size | None = None, halvings: int = 0) -> Image.Image:
        masks = {} if size else _mask_pixels(self._path, Fingerprint.of(self._path))
        with _document(self._path) as document, closing(document[number - 1]) as page:
            width, height = page.get_size()
            if size and not math.isclose(size[0] / width, size[1] / height, rel_tol=SHAPE_TOLERANCE):
                raise ChangedError
            # The renderer rounds sizes up, which would add a row of pixels to an exact scale.
            scale = (min(size[0] / width, size[1] / height) if size else _scale(page, masks)) * (1 - 1e-6)
            size = size or (math.ceil(width * scale), math.ceil(height * scale))
            refuse_if_huge(size)
            rendered = page.render(scale / 2**halvings, grayscale=mode == "L").to_pil()
        picture, wanted = flatten(rendered, mode), halved(size, halvings)
        return picture if picture.size == wanted else picture.resize(wanted)

    def draft(self, number: int, most_pixels: int = 0) -> tuple[Draft, Image.Image | None]:
        # PDFium renders a bitonal scan faster in grey, and any other faster in colour.
        with _document(self._path) as document, closing(document[number - 1]) as page:
            filters = [set(image.get_filters()) for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        picture = self.picture(number, "L" if filters and all(each & BITONAL for each in filters) else "RGB")
        draft = Draft(np.asarray(flatten(picture, "L")), 0, picture.size)
        return draft, flatten(picture, "RGB", halvings_to(most_pixels, picture.size)) if most_pixels else None


def _scale(page: pypdfium2.PdfPage, masks: Mapping[Size, int]) -> float:
    """Pixels to a point. The images decide, since stated page sizes are often wrong."""
    area = math.prod(page.get_size())
    images = []
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        if covered := _area(image):
            size = image.get_px_size()
            pixels = max(math.prod(size), min(masks.get(size, 0), MOST_RENDERED * covered / area))
            images.append((math.sqrt(pixels / covered), covered))
    total = 0.0
    for scale, covered in sorted(images, reverse=True):
        total += covered  # Some scanners cut a page into many strips.
        if total > SMALLEST_SCAN * area:
            least = math.sqrt(FEWEST_RENDERED / area)
            return least if scale < least and _shows_more_than_images(page) else scale
    return min(DEFAULT_DPI / POINTS_AN_INCH, math.sqrt(MOST_RENDERED / area))


def _area(image: pypdfium2.PdfObject) -> float:
    """In square points: an image fills the unit square of its own matrix, within those of the forms that hold it."""
    area, holder = 1.0, image
    while holder is not None:
        a, b, c, d, _, _ = holder.get_matrix().get()
        area, holder = area * abs(a * d - b * c), holder.container
    return area


def _shows_more_than_images(page: pypdfium2.PdfPage) -> bool:
    return raw.FPDFPage_GetAnnotCount(page) > 0 or any(
        drawn.type == raw.FPDF_PAGEOBJ_PATH
        or raw.FPDFTextObj_GetTextRenderMode(drawn) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH])
    )


@functools.lru_cache(maxsize=8)
def _mask_pixels(path: Path, fingerprint: Fingerprint) -> dict[Size, int]:
    """For each size of image in the file, the pixels of its largest mask, which PDFium does not tell.

    In mixed raster content, as office scanners make it, only the mask is sharp.
    """
    masks: dict[Size, int] = {}
    # It is for PDFium to judge whether a file is too damaged to read, whatever this second parser raises.
    with suppress(Exception), open_source(path) as file, pikepdf.open(file, inherit_page_attributes=False) as pdf:
        for image in (each for each in pdf.objects if isinstance(each, pikepdf.Stream)):
            for mask in (image.get("/Mask"), image.get("/SMask")):
                with suppress(AttributeError, TypeError):  # There is none, or it is a list of colours.
                    size = int(image.Width), int(image.Height)
                    masks[size] = max(masks.get(size, 0), int(mask.Width) * int(mask.Height))  # type: ignore[union-attr]
    return masks


class _Reader(io.RawIOBase):
    """What a document reads from. Its file is open only during a call, since Windows cannot move an open file."""

    file: Any
    bytes_read = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self.file.seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        self.bytes_read += (count := self.file.readinto(buffer))
        return count


# PDFium may be used by one thread at a time only.
_PDFIUM = Lock()
_documents: LRUCache[tuple[Path, Fingerprint], tuple[_Reader, pypdfium2.PdfDocument]] = LRUCache(2)


@atexit.register
def _close_documents() -> None:
    """pypdfium2 complains on stderr of each one that is left to it."""
    with _PDFIUM:
        while _documents:
            _documents.popitem()[1][1].close()


def _opened(source: _Reader) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(source)
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise ScanError("the PDF is encrypted: save a copy without its password") from error
        raise


@contextmanager
def _document(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """Kept between pages, since opening a document and finding a page take time in proportion to its length."""
    with _PDFIUM, open_source(path) as file:
        key = path, Fingerprint.of(path)
        source, document = _documents.pop(key, None) or (_Reader(), None)
        source.file = file
        if document is None:
            document = _opened(source)
        try:
            yield document
        finally:
            if source.bytes_read > MOST_READ:
                document.close()
            else:
                if len(_documents) == _documents.maxsize:
                    _documents.popitem()[1][1].close()  # Here, under the lock, and not by the garbage collector.
                _documents[key] = source, document
