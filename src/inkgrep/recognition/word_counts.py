"""The expected counts of a page's words, by a narrow beam search that is quick enough for every page."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkgrep.language.beam_search import NOWHERE, Frames, child
from inkgrep.language.lexicon import GAP_CODE, NEVER, Trie, confidence_weights
from inkgrep.language.names import DETERMINERS
from inkgrep.language.text import compose, fold
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.numeric.logistic import Features, logit, probability
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.page_text import PageText
from inkgrep.recognition.posteriors import best_symbols

# An initial that was read as another small letter is a capital this often: capitals are rare, and read worst.
MISREAD_CAPITAL = 0.6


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


def occurrences(text: PageText) -> Occurrences:
    codes, frames = map(np.array, text.quickly_decoded())
    table = _tabulate(text.frames, text.lexicon.words, codes.astype(np.int64), frames.astype(np.int64))
    spans, (lengths, worst, costs, is_listed) = table[:, :2].astype(np.int64), table[:, 2:].T
    words = text.spelt(codes.tolist()).split()[:: -1 if text.alphabet.right_to_left else 1]
    features = {
        "log_cost": np.log1p(costs),
        "cost_a_letter": np.minimum(costs / lengths, 3),
        "worst_letter": worst,
        "brevity": 1 / lengths,
        "is_listed": is_listed * bool(text.language),
        "is_number": np.array([word.isdigit() for word in words], float),
        "is_unknown_language": float(not text.language),
        "page_logit": logit(text.page.pages["confidence"][0]),
    }
    return Occurrences(words, spans, features)


def count_words(text: PageText) -> dict[str, Count]:
    words, spans, features = occurrences(text)
    if not words:
        return {}
    weights, best = probability(confidence_weights()["counted"], features), best_symbols(text.page.posteriors)[0]
    weights[text.page.are_transcribed(text.page.first_frames.searchsorted(spans[:, 0], "right") - 1)] = 1
    emitted, symbols, counts = emitting_frames(best), text.alphabet.symbols, dict[str, Count]()
    read = [symbols[symbol] for symbol in best[emitted].tolist()]
    # Accents follow their letter by a frame or two.
    slices = emitted.searchsorted(spans + np.array([-1, 3])).tolist()
    determiners = DETERMINERS.get(text.language or "", ())
    for word, before, weight, (start, end) in zip(words, ["", *words], weights.tolist(), slices, strict=False):
        form = "".join(read[start:end]).strip(" .,;:!?-()'\"")
        is_capitalised = form[:1].isupper()
        is_misread = form[:1] != word[0] and fold(form[:1]) != word[0]
        if word not in counts or weight > counts[word].best:
            if form.lower() != word and fold(form := compose(text.alphabet.reordered(form))) != word:
                form = word.capitalize() if is_capitalised else word
            own = counts.setdefault(word, Count(form, weight))
            own.form, own.best = form, weight
        own = counts[word]
        own.count += weight
        own.capitalised += weight * (is_capitalised or is_misread * MISREAD_CAPITAL)
        own.determined += weight * (before in determiners)
    return counts


@kernel
def _tabulate(frames: Frames, trie: Trie, codes: Integers, places: Integers) -> Floats:
    """(word, 6): its first and last frame, its length, the cost of its worst letter, the cost of its letters and of
    the likeliest path between them, and whether it is listed."""
    table = np.zeros((len(codes), 6))
    word, node = 0, 0
    for code, frame in zip(codes, places):  # noqa: B905  numba has no `strict`.
        row = table[word]
        if code == GAP_CODE:
            if row[2]:
                row[4] -= np.log(frames.probabilities[frames.starts[int(row[0]) : int(row[1]) + 1]]).sum()
                row[5] = node != NOWHERE and trie.word_costs[node] < NEVER
                word, node = word + 1, 0
            continue
        row[0], row[1], row[2], node = row[0] if row[2] else frame, frame, row[2] + 1, child(trie, node, code)
        for entry in range(frames.starts[frame], frames.starts[frame + 1]):
            if frames.codes[entry] == code:
                row[3] = max(row[3], -np.log(frames.probabilities[entry]))
                row[4] += np.log(frames.probabilities[frames.starts[frame]] / frames.probabilities[entry])
    return table[:word]
