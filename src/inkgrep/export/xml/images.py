"""The image that a page's XML names: the scan itself, or a copy of the page if other tools would not see it so."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

from PIL.ExifTags import Base as Tag

from inkgrep.export.description import PageLines
from inkgrep.export.xml.markup import legal
from inkgrep.scans.images import ImageScan, open_image
from inkgrep.scans.scan import Scan
from inkgrep.scans.sidecars import page_stem
from inkgrep.sources.access import is_local_file, open_source

# Pillow's names for what transcription tools open. MPO is a camera's JPEG with a preview in it.
COMMON_FORMATS = frozenset({"JPEG", "MPO", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF"})
# Of a copy: high, since a recogniser may read it.
QUALITY = 92
LONGEST_JPEG_SIDE = 65_500


@dataclass(frozen=True)
class PageImage:
    reference: str
    """Its path from the XML's folder."""
    files: tuple[tuple[Path, bytes], ...] = ()
    """The name and content of the copy, if one is needed."""


def page_image(scan: Scan, page: PageLines, out: Path, name: Path, copy: bool = False) -> PageImage:
    """`name` is the scan's own among the exports in the folder `out`. With `copy`, the scan itself is never named."""

    def copied(suffix: str, content: bytes) -> PageImage:
        # STEM.jpg may be the scan itself, or another.
        path = name.with_name(legal(f"{page_stem(name, page.number, len(scan) == 1)}.page{suffix}"))
        return PageImage(path.name, ((path, content),))

    if is_local_file(page.scan) and _is_plain_image(scan, page):
        if copy:
            with open_source(page.scan) as original:
                return copied(page.scan.suffix, original.read())
        reference = _path_from((out / name).parent, Path(page.scan))
        if legal(reference) == reference:
            return PageImage(reference)
    picture = scan.picture(page.number, size=page.size)
    is_bilevel = picture.getcolors(2) is not None
    suffix, format = (".png", "PNG") if is_bilevel or max(page.size) > LONGEST_JPEG_SIDE else (".jpg", "JPEG")
    picture.save(file := io.BytesIO(), format, quality=QUALITY)
    return copied(suffix, file.getvalue())


def _is_plain_image(scan: Scan, page: PageLines) -> bool:
    """Whether the file is one image whose stored pixels are the page's. Many tools ignore EXIF orientation."""
    if not isinstance(scan, ImageScan) or len(scan) > 1:
        return False
    with open_source(page.scan) as file, open_image(file) as image:
        is_upright = image.getexif().get(Tag.Orientation, 1) <= 1
        return image.format in COMMON_FORMATS and image.size == page.size and is_upright


def _path_from(folder: Path, file: Path) -> str:
    """Links to folders are resolved, since ".." leaves a link's target. No relative path crosses Windows drives."""
    start, target = folder.resolve(), file.parent.resolve() / file.name
    return (Path(os.path.relpath(target, start)) if start.anchor == target.anchor else target).as_posix()
