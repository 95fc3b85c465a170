"""The way from a page's pixels to its reading."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from inkgrep.errors import ModelError
from inkgrep.lines.detector import LineDetector
from inkgrep.lines.line import FRAME_WIDTH, LETTER_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.model import DETECTOR, ENCODER, Model
from inkgrep.numeric.arrays import Bytes, Floats, Ink
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.recognition.embeddings import pack_embeddings
from inkgrep.recognition.orientation import read_upright
from inkgrep.recognition.page_arrays import EXTENT_UNIT, LINE, PAGE, PageArrays
from inkgrep.recognition.posteriors import best_symbols, pack_posteriors

# Rows above and below the encoder's strip in which long ascenders and descenders are still followed.
HEADROOM = 8
# Anything darker is a stroke, and a stroke that comes within CORE rows of the middle is the line's own.
STROKE, CORE = 0.35, 4
# Rows from the middle within which no other line lies.
NEAREST_LINE = 15
# In the training sets, a strip's ink would fill about this many rows at the density of its densest.
USUAL_BODY, MEASURED_LINES, MOST_ZOOM = 9.2, 5, 1.2
# A page of at least FEWEST_LINES whose median confidence is below FOREIGN is taken to be in an unknown script.
FOREIGN, FEWEST_LINES = 0.77, 3
# A line with fewer symbols has no confidence worth the name.
FEWEST_SYMBOLS = 7


class Encoded(NamedTuple):
    line: Line
    strip: Ink
    logits: Floats
    embeddings: Floats
    confidence: float


class Recogniser:
    def __init__(self, model: Model) -> None:
        self._alphabet = Alphabet.of(model)
        self._zoom, self._foreign_zoom = model.config["zoom"], model.config["foreign_zoom"]
        self.detector = LineDetector(model.read(DETECTOR), self._alphabet.right_to_left)
        self._encoder = Network(model.read(ENCODER))
        self._embedding_size: int = model.config["code_size"]

    def read(self, page: Pyramid, lines: Sequence[Line]) -> PageArrays:
        if not lines:
            nothing = (LINE, (np.float32, 2), np.uint16, np.uint8, (np.uint8, self._embedding_size // 2))
            return PageArrays(np.array([(*page.size, 0, 0)], PAGE), *(np.empty(0, kind) for kind in nothing))
        encoded = self.upright(page, enlarged(page, lines, self._zoom))
        if self._foreign_zoom != 1 and _is_foreign(encoded):
            encoded = [
                self._encode(page, Line(each.line.centre, each.line.size / self._foreign_zoom)) for each in encoded
            ]
        lines, strips, logits, embeddings, _ = zip(*encoded, strict=True)
        way = self._alphabet.way
        frames = np.array([len(line) for line in logits])
        posteriors, counts = pack_posteriors(np.concatenate([line[way] for line in logits]), frames, self._alphabet)
        symbols, neg_log_probs = best_symbols(posteriors)
        confidence = np.exp(-neg_log_probs[self._alphabet.letter_of[symbols] > GAP])
        sizes, points = [line.size for line in lines], [len(line.centre) for line in lines]
        return PageArrays(
            np.array([(*page.size, len(lines), confidence.mean() if len(confidence) else 0)], PAGE),
            np.array(list(zip(sizes, points, frames, counts, strict=True)), LINE),
            np.concatenate([line.centre for line in lines], dtype=np.float32),
            posteriors,
            np.concatenate([_extents(strip)[way] for strip in strips]),
            pack_embeddings(np.concatenate([line[way] for line in embeddings])),
        )

    def upright(self, page: Pyramid, lines: Sequence[Line]) -> list[Encoded]:
        """The lines encoded, each the right way up."""
        return read_upright(lines, functools.partial(self._encode, page), self._alphabet.right_to_left)

    def _encode(self, page: Pyramid, line: Line) -> Encoded:
        strip = to_ink(straighten(page, line, HEIGHT + 2 * HEADROOM), HEADROOM)
        logits, embeddings = self._encoder(strip[HEADROOM:-HEADROOM])
        return Encoded(line, strip, logits, embeddings, _confidence(logits))


def enlarged(page: Pyramid, lines: Sequence[Line], always: float = 1.0) -> list[Line]:
    """A low, sprawling hand is read larger: scaled by its width alone, it would be a few pixels high."""
    longest = sorted(lines, key=lambda line: -line.length)[:MEASURED_LINES]
    rows = np.sum([(to_ink(straighten(page, line)) > STROKE).sum(axis=1) for line in longest], axis=0)[6:-6]
    zoom = always * np.clip(USUAL_BODY * rows.max() / max(rows.sum(), 1), 1, MOST_ZOOM)
    return [Line(line.centre, float(line.size / zoom)) for line in lines]


def _is_foreign(encoded: Sequence[Encoded]) -> bool:
    """Whether a page seems to be in an unknown script. Only its shapes count then, and those are clearer larger."""
    tellable = [each.confidence for each in encoded if np.isfinite(each.confidence)]
    return len(tellable) >= FEWEST_LINES and bool(np.median(tellable) < FOREIGN)


def _confidence(logits: Floats) -> float:
    """The mean probability of a line's symbols, spaces aside. NaN if it has too few to tell."""
    written = logits[logits.argmax(axis=1) > GAP]
    if len(written) < FEWEST_SYMBOLS:
        return np.nan
    return float((1 / np.exp(written - written.max(axis=1, keepdims=True)).sum(axis=1)).mean())


