"""The recogniser: from a page's pixels and lines to its CTC posteriors and embeddings."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from inkgrep.errors import ModelError
from inkgrep.lines.detector import LineDetector
from inkgrep.lines.line import FRAME_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.model import DETECTOR, ENCODER, Model
from inkgrep.numeric.arrays import Floats, Ink, Integers
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.embeddings import pack_embeddings
from inkgrep.recognition.extents import STROKE, extents_of
from inkgrep.recognition.orientation import read_upright
from inkgrep.recognition.page_arrays import LINE, PAGE, PageArrays
from inkgrep.recognition.posteriors import mean_confidence, pack_posteriors

# Rows above and below the encoder's strip in which long ascenders and descenders are still followed.
HEADROOM = 8
# The height of writing is the area of its horizontal projection profile over the peak. In the training sets it is
# about USUAL_BODY rows. It is measured on a page's longest lines, and a lower hand is enlarged by up to MOST_ZOOM.
USUAL_BODY, MEASURED_LINES, MOST_ZOOM = 9.2, 5, 1.2
# Rows at the top and bottom of a strip that are left out of that measure, since they hold the neighbouring lines.
NEIGHBOURS_ROWS = 6
# With fewer lines than this, a page is never taken to be in an unknown script.
FEWEST_LINES = 3
# A line with fewer symbols has no confidence, since their mean would be too noisy.
FEWEST_SYMBOLS = 7
# Test-time augmentation. A line below this confidence, on a page whose median is too, is also read at these heights.
HARD, HEIGHTS = 0.88, (0.85, 1.18)
# The context cannot help with a digit. A line with this share of them, one of which is less probable than SURE_DIGIT,
# is read again so much larger.
NUMERIC, SURE_DIGIT, DIGIT_ZOOM = 0.1, 0.97, 1.25


class Encoded(NamedTuple):
    """A line as the encoder has read it. Its frames run from left to right."""

    line: Line
    strip: Ink
    """With its headroom."""
    logits: Floats
    embeddings: Floats
    path: Integers
    """Each frame's likeliest symbol."""
    confidence: float
    """The mean probability of its symbols, spaces aside. NaN if it has too few to tell."""


class Recogniser:
    def __init__(self, model: Model) -> None:
        self._alphabet = Alphabet.of(model)
        self._zoom, self._foreign_zoom = model.config["zoom"], model.config["foreign_zoom"]
        self._foreign_confidence, self._rereads = model.config["foreign_confidence"], model.config["rereads"]
        self._is_digit = self._alphabet.is_digit[self._alphabet.letter_of]
        self.detector = LineDetector(model.read(DETECTOR), self._alphabet.right_to_left)
        self._encoder = Network(model.read(ENCODER))
        self._embedding_size: int = model.config["code_size"]

    def read(self, page: Pyramid, lines: Sequence[Line]) -> PageArrays:
        """Lines as a detector or a user gives them. They may be turned over or read at another size."""
        if not lines:
            return PageArrays.blank(page.size, self._embedding_size)
        encoded = self.upright(page, enlarged(page, lines, self._zoom))
        confidences = _confidences(encoded)
        is_foreign = len(confidences) >= FEWEST_LINES and median(confidences) < self._foreign_confidence
        if is_foreign and self._foreign_zoom != 1:
            # In an unknown script only the embeddings count, and those are better for larger letters.
            return self._packed(page, self._encode(page, [_zoomed(each.line, self._foreign_zoom) for each in encoded]))
        return self._packed(page, self._reread(page, encoded))

    def read_as_given(self, page: Pyramid, lines: Sequence[Line]) -> PageArrays:
        """Lines whose size and orientation are known to be right."""
        return self._packed(page, self._reread(page, self._encode(page, lines)))

    def _reread(self, page: Pyramid, encoded: Sequence[Encoded]) -> Sequence[Encoded]:
        """Test-time augmentation, only where it pays: on the doubtful lines of hard pages, and on doubtful numbers."""
        if not self._rereads:
            return encoded
        confidences = _confidences(encoded)
        is_hard = bool(confidences) and median(confidences) < HARD
        numbers = [k for k, each in enumerate(encoded) if self._has_doubtful_number(each)]
        larger = self._encode(page, [_zoomed(encoded[k].line, DIGIT_ZOOM) for k in numbers])
        again = {k: self._augmented(each) for k, each in zip(numbers, larger, strict=True)}
        for k, each in enumerate(encoded):
            if is_hard and k not in again and not each.confidence >= HARD:
                again[k] = self._augmented(each)
        return [again.get(k, each) for k, each in enumerate(encoded)]

    def _has_doubtful_number(self, encoded: Encoded) -> bool:
        if not (is_digit := self._is_digit[encoded.path]).any():
            return False
        frames = emitting_frames(encoded.path)
        digits = frames[is_digit[frames]]
        if len(digits) <= NUMERIC * len(frames):
            return False
        return bool(_best_probabilities(encoded.logits[digits]).min() < SURE_DIGIT)

    def _augmented(self, encoded: Encoded) -> Encoded:
        """With the mean of the logits at several heights. The width stays, so the frames line up."""
        others = (self._encoder(_stretched(encoded.strip, height))[0] for height in HEIGHTS)
        return encoded._replace(logits=np.mean([encoded.logits, *others], axis=0))

    def _packed(self, page: Pyramid, encoded: Sequence[Encoded]) -> PageArrays:
        lines, strips, logits, embeddings, *_ = zip(*encoded, strict=True)
        way = self._alphabet.way
        frames = np.array([len(line) for line in logits])
        posteriors, counts = pack_posteriors(np.concatenate([line[way] for line in logits]), frames, self._alphabet)
        sizes, points = [line.size for line in lines], [len(line.centre) for line in lines]
        arrays = PageArrays(
            np.array([(*page.size, len(lines), mean_confidence(posteriors, self._alphabet))], PAGE),
            np.array(list(zip(sizes, points, frames, counts, strict=True)), LINE),
            np.concatenate([line.centre for line in lines], dtype=np.float32),
            posteriors,
            np.concatenate([extents_of(strip)[way] for strip in strips]),
            pack_embeddings(np.concatenate([line[way] for line in embeddings])),
        )
        if any(texts := [line.text for line in lines]):
            from inkgrep.recognition.transcribed import with_texts  # It loads numba.

            return with_texts(arrays, texts, self._alphabet)
        return arrays

    def upright(self, page: Pyramid, lines: Sequence[Line]) -> list[Encoded]:
        """The lines encoded, each the right way up."""
        return read_upright(lines, functools.partial(self._encode, page), self._alphabet.right_to_left)

    def _encode(self, page: Pyramid, lines: Sequence[Line]) -> list[Encoded]:
        # Each step is done for all lines before the next, since the network evicts all else from the CPU's caches.
        strips = [to_ink(straighten(page, line, HEIGHT + 2 * HEADROOM), HEADROOM) for line in lines]
        outputs = [self._encoder(strip[HEADROOM:-HEADROOM]) for strip in strips]
        return [
            Encoded(line, strip, logits, embeddings, path := logits.argmax(axis=1), _confidence(logits[path > GAP]))
            for line, strip, (logits, embeddings) in zip(lines, strips, outputs, strict=True)
        ]


