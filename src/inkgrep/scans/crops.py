"""Pieces of pages, to show to people: from a page's preview where that has enough detail, and else from its scan."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from PIL import Image, ImageChops

from inkgrep.numeric.boxes import Box
from inkgrep.scans.decoded import Decoded, decoded_page
from inkgrep.scans.previews import Bounds, Preview
from inkgrep.scans.scan import Size, halved
from inkgrep.sources.fingerprints import IndexedFile

HIGHLIGHTER = (255, 222, 110)
QUALITY = 80
# Writing that would be fewer pixels high than this in a preview is much smaller than the rest of its page.
LEAST_LEGIBLE = 20


@dataclass(frozen=True)
class ScanPage:
    """A page as it was indexed. Its methods raise `ScanError` if the scan is missing, changed or unreadable."""

    file: IndexedFile
    number: int
    size: Size
    letter_width: float
    """The width of its small letters, in pixels. It decides the size of the preview."""

    @property
    def preview(self) -> Preview:
        return Preview.of(self.file.hash, self.number, self.size, self.letter_width)

    def picture(self) -> Image.Image:
        """The whole page in full detail."""
        self.file.verify()
        return self._decoded(0).picture.copy()

    def region(self, box: Box, size: Size, quick: bool = False) -> Image.Image:
        """`box`, scaled to `size`. If `quick`, it may have no more detail than the preview."""
        self.file.verify()
        x, y, width, height = box
        reduction, preview = min(width / size[0], height / size[1]), self.preview
        halvings = max(0, int(math.log2(reduction)))
        if quick and self._is_legible_in_preview(box):
            piece, halvings = self._preview_piece(box), preview.halvings
        # JPEG's artefacts vanish when a preview is halved again, so it then serves as well as the scan.
        elif halvings > preview.halvings and (cached := preview.region(_bounds(box, preview.halvings))):
            piece, halvings = cached, preview.halvings
        else:
            piece = self._scan_piece(box, halvings)
        # The piece has whole pixels of the halved page, so the box lies within it by a fraction of a pixel.
        span = 2**halvings
        within = (x % span / span, y % span / span, (x % span + width) / span, (y % span + height) / span)
        smoothing = Image.Resampling.BICUBIC if size[0] > piece.width else Image.Resampling.BILINEAR
        return piece.resize(size, smoothing, within, reducing_gap=2)

    def cached_region(self, box: Box) -> Image.Image | None:
        """`box` at the preview's scale. None if the preview is not cached, or has too little detail."""
        self.file.verify()
        return self.preview.region(_bounds(box, self.preview.halvings)) if self._is_legible_in_preview(box) else None

    def cut(self, boxes: Sequence[Box], marks: Sequence[Box], turns: int, quick: bool = False) -> Image.Image:
        """The boxes below one another, each turned left by quarters, and highlighted wherever a mark overlaps it.

        If `quick`, the result has the preview's scale.
        """
        self.file.verify()
        quick = quick and all(map(self._is_legible_in_preview, boxes))
        halvings, parts = self.preview.halvings if quick else 0, []
        for box in boxes:
            piece = self._preview_piece(box) if quick else self._scan_piece(box)
            part = _highlighted(piece, _bounds(box, halvings), [_bounds(mark, halvings) for mark in marks])
            parts.append(part.rotate(90 * turns, expand=True))
        return _stacked(parts) if len(parts) > 1 else parts[0]

    def _is_legible_in_preview(self, box: Box) -> bool:
        return not self.preview.halvings or min(box[2:]) >> self.preview.halvings >= LEAST_LEGIBLE

    def _scan_piece(self, box: Box, halvings: int = 0) -> Image.Image:
        return self._decoded(halvings).picture.crop(_bounds(box, halvings))

    def _preview_piece(self, box: Box) -> Image.Image:
        """A preview that the cache lacks is made on the way."""
        preview = self.preview
        if piece := preview.region(bounds := _bounds(box, preview.halvings)):
            return piece
        decoded = self._decoded(preview.halvings)
        with decoded.lock:
            if not decoded.has_preview:
                decoded.has_preview = True
                preview.store(decoded.picture)
        return decoded.picture.crop(bounds)

    def _decoded(self, halvings: int) -> Decoded:
        return decoded_page(self.file, self.number, self.size, halvings)


def as_data_url(picture: Image.Image) -> str:
    """A JPEG to embed in HTML."""
    picture.save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _bounds(box: Box, halvings: int) -> Bounds:
    """The pixels that `box` touches when its page is halved so often."""
    x, y, width, height = box
    return x >> halvings, y >> halvings, *halved((x + width, y + height), halvings)


def _highlighted(piece: Image.Image, bounds: Bounds, marks: Sequence[Bounds]) -> Image.Image:
    """`piece`, which lies at `bounds`, in colour and as if a highlighter had been drawn over the marks."""
    result, (x, y, _, _) = piece.convert("RGB"), bounds
    for left, top, right, bottom in marks:
        under = piece.crop((left - x, top - y, right - x, bottom - y)).convert("RGB")
        result.paste(ImageChops.multiply(under, Image.new("RGB", under.size, HIGHLIGHTER)), (left - x, top - y))
    return result


def _stacked(parts: Sequence[Image.Image]) -> Image.Image:
    whole = Image.new("RGB", (max(part.width for part in parts), sum(part.height for part in parts)), "white")
    for part, top in zip(parts, accumulate((part.height for part in parts), initial=0), strict=False):
        whole.paste(part, (0, top))
    return whole
