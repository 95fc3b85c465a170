"""The line detector's task: each line's band, size and direction, at any scale and angle.

The numbers in `_random_view` and `_degraded` are the ranges of the random distortions, set by eye.
"""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatch

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inkgrep.lines.line import MARGIN, Line
from inkgrep.lines.maps import BAND, BEST_SIZE, STRIDE, strokes
from inkgrep.lines.pyramid import Pyramid
from inkgrep.numeric.arrays import Floats, Grey, Ink
from inkgrep.training.data.corpus import PASTED, held_out_pages, lines_of
from inkgrep.training.data.noise import random_ratio, smooth_noise
from inkgrep.training.data.packs import ImagePack, Record
from inkgrep.training.loop import DEVICE, forward

BATCH, SIDE = 10, 256
# The weights of the three losses.
BAND_WEIGHT, SIZE_WEIGHT, DIRECTION_WEIGHT = 4, 0.5, 0.3
VIEWS_A_HELD_OUT_PAGE = 4
# A view's ink is made up to this many times stronger or fainter.
CONTRAST = 1.6
# In letter widths: a band is drawn at least this thick.
THINNEST_BAND = 0.1
# OpenCV takes coordinates between pixels as integers with so many fractional bits.
FRACTION_BITS = 4
# Sets whose pages are often outlined only in part: writing far from any outline is not background.
PARTLY_OUTLINED = ("iforal", "timeus", "medieval-*", "htrogene-*")
# There, the loss ignores what is so many letter widths from any line and has this mean ink in a square of this side.
UNMARKED_DISTANCE, UNMARKED_INK, UNMARKED_SIDE = 1.2, 0.08, 9
# Sets are drawn by the square root of their size, times this for the rarer layouts.
EMPHASIS = {"synthetic": 1.6, "repertoires": 2.0, "mariages": 2.0, "ahte": 1.5, "moc": 2.0}


class DetectionTask:
    rate = 4e-3

    def __init__(self, packs: Sequence[ImagePack]) -> None:
        self._pages: list[tuple[Pyramid, Record]] = []
        self._held_out: list[tuple[Pyramid, Record]] = []
        for pack in packs:
            held_out = held_out_pages(pack)
            for page, record in enumerate(pack.records):
                if record["lines"] and record["set"] not in PASTED:
                    (self._held_out if page in held_out else self._pages).append((Pyramid(pack.image(record)), record))
        sizes = Counter(record["set"] for _, record in self._pages)
        shares = np.array([EMPHASIS.get(record["set"], 1) / sizes[record["set"]] ** 0.5 for _, record in self._pages])
        self._shares = shares / shares.sum()

    def crops(self, rng: Generator, count: int) -> list[tuple[Ink, Floats]]:
        return [crop(rng, *self._pages[i]) for i in rng.choice(len(self._pages), count, p=self._shares)]

    def loss(self, network: nn.Module, rng: Generator) -> Tensor:
        band, size, direction = _losses(network, self.crops(rng, BATCH))
        return BAND_WEIGHT * band + SIZE_WEIGHT * size + DIRECTION_WEIGHT * direction

    def validate(self, network: nn.Module) -> dict[str, float]:
        rng = np.random.default_rng(0)
        losses = _losses(network, [crop(rng, *page) for page in self._held_out * VIEWS_A_HELD_OUT_PAGE])
        return dict(zip(("band loss", "size error", "direction error"), map(float, losses), strict=True))


def _losses(network: nn.Module, crops: Sequence[tuple[Ink, Floats]]) -> tuple[Tensor, Tensor, Tensor]:
    maps = forward(network, np.stack([ink for ink, _ in crops]))
    truth = torch.as_tensor(np.stack([truth for _, truth in crops]), device=DEVICE)
    band, known, log_size, near = truth[:, 0], truth[:, 1], truth[:, 2], truth[:, 3]
    directed = truth[:, 4:].square().sum(1) > 0
    return (
        functional.binary_cross_entropy_with_logits(maps[:, 0], band, known),
        ((maps[:, 1] - log_size).abs() * near).sum() / near.sum().clamp(1),
        ((maps[:, 2:] - truth[:, 4:]).square().sum(1) * directed).sum() / directed.sum().clamp(1),
    )


def crop(rng: Generator, page: Pyramid, record: Record) -> tuple[Ink, Floats]:
    """A random view of a page, and its true maps: band, its weight, size, its weight, and direction."""
    lines = lines_of(record)
    to_page, origin, step = _random_view(rng, page, lines[rng.integers(len(lines))])
    pixels = np.arange(SIDE, dtype=np.float32) + 0.5
    where = np.dstack(
        [np.add.outer(pixels * down, pixels * across + at) for (across, down), at in zip(to_page, origin, strict=True)]
    )
    view = page.sample(where[0], where[-1], SIDE, step)
    beyond_page = cv2.inRange(where, (0, 0), page.size) == 0
    view[beyond_page] = rng.choice([0, 255, np.median(view[::8, ::8])])
    ink = strokes(_degraded(rng, view)) * np.float32(random_ratio(rng, CONTRAST))
    from_page = np.linalg.inv(to_page).T
    seen = [Line((line.centre - origin) @ from_page, line.size / step) for line in lines]
    return ink, _true_maps([line for line in seen if _in_view(line)], record, ink)


