"""New text in real hands: force-aligned lines are cut along seams, and their letters pasted in another order.

The real pages are mostly French. This has their writers write English, German, names and numbers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.special import log_softmax

from inkgrep.language.text import compose, is_mark, spell
from inkgrep.lines.line import MARGIN
from inkgrep.lines.strips import to_ink
from inkgrep.model import ENCODER, Model
from inkgrep.numeric.arrays import Floats, Grey, Ink, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.numeric.runtime import Network
from inkgrep.recognition.alignment import align
from inkgrep.training.data.augment import OVERSIZED_HEIGHT, OVERSIZED_LETTER_WIDTH, undistorted
from inkgrep.training.data.corpus import PASTED
from inkgrep.training.data.packs import ImagePack, Record
from inkgrep.training.synthesis.phrases import FIGURES, phrase

# Relative widths. A cut divides the distance between two letters' middles in their ratio.
WIDTHS = dict.fromkeys("iljtf.,;:'!1", 0.65) | dict.fromkeys("mwABCDEGHKLNOPQRSUVXYZ", 1.45) | {"M": 1.9, "W": 1.9}
# A letter that costs more than this may be mislabelled or misplaced, so it is never used.
WORST_COST, UNUSABLE = 1.2, "\ufffd"
# Pixels that a cut may stray to avoid ink, and the cost of each: among the small letters, and above or below them.
STRAY, BODY_COST, OUTER_COST = 9, 0.012, 0.0006
# A piece has up to so many letters, and is the first of up to so many tries that has fitting neighbours.
LONGEST_PIECE, TRIES = 5, 6
# So many collages are cut from a page before the next is drawn, and so many of its lines give its slant.
COLLAGES_A_PAGE, SLANT_LINES = 20, 8
# Beside a space, a letter is cut this share of its width from its middle.
BESIDE_SPACE = 0.75
# The grey of a collage's paper, and how much darker its ink is.
PAPER, CONTRAST = 205, 150
# Hands of these sets mostly write their own language: nobody wrote English in Kurrent.
LANGUAGES, OWN_LANGUAGE = {"fondue-de18": "de", "swiss": "de", "vienna": "de", "ijsberg": "nl"}, 0.85
# The share of collages that are numbers and dates. They are cut from pages in proportion to their digits.
NUMERIC = 0.25
SLANTS = np.linspace(-1.2, 0.4, 17)


class AlignedStrip(NamedTuple):
    """A real strip with the places at which it can be cut."""

    record: Record
    text: str
    """With a space at each end."""
    cuts: list[int]
    """The column at which each letter of `text` starts in the middle row, and then the strip's width."""
    slant: float


def aligned_strips(pack: ImagePack, records: Sequence[Record], model: Model) -> Iterator[AlignedStrip]:
    """Those strips that `model` can align with their text."""
    encoder, numbers = Network(model.read(ENCODER)), {symbol: k for k, symbol in enumerate(model.config["symbols"])}
    pages = defaultdict(list)
    for record in records:
        pages[record["page"]].append(record)
    for page in pages.values():
        slant = _slant(pack, page[:SLANT_LINES])
        for record in page:
            symbols, width = record["symbols"], record["shape"][1]
            shown = [not is_mark(symbol) for symbol in symbols]
            if len(symbols) < 2 or not set(symbols) <= numbers.keys() or len(compose(symbols)) != sum(shown):
                continue
            costs = -log_softmax(encoder(undistorted(pack.image(record)))[0], axis=1)
            middles = align(costs, text := np.array([numbers[symbol] for symbol in symbols]))
            is_confident = costs[middles.astype(int), text][shown] < WORST_COST
            if (np.diff(middles) > 0).all() and is_confident.mean() > 0.5:
                cuts = _cuts(f" {compose(symbols)} ", middles[shown] * width / len(costs), width)
                usable = "".join(np.where(is_confident, list(compose(symbols)), UNUSABLE))
                own_slant = _slant(pack, [record]) if record["set"] in PASTED else slant
                yield AlignedStrip(record, f" {usable} ", cuts, own_slant)


def _slant(pack: ImagePack, records: Sequence[Record]) -> float:
    return float(SLANTS[np.sum([_uprightness(to_ink(pack.image(record))) for record in records], axis=0).argmax()])


