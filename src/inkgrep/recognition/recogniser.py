"""The recogniser: from a page's pixels and lines to its CTC posteriors and embeddings."""

import functools
from collections.abc import Sequence

import numpy as np

from inkgrep.errors import ModelError
from inkgrep.lines.detector import LineDetector
from inkgrep.lines.line import FRAME_WIDTH, Line
from inkgrep.lines.pyramid import Pyramid
from inkgrep.lines.strips import HEIGHT, straighten, to_ink
from inkgrep.model import DETECTOR, ENCODER, Model
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.embeddings import pack_embeddings
from inkgrep.recognition.encoder import Encoded, Encoder, median_confidence
from inkgrep.recognition.extents import STROKE, extents_of
from inkgrep.recognition.orientation import read_upright
from inkgrep.recognition.page_arrays import LINE, PAGE, PageArrays
from inkgrep.recognition.posteriors import mean_confidence, pack_posteriors
from inkgrep.recognition.rereading import reread

# The height of writing is the area of its horizontal projection profile over the peak. In the training sets it is
# about USUAL_BODY rows. It is measured on a page's longest lines, and a lower hand is enlarged by up to MOST_ZOOM.
USUAL_BODY, MEASURED_LINES, MOST_ZOOM = 9.2, 5, 1.2
# Rows at the top and bottom of a strip that are left out of that measure, since they hold the neighbouring lines.
NEIGHBOURS_ROWS = 6
# With fewer lines than this, a page is never taken to be in an unknown script.
FEWEST_LINES = 3


class Recogniser:
    def __init__(self, model: Model) -> None:
        self._config, self._alphabet = model.config, Alphabet.of(model)
        self.detector = LineDetector(model.read(DETECTOR), self._alphabet.right_to_left)
        self._encoder = Encoder(model.read(ENCODER))

    def read(self, page: Pyramid, lines: Sequence[Line]) -> PageArrays:
        """Read lines as a detector or a user gives them. They may be turned over or read at another size."""
        if not lines:
            return PageArrays.blank(page.size, self._config["code_size"])
        encoded = self.upright(page, enlarged(page, lines, self._config["zoom"]))
        is_foreign = median_confidence(encoded, FEWEST_LINES) < self._config["foreign_confidence"]
        if is_foreign and (zoom := self._config["foreign_zoom"]) != 1:
            # In an unknown script only the embeddings count, and those are better for larger letters.
            return self._packed(page, self._encoder.encode(page, [each.line.zoomed(zoom) for each in encoded]))
        return self._packed(page, self._reread(page, encoded))

    def read_as_given(self, page: Pyramid, lines: Sequence[Line]) -> PageArrays:
        """Read lines whose size and orientation are known to be right."""
        return self._packed(page, self._reread(page, self._encoder.encode(page, lines)))

    def upright(self, page: Pyramid, lines: Sequence[Line]) -> list[Encoded]:
        """The lines encoded, each the right way up."""
        return read_upright(lines, functools.partial(self._encoder.encode, page), self._alphabet.right_to_left)

    def _reread(self, page: Pyramid, encoded: list[Encoded]) -> list[Encoded]:
        is_digit = self._alphabet.is_digit[self._alphabet.letter_of]
        return reread(self._encoder, page, encoded, is_digit) if self._config["rereads"] else encoded

    def _packed(self, page: Pyramid, encoded: Sequence[Encoded]) -> PageArrays:
        lines, way = [each.line for each in encoded], self._alphabet.way
        frames = np.array([len(each.logits) for each in encoded])
        logits = np.concatenate([each.logits[way] for each in encoded])
        posteriors, entries = pack_posteriors(logits, frames, self._alphabet)
        sizes, points = [line.size for line in lines], [len(line.centre) for line in lines]
        arrays = PageArrays(
            pages=np.array([(*page.size, len(lines), mean_confidence(posteriors, self._alphabet))], PAGE),
            lines=np.array(list(zip(sizes, points, frames, entries, strict=True)), LINE),
            points=np.concatenate([line.centre for line in lines], dtype=np.float32),
            posteriors=posteriors,
            extents=np.concatenate([extents_of(each.strip)[way] for each in encoded]),
            embeddings=pack_embeddings(np.concatenate([each.embeddings[way] for each in encoded])),
        )
        if any(texts := [line.text for line in lines]):
            from inkgrep.recognition.transcribed import with_texts  # It loads numba.

            return with_texts(arrays, texts, self._alphabet)
        return arrays


def enlarged(page: Pyramid, lines: Sequence[Line], always: float = 1.0) -> list[Line]:
    """A low, sprawling hand is read larger: scaled by its width alone, it would be a few pixels high."""
    longest = sorted(lines, key=lambda line: -line.length)[:MEASURED_LINES]
    profiles = [(to_ink(straighten(page, line)) > STROKE).sum(axis=1) for line in longest]
    profile = np.sum(profiles, axis=0)[NEIGHBOURS_ROWS:-NEIGHBOURS_ROWS]
    zoom = always * np.clip(USUAL_BODY * profile.max() / max(profile.sum(), 1), 1, MOST_ZOOM)
    return [line.zoomed(zoom) for line in lines]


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
