"""Image files, through Pillow."""

import functools
import io
import math
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import IO

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from inkgrep.errors import ScanError
from inkgrep.scans.scan import ChangedError, Draft, Scan, Size, flatten, halved, halvings_to, refuse_if_huge
from inkgrep.sources.access import open_source, read_source
from inkgrep.sources.fingerprints import Fingerprint
from inkgrep.sources.folders import IMAGE_FORMATS

NO_IMAGE = "not a picture or a PDF, or damaged"
# A draft keeps at least this many pixels, which is enough unless the page holds some 10,000 letters.
DRAFT_PIXELS = 1_300_000
# A JPEG can be decoded at down to an eighth of its size.
MOST_HALVINGS = 3
# It may lack its last row of blocks, whose colour also reaches the pixels just above.
LAST_ROWS = 17
JPEG_END = b"\xff\xd9"
# The EXIF orientations that swap width and height.
SIDEWAYS = (5, 6, 7, 8)
# Pixels whose sides are in these ratios, as a fax's are, are made square. Less does no harm; more is a wrong tag.
OBLONG = (1.3, 4.5)

_SIZE_GUARD = RLock()


class ImageScan(Scan):
    def __init__(self, path: Path) -> None:
        self._path, self._headers, self._count = path, [b""], 1
        # Further frames of other formats are previews or animation.
        with open_source(path) as file, open_image(file) as image:
            if image.format == "TIFF":
                self._headers = _tiff_headers(path, Fingerprint.of(path))
                self._count = len(self._headers)
            elif image.format == "DCX":
                self._count = getattr(image, "n_frames", 1)

    def __len__(self) -> int:
        return self._count

    def picture(self, number: int, mode: str = "RGB", size: Size | None = None, halvings: int = 0) -> Image.Image:
        with self._open(number) as image:
            plain, square = _sizes(image)
            if size not in (None, plain, square):
                raise ChangedError
            image, done = self._load(image, mode, halvings)
            return _fitted(image, mode, size or square, done, halvings)

    def draft(self, number: int, most_pixels: int = 0) -> tuple[Draft, Image.Image | None]:
        with self._open(number) as image:
            size = _sizes(image)[1]
            wanted = min(max(int(math.log(math.prod(size) / DRAFT_PIXELS, 4)), 0), MOST_HALVINGS)
            colours = _colour_mode(image) if most_pixels else None
            image, halvings = self._load(image, colours or "L", wanted)
            grey, picture = _fitted(image, "L", size, halvings, halvings), None
            if colours:
                picture = _fitted(image, colours, size, halvings, max(halvings_to(most_pixels, size), halvings))
        del image  # The decoder's copy of a large page goes before NumPy's is made.
        return Draft(np.asarray(grey), halvings, size), picture

    @contextmanager
    def _open(self, number: int) -> Iterator[Image.Image]:
        header = self._headers[number - 1] if len(self._headers) > 1 else b""
        with _WithHeader(self._path, header) if header else open_source(self._path) as file, open_image(file) as image:
            if not header and number > 1:
                image.seek(number - 1)
                refuse_if_huge(image.size)
            yield image

    def _load(self, image: Image.Image, mode: str, halvings: int) -> tuple[Image.Image, int]:
        """The image, and how often it was halved: up to `halvings` times, if its decoder does that for free."""
        if isinstance(image, JpegImageFile):
            try:
                return _load_jpeg(image, mode, halvings)
            except OSError:
                return _load_jpeg(_with_end_marker(read_source(self._path)), mode, halvings)
        # A file may hold fewer resolutions, and Pillow rounds some of their sizes otherwise than its decoder.
        for reduce in range(halvings if isinstance(image, Jpeg2KImageFile) else 0, 0, -1):
            with suppress(OSError), open_source(self._path) as file, Jpeg2KImageFile(file) as reduced:
                reduced.reduce = reduce
                reduced.load()
                return flatten(reduced, mode).copy(), reduce  # On `reduced`, the attribute hides the method.
        return image, 0


@contextmanager
def open_image(file: IO[bytes]) -> Iterator[Image.Image]:
    """An image that is not yet decoded, of up to MOST_PIXELS.

    Given a file and not its name, Pillow does not map it into memory, which scrambles turned TIFFs.
    """
    with ExitStack() as lifted:
        limit = lifted.enter_context(_without_size_guard())
        try:
            image: Image.Image = Image.open(file, formats=list(IMAGE_FORMATS))
        except UnidentifiedImageError:
            image = _open_heif(file)
        refuse_if_huge(image.size)
        if limit is None or math.prod(image.size) <= limit:
            lifted.close()
        with image:
            yield image


