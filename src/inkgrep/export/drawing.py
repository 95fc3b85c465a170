"""A page with its lines coloured, to check them by eye."""

import io
from itertools import cycle

from PIL import Image, ImageDraw

from inkgrep.export.description import PageLines
from inkgrep.numeric.arrays import Bytes

# Okabe and Ito's palette, which colour-blind readers tell apart too.
COLOURS = ((230, 159, 0), (0, 114, 178), (0, 158, 115), (204, 121, 167), (86, 180, 233), (213, 94, 0))
# Enough to check lines on a screen.
LONGEST_SIDE, QUALITY = 2400, 85
# Of 255: the writing shows through.
TINT = 80


def draw_lines(picture: Image.Image, page: PageLines, pseudo_rgb: Bytes | None = None) -> bytes:
    """A JPEG with each line tinted and numbered in reading order, beside the pseudo-RGB image if there is one."""
    canvas = picture.convert("RGB")
    canvas.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    zoom, pen = canvas.width / picture.width, ImageDraw.Draw(canvas, "RGBA")
    for number, (line, colour) in enumerate(zip(page.lines, cycle(COLOURS)), 1):
        pen.polygon((line.outline * zoom).ravel().tolist(), (*colour, TINT), colour)
        pen.line((line.baseline * zoom).ravel().tolist(), colour, 2)
        pen.text(
            (line.baseline[0] * zoom).tolist(), f"{number} ", colour, anchor="rs", font_size=max(canvas.size) // 100 + 6
        )
    if pseudo_rgb is not None:
        both = Image.new("RGB", (2 * canvas.width, canvas.height))
        both.paste(canvas)
        both.paste(Image.fromarray(pseudo_rgb).resize(canvas.size), (canvas.width, 0))
        canvas = both
    canvas.save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    return file.getvalue()
