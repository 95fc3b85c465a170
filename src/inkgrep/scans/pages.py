"""The one place that opens images: a file becomes upright pages, as a viewer would show them."""

import functools
import io
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile

from inkgrep.errors import ScanError
from inkgrep.numeric.arrays import Grey
from inkgrep.sources.folders import FOREIGN_SUFFIXES

if TYPE_CHECKING:
    import pypdfium2

MOST_PIXELS = 1_000_000_000
"""Above what map scanners make. A larger page is refused before it is decoded."""

Image.MAX_IMAGE_PIXELS = None  # MOST_PIXELS takes its place.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "JPEG2000")
SUBFILE_TYPE = 254
# A draft keeps at least this many pixels, which is enough unless the page holds some 10,000 letters.
DRAFT_PIXELS, MOST_HALVINGS = 1_300_000, 3
NO_IMAGE = "not a JPEG, PNG, TIFF, WebP or JPEG 2000 image"

# A PDF page with no scan in it is rendered at this resolution, and never to more pixels than this.
PDF_DPI, PDF_PIXELS = 200, 25_000_000
# PDFium may be used by one thread at a time only.
_PDFIUM = Lock()


class Draft(NamedTuple):
    """A grey page, perhaps at a fraction of its size: decoders can leave out much of their work for that."""

    grey: Grey
    halvings: int
    size: tuple[int, int]
    """Of the whole page."""


class Scan(ABC):
    """An open file of one page or several."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def picture(self, number: int, mode: str = "RGB") -> Image.Image:
        """Page `number`, from 1, as `flatten` gives it."""

    def grey(self, number: int) -> Grey:
        return np.asarray(self.picture(number, "L"))

    def draft(self, number: int) -> Draft:
        """After this, the file must be opened again for anything else of that page."""
        grey = self.grey(number)
        return Draft(grey, 0, (grey.shape[1], grey.shape[0]))


@contextmanager
def open_scan(path: Path) -> Iterator[Scan]:
    """Open `path`. Whatever its decoder raises, then or later, becomes a `ScanError`."""
    try:
        if path.stat().st_size == 0:
            raise ScanError("the file is empty")
        if path.suffix.lower() in FOREIGN_SUFFIXES:
            raise ScanError(f"inkgrep cannot read {path.suffix[1:].upper()} pictures: convert it to JPEG, PNG or TIFF")
        if path.suffix.lower() == ".pdf":
            import pypdfium2

            with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
                yield _Pdf(document)
        else:
            with Image.open(path, formats=FORMATS) as image:
                # Further frames of other formats are previews or animation.
                yield _Images(image, _tiff_pages(path, path.stat().st_mtime_ns) if image.format == "TIFF" else (0,))
    except UnidentifiedImageError as error:
        raise ScanError(NO_IMAGE) from error
    except ScanError:
        raise
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise ScanError(
            "the PDF is encrypted: save a copy without its password" if "password" in cause else cause
        ) from error


def decode_picture(data: bytes, most_pixels: int) -> Image.Image:
    """A small grey picture from the bytes of an image file."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height <= most_pixels:
                return _Images(image).picture(1, "L")
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        raise ScanError(NO_IMAGE) from error
    raise ScanError(f"the picture has more than {most_pixels:,} pixels: crop it to a word or a few")


def read_picture(path: Path, number: int = 1, mode: str = "RGB") -> Image.Image:
    """One page of a file, with the file's name in any error."""
    try:
        with open_scan(path) as scan:
            if not 1 <= number <= len(scan):
                raise ScanError(f"there is no page {number}: it has {len(scan)}")
            return scan.picture(number, mode)
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error


def read_grey(path: Path, number: int = 1) -> Grey:
    return np.asarray(read_picture(path, number, "L"))