def upright(image: Image.Image, mode: str, halvings: int = 0) -> Image.Image:
    """`image` flattened, and turned as its EXIF orientation says."""
    image.load()  # That turns a TIFF, and removes its tag.
    orientation = image.getexif().get(Tag.Orientation, 1)
    page = flatten(image, mode, halvings)
    page.getexif()[Tag.Orientation] = orientation
    ImageOps.exif_transpose(page, in_place=True)
    return page


def _fitted(image: Image.Image, mode: str, size: Size, done: int, halvings: int) -> Image.Image:
    """The upright page of `size`, halved so often, from an image that its decoder has halved `done` times."""
    page = upright(image, mode, halvings - done)
    if page.size != halved(size, halvings):
        page = page.resize(halved(size, halvings), Image.Resampling.BICUBIC)
    return page


def _colour_mode(image: Image.Image) -> str | None:
    """The mode in which to decode it so that its grey is the same as if only that were decoded, if there is one."""
    if not isinstance(image, JpegImageFile) or image.mode != "RGB":
        return "RGB"
    # A few JPEGs are coded in RGB, which libjpeg cannot turn into YCbCr.
    return None if image.info.get("adobe_transform") == 0 or image.layer[0][0] == ord("R") else "YCbCr"


@contextmanager
def _without_size_guard() -> Iterator[int | None]:
    """Pillow's limit is a global of the host program's, so it is lifted only while ours must stand in for it."""
    with _SIZE_GUARD:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield limit
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _open_heif(file: IO[bytes]) -> Image.Image:
    from pi_heif import HeifImageFile

    file.seek(0)
    try:
        return HeifImageFile(file)
    except SyntaxError as error:
        raise ScanError(NO_IMAGE) from error


def _sizes(image: Image.Image) -> tuple[Size, Size]:
    """The upright page's size in the file's own pixels, and in square ones."""
    width, height = image.size
    if isinstance(image, TiffImageFile):  # Pillow gives its size as turned already.
        width, height = image.tag_v2[Tag.ImageWidth], image.tag_v2[Tag.ImageLength]
    across, down = map(float, image.info.get("dpi", (1, 1)))
    square = width, height
    if min(across, down) > 0 and OBLONG[0] <= max(across, down) / min(across, down) <= OBLONG[1]:
        square = round(width * max(down / across, 1)), round(height * max(across / down, 1))
        refuse_if_huge(square)
    if image.getexif().get(Tag.Orientation) in SIDEWAYS:
        return (height, width), square[::-1]
    return (width, height), square


def _load_jpeg(image: Image.Image, mode: str, halvings: int) -> tuple[Image.Image, int]:
    longest = max(image.size)
    # For grey, the colour is never decoded.
    image.draft(mode, (max(image.width >> halvings, 1), max(image.height >> halvings, 1)))
    image.load()
    return image, round(math.log2(longest / max(image.size)))


def _with_end_marker(data: bytes) -> Image.Image:
    """A JPEG that lacks only its end marker. If pixels are missing too, they depend on what fills the gap."""
    data = data.rstrip(b"\xff")
    plain, filled = (JpegImageFile(io.BytesIO(data + filler + JPEG_END)) for filler in (b"", bytes(range(255))))
    if (unknown := ImageChops.difference(plain, filled).getbbox()) and unknown[1] < plain.height - LAST_ROWS:
        raise ScanError("the file is truncated, so part of the picture is missing: copy it again")
    return JpegImageFile(io.BytesIO(data + JPEG_END))


@functools.lru_cache(maxsize=8)
def _tiff_headers(path: Path, fingerprint: Fingerprint) -> list[bytes]:
    """For each page, a file header that points straight at it: a TIFF's frames are a linked list."""
    with open_source(path) as file:
        start = file.read(8)
        order, is_big = "<" if start.startswith(b"II") else ">", b"+" in start[2:4]
        file.seek(0)
        frames = enumerate(ImageSequence.Iterator(TiffImageFile(file)))
        offsets = [
            frame.tag_v2.offset  # type: ignore[attr-defined]
            for number, frame in frames
            # The lowest bit marks a reduced copy of another frame.
            if not (number and frame.tag_v2.get(Tag.NewSubfileType, 0) & 1)  # type: ignore[attr-defined]
        ]
    return [
        start + struct.pack(f"{order}Q", offset) if is_big else start[:4] + struct.pack(f"{order}I", offset)
        for offset in offsets
    ]


class _WithHeader(io.BufferedReader):
    """A file that is read as if it began with `header`."""

    def __init__(self, path: Path, header: bytes) -> None:
        super().__init__(open_source(path))  # type: ignore[arg-type, type-var]
        self._header = header

    def read(self, size: int | None = -1, /) -> bytes:
        patch = self._header[self.tell() :]
        data = super().read(size)
        return patch[: len(data)] + data[len(patch) :] if patch else data