def enlarged(page: Pyramid, lines: Sequence[Line], always: float = 1.0) -> list[Line]:
    """A low, sprawling hand is read larger: scaled by its width alone, it would be a few pixels high."""
    longest = sorted(lines, key=lambda line: -line.length)[:MEASURED_LINES]
    profiles = [(to_ink(straighten(page, line)) > STROKE).sum(axis=1) for line in longest]
    profile = np.sum(profiles, axis=0)[NEIGHBOURS_ROWS:-NEIGHBOURS_ROWS]
    zoom = always * np.clip(USUAL_BODY * profile.max() / max(profile.sum(), 1), 1, MOST_ZOOM)
    return [_zoomed(line, zoom) for line in lines]


def _zoomed(line: Line, zoom: float) -> Line:
    return replace(line, size=float(line.size / zoom))


def _stretched(strip: Ink, height: float) -> Ink:
    """What the encoder takes of a strip with headroom, with the writing `height` times as high."""
    source = np.array([[1, 0, 0], [0, 1 / height, (len(strip) - 1 - (HEIGHT - 1) / height) / 2]])
    return cv2.warpAffine(strip, source, (strip.shape[1], HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _confidences(encoded: Sequence[Encoded]) -> list[float]:
    """The confidences of the lines that have one."""
    return [each.confidence for each in encoded if math.isfinite(each.confidence)]


def _confidence(written: Floats) -> float:
    """From the logits of the frames that hold a line's symbols."""
    return float(_best_probabilities(written).sum()) / len(written) if len(written) >= FEWEST_SYMBOLS else math.nan


def _best_probabilities(logits: Floats) -> Floats:
    return 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)


@functools.lru_cache(maxsize=2)
def recogniser_of(model: Model) -> Recogniser:
    """The networks of `model`, loaded once in each process."""
    return Recogniser(model)


def check_model(model: Model) -> None:
    """Refuse a model that cannot read, before an index takes it on."""
    shapes = [(2, len(model.config["symbols"])), (2, model.config["code_size"])]
    detector, encoder = model.read(DETECTOR), model.read(ENCODER)
    blank = np.zeros((HEIGHT, 2 * FRAME_WIDTH), np.float32)
    try:
        Network(detector)
        if [output.shape for output in Network(encoder)(blank)] != shapes:
            raise ValueError("its encoder does not fit its alphabet")
    except Exception as error:  # ONNX Runtime's errors have no base of their own.
        raise ModelError(f"{model.path} is damaged: {error}") from error