def _random_view(rng: Generator, page: Pyramid, anchor: Line) -> tuple[Floats, Floats, float]:
    """An affine map from a view to the page, mostly near `anchor`: its matrix, its offset and its scale."""
    # Far from the best size the bands may fail, but the size must still say where to look again.
    step = anchor.size / (BEST_SIZE * random_ratio(rng, 5 if rng.random() < 0.25 else 1.9))
    middle = anchor.centre[rng.integers(len(anchor.centre))] + rng.normal(0, SIDE / 6 * step, 2)
    if rng.random() < 0.2:
        middle = rng.random(2) * page.size
    angle = rng.choice([rng.normal(0, 0.05), rng.uniform(-3.2, 3.2), np.pi / 2 * rng.integers(4)], p=[0.74, 0.14, 0.12])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = random_ratio(rng, 1.3)
    to_page = (turn * step * [[1], [stretch]]).astype(np.float32)
    return to_page, (middle - to_page @ [SIDE / 2, SIDE / 2]).astype(np.float32), step


def _in_view(line: Line) -> bool:
    return bool((line.centre.max(0) > -line.size).all() and (line.centre.min(0) < SIDE + line.size).all())


def _degraded(rng: Generator, view: Grey) -> Grey:
    if rng.random() < 0.25:
        view = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.4, 0.9))
    if rng.random() < 0.15:
        view = cv2.addWeighted(view, 0.5, cv2.erode(view, np.ones((2, 2), np.uint8)), 0.5, 0)
    grey = view.astype(np.float32)
    if rng.random() < 0.3:
        grey += rng.uniform(0, 4) * smooth_noise(rng, view.shape, rng.uniform(1.5, 8))
    for _ in range(rng.poisson(0.5)):  # Ruling, folds and the edges of pages.
        ends = rng.integers(SIDE) + rng.integers(-6, 6, 2)
        points = np.column_stack([ends, [0, SIDE]])[:, :: rng.choice([1, -1])].tolist()
        rule = cv2.line(np.zeros_like(view), *points, (255,), int(rng.integers(1, 3)), cv2.LINE_AA)
        grey *= 1 - rule * np.float32(rng.uniform(0.05, 0.7) / 255)
    return grey.clip(0, 255).astype(np.uint8)


def _true_maps(lines: Sequence[Line], record: Record, ink: Ink) -> Floats:
    band = np.zeros((SIDE, SIDE), np.uint8)
    owner = np.zeros((SIDE // STRIDE, SIDE // STRIDE), np.int32)
    values = np.zeros((len(lines) + 1, 4), np.float32)
    for number, line in enumerate(lines, 1):
        along = np.linspace(MARGIN, line.length - MARGIN, len(line.centre))
        edges = line.to_page(along, np.array([[-0.5], [0.5]]) * max(BAND - 1 / line.size, THINNEST_BAND))
        ring = np.vstack([edges[0], edges[1, ::-1]])
        cv2.fillPoly(band, [np.rint((ring - 0.5) * 2**FRACTION_BITS).astype(np.int32)], (255,), shift=FRACTION_BITS)
        centre = (line.centre / STRIDE).astype(np.int32)
        cv2.polylines(owner, [centre], False, (number,), max(1, round(line.size / STRIDE)))
        way = line.centre[-1] - line.centre[0]
        values[number] = np.log(line.size / BEST_SIZE), 1, *(way / np.hypot(*way) * record["directed"])
    soft = cv2.resize(band, owner.shape, interpolation=cv2.INTER_AREA) / np.float32(255)
    known = np.ones_like(soft)
    if any(fnmatch(record["set"], pattern) for pattern in PARTLY_OUTLINED):
        size = np.median([line.size for line in lines] or [BEST_SIZE]) / STRIDE
        far = cv2.distanceTransform((owner == 0).astype(np.uint8), cv2.DIST_L2, 3) > UNMARKED_DISTANCE * size
        mean_ink = cv2.blur(cv2.resize(ink, owner.shape, interpolation=cv2.INTER_AREA), (UNMARKED_SIDE, UNMARKED_SIDE))
        known[far & (mean_ink > UNMARKED_INK)] = 0
    return np.concatenate([[soft, known], values[owner].transpose(2, 0, 1)])