@functools.lru_cache(maxsize=2)
def recogniser_of(model: Model) -> Recogniser:
    """The networks of `model`, loaded once in each process."""
    return Recogniser(model)


def check_model(model: Model) -> None:
    """Refuse a model that cannot read, before an index takes it on."""
    shapes = [(2, len(model.config["symbols"])), (2, model.config["code_size"])]
    detector, encoder, blank = (
        model.read(DETECTOR),
        model.read(ENCODER),
        np.zeros((HEIGHT, 2 * FRAME_WIDTH), np.float32),
    )
    try:
        Network(detector)
        if [output.shape for output in Network(encoder)(blank)] != shapes:
            raise ValueError("its encoder does not fit its alphabet")
    except Exception as error:  # ONNX Runtime's errors have no base of their own.
        raise ModelError(f"{model.path} is damaged: {error}") from error


def _extents(strip: Ink) -> Bytes:
    """For each frame, how far the strokes that touch the line's middle go up and down."""
    middle = len(strip) // 2
    is_ink = strip > STROKE
    # What runs from the very top to the very bottom is ruling or a black border, even if it wavers.
    is_ink &= cv2.dilate(is_ink.view(np.uint8), np.ones((1, 3), np.uint8)).sum(axis=0, dtype=np.uint8) < 0.95 * len(
        strip
    )
    # Rows beyond the line's own that are half as dense are a neighbour's, and no stroke is followed into them.
    density = is_ink.sum(axis=1)
    is_other = density > density[middle - CORE : middle + CORE].mean() / 2
    for outward in (slice(middle - NEAREST_LINE, None, -1), slice(middle + NEAREST_LINE, None)):
        is_ink[outward][is_other[outward].cumsum() > 0] = False
    count, strokes = cv2.connectedComponents(is_ink.view(np.uint8))
    is_own = np.zeros(count, np.uint8)
    is_own[strokes[middle - CORE : middle + CORE]] = 1
    is_own[0] = 0
    # A frame's four pixels, read as one number, are not zero if any of them is ink.
    inked = is_own.take(strokes).view(f"u{FRAME_WIDTH}") > 0
    steps = np.ceil(np.arange(1, middle + 1) / (EXTENT_UNIT * LETTER_WIDTH)).clip(max=15).astype(np.uint8)[:, None]
    up, down = ((half * steps).max(axis=0) for half in (inked[middle - 1 :: -1], inked[middle:]))
    return up << 4 | down