def _uprightness(ink: Ink) -> Floats:
    """For each of SLANTS, how well the strokes line up in columns once it is undone."""
    core = ink[OVERSIZED_HEIGHT // 4 : -OVERSIZED_HEIGHT // 4].clip(0)
    shears = (np.array([[1, -slant, 0], [0, 1, 0]]) for slant in SLANTS)
    return np.array([(cv2.warpAffine(core, shear, core.shape[::-1]).sum(axis=0) ** 2).sum() for shear in shears])


def _cuts(text: str, middles: Floats, width: int) -> list[int]:
    cuts, middles = [0], np.concatenate([[0], middles, [width]])
    for (left, right), (start, end) in zip(pairwise(text), pairwise(middles.tolist()), strict=True):
        before, after = (WIDTHS.get(letter, 1) * OVERSIZED_LETTER_WIDTH for letter in (left, right))
        # A space is read anywhere in its gap, so it is the letter's own width that counts there.
        if left == " ":
            cuts.append(round(max(end - BESIDE_SPACE * after, start)))
        elif right == " ":
            cuts.append(round(min(start + BESIDE_SPACE * before, end)))
        else:
            cuts.append(round(start + (end - start) * before / (before + after)))
    return [*cuts, width]


class NgramPlaces:
    """The n-grams of some strips, with the places at which they occur."""

    def __init__(self, strips: Sequence[AlignedStrip], longest: int) -> None:
        self.places: dict[str, list[tuple[AlignedStrip, int]]] = defaultdict(list)
        for strip in strips:
            for start in range(len(strip.text)):
                for end in range(start + 1, min(start + longest, len(strip.text)) + 1):
                    self.places[strip.text[start:end]].append((strip, start))


def collages(
    rng: Generator, pack: ImagePack, strips: Sequence[AlignedStrip], count: int
) -> Iterator[tuple[Grey, Record]]:
    """`count` strips, less those that cannot be spelt. Each is cut from one page.

    A letter that the page lacks comes from another page of its set.
    """
    pages, sets = defaultdict(list), defaultdict(list)
    for strip in strips:
        pages[strip.record["page"]].append(strip)
        sets[strip.record["set"]].append(strip)
    spares = {name: NgramPlaces(own, 1) for name, own in sets.items()}
    digits = np.array([sum(map(str.isdigit, strip.text)) for strip in strips]).cumsum()
    for made in range(count):
        if made % COLLAGES_A_PAGE == 0:
            genre = FIGURES if digits[-1] and rng.random() < NUMERIC else None
            first = strips[int(digits.searchsorted(rng.random() * digits[-1]) if genre else rng.integers(len(strips)))]
            own, spare = NgramPlaces(pages[first.record["page"]], LONGEST_PIECE), spares[first.record["set"]]
        language = LANGUAGES.get(first.record["set"]) if rng.random() < OWN_LANGUAGE else None
        words = phrase(rng, "latin", int(rng.integers(8, 55)), language, genre)
        # Few writers could keep up their flourished capitals through a whole word.
        words = [word.title() if word.isupper() else word for word in words]
        words = [word for word in words if set(word) <= spare.places.keys()]
        if words:
            ink = _pasted(pack, list(_pieces(rng, f" {' '.join(words)} ", own, spare)), first.slant)
            record = {"set": first.record["set"], "script": "latin", "symbols": spell(" ".join(words))}
            yield (PAPER - CONTRAST * ink).astype(np.uint8), record


def _pieces(rng: Generator, text: str, own: NgramPlaces, spare: NgramPlaces) -> Iterator[tuple[AlignedStrip, int, int]]:
    """Strips and columns that spell `text`, in long pieces where there are any."""
    at = 0
    while at < len(text):
        lengths = range(min(int(rng.integers(2, LONGEST_PIECE + 1)), len(text) - at), 0, -1)
        length = next((n for n in lengths if text[at : at + n] in own.places), 1)
        places = own.places.get(piece := text[at : at + length]) or spare.places[piece]
        # A letter is written differently where a word starts or ends, so like neighbours are preferred.
        neighbours = _neighbours(text, at, length)
        tries = [places[k] for k in rng.integers(len(places), size=TRIES)]
        strip, start = next((p for p in tries if _neighbours(p[0].text, p[1], length) == neighbours), tries[0])
        yield strip, strip.cuts[start], strip.cuts[start + length]
        at += length


def _neighbours(text: str, start: int, length: int) -> tuple[bool, bool]:
    """Whether a letter stands before a piece, and whether one follows it."""
    return text[start - 1 : start].isalnum(), text[start + length : start + length + 1].isalnum()


def _pasted(pack: ImagePack, pieces: Sequence[tuple[AlignedStrip, int, int]], slant: float) -> Ink:
    margin = round(MARGIN * OVERSIZED_LETTER_WIDTH / 2)
    widest = sum(right - left + 2 * STRAY for _, left, right in pieces) + 2 * margin
    canvas = np.zeros((OVERSIZED_HEIGHT, widest), np.float32)
    at, rows = margin, np.arange(OVERSIZED_HEIGHT) - OVERSIZED_HEIGHT // 2
    for strip, left, right in pieces:
        ink = to_ink(pack.image(strip.record))
        starts, ends = (seam(ink, cut + np.rint(rows * strip.slant).astype(int)) for cut in (left, right))
        first, last = starts[OVERSIZED_HEIGHT // 2], ends[OVERSIZED_HEIGHT // 2]
        _paste(canvas, ink, starts, ends, at - first + np.rint(rows * (slant - strip.slant)).astype(int))
        at += max(last - first, 0)
    return canvas[:, : at + margin]


@kernel
def seam(ink: Ink, straight: Integers) -> Integers:
    """For each row a column near `straight`: seam carving's path from top to bottom, which crosses the least ink."""
    height, span = len(ink), 2 * STRAY + 1
    totals = np.zeros((height + 1, span), np.float32)
    for row in range(height):
        price = BODY_COST if abs(row - height / 2) < OVERSIZED_LETTER_WIDTH / 2 else OUTER_COST
        for k in range(span):
            column = straight[row] + k - STRAY
            crossed = max(ink[row, column], 0) ** 2 if 0 <= column < ink.shape[1] else 0
            before = min(totals[row, max(k - 1, 0)], totals[row, k], totals[row, min(k + 1, span - 1)])
            totals[row + 1, k] = before + crossed + price * abs(k - STRAY)
    path, k = straight.copy(), int(totals[height].argmin())
    for row in range(height - 1, -1, -1):
        path[row] += k - STRAY
        k = max(k - 1, 0) + int(totals[row, max(k - 1, 0) : k + 2].argmin())
    return path


@kernel
def _paste(canvas: Ink, ink: Ink, starts: Integers, ends: Integers, shifts: Integers) -> None:
    for row in range(len(ink)):
        for column in range(max(starts[row], 0), min(ends[row], ink.shape[1])):
            to = column + shifts[row]
            if 0 <= to < canvas.shape[1]:
                canvas[row, to] = max(canvas[row, to], ink[row, column])
