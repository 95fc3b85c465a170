"""The IIIF Image API 2.1, at level 2, for the viewer's tiles, crops and thumbnails."""

import io
import math
import re
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from PIL import Image

from inkgrep.errors import ScanError
from inkgrep.scans.crops import recent_picture
from inkgrep.web.state import State

router = APIRouter(prefix="/iiif/image")

TILE, LONGEST_SIDE = 512, 3000
CONTEXT, PROFILE = "http://iiif.io/api/image/2/context.json", "http://iiif.io/api/image/2/level2.json"
_NUMBER = r"(\d{1,9}(?:\.\d+)?)"


def service_id(request: Request, key: str) -> str:
    return f"{request.base_url}iiif/image/{key}"


@router.get("/{key}")
def base(request: Request, key: str) -> Response:
    return RedirectResponse(f"{service_id(request, key)}/info.json", 303)


@router.get("/{key}/info.json")
def info(state: State, request: Request, key: str) -> dict[str, Any]:
    width, height = state.pages.page(key).size
    factors = [2**k for k in range(max(0, math.ceil(math.log2(max(width, height) / TILE))) + 1)]
    limits = {"maxWidth": LONGEST_SIDE, "maxHeight": LONGEST_SIDE, "supports": ["regionSquare"]}
    return {
        "@context": CONTEXT,
        "@id": service_id(request, key),
        "protocol": "http://iiif.io/api/image",
        "width": width,
        "height": height,
        "tiles": [{"width": TILE, "scaleFactors": factors}],
        "profile": [PROFILE, limits],
    }


@router.get("/{key}/{region}/{size}/{rotation}/{quality}.{format}")
def image(
    state: State, key: str, region: str, size: str, rotation: str, quality: str, format: str, version: str = ""
) -> Response:
    page = state.pages.page(key)
    left, top, right, bottom = _region(region, *page.size)
    width, height = _size(size, right - left, bottom - top)
    modes = {"default": None, "color": "RGB", "gray": "L", "bitonal": "1"}
    if rotation not in ("0", "90", "180", "270") or quality not in modes or format not in ("jpg", "png"):
        raise HTTPException(
            400, "the rotation must be a right angle, the quality a standard one, the format jpg or png"
        )
    halvings = max(0, int(math.log2(min((right - left) / width, (bottom - top) / height))))
    try:
        page.record.file.verify()
        picture = recent_picture(page.path, page.number, page.size, halvings)
    except ScanError as error:
        raise HTTPException(404, state.pages.cleaned(str(error))) from error
    span = 2**halvings
    piece = picture.resize(
        (width, height), Image.Resampling.BILINEAR, (left / span, top / span, right / span, bottom / span)
    )
    piece = piece.rotate(-int(rotation), expand=True).convert(modes[quality] or piece.mode, dither=Image.Dither.NONE)
    piece.save(file := io.BytesIO(), "JPEG" if format == "jpg" else "PNG", quality=85)
    # What a key shows changes if its scan is saved again. What a version shows never does.
    headers = {"Cache-Control": "private, max-age=86400" if version == page.version else "no-cache"}
    return Response(file.getvalue(), media_type="image/jpeg" if format == "jpg" else "image/png", headers=headers)


def _region(text: str, width: int, height: int) -> tuple[int, int, int, int]:
    side = min(width, height)
    if text == "full":
        return 0, 0, width, height
    if text == "square":
        return (width - side) // 2, (height - side) // 2, (width + side) // 2, (height + side) // 2
    if parts := re.fullmatch(f"(pct:)?{','.join([_NUMBER] * 4)}", text):
        units = (width / 100, height / 100) * 2 if parts[1] else (1,) * 4
        x, y, w, h = (round(float(number) * unit) for number, unit in zip(parts.groups()[1:], units, strict=True))
        if x < min(x + w, width) and y < min(y + h, height):
            return x, y, min(x + w, width), min(y + h, height)
    raise HTTPException(400, "the region is malformed, empty or outside the page")


def _size(text: str, width: int, height: int) -> tuple[int, int]:
    across = down = 0.0
    if text in ("full", "max"):
        across = down = 1 if text == "full" else min(1, LONGEST_SIDE / max(width, height))
    elif share := re.fullmatch(f"pct:{_NUMBER}", text):
        across = down = float(share[1]) / 100
    elif parts := re.fullmatch(r"(!?)(\d{1,9})?,(\d{1,9})?", text):
        scales = [int(asked) / side for asked, side in zip(parts.groups()[1:], (width, height), strict=True) if asked]
        if scales:
            across, down = (min(*scales, 1),) * 2 if parts[1] else (scales[0], scales[-1])
    size = max(1, round(width * across)), max(1, round(height * down))
    if not (across and down) or max(size) > LONGEST_SIDE:
        raise HTTPException(400, f"the size is malformed, or over {LONGEST_SIDE} pixels on a side")
    return size
