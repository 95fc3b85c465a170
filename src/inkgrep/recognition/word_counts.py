"""The expected counts of a page's words, by a narrow beam search that is quick enough for every page."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.language.beam_search import Frames
from inkgrep.language.lexicon import GAP_LABEL, NEVER, NOWHERE, Trie, confidence_weights
from inkgrep.language.names import DETERMINERS
from inkgrep.language.text import compose, fold
from inkgrep.language.word_model import child
from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.numeric.logistic import Features, probability
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.page_decoder import PageDecoder
from inkgrep.recognition.posteriors import best_symbols
from inkgrep.recognition.word_confidence import common_features

# An initial that was read as another small letter is a capital this often: capitals are rare, and read worst.
MISREAD_CAPITAL = 0.6
# A word's symbols lie this many frames before its first letter and after its last at most, as its accents do.
REACH = np.array([-1, 3])

_MEASURES = np.dtype(
    [
        *(("first", "i8"), ("last", "i8")),  # The frames of its first and its last letter.
        ("length", "i8"),
        ("worst", "f8"),  # The negative log-probability of its least likely letter.
        ("cost", "f8"),  # That of its letters, and of the likeliest path between them.
        ("is_listed", "?"),
    ],
    align=True,
)


@dataclass
class Count:
    form: str
    """With capitals and accents, as it was read most surely."""
    best: float
    count: float = 0.0
    capitalised: float = 0.0
    determined: float = 0.0
    """How often it follows an article or the like, as names seldom do."""


class Occurrences(NamedTuple):
    words: list[str]
    """Folded, in reading order."""
    spans: Integers
    """(word, 2): the frames of its first and last letter, counted within the page."""
    features: Features
    """Of each one's being right."""


def occurrences(decoder: PageDecoder) -> Occurrences:
    path = decoder.quick_path()
    words = decoder.spelt(path.labels).split()[decoder.alphabet.way]
    measures = np.zeros(len(words), _MEASURES)
    _measure(decoder.frames, decoder.model.lexicon.words, *np.array(path, np.int64), measures)
    features = {
        **common_features(decoder, words, measures["length"], measures["cost"], measures["is_listed"]),
        "worst_letter": measures["worst"],
        "is_unknown_language": float(not decoder.language),
    }
    return Occurrences(words, np.column_stack([measures["first"], measures["last"]]), features)


def count_words(decoder: PageDecoder) -> dict[str, Count]:
    """By folded word. Each occurrence counts with the probability that it was read right."""
    (words, spans, features), page, alphabet = occurrences(decoder), decoder.page, decoder.alphabet
    if not words:
        return {}
    weights, best = probability(confidence_weights()["counted"], features), best_symbols(page.posteriors)[0]
    weights[page.are_transcribed(page.first_frames.searchsorted(spans[:, 0], "right") - 1)] = 1
    emitted, symbols, counts = emitting_frames(best), alphabet.symbols, dict[str, Count]()
    read = [symbols[symbol] for symbol in best[emitted].tolist()]
    slices = emitted.searchsorted(spans + REACH).tolist()
    determiners = DETERMINERS.get(decoder.language or "", ())
    for word, before, weight, (start, end) in zip(words, ["", *words], weights.tolist(), slices, strict=False):
        form = "".join(read[start:end]).strip(" .,;:!?-()'\"")
        is_capitalised = form[:1].isupper()
        is_misread = form[:1] != word[0] and fold(form[:1]) != word[0]
        if word not in counts or weight > counts[word].best:
            if form.lower() != word and fold(form := compose(alphabet.reordered(form))) != word:
                form = word.capitalize() if is_capitalised else word
            own = counts.setdefault(word, Count(form, weight))
            own.form, own.best = form, weight
        own = counts[word]
        own.count += weight
        own.capitalised += weight * (is_capitalised or is_misread * MISREAD_CAPITAL)
        own.determined += weight * (before in determiners)
    return counts


@kernel
def _measure(frames: Frames, trie: Trie, labels: Integers, places: Integers, measures: NDArray[Any]) -> None:
    """Fill in a record for each word of a path."""
    count, node = 0, np.int64(0)
    for k in range(len(labels)):
        if count == len(measures):
            break
        word, frame = measures[count], places[k]
        if labels[k] != GAP_LABEL:
            word.first, word.last = word.first if word.length else frame, frame
            word.length, node = word.length + 1, child(trie, node, labels[k])
            for entry in range(frames.starts[frame], frames.starts[frame + 1]):
                if frames.labels[entry] == labels[k]:
                    word.worst = max(word.worst, -math.log(frames.probabilities[entry]))
                    word.cost += math.log(frames.probabilities[frames.starts[frame]] / frames.probabilities[entry])
        elif word.length:
            for own in range(word.first, word.last + 1):
                word.cost -= math.log(frames.probabilities[frames.starts[own]])
            word.is_listed = node != NOWHERE and trie.word_costs[node] < NEVER
            count, node = count + 1, np.int64(0)