def flatten(image: Image.Image, mode: str) -> Image.Image:
    """`image` in 8 bits, with white behind anything transparent: in `mode`, "RGB" or "L", unless it is grey."""
    mode = "L" if Image.getmodebase(image.mode) == "L" and image.mode not in ("P", "PA") else mode
    if image.mode.startswith(("I", "F")):
        # Deep scans often use only part of their range, and `convert` would clip it.
        levels = np.asarray(image, np.float32)
        image = Image.fromarray((levels.clip(0) * (255 / (levels.max() or 1))).round().astype(np.uint8))
    elif image.mode == "LAB":
        image = image.getchannel("L")
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert(mode)


def _refuse_if_huge(width: float, height: float) -> None:
    if width * height > MOST_PIXELS:
        raise ScanError(f"a page of {width:.0f} × {height:.0f} pixels is over the limit of {MOST_PIXELS:,}")


@functools.lru_cache(maxsize=8)
def _tiff_pages(path: Path, modified: int) -> list[int]:
    """The frames that are no reduced copies. Kept, since a book is opened again for each of its pages."""
    with Image.open(path) as image:
        frames = enumerate(ImageSequence.Iterator(image))
        return [number for number, frame in frames if not (number and frame.getexif().get(SUBFILE_TYPE, 0) & 1)]


class _Images(Scan):
    def __init__(self, image: Image.Image, frames: Sequence[int] = (0,)) -> None:
        self._image, self._frames = image, frames

    def __len__(self) -> int:
        return len(self._frames)

    def picture(self, number: int, mode: str = "RGB") -> Image.Image:
        image = self._image
        image.seek(self._frames[number - 1])
        _refuse_if_huge(*image.size)
        image.draft(mode, None)  # For grey, a JPEG's colour is then never decoded.
        ImageOps.exif_transpose(image, in_place=True)
        return flatten(image, mode)

    def draft(self, number: int) -> Draft:
        image, size = self._image, self._image.size
        _refuse_if_huge(*size)
        halvings = min(max(int(math.log(math.prod(size) / DRAFT_PIXELS, 4)), 0), MOST_HALVINGS)
        if isinstance(image, JpegImageFile):
            image.draft("L", (size[0] >> halvings, size[1] >> halvings))
            is_sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return Draft(self.grey(number), halvings, size[::-1] if is_sideways else size)
        # A file may hold fewer resolutions, and Pillow rounds some of their sizes otherwise than its decoder.
        for reduce in range(halvings if isinstance(image, Jpeg2KImageFile) and not image.getexif() else 0, 0, -1):
            with suppress(OSError), Jpeg2KImageFile(image.filename) as reduced:  # type: ignore[attr-defined]
                reduced.reduce = reduce
                reduced.load()
                return Draft(np.asarray(flatten(reduced, "L")), reduce, size)
        return super().draft(number)


class _Pdf(Scan):
    def __init__(self, document: "pypdfium2.PdfDocument") -> None:
        self._document = document

    def __len__(self) -> int:
        return len(self._document)

    def picture(self, number: int, mode: str = "RGB") -> Image.Image:
        with closing(self._document[number - 1]) as page:
            scale = self._scale(page)
            _refuse_if_huge(*(side * scale for side in page.get_size()))
            return flatten(page.render(scale, grayscale=mode == "L").to_pil(), mode)

    @staticmethod
    def _scale(page: "pypdfium2.PdfPage") -> float:
        """Pixels a point: those of the sharpest scan on the page, since stated page sizes are often wrong."""
        from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

        area = math.prod(page.get_size())
        scales = []
        for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
            covered, holder = 1.0, image
            while holder is not None:
                a, b, c, d, _, _ = holder.get_matrix().get()
                covered, holder = covered * abs(a * d - b * c), holder.container
            if covered > area / 20:  # Smaller images are logos and stamps.
                scales.append(math.sqrt(math.prod(image.get_px_size()) / covered))
        # The renderer rounds sizes up, which would add a row of pixels to an exact scale.
        return max(scales, default=min(PDF_DPI / 72, math.sqrt(PDF_PIXELS / area))) * (1 - 1e-6)
