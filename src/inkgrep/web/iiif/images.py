"""The IIIF Image API 2.1, at level 2, for the viewer's tiles, crops and thumbnails."""

import io
import math
import re
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.numeric.boxes import Box
from inkgrep.scans.scan import Size, halved
from inkgrep.web.state import State

router = APIRouter(prefix="/iiif/image")

TILE, LONGEST_SIDE, QUALITY = 512, 3000, 85
# A region that is asked for as a best fit, with a shorter side of up to this many pixels, is a hit in its line or row.
CROP_HEIGHT = 400
CONTEXT, PROFILE = "http://iiif.io/api/image/2/context.json", "http://iiif.io/api/image/2/level2.json"
JSON_LD = "application/ld+json"
MODES = {"default": None, "color": "RGB", "gray": "L", "bitonal": "1"}
FORMATS = {"jpg": "jpeg", "png": "png"}
# The status when a page has no picture, by the state of its scan. One that is present could not be decoded or fetched.
FAILURES = {"missing": 410, "changed": 409, "present": 503}
_NUMBER = r"(\d{1,9}(?:\.\d+)?)"


def service_id(request: Request, key: str) -> str:
    return f"{request.base_url}iiif/image/{key}"


def linked_data(request: Request, document: dict[str, Any]) -> Response:
    """All IIIF documents are plain JSON, unless the client asks for JSON-LD by name."""
    media_type = JSON_LD if JSON_LD in request.headers.get("accept", "") else None
    return JSONResponse(document, media_type=media_type, headers={"Vary": "Accept"})


def largest(size: Size) -> Size:
    """The largest size at which a region of `size` is served without being enlarged."""
    return _size("max", *size)


@router.get("/{key}")
def base(state: State, request: Request, key: str) -> Response:
    return RedirectResponse(f"{service_id(request, state.pages.page(key).key)}/info.json", 303)


@router.get("/{key}/info.json")
def info(state: State, request: Request, key: str) -> Response:
    width, height = size = state.pages.page(key).size
    levels = range(max(0, math.ceil(math.log2(max(size) / TILE))) + 1)
    # Clients ask for these by their width alone, so each height is the one that follows from that.
    widths = [halved(size, level)[0] for level in reversed(levels)]
    sizes = [(across, max(1, round(height * (across / width)))) for across in widths]
    features = ["profileLinkHeader", "regionSquare", "sizeAboveFull"]
    document = {
        "@context": CONTEXT,
        "@id": service_id(request, key),
        "protocol": "http://iiif.io/api/image",
        "width": width,
        "height": height,
        "sizes": [{"width": w, "height": h} for w, h in sizes if max(w, h) <= LONGEST_SIDE],
        "tiles": [{"width": TILE, "scaleFactors": [2**level for level in levels]}],
        "profile": [PROFILE, {"maxWidth": LONGEST_SIDE, "maxHeight": LONGEST_SIDE, "supports": features}],
    }
    return linked_data(request, document)


@router.get("/{key}/{region}/{size}/{rotation}/{quality}.{format}")
def image(
    state: State, key: str, region: str, size: str, rotation: str, quality: str, format: str, version: str = ""
) -> Response:
    """A region of a page. With the page's `version`, a browser may cache it."""
    pages = state.recent_pages(key, version)
    page = pages.page(key)
    box, angle = _region(region, *page.size), _angle(rotation)
    if quality not in MODES or format not in FORMATS:
        raise HTTPException(400, f"the quality must be one of {', '.join(MODES)}, and the format jpg or png")
    scaled = _size(size, *box[2:])
    is_crop = size.startswith("!") and region != "full" and min(scaled) <= CROP_HEIGHT
    try:
        piece = page.scan.region(box, scaled, quick=is_crop)
    except ScanError as error:
        # Browsers would cache a 410 for good, and the scan may only be on a drive that is unplugged.
        raise HTTPException(FAILURES[page.state()], pages.cleaned(str(error)), {"Cache-Control": "no-store"}) from error
    piece = piece.rotate(-angle, expand=True).convert(MODES[quality] or piece.mode, dither=Image.Dither.NONE)
    piece.save(file := io.BytesIO(), FORMATS[format], quality=QUALITY)
    headers = {
        # A key's picture changes if its scan is saved again. A version's never does.
        "Cache-Control": "private, max-age=86400" if version == page.version else "no-cache",
        "Link": f'<{PROFILE}>;rel="profile"',
    }
    return Response(file.getvalue(), media_type=f"image/{FORMATS[format]}", headers=headers)


def _region(text: str, width: int, height: int) -> Box:
    side = min(width, height)
    if text == "full":
        return 0, 0, width, height
    if text == "square":
        return (width - side) // 2, (height - side) // 2, side, side
    if parts := re.fullmatch(f"(pct:)?{','.join([_NUMBER] * 4)}", text):
        units = (width / 100, height / 100) * 2 if parts[1] else (1,) * 4
        x, y, w, h = (round(float(number) * unit) for number, unit in zip(parts.groups()[1:], units, strict=True))
        if w and h and x < width and y < height:
            return x, y, min(w, width - x), min(h, height - y)
    raise HTTPException(400, "the region is malformed, empty or outside the page")


def _size(text: str, width: int, height: int) -> Size:
    """The size that `text` asks for, of a region of `width` and `height`."""
    across = down = 0.0
    largest_scale = min(1, LONGEST_SIDE / max(width, height))
    if text == "full":
        across = down = 1
    elif text == "max":
        across = down = largest_scale
    elif share := re.fullmatch(f"pct:{_NUMBER}", text):
        across = down = float(share[1]) / 100
    elif limits := re.fullmatch(r"!(\d{1,9}),(\d{1,9})", text):
        across = down = min(int(limits[1]) / width, int(limits[2]) / height, largest_scale)
    elif (sides := re.fullmatch(r"(\d{1,9})?,(\d{1,9})?", text)) and any(sides.groups()):
        scales = [int(asked) / side for asked, side in zip(sides.groups(), (width, height), strict=True) if asked]
        across, down = scales[0], scales[-1]
    if not (across and down):
        raise HTTPException(400, "the size is malformed or empty")
    size = max(1, round(width * across)), max(1, round(height * down))
    if max(size) > LONGEST_SIDE:
        raise HTTPException(404, f"no picture is served with more than {LONGEST_SIDE} pixels on a side")
    return size


def _angle(text: str) -> int:
    if not re.fullmatch(_NUMBER, text) or float(text) not in (0, 90, 180, 270, 360):
        raise HTTPException(400, "the rotation must be 0, 90, 180 or 270 degrees")
    return int(float(text))
